//! The solo deals on which an agent fell furthest behind another.

use super::units::FigureFormat;
use crate::base::format::number;
use crate::model::Score;
use crate::report::document::{Table, TableBuilder};
use crate::report::{LostDeal, Summary};

const DEALS_OF_AN_AGENT: usize = 5;
const MOST_AGENTS: usize = 10;

/// Each of the top agents against the leader, and the leader against the second.
pub fn find(summary: &Summary, observations: &[Vec<Score>]) -> Vec<LostDeal> {
    let agents = observations.len().min(MOST_AGENTS);
    let sign = if summary.ascending() { -1.0 } else { 1.0 };
    let mut lost = Vec::new();
    for row in (0..agents).filter(|_| agents > 1) {
        let rival = usize::from(row == 0);
        for (own, other) in largest_losses(&observations[row], &observations[rival], sign) {
            lost.push(LostDeal {
                agent: summary.standings[row].agent.clone(),
                against: summary.standings[rival].agent.clone(),
                deal: Some(own.deal),
                score: own.value,
                other_score: other.value,
                input: None,
                replay: None,
            });
        }
    }
    lost
}

/// Both lists are in the order of their deals.
fn largest_losses(own: &[Score], others: &[Score], sign: f64) -> Vec<(Score, Score)> {
    let loss = |(own, other): &(Score, Score)| sign * (other.value - own.value);
    let mut others = others.iter().peekable();
    let mut largest = Vec::new();
    for &own in own.iter().take_while(|score| score.has_deal()) {
        while others.next_if(|other| other.deal < own.deal).is_some() {}
        let Some(&other) = others.next_if(|other| other.deal == own.deal) else { continue };
        let lost = loss(&(own, other));
        if lost > 0.0 {
            largest.insert(largest.partition_point(|pair| loss(pair) >= lost), (own, other));
            largest.truncate(DEALS_OF_AN_AGENT);
        }
    }
    largest
}

pub fn table(summary: &Summary) -> Option<Table> {
    let deals = &summary.worst_deals;
    deals.first()?;
    let units = FigureFormat::of(summary);
    let are_whole = deals.iter().all(|lost| lost.score.fract() + lost.other_score.fract() == 0.0);
    let text =
        |score| if are_whole && !summary.relative { number(score, 0) } else { units.size(score) };
    let mut table = TableBuilder::new(deals);
    table.text("Agent", |lost| &lost.agent);
    table.text("Against", |lost| &lost.against);
    table.keyed("Deal", |lost| lost.deal.map(|deal| (deal.into(), deal.to_string())));
    table.text("Input", |lost| lost.input.as_deref().unwrap_or_default());
    table.number("Score", |lost| Some(lost.score), text);
    table.number("The other's", |lost| Some(lost.other_score), text);
    table.text("Replay", |lost| lost.replay.as_deref().unwrap_or_default());
    Some(table.finish("Deals lost by most", ""))
}
