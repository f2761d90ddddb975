//! From a stored run to its reports.

pub(super) mod commands;
mod recordings;

use std::collections::BTreeMap;
use std::time::Duration;

use topseed_games::OptionValue;

pub use self::commands::{as_typed, program, resume_command};
pub use self::recordings::write;
use super::tune::Gain;
use crate::base::error::Result;
use crate::base::paths::{from_here, publishable};
use crate::base::shell::command_line;
use crate::config::{Config, Entrant};
use crate::model::GameResult;
use crate::play::registry::Registry;
use crate::report::tuning::TuningResult;
use crate::report::{About, Report, Sweep, SweepPoint, check_anchor};
use crate::store::{Manifest, Stored, Tally, TuningLog, Writer};

/// Finds a mistake in the wishes for a run's reports, before it is played.
pub fn check_wishes(manifest: &Manifest, asked: &About) -> Result<()> {
    let about =
        About { solo: manifest.seats == 1, rank_by: manifest.config.rank_by, ..asked.clone() };
    check_anchor(&manifest.roster()?, &about)
}

/// Closes a run and writes its reports.
pub fn conclude(registry: &Registry, writer: Writer) -> Result<(Stored, Report)> {
    conclude_as(registry, writer, About::default())
}

/// The same, with the user's wishes for the reports.
pub fn conclude_as(registry: &Registry, writer: Writer, asked: About) -> Result<(Stored, Report)> {
    let folder = writer.folder().clone();
    let (run, (report, shown)) = writer.close(|run, tally| rank_stored(run, tally, asked))?;
    write(registry, &run, &report, shown, &folder)?;
    Ok((run, report))
}

/// Ranks a tournament, wherever its games are. `asked` has the user's wishes.
pub fn rank(manifest: &Manifest, tally: Tally, asked: About) -> Result<Report> {
    let config = &manifest.config;
    let schedule = manifest.schedule()?;
    let scheduled = schedule.games_in(manifest.shard);
    let short_book = config.short_book(schedule.deals()).map(|text| ("short-book".into(), text));
    let refereed = config.referee.as_ref().map(|_| "Refereed games".into());
    let hosted = config.host.as_ref().map(|_| "Hosted games".into());
    let usual_title = manifest.shard.map(|shard| format!("Shard {shard}")).or(refereed).or(hosted);
    let about = About {
        game: config.game.clone(),
        solo: manifest.seats == 1,
        refereed: config.is_refereed(),
        title: asked.title.clone().or(usual_title),
        scoring: asked.scoring.or(config.scoring()),
        rank_by: asked.rank_by.or(config.rank_by),
        luck: config.luck(manifest.seats),
        effort: config.agents.iter().map(|agent| agent.name.clone()).zip(tally.effort).collect(),
        missing: scheduled.saturating_sub(tally.games),
        sweeps: sweeps(config),
        command: manifest
            .commands()
            .into_iter()
            .chain(asked.command.clone())
            .reduce(|a, b| a + "\n" + &b),
        swept: config.agents.iter().filter_map(swept_values).collect(),
        clocked: manifest.timed.clone(),
        unranked: manifest.unranked.clone(),
        warnings: tally.warnings.into_iter().chain(short_book).collect(),
        ..asked
    };
    Report::new(tally.results, &tally.roster, about)
}

/// Ranks a stored run, and returns the games that its viewer may show.
pub fn rank_stored(
    run: &Stored,
    mut tally: Tally,
    asked: About,
) -> Result<(Report, BTreeMap<u64, GameResult>)> {
    let folder = Some(from_here(&run.path));
    let resume = Some(publishable(&command_line(resume_command(&run.path))));
    let shown = tally.take_viewable();
    let mut report = rank(&run.manifest, tally, About { folder, resume, ..asked })?;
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
fn sweeps(config: &Config) -> Vec<Sweep> {
    let mut curves: Vec<Sweep> = Vec::new();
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
            None => curves.push(Sweep { name, option: option.clone(), points: vec![point] }),
        }
    }
    curves
}
