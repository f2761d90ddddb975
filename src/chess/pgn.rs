//! A game as PGN, with the moves in SAN and engines' evals in fastchess's form: `{+0.25/12 0.310s}`.

use topseed_games::chess::{Chess, Ending, State};
use topseed_games::{Game, Options, Turn, tokens};

use super::material;
use super::uci::replies::MATE;
use crate::config::Config;
use crate::model::scoring::{LOSS, WIN};
use crate::model::{Cause, End, GameResult, LEAST_MATE, MoveNote};

/// How each game begins, which also tells this file from another tool's.
const FIRST_TAG: &str = "[Event \"topseed\"]\n";
/// The standard's limit for a line of moves.
const LINE_LENGTH: usize = 79;
const SIDES: [&str; 2] = ["White", "Black"];

pub struct PgnWriter(Chess);

impl PgnWriter {
    /// None for a run of another game, or one that records no moves.
    pub fn of(config: &Config) -> Option<Self> {
        let spec =
            config.game.as_deref().filter(|_| super::is_played(config) && config.record.0 > 0)?;
        let options = spec.split_once(':').map_or("", |(_, options)| options);
        Chess::new(&mut Options::parse(options).ok()?).ok().map(Self)
    }

    /// Without a `record`, the game has only its tags.
    pub fn text(
        &self,
        config: &Config,
        game: &GameResult,
        record: Option<&str>,
        notes: &[MoveNote],
    ) -> String {
        // A built-in search's eval is not in pawns, and its time would only make equal games differ.
        let is_program = |seat: usize| {
            game.seats
                .get(seat)
                .is_some_and(|seat| config.agents[usize::from(seat.agent)].is_external())
        };
        let comments = notes.iter().map(|note| comment(note).filter(|_| is_program(note.seat)));
        text(
            config,
            self.0,
            game,
            record.and_then(|record| ScoreSheet::replay(self.0, record, comments)),
        )
    }
}

/// None for a move without an eval.
fn comment(note: &MoveNote) -> Option<String> {
    let (eval, seconds) = (note.eval?, note.ms? / 1e3);
    let sign = if eval < 0.0 {
        "-"
    } else if eval > 0.0 {
        "+"
    } else {
        ""
    };
    let size = match eval.abs() {
        size @ LEAST_MATE..=MATE => format!("M{:.0}", MATE - size),
        size => format!("{size:.2}"),
    };
    Some(format!("{{{sign}{size}/{} {seconds:.3}s}}", note.depth.unwrap_or(0)))
}

/// A game's moves, as on a score sheet.
struct ScoreSheet {
    /// The FEN of a start other than the usual one.
    start: Option<String>,
    /// The moves, each with its number if it needs one, and their comments.
    moves: Vec<String>,
    ending: Option<Ending>,
    /// Whether the side that is not to move could still give mate.
    last_mover_can_mate: bool,
}

impl ScoreSheet {
    fn replay(
        chess: Chess,
        record: &str,
        mut comments: impl Iterator<Item = Option<String>>,
    ) -> Option<Self> {
        let mut state = chess.start();
        let mut sheet =
            Self { start: None, moves: Vec::new(), ending: None, last_mover_can_mate: true };
        for token in record.split_whitespace() {
            if let Some(played) = state.read_uci(token) {
                sheet.moves.push(number(&state, sheet.moves.is_empty()) + &state.san(played));
                sheet.moves.extend(comments.next().flatten());
                chess.play(&mut state, played);
            } else {
                tokens::apply(&chess, &mut state, token).ok()?;
                sheet.start = Some(state.fen());
            }
        }
        (chess.turn(&state) != Turn::Chance).then(|| Self {
            ending: state.ending(),
            last_mover_can_mate: material::can_mate(&state.fen(), 1 - state.seat()),
            ..sheet
        })
    }
}

fn number(state: &State, is_first: bool) -> String {
    match state.seat() {
        0 => format!("{}. ", state.move_number()),
        _ if is_first => format!("{}... ", state.move_number()),
        _ => String::new(),
    }
}

fn text(config: &Config, chess: Chess, game: &GameResult, sheet: Option<ScoreSheet>) -> String {
    let [white, black] = [0, 1].map(|seat| &config.agents[usize::from(game.seats[seat].agent)]);
    let clocks =
        [white, black].map(|agent| agent.clock.or(config.clock).map_or("-".into(), String::from));
    let has_odds = clocks[0] != clocks[1];
    let deal = u64::from(game.deal.unwrap_or(0));
    let result = match game.value(0) {
        WIN => "1-0",
        LOSS => "0-1",
        _ => "1/2-1/2",
    };
    let (termination, reason) = ending(config, game, sheet.as_ref());
    let start = sheet.as_ref().and_then(|sheet| sheet.start.clone());
    let tags = [
        ("Site", Some("?".into())),
        ("Date", Some("????.??.??".into())),
        ("Round", Some((deal + 1).to_string())),
        ("White", Some(white.name.clone())),
        ("Black", Some(black.name.clone())),
        ("Result", Some(result.into())),
        ("Variant", chess.is_chess960().then(|| "Chess960".into())),
        ("SetUp", start.is_some().then(|| "1".into())),
        ("FEN", start),
        ("Deal", Some(deal.to_string())),
        ("PlyCount", game.moves.map(|moves| moves.to_string())),
        ("Termination", termination.map(String::from)),
        ("TimeControl", (!has_odds).then(|| clocks[0].clone())),
        ("WhiteTimeControl", has_odds.then(|| clocks[0].clone())),
        ("BlackTimeControl", has_odds.then(|| clocks[1].clone())),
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
fn ending(
    config: &Config,
    game: &GameResult,
    sheet: Option<&ScoreSheet>,
) -> (Option<&'static str>, String) {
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
            _ if config.draw.is_none() && sheet.is_some_and(|sheet| !sheet.last_mover_can_mate) => {
                ("time forfeit", "Draw by timeout against insufficient material".into())
            }
            _ => ("adjudication", "Draw by adjudication".into()),
        },
    };
    (Some(termination), reason)
}

fn wrap(words: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    let mut line_start = 0;
    for word in words {
        if text.len() - line_start + word.len() >= LINE_LENGTH {
            text.push('\n');
            line_start = text.len();
        } else if !text.is_empty() {
            text.push(' ');
        }
        text += &word;
    }
    text
}
