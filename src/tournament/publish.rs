//! From a stored run to its reports.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use topseed_games::OptionValue;
use topseed_games::tokens::Shot;

use crate::base::error::Result;
use crate::base::invocation;
use crate::base::names::command_line;
use crate::config::{Config, Entrant};
use crate::model::GameResult;
use crate::play::host;
use crate::play::registry::Registry;
use crate::report::{About, Recording, Recordings, Report, Sweep, SweepPoint};
use crate::store::{Manifest, Sidecar, Stored, Tally, Writer};

/// This program's name, for the commands in reports. A user's own binary has its own.
pub fn program() -> String {
    let path = invocation::program();
    Path::new(&path).file_stem().map_or("topseed".into(), |name| name.to_string_lossy().into())
}

/// The command that started this process, unless a script's call made it up.
pub fn as_typed() -> Option<String> {
    let arguments = invocation::arguments().into_iter().skip(1);
    let arguments = arguments.map(|word| word.to_string_lossy().into_owned());
    (!invocation::is_call()).then(|| command_line([program()].into_iter().chain(arguments)))
}

pub fn resume_command(folder: &Path) -> [String; 5] {
    [program(), "run".into(), "--resume".into(), "--out".into(), folder.display().to_string()]
}

/// Closes a run and writes its reports.
pub fn conclude(registry: &Registry, writer: Writer) -> Result<(Stored, Report)> {
    let (run, (report, shown)) =
        writer.close(|run, tally| rank_stored(run, tally, About::default()))?;
    write(registry, &run, &report, shown, &run.path)?;
    Ok((run, report))
}

/// Ranks a tournament, wherever its games are. `asked` has the user's wishes.
pub fn rank(manifest: &Manifest, tally: Tally, asked: About) -> Result<Report> {
    let config = &manifest.config;
    let scheduled = manifest.schedule()?.games_in(manifest.shard);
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
        clocked: manifest.timed.clone(),
        unranked: manifest.unranked.clone(),
        warnings: tally.warnings,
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
    let folder = Some(run.path.display().to_string());
    let resume = Some(command_line(resume_command(&run.path)));
    let shown = tally.take_viewable();
    Ok((rank(&run.manifest, tally, About { folder, resume, ..asked })?, shown))
}

/// Writes a run's reports into `folder`. A game that this registry lacks gets no viewer.
pub fn write(
    registry: &Registry,
    run: &Stored,
    report: &Report,
    shown: BTreeMap<u64, GameResult>,
    folder: &Path,
) -> Result<()> {
    let game = run.manifest.config.game.as_ref();
    let arena = game.and_then(|game| registry.arena(game, Vec::new()).ok());
    if arena.is_none() && run.manifest.config.host.is_none() {
        return report.write(folder, &Recordings::default());
    }
    let (records, mut notes) =
        (texts(run, Sidecar::Moves, &shown)?, texts(run, Sidecar::Forfeits, &shown)?);
    let film = |row: &GameResult, show: &mut dyn FnMut(Shot) -> bool| {
        let Some(arena) = &arena else {
            host::record::shots(&records[&row.id], row).into_iter().all(show);
            return;
        };
        let mut session = arena.clone().session();
        let (start, tokens) = (session.still(), records[&row.id].split_whitespace());
        let mut shots =
            [start].into_iter().chain(tokens.map_while(|token| session.film(token).ok()));
        shots.all(show);
    };
    let kept = shown.into_values().filter(|row| records.contains_key(&row.id));
    let games = kept.map(|row| Recording { note: notes.remove(&row.id), row }).collect();
    report.write(folder, &Recordings { games, film: Some(&film) })
}

/// The texts of these games, up to several times what a page can hold.
fn texts(
    run: &Stored,
    sidecar: Sidecar,
    games: &BTreeMap<u64, GameResult>,
) -> Result<BTreeMap<u64, String>> {
    const BYTES_OF_A_GAME: usize = 256 << 10;
    const BYTES: usize = 16 << 20;
    let (mut texts, mut bytes) = (BTreeMap::new(), 0);
    run.texts(sidecar, |id, text| {
        if games.contains_key(&id) {
            let cut = text.get(..BYTES_OF_A_GAME).and_then(|start| start.rsplit_once(' '));
            let text = cut.map_or(text, |(whole_tokens, _)| whole_tokens);
            bytes += text.len();
            texts.insert(id, text.to_owned());
        }
        let has_enough = texts.len() == games.len() || bytes > BYTES;
        Ok(if has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(texts)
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
