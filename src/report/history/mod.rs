//! The report of a history: each agent's strength, label by label.
//!
//! A series holds only estimates from the same rules and opponents. Different series are never
//! compared.

mod page;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::format::{clip, decimals_for, number};
use crate::base::notice::{HistoryNotice, Notice, Warning};
use crate::stats::trend::{Fall, Trend, TrendPoint, summed_fall};
use crate::stats::z_for;
use crate::store::history::{HistoryEntry, Quantity};

pub struct History {
    /// Oldest first.
    labels: Vec<String>,
    series: Vec<HistorySeries>,
    losses: Vec<StrengthLoss>,
    /// By game and agent, the labels at which it dropped.
    drops: BTreeMap<(String, String), Vec<String>>,
}

/// One agent's estimates against the same opponents, by the same rules.
struct HistorySeries {
    /// Oldest first, each with the number of its label.
    points: Vec<(usize, HistoryEntry)>,
}

/// A drop from one label to the next, or a drift over several.
#[derive(Serialize)]
struct StrengthLoss {
    agent: String,
    game: String,
    from: String,
    to: String,
    size: f64,
    #[serde(skip)]
    drift: Option<HistoryNotice>,
    #[serde(skip)]
    sentence: String,
}

impl History {
    /// Where a label was measured again in the same way, the later estimate counts.
    pub fn new(mut entries: Vec<HistoryEntry>) -> Self {
        entries.sort_by(|a, b| a.time.cmp(&b.time));
        let mut labels = Vec::new();
        let mut numbers = BTreeMap::new();
        let mut grouped = BTreeMap::<_, BTreeMap<usize, Box<HistoryEntry>>>::new();
        for entry in entries {
            let number = *numbers.entry(entry.label.clone()).or_insert_with(|| {
                labels.push(entry.label.clone());
                labels.len() - 1
            });
            let HistoryEntry { game, measure, agent, settings, opponents, .. } = entry.clone();
            let series = grouped.entry((game, measure, agent, settings, opponents)).or_default();
            // Boxed, since a map has room for eleven entries even if it holds one.
            series.insert(number, Box::new(entry));
        }
        let series = grouped.into_values().map(|points| HistorySeries {
            points: points.into_iter().map(|(label, entry)| (label, *entry)).collect(),
        });
        let mut series: Vec<_> = series.collect();
        series.sort_by(|a, b| (a.subject(), a.points[0].0).cmp(&(b.subject(), b.points[0].0)));
        let mut losses: Vec<_> = series.iter().flat_map(HistorySeries::losses).collect();
        losses.extend(series.chunk_by(|a, b| a.subject() == b.subject()).filter_map(summed_loss));
        let mut drops = BTreeMap::<_, Vec<_>>::new();
        for StrengthLoss { game, agent, to, .. } in losses.iter().filter(|loss| !loss.is_drift()) {
            drops.entry((game.clone(), agent.clone())).or_default().push(to.clone());
        }
        Self { labels, series, losses, drops }
    }

    /// The history of only those agents and games that `entries` are of.
    pub fn concerning(mut all: Vec<HistoryEntry>, entries: &[HistoryEntry]) -> Self {
        all.retain(|old| entries.iter().any(|new| subject(old) == subject(new)));
        Self::new(all)
    }

    /// The sentences about the drops and drifts that end at this label.
    pub fn losses_at(&self, label: &str) -> impl Iterator<Item = &String> {
        self.losses.iter().filter(move |loss| loss.to == label).map(|loss| &loss.sentence)
    }

    fn warnings(&self) -> Vec<Warning> {
        let drifts = self.losses.iter().filter_map(|loss| loss.drift.clone());
        let parted = self.series.chunk_by(|a, b| a.subject() == b.subject());
        let parted =
            parted.filter(|own| own.iter().any(|series| series.points[0].0 > own[0].points[0].0));
        let parted = parted.map(|own| own[0].first().agent.as_str());
        let agents = Vec::from_iter(BTreeSet::from_iter(parted).into_iter().map(String::from));
        let parted = (!agents.is_empty()).then_some(HistoryNotice::NotComparable { agents });
        drifts.chain(parted).map(|notice| Warning::from(&Notice::History(notice))).collect()
    }
}

fn subject(entry: &HistoryEntry) -> (&str, Quantity, &str) {
    (&entry.game, entry.measure, &entry.agent)
}

impl HistorySeries {
    fn first(&self) -> &HistoryEntry {
        &self.points[0].1
    }

    fn subject(&self) -> (&str, Quantity, &str) {
        subject(self.first())
    }

