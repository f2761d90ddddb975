//! Writing the reports of a stored run.

pub(super) mod commands;
mod recordings;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use topseed_games::OptionValue;

pub use self::commands::{as_typed, program, resume_command};
pub use self::recordings::write;
use super::tune::Gain;
use crate::base::error::Result;
use crate::base::notice::Notice;
use crate::base::paths::from_here;
use crate::config::{Config, Entrant};
use crate::model::{GameResult, RankBy};
use crate::play::registry::Registry;
use crate::report::tuning::TuningResult;
use crate::report::{
    DealKind, DealTable, Provenance, Report, ReportOptions, SweepCurve, SweepPoint,
};
use crate::stats::{self, RankOptions};
use crate::store::{Manifest, StoredRun, Tally, TuningLog, Writer};

/// Finds a mistake in the options for a run's reports, before it is played.
pub fn check_options(manifest: &Manifest, asked: &ReportOptions) -> Result<()> {
    let (config, options) = (&manifest.config, rank_options(manifest, &asked.rank));
    let parts_pairs = !config.gauntlet.is_empty() && manifest.seats == 2 && config.agents.len() > 2;
    if parts_pairs && options.rank_by == Some(RankBy::Nash) {
        let cause =
            "a Nash ranking needs the games of every pair; leave out `gauntlet`, or rank by wins";
        return Err(config.places.of("gauntlet").error(cause));
    }
    options.check_anchor(&manifest.roster()?)
}

/// The options that were `asked` for, with unset ones taken from the run.
pub(super) fn rank_options(manifest: &Manifest, asked: &RankOptions) -> RankOptions {
    let config = &manifest.config;
    RankOptions {
        solo: manifest.seats == 1,
        has_declared_teams: config.teams.is_some(),
        is_league: manifest.league.is_some(),
        scoring: asked.scoring.or(config.scoring()),
        rank_by: asked.rank_by.or(config.rank_by),
        luck: config.luck(manifest.seats),
        ..asked.clone()
    }
}

pub(super) fn deal_kind(config: &Config) -> DealKind {
    if config.input.is_some() { DealKind::InputFile } else { DealKind::Luck }
}

/// Closes a run and writes its reports.
pub fn conclude(registry: &Registry, writer: Writer) -> Result<(StoredRun, Report)> {
    conclude_as(registry, writer, ReportOptions::default())
}

/// The same, with the user's options for the reports.
pub fn conclude_as(
    registry: &Registry,
    writer: Writer,
    asked: ReportOptions,
) -> Result<(StoredRun, Report)> {
    let folder = writer.folder().clone();
    let (run, (report, shown)) = writer.close(|run, tally| rank_stored(run, tally, asked))?;
    write(registry, &run, &report, shown, &folder)?;
    Ok((run, report))
}

/// Ranks a tournament that has no folder.
pub fn rank(manifest: &Manifest, tally: Tally) -> Result<Report> {
    rank_in(None, manifest, tally, ReportOptions::default())
}

fn rank_in(
    folder: Option<&Path>,
    manifest: &Manifest,
    tally: Tally,
    asked: ReportOptions,
) -> Result<Report> {
    let config = &manifest.config;
    let schedule = manifest.schedule()?;
    let scheduled = schedule.games_in(manifest.shard);
    let short_book = config.short_book(schedule.deals());
    let refereed = config.referee.as_ref().map(|_| "Refereed games".into());
    let hosted = config.host.as_ref().map(|_| "Hosted games".into());
    let usual_title = manifest.shard.map(|shard| format!("Shard {shard}")).or(refereed).or(hosted);
    let provenance = Provenance {
        game: config.game.clone(),
        refereed: config.is_refereed(),
        deals: deal_kind(config),
        workers: tally.workers,
        effort: config.agents.iter().map(|agent| agent.name.clone()).zip(tally.effort).collect(),
        counts: config.agents.iter().map(|agent| agent.name.clone()).zip(tally.counts).collect(),
        inputs: super::lost_deals::inputs(manifest, &schedule, 0),
        has_clocks: config.has_clocks(),
        missing: scheduled.saturating_sub(tally.games),
        sweeps: sweeps(config),
        swept: config.agents.iter().filter_map(swept_values).collect(),
        folder: folder.map(from_here),
        finish: folder.map(commands::how_to_finish).unwrap_or_default(),
        clocked: manifest.timed.clone(),
        unranked: manifest.unranked.clone(),
        notices: Notice::stored(&tally.warnings).into_iter().chain(short_book).collect(),
        ..Provenance::default()
    };
    let options = ReportOptions {
        title: asked.title.or(usual_title),
        command: manifest.commands().into_iter().chain(asked.command).reduce(|a, b| a + "\n" + &b),
        rank: provenance.rank_options(&rank_options(manifest, &asked.rank)),
        ..asked
    };
    let deals = DealTable::new(&tally.results, &tally.roster, options.rank.scoring.failure_score);
    let ranking = stats::rank(tally.results, &tally.roster, &options.rank)?;
    Ok(Report::new(ranking, &tally.roster, options, provenance).with_deals(deals))
}

/// Ranks a stored run, and returns the games that its viewer may show.
pub fn rank_stored(
    run: &StoredRun,
    mut tally: Tally,
    asked: ReportOptions,
) -> Result<(Report, BTreeMap<u64, GameResult>)> {
    let mut shown = tally.take_viewable();
    if asked.exhibits.iter().any(|id| !shown.contains_key(id)) {
        run.rows(|row| {
            shown.extend(asked.exhibits.contains(&row.id).then(|| (row.id, row.clone())))
        })?;
    }
    let mut report = rank_in(Some(&run.path), &run.manifest, tally, asked)?;
    for lost in report.lost_deals() {
        if let Some((agent, deal)) = run.manifest.config.agent_index(&lost.agent).zip(lost.deal) {
            super::lost_deals::locate(lost, run, agent, deal);
        }
    }
    if let Some(values) =
        TuningLog::found_in(&run.path).filter(|_| report.summary().standings.len() == 2)
    {
        let gain = Gain::of(report.summary()).sentence();
        report = report.with_tuning(TuningResult { gain, values });
    }
    Ok((report, shown))
}

fn swept_values(agent: &Entrant) -> Option<(String, Vec<(String, String)>)> {
    Some((agent.name.clone(), agent.sweep.as_ref()?.values.clone()))
}

/// A curve along each sweep's first list, for each combination of its other lists.
fn sweeps(config: &Config) -> Vec<SweepCurve> {
    let mut curves: Vec<SweepCurve> = Vec::new();
    for Entrant { name: agent, sweep, .. } in &config.agents {
        let Some((sweep, ((option, label), others))) =
            sweep.as_ref().and_then(|sweep| Some((sweep, sweep.values.split_first()?)))
        else {
            continue;
        };
        let name = others
            .iter()
            .fold(sweep.name.clone(), |name, (key, value)| format!("{name}, {key}={value}"));
        let value = f64::read(label)
            .or_else(|| Duration::read(label).map(|time| time.as_secs_f64() * 1000.0));
        let point = SweepPoint { agent: agent.clone(), label: label.clone(), value };
        match curves.iter_mut().find(|curve| curve.name == name) {
            Some(curve) => curve.points.push(point),
            None => curves.push(SweepCurve { name, option: option.clone(), points: vec![point] }),
        }
    }
    curves
}
