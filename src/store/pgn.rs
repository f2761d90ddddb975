//! `games.pgn`: a chess run's games, for other tools. It is made from the run's own files, so it is
//! whole after a resume or a merge too.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;

use topseed_games::chess::{Chess, Ending, State};
use topseed_games::{Game, Options, Turn, tokens};

use super::own_files::PGN;
use super::{Sidecar, Stored};
use crate::base::error::{Error, Result};
use crate::base::files::{self, Replacement};
use crate::config::Config;
use crate::model::scoring::{LOSS, WIN};
use crate::model::{Cause, End, GameResult};

/// How each game begins, which also tells this file from another tool's.
const FIRST_TAG: &str = "[Event \"topseed\"]\n";
/// The standard's limit for a line of moves.
const LINE_LENGTH: usize = 79;
const SIDES: [&str; 2] = ["White", "Black"];

/// Writes the file, if the run has one. Games whose moves were not recorded have only tags.
pub fn write(run: &Stored) -> Result<()> {
    let Some(chess) = rules(&run.manifest.config) else { return Ok(()) };
    let path = run.path.join(PGN);
    let mut unwritten = BTreeMap::new();
    run.rows(|game| drop(unwritten.insert(game.id, game.clone())))?;
    if unwritten.is_empty() {
        return files::remove(&path);
    }
    let (replacement, file) = Replacement::begin(&path)?;
    let mut out = BufWriter::new(file);
    let failed = |error| Error::io("write", &path, &error);
    run.texts(Sidecar::Moves, |id, record| {
        if let Some(game) = unwritten.remove(&id) {
            let sheet = Sheet::replay(chess, record);
            out.write_all(text(run, chess, &game, sheet).as_bytes()).map_err(failed)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    for game in unwritten.values() {
        out.write_all(text(run, chess, game, None).as_bytes()).map_err(failed)?;
    }
    out.flush().map_err(failed)?;
    replacement.finish()
}

/// None for a run that has no such file: one of another game, or one that records no moves.
fn rules(config: &Config) -> Option<Chess> {
    let spec = config
        .game
        .as_deref()
        .filter(|_| crate::chess::is_played(config) && config.record.0 > 0)?;
    let options = spec.split_once(':').map_or("", |(_, options)| options);
    Chess::new(&mut Options::parse(options).ok()?).ok()
}

/// A game's moves, as on a score sheet.
struct Sheet {
    /// The FEN of a start other than the usual one.
    start: Option<String>,
    /// The moves, each with its number if it needs one.
    moves: Vec<String>,
    ending: Option<Ending>,
}

impl Sheet {
    fn replay(chess: Chess, record: &str) -> Option<Self> {
        let mut state = chess.start();
        let mut sheet = Self { start: None, moves: Vec::new(), ending: None };
        for token in record.split_whitespace() {
            if let Some(played) = state.read_uci(token) {
                sheet.moves.push(number(&state, sheet.moves.is_empty()) + &state.san(played));
                chess.play(&mut state, played);
            } else {
                tokens::apply(&chess, &mut state, token).ok()?;
                sheet.start = Some(state.fen());
            }
        }
        (chess.turn(&state) != Turn::Chance).then(|| Self { ending: state.ending(), ..sheet })
    }
}

fn number(state: &State, is_first: bool) -> String {
    match state.seat() {
        0 => format!("{}. ", state.move_number()),
        _ if is_first => format!("{}... ", state.move_number()),
        _ => String::new(),
    }
}

fn text(run: &Stored, chess: Chess, game: &GameResult, sheet: Option<Sheet>) -> String {
    let [white, black] = [0, 1].map(|seat| run.roster.name(game.seats[seat].agent));
    let deal = u64::from(game.deal.unwrap_or(0));
    let result = match game.value(0) {
        WIN => "1-0",
        LOSS => "0-1",
        _ => "1/2-1/2",
    };
    let (termination, reason) = ending(game, sheet.as_ref());
    let start = sheet.as_ref().and_then(|sheet| sheet.start.clone());
    let tags = [
        ("Site", Some("?".into())),
        ("Date", Some("????.??.??".into())),
        ("Round", Some((deal + 1).to_string())),
        ("White", Some(white.into())),
        ("Black", Some(black.into())),
        ("Result", Some(result.into())),
        ("Variant", chess.is_chess960().then(|| "Chess960".into())),
        ("SetUp", start.is_some().then(|| "1".into())),
        ("FEN", start),
        ("Deal", Some(deal.to_string())),
        ("PlyCount", game.moves.map(|moves| moves.to_string())),
        ("Termination", termination.map(String::from)),
        ("TimeControl", Some(run.manifest.config.clock.map_or("-".into(), String::from))),
    ];
    let mut text = String::from(FIRST_TAG);
    for (name, value) in tags.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        let value = value.replace('\\', r"\\").replace('"', r#"\""#);
        text += &format!("[{name} \"{value}\"]\n");
    }
    let moves = sheet.map(|sheet| sheet.moves).unwrap_or_default();
    let words = moves.into_iter().chain([format!("{{{reason}}}"), result.into()]);
    format!("{text}\n{}\n\n", wrap(words))
}

/// The `Termination` tag, and the same in words.
fn ending(game: &GameResult, sheet: Option<&Sheet>) -> (Option<&'static str>, String) {
    let loser = SIDES[usize::from(game.value(0) == WIN)];
    let (termination, reason) = match (game.end(), sheet.map(|sheet| sheet.ending)) {
        (End::Forfeit(Cause::Timeout), _) => ("time forfeit", format!("{loser} loses on time")),
        (End::Forfeit(Cause::Illegal), _) => ("illegal move", format!("{loser} plays illegally")),
        (End::Forfeit(cause), _) => ("abandoned", format!("{loser} forfeits: {}", cause.name())),
        (End::Cap, _) => ("adjudication", "Draw at the move cap".into()),
        (End::Over, None) => return (None, "The moves were not recorded".into()),
        (End::Over, Some(Some(Ending::Checkmate))) => ("normal", format!("{loser} is mated")),
        (End::Over, Some(Some(rule))) => ("normal", format!("Draw by {rule}")),
        (End::Over, Some(None)) => match game.value(0) {
            WIN | LOSS => ("adjudication", format!("{loser} loses by adjudication")),
            _ => ("adjudication", "Draw by adjudication".into()),
        },
    };
    (Some(termination), reason)
}

fn wrap(words: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_LENGTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    lines.join("\n")
}