    fn losses(&self) -> Vec<StrengthLoss> {
        let entries: Vec<_> = self.points.iter().map(|(_, entry)| entry).collect();
        let (known, points): (Vec<_>, Vec<_>) =
            entries.iter().filter_map(|&entry| Some((entry, measured(entry)?))).unzip();
        let Trend { drops, drifts } = Trend::of(&points);
        let drops = drops.into_iter().map(|fall| StrengthLoss::drop(&known, fall));
        let drifts = drifts.into_iter().map(|fall| StrengthLoss::drift(&known, fall, false));
        let past_bounds =
            entries.windows(2).filter_map(|step| StrengthLoss::past_bound(step[0], step[1]));
        drops.chain(past_bounds).chain(drifts).collect()
    }
}

fn measured(entry: &HistoryEntry) -> Option<TrendPoint> {
    let error = (entry.high? - entry.low?) / 2.0 / z_for(0.05);
    Some(TrendPoint { value: entry.measure.sign() * entry.estimate, error })
}

/// The drift along an agent's latest chain of checks, in which each baseline was an earlier
/// candidate. A candidate that was thrown away is not in it.
fn summed_loss(own: &[HistorySeries]) -> Option<StrengthLoss> {
    let mut points: Vec<_> = own.iter().flat_map(|series| &series.points).collect();
    points.sort_by_key(|(label, _)| label);
    let mut chain: Vec<&HistoryEntry> = Vec::new();
    for (_, entry) in points.into_iter().rev().filter(|(_, entry)| entry.measure.is_gap()) {
        let leads_to =
            |next: &&HistoryEntry| entry.build == next.opponents && entry.settings == next.settings;
        if measured(entry).is_some() && chain.last().is_none_or(leads_to) {
            chain.push(entry);
        }
    }
    chain.reverse();
    let steps: Vec<_> = chain.iter().filter_map(|entry| measured(entry)).collect();
    Some(StrengthLoss::drift(&chain, summed_fall(&steps)?, true))
}

impl StrengthLoss {
    fn new(from: &HistoryEntry, to: &HistoryEntry, size: f64) -> Self {
        Self {
            agent: to.agent.clone(),
            game: to.game.clone(),
            from: from.label.clone(),
            to: to.label.clone(),
            size,
            drift: None,
            sentence: String::new(),
        }
    }

    fn drop(entries: &[&HistoryEntry], fall: Fall) -> Self {
        let [from, to] = [entries[fall.from], entries[fall.to]];
        let sentence = drop_sentence(from, to, &amount(fall.size, to.measure));
        Self { sentence, ..Self::new(from, to, fall.size.value) }
    }

    /// A clean sweep leaves only a bound, which can still lie clear of its neighbour's interval.
    fn past_bound(from: &HistoryEntry, to: &HistoryEntry) -> Option<Self> {
        let has_bound = from.high.is_none() || to.low.is_none();
        let gap = from.low? - to.high?;
        let sentence = drop_sentence(from, to, &format!("at least {} Elo", number(gap, 0)));
        (has_bound && gap > 0.0).then(|| Self { sentence, ..Self::new(from, to, gap) })
    }

    fn drift(entries: &[&HistoryEntry], fall: Fall, is_summed: bool) -> Self {
        let [from, to] = [entries[fall.from], entries[fall.to]];
        let notice = HistoryNotice::Drift {
            subject: name(to),
            amount: amount(fall.size, to.measure),
            labels: (fall.to - fall.from + 1) as u64,
            ends: [from, to].map(|entry| short(&entry.label)),
            is_summed,
        };
        Self {
            sentence: notice.to_string(),
            drift: Some(notice),
            ..Self::new(from, to, fall.size.value)
        }
    }

    fn is_drift(&self) -> bool {
        self.drift.is_some()
    }
}

fn drop_sentence(from: &HistoryEntry, to: &HistoryEntry, amount: &str) -> String {
    let [before, after] = [from, to].map(|entry| short(&entry.label));
    let day = if to.time.is_empty() { String::new() } else { format!(" ({})", date(to)) };
    format!("{} dropped by {amount} at {after}{day}, after {before}.", name(to))
}

/// The day of an entry's time.
fn date(entry: &HistoryEntry) -> &str {
    entry.time.get(..10).unwrap_or(&entry.time)
}

fn name(entry: &HistoryEntry) -> String {
    match entry.game.as_str() {
        "" => entry.agent.clone(),
        game => format!("On {game}, {}", entry.agent),
    }
}

fn amount(size: TrendPoint, quantity: Quantity) -> String {
    let margin = z_for(0.05) * size.error;
    let decimals = decimals_for(if margin > 0.0 { margin } else { size.value });
    let unit = if matches!(quantity, Quantity::Elo | Quantity::EloGap) { " Elo" } else { "" };
    format!("{} ± {}{unit}", number(size.value, decimals), number(margin, decimals))
}

/// A label as it is shown: a commit by its first digits.
fn short(label: &str) -> String {
    let is_commit = label.len() >= 40 && label.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_commit { label[..7].into() } else { clip(label, 60) }
}
