//! `topseed replay`.

use std::path::PathBuf;

use serde_json::json;

use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::jobs::replay;
use crate::model::{Measure, MoveNote, largest_swing};
use crate::play::referee::retry::ExternalArena;
use crate::play::registry::Registry;
use crate::play::{Referee, commentary, host};
use crate::store::{Sidecar, StoredRun};
#[cfg(feature = "tui")]
use crate::tui;

/// Show one game of a run, move by move
///
/// On a terminal it can pause, step back and jump; piped, it is plain text.
///
/// A game whose moves weren't recorded is played again, and checked against its trace. For a
/// refereed game, or a hosted one without a record, this prints the command that plays it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  topseed replay reports/league 17")]
pub struct ReplayArgs {
    /// The run folder
    dir: PathBuf,
    /// The game's id in results.csv
    id: u64,
    /// Print the game's result and tokens as JSON
    #[arg(long)]
    json: bool,
}

/// What `--json` prints. It is a struct because a `Value` for each move would take many times the
/// memory.
#[derive(serde::Serialize)]
struct ReplayJson<'a> {
    #[serde(flatten)]
    result: serde_json::Value,
    moves: &'a [&'a str],
    notes: &'a [MoveNote],
    /// A place in `notes`.
    largest_swing: Option<usize>,
}

impl ReplayArgs {
    /// A host's record of the game, or else the command that plays it.
    fn print_refereed(&self, run: &StoredRun) -> Result<()> {
        let fixture = run.manifest.config.seated(run.schedule.fixture(self.id));
        let mut config = run.manifest.config.to_config();
        // The command of a version names its checkout.
        for agent in fixture.agents() {
            crate::versions::build_all(&mut config.agents[agent..=agent])?;
        }
        let config = &config;
        let command = match &config.referee {
            Some(words) => Referee::new(words, config)?.command_line(&fixture),
            None => host::game_command(config, &fixture),
        };
        if self.json {
            let notes = run.notes(self.id)?;
            let game = json!({ "id": self.id, "command": command, "notes": notes, "largest_swing": largest_swing(&notes) });
            return output::print_json(&game);
        }
        let Some(record) = run.text(Sidecar::Moves, self.id)? else {
            return output::print(command);
        };
        let row = replay::row(run, self.id)?;
        let agents: Vec<_> = row.agents().map(|agent| run.roster.name(agent)).collect();
        let names = commentary::seat_names(&agents);
        let moves = host::record::commentary(&record, &names);
        let ending = commentary::ending(&row, &names, run.text(Sidecar::Forfeits, row.id)?);
        output::print(output::harmless(&format!(
            "{}\n\n{moves}{ending}",
            commentary::players(&names)
        )))
    }

    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let run = StoredRun::open(&self.dir)?;
        let config = &run.manifest.config;
        if config.is_refereed() && self.id < run.schedule.games() {
            return self.print_refereed(&run).map(|()| Exit::Done);
        }
        let row = replay::row(&run, self.id)?;
        let (record, new_notes) = replay::record(registry, &run, &row)?;
        if new_notes.is_some() {
            output::note(
                "The moves were not recorded, so the game was played again; its trace agrees.",
            );
        }
        let agents: Vec<_> = row.agents().map(|agent| run.roster.name(agent)).collect();
        let note = run.text(Sidecar::Forfeits, row.id)?;
        let tokens: Vec<_> = record.split_whitespace().collect();
        let mut notes = new_notes.map_or_else(|| run.notes(row.id), Ok)?;
        if self.json {
            let scores: Vec<_> = row.seats.iter().map(|seat| seat.score).collect();
            let result = json!({
                "id": row.id, "deal": row.deal, "agents": agents,
                "score": if row.measure == Measure::Shared { row.seats[0].score } else { row.value(0) }, "scores": scores,
                "end": row.end().cells()[0], "note": note,
                "trace": row.trace.map(|trace| trace.to_string()),
            });
            if notes.is_empty() {
                notes = commentary::bare_notes(registry.empty_arena(config)?.session(), &tokens);
            }
            let largest_swing = largest_swing(&notes);
            return output::print_json(&ReplayJson {
                result,
                moves: &tokens,
                notes: &notes,
                largest_swing,
            })
            .map(|()| Exit::Done);
        }
        let game = config.game.as_deref().unwrap_or_default();
        let title = format!("{game}, game {}, deal {}", row.id, row.deal.unwrap_or(0));
        let names = commentary::seat_names(&agents);
        let arena = registry.empty_arena(config)?;
        let openings = replay::openings(registry, &run)(&row);
        let mut ending = commentary::ending(&row, &names, note);
        if commentary::was_adjudicated(&row, arena.clone().session(), &tokens) {
            ending += ", by adjudication";
        }
        let broken = |cause| {
            Error::new(format!(
                "{}: game {}: {cause}",
                self.dir.join(Sidecar::Moves.file()).display(),
                row.id
            ))
        };
        #[cfg(feature = "tui")]
        if tui::is_available() {
            let mut record = tui::GameRecord::new(title, names, arena.session());
            record.openings = openings;
            tokens.iter().try_for_each(|token| record.push(token, None)).map_err(broken)?;
            record.ending = Some(ending);
            (record.largest_swing, record.notes) = (largest_swing(&notes), notes);
            return super::watch::show(&mut tui::WatchView::stored(
                record,
                std::time::Instant::now(),
            ));
        }
        let moves = commentary::moves(arena.session(), tokens, &names, openings, &notes);
        let heading = format!("{title}: {}", commentary::players(&names));
        output::print_between(&heading, moves.map(|text| text.map_err(broken)), &ending)?;
        Ok(Exit::Done)
    }
}
