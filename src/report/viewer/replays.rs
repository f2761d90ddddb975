//! The games that `report.html` shows: how many moves of each fit, and what is said about them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::encoder::ReplayEncoder;
use super::highlights::{Highlight, highlights};
use super::notes::ReplayNotes;
use super::recordings::{Recording, Recordings};
use crate::base::format::{clip, number, short};
use crate::base::shell::command_line;
use crate::model::{End, GameResult};
use crate::play::commentary::{self, Openings};
use crate::report::Report;
use crate::report::charts::short_names;
use crate::report::render::html::{ShownGame, script_json};

/// Ordinary games are added while the page is this light.
const LIGHT_BYTES: usize = 400_000;
const MOST_BYTES_A_GAME: usize = 600_000;

/// A game as the viewer reads it.
#[derive(Serialize)]
struct Replay {
    id: u64,
    group: &'static str,
    label: String,
    seats: Vec<String>,
    moves: Option<u32>,
    openings: Openings,
    /// Who won, and after how many moves.
    result: String,
    /// The scores that counted, where they are not those of the last position.
    counted: Option<Vec<f64>>,
    note: Option<String>,
    command: Option<String>,
    #[serde(flatten)]
    steps: ReplayEncoder,
    #[serde(flatten)]
    notes: ReplayNotes,
}

/// The chosen games, each as JSON that is safe inside a `<script>`; about `budget` bytes at most.
pub fn replays(report: &Report, recorded: &Recordings, budget: usize) -> Vec<ShownGame> {
    let Some(film) = recorded.film else { return Vec::new() };
    let (wanted, others) = highlights(report, recorded);
    let mut left = budget;
    let mut encode = |highlight: &Highlight, sharing: usize| {
        let allowance = (left / sharing).min(MOST_BYTES_A_GAME);
        let mut steps = ReplayEncoder::new(allowance);
        film(&highlight.game.row, &mut |shot| steps.add(&shot));
        let spent = steps.spent();
        let moves =
            recorded.move_notes.map(|notes| notes(highlight.game.row.id)).unwrap_or_default();
        let notes = ReplayNotes::new(&moves, allowance.saturating_sub(spent).max(allowance / 4));
        let json =
            script_json(&Replay { notes, ..describe(report, highlight, &recorded.command, steps) });
        left = left.checked_sub(json.len().max(spent))?;
        let row = &highlight.game.row;
        let forfeiters =
            row.faults().map(|(agent, _)| report.roster.name(agent).to_owned()).collect();
        Some((ShownGame { id: row.id, forfeiters, json }, budget - left))
    };
    // Short games go first, and leave what they don't need to the long ones.
    let mut by_length: Vec<_> = wanted.iter().enumerate().collect();
    by_length.sort_by_key(|(_, highlight)| highlight.game.row.moves);
    let mut shown = BTreeMap::new();
    let mut used = 0;
    for (done, (place, highlight)) in by_length.into_iter().enumerate() {
        if let Some((json, total)) = encode(highlight, wanted.len() - done + 1) {
            shown.insert(place, json);
            used = total;
        }
    }
    let mut shown: Vec<_> = shown.into_values().collect();
    for highlight in &others {
        let encoded = (used < LIGHT_BYTES).then(|| encode(highlight, 2)).flatten();
        let Some((json, total)) = encoded else { break };
        shown.push(json);
        used = total;
    }
    shown
}

