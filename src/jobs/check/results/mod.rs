//! `check --results`: a single test on games that were played elsewhere.

mod samples;
mod source;

use std::path::Path;

use self::samples::GameClusters;
use self::source::{ResultsSource, SharedTasks, tallied};
use super::chart::add_chart;
use super::judges::{CANDIDATE, ComparedDeal, Comparison, Shortlist, offer_games};
use super::saving::{self, CheckFolders};
use super::{CheckRequest, Finding, SaveOptions, Verdict};
use crate::base::error::{Result, bail};
use crate::base::notice::{CheckNotice, Effect, EvidenceSource};
use crate::config::{AgentReference, Config, ForfeitRule};
use crate::import::ImportOptions;
use crate::model::scoring::mean;
use crate::model::{RankBy, Results, Roster, Seating};
use crate::stats::sequential::{Decision, expected_points, seat_weights};
use crate::stats::{Difference, RankOptions, rank};
use crate::store::IfFolderExists;

/// A match that is stopped leaves a few games unfinished: one in so many is no cause for doubt.
const GAMES_FOR_AN_UNFINISHED: u64 = 50;
/// Seats that cost less of the evidence than this are as good as even.
const NEARLY_EVEN: f64 = 0.99;

impl CheckRequest {
    /// Judges a results file or a run folder. `config` says only how scores are read.
    pub fn judge_results(
        &self,
        path: &Path,
        reading: ImportOptions,
        agents: &[AgentReference; 2],
        config: &Config,
    ) -> Result<Verdict> {
        let SharedTasks { sources, unplayed, warnings } =
            SharedTasks::read(path, reading, agents, config)?;
        let tasks = sources.len();
        // Only charts are written, so nothing that is there has to go.
        let saving = match &self.saving {
            SaveOptions::In(root, _) => SaveOptions::In(root.clone(), IfFolderExists::Resume),
            other => other.clone(),
        };
        let mut folders = CheckFolders::open(&saving, tasks)?;
        let charts = folders.for_charts()?;
        folders.begin()?;
        let mut findings = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let mut finding = self.judge_source(source, tasks)?.on_task(source.task.as_deref());
            if let Some(folder) = &source.folder {
                saving::add_replays(&mut finding, folder);
            }
            if let Some(folder) = charts.get(index) {
                add_chart(&mut finding, folder)?;
            }
            findings.push(finding);
        }
        findings.extend(unplayed);
        Ok(Verdict::new(findings, warnings))
    }

    /// One of so many `tasks`.
    fn judge_source(&self, source: &ResultsSource, tasks: usize) -> Result<Finding> {
        let ResultsSource { place, names, rows, prices, audit, .. } = source;
        let objective = prices.objective();
        audit.objection().map_err(|error| error.at(place))?;
        let as_ranked = self.lead_as_ranked(source);
        let samples = GameClusters::of(source);
        let (weights, seats) = self.allow_for_seats(source, &samples);
        let mut weights = weights.into_iter().chain(std::iter::repeat(1.0));
        let fresh = self.comparison_of(source, &samples, tasks)?;
        let mut shortlist = Shortlist::default();
        let deals = samples.iter().map(|games| {
            let weighted = Vec::from_iter(weights.by_ref().take(games.len()).zip(&games));
            let deal = ComparedDeal::weighted(weighted.iter().copied(), objective);
            let means = deal.means(prices).map(|mean| mean.value);
            offer_games(&fresh, games.iter(), means, &mut shortlist);
            deal
        });
        let mut comparison = fresh.with_deals(deals.collect());
        comparison.as_ranked = as_ranked;
        if comparison.is_unpaired() && objective.is_by_share() {
            bail!("{place}: --relative compares scores deal by deal, but these two share no deal");
        }
        comparison.objection()?;

        let mut conclusion = comparison.conclude();
        let is_confounded = seats == Some(CheckNotice::SeatsConfounded);
        conclusion.add(seats);
        conclusion.add(self.against_the_field(source, &comparison));
        conclusion.add(gaps(source, &samples, &comparison));
        conclusion
            .add(source.notices.iter().filter(|notice| notice.effect() > Effect::Remark).cloned());
        conclusion.finding.forfeits = audit.forfeits();
        conclusion.add(audit.zeros());
        if self.criteria.forfeits == Some(ForfeitRule::Fail) && audit.forfeits() > 0 {
            let is_own = rows.iter().any(|row| row.forfeited_by(CANDIDATE));
            conclusion.add([audit.fatal_forfeit(&names[usize::from(!is_own)])]);
        }
        conclusion.add(audit.notices(prices, self.criteria.counts_forfeits(), false));

        let mut finding = conclusion.weigh();
        finding.exhibits = shortlist.exhibits(finding.outcome);
        for exhibit in &mut finding.exhibits {
            exhibit.set_input(exhibit.deal.and_then(|deal| source.inputs.get(&deal).cloned()));
        }
        let matchup = super::history::of_results(names, source.task.as_deref(), objective);
        Ok(Finding { matchup: (!is_confounded).then(|| matchup.into()), ..finding })
    }

    fn comparison_of(
        &self,
        source: &ResultsSource,
        samples: &GameClusters,
        tasks: usize,
    ) -> Result<Comparison> {
        let objective = source.prices.objective();
        let games_per_deal = match objective.sides() {
            2 if !samples.are_pairs => 1,
            sides => sides,
        };
        let names = source.names.clone();
        let mut comparison = Comparison::head_to_head(
            names,
            &self.criteria,
            objective,
            source.luck,
            games_per_deal,
        )?;
        comparison.share_risk(tasks);
        comparison.prices = source.prices.clone();
        comparison.supply = match source.has_runs {
            true => EvidenceSource::Runs,
            false if objective.is_solo() && !source.inputs.is_empty() => EvidenceSource::Inputs,
            false => EvidenceSource::File,
        };
        Ok(comparison)
    }

    /// The candidate's lead in a report of the two agents' games.
    fn lead_as_ranked(&self, source: &ResultsSource) -> Option<Difference> {
        let mut roster = Roster::default();
        source.names.iter().try_for_each(|name| roster.enter(name).map(drop)).ok()?;
        let is_of_two = source.prices.objective().sides() <= 2;
        is_of_two.then(|| self.lead_in(tallied(source.rows.iter()), &roster, source))?
    }

    /// The candidate's lead in a report of some games, in the units of a verdict.
    fn lead_in(
        &self,
        results: Results,
        roster: &Roster,
        source: &ResultsSource,
    ) -> Option<Difference> {
        let objective = source.prices.objective();
        let options = RankOptions {
            scoring: objective.scoring(),
            rank_by: (!objective.is_by_wins()).then_some(RankBy::Score),
            luck: source.luck,
            seats_alike: self.seats_alike,
            ..RankOptions::default()
        };
        let [candidate, baseline] = &source.names;
        let lead = rank(results, roster, &options).ok()?.difference(candidate, baseline)?;
        Some(lead.scaled(if objective.is_by_share() { 100.0 } else { 1.0 }))
    }

    /// A check compares two agents, and a report all of them. Says what the report makes of the two,
    /// where that is another figure, and keeps a pass from contradicting it.
    fn against_the_field(
        &self,
        source: &ResultsSource,
        comparison: &Comparison,
    ) -> Vec<CheckNotice> {
        let Some((all, roster)) = &source.field else { return Vec::new() };
        let objective = comparison.objective();
        let direct = comparison.difference();
        let own = direct.map_or(f64::NAN, |own| own.lead);
        let ranked = self.lead_in(all.clone(), roster, source);
        let Some(ranked) = ranked.filter(|ranked| !own.is_nan() && !ranked.has_lead(own)) else {
            return Vec::new();
        };
        let shown = ranked.scaled(objective.sign());
        let mut notices = vec![CheckNotice::OtherGames {
            lead: shown.lead,
            interval: shown.interval.map(|ends| [ends.low, ends.high]),
            is_in_elo: objective.is_by_wins(),
        }];
        let gain = if objective.is_by_wins() {
            2.0 * expected_points(ranked.lead) - 1.0
        } else {
            ranked.lead
        };
        let baseline = comparison.paired().map_or(0.0, |test| test.baseline);
        let failing =
            comparison.sequential.test.gains(baseline).map_or(0.0, |[failing, _]| failing);
        let is_behind = gain < failing && ranked.interval.is_some_and(|ends| ends.high < 0.0);
        // In a ring, the standings put an agent below one that it clearly beats.
        let is_ahead = direct.and_then(|own| own.interval).is_some_and(|ends| ends.low > 0.0);
        if is_behind && !is_ahead && comparison.decide().0 != Some(Decision::Fail) {
            notices.push(CheckNotice::BehindInStandings { baseline: source.names[1].clone() });
        }
        notices
    }

    /// Each game's weight, such that no seat's advantage counts as strength. Empty if all are 1.
    fn allow_for_seats(
        &self,
        source: &ResultsSource,
        samples: &GameClusters,
    ) -> (Vec<f64>, Option<CheckNotice>) {
        if self.seats_alike || source.prices.objective().is_solo() || samples.are_pairs {
            return (Vec::new(), None);
        }
        let tilts = samples.iter().flat_map(|games| {
            let share = 1.0 / games.len() as f64;
            games.into_iter().map(move |game| (share, samples::tilt(&game)))
        });
        let Some(weights) = seat_weights(tilts) else {
            let names_an_order = source.rows.iter().any(|row| row.seating == Seating::InOrder);
            return (Vec::new(), names_an_order.then_some(CheckNotice::SeatsConfounded));
        };
        let share = mean(&weights);
        let games = source.rows.count;
        let worth = (share * games as f64).round() as u64;
        (weights, (share < NEARLY_EVEN).then_some(CheckNotice::UnevenSeats { games, worth }))
    }
}

/// Says which games were merged or left out. Those that are missing may be the very ones on which
/// the candidate broke.
fn gaps(
    source: &ResultsSource,
    samples: &GameClusters,
    comparison: &Comparison,
) -> Vec<CheckNotice> {
    let [candidate, baseline] = source.names.clone();
    let (objective, games) = (comparison.objective(), comparison.games);
    let mut notices = Vec::new();
    let is_paired = samples.are_pairs || objective.is_solo() && !comparison.is_unpaired();
    let usual = if is_paired { 2 } else { 1 };
    if objective.sides() <= 2 && samples.sizes.iter().any(|&size| size > usual) {
        notices.push(CheckNotice::Averaged { games, observations: samples.sizes.len() as u64 });
    }
    if comparison.is_unpaired() {
        notices.push(CheckNotice::NoCommonDeals);
    }
    if source.rows.count > games {
        notices.push(CheckNotice::Unpaired { games: source.rows.count - games });
    }
    let allowed = if objective.is_solo() { 0 } else { games / GAMES_FOR_AN_UNFINISHED };
    if samples.unanswered > 0 {
        notices.push(CheckNotice::MissingScores { candidate, baseline, deals: samples.unanswered });
    } else if source.unscored > allowed {
        notices.push(CheckNotice::UnfinishedGames { candidate, games: source.unscored });
    }
    notices
}