fn describe(
    report: &Report,
    highlight: &Highlight,
    command: &[String],
    steps: ReplayEncoder,
) -> Replay {
    let Recording { row, openings, note } = highlight.game;
    let agents: Vec<_> = row.agents().map(|agent| report.roster.name(agent)).collect();
    let seats = commentary::seat_names(&agents);
    let end = match row.end() {
        End::Over => String::new(),
        End::Cap => ", capped".into(),
        End::Forfeit(cause) => format!(", forfeit: {}", cause.name()),
    };
    let id = row.id.to_string();
    let outcome = outcome(row, &seats, !highlight.reason.is_empty());
    let is_adjudicated = row.end() == End::Over && steps.stops_short();
    let numbered =
        GameResult { moves: row.moves.map(|moves| steps.numbered(moves)), ..row.clone() };
    let mut result = commentary::ending(&numbered, &seats, forfeit(row, &seats));
    if is_adjudicated {
        result += &adjudication(row, &seats);
    }
    result.extend(price(report, row, &seats));
    Replay {
        id: row.id,
        group: highlight.group,
        label: format!("{}{outcome} (game {id}{end})", highlight.reason),
        moves: row.moves,
        openings: *openings,
        result,
        counted: if is_adjudicated { Some(points(row)) } else { counted(report, row) },
        note: note.as_deref().map(|note| clip(note, 1500)),
        command: (!command.is_empty()).then(|| command_line(command.iter().chain([&id]))),
        seats,
        steps,
        notes: ReplayNotes::default(),
    }
}

fn outcome(game: &GameResult, names: &[String], is_named: bool) -> String {
    let shown = short_names(names, 40);
    let first = &shown[0];
    let value = game.value(0);
    match shown.get(1) {
        _ if names.len() > 2 => finishing_order(game, &short_names(names, 20)),
        Some(second) if value == 0.5 => format!("{first} drew with {second}"),
        Some(second) if value > 0.5 => format!("{first} beat {second}"),
        Some(second) => format!("{first} lost to {second}"),
        None => {
            let score = if value.fract() == 0.0 { number(value, 0) } else { short(value) };
            if is_named { score } else { format!("{first} scored {score}") }
        }
    }
}

/// The agents from first to last, as in `a > b = c`.
fn finishing_order(game: &GameResult, names: &[String]) -> String {
    let mut seats: Vec<_> = (0..names.len()).collect();
    seats.sort_by(|&a, &b| game.value(b).total_cmp(&game.value(a)));
    let places = seats.chunk_by(|&a, &b| game.value(a) == game.value(b)).map(|level| {
        level.iter().map(|&seat| names[seat].as_str()).collect::<Vec<_>>().join(" = ")
    });
    places.collect::<Vec<_>>().join(" > ")
}

fn forfeit(game: &GameResult, names: &[String]) -> Option<String> {
    let mut seats = game.seats.iter().zip(names);
    seats.find_map(|(seat, name)| Some(format!("{name} forfeited ({})", seat.fault?.name())))
}

/// Why a game ended in a position that could be played on.
fn adjudication(game: &GameResult, names: &[String]) -> String {
    match (0..names.len()).find(|&seat| game.value(seat) < 0.5) {
        Some(loser) => format!(": {} resigned, by adjudication", names[loser]),
        None => ", by adjudication".into(),
    }
}

fn points(game: &GameResult) -> Vec<f64> {
    (0..game.seats.len()).map(|seat| game.value(seat)).collect()
}

/// What a game that was cut short counted as for each side, where that is not its last score.
fn counted(report: &Report, game: &GameResult) -> Option<Vec<f64>> {
    let objective = report.prices.objective();
    match game.seats.len() {
        _ if game.end() == End::Over => None,
        2 if objective.is_by_wins() => Some(points(game)),
        _ if objective.is_by_wins() => Some(Vec::new()),
        sides => Some(
            (0..sides)
                .map(|side| report.prices.value(game, side))
                .take_while(|value| value.is_finite())
                .collect(),
        ),
    }
}

/// What a forfeit cost, where agents are ranked by score.
fn price(report: &Report, game: &GameResult, names: &[String]) -> Option<String> {
    let side = game.seats.iter().position(|seat| seat.fault.is_some())?;
    let value = Some(report.prices.value(game, side)).filter(|value| value.is_finite())?;
    (!report.summary.is_rated())
        .then(|| format!(". It counts as {} for {}", short(value), names[side]))
}
