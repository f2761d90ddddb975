//! Chess and Chess960, on the move generator of `cozy-chess`.
//!
//! A game is drawn as soon as a player could claim it, as in engine matches.

mod fen;
mod moves;
mod state;
mod view;
mod written;

use cozy_chess::{Board, Color, Piece};
use serde_json::Value;

pub use self::moves::Move;
pub use self::state::{Ending, State};
use crate::{Evaluator, Frame, Game, OptionError, Options, Picture, Remark, Turn, notation};

const CHESS960_STARTS: u16 = 960;
const CENTIPAWNS: [(Piece, u32); 5] = [
    (Piece::Pawn, 100),
    (Piece::Knight, 300),
    (Piece::Bishop, 300),
    (Piece::Rook, 500),
    (Piece::Queen, 900),
];
/// Above any material, however late the mate comes.
const MATE: f64 = 1_000_000.0;

/// The rules of chess. White is seat 0.
///
/// ```
/// # use topseed_games::{chess::{Chess, Ending}, tokens};
/// let state = tokens::replay(&Chess::default(), "f2f3 e7e5 g2g4 d8h4")?;
/// assert_eq!(state.ending(), Some(Ending::Checkmate));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Chess {
    chess960: bool,
}

impl Chess {
    /// The rules for the option `chess960`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let about = "Start each deal from one of the 960 shuffled back ranks";
        Ok(Self { chess960: options.get("chess960", about, false)? })
    }

    /// Whether this is Chess960.
    pub fn is_chess960(&self) -> bool {
        self.chess960
    }

    /// Reads a FEN or a line of EPD, or says what is wrong with it.
    pub fn position(&self, fen: &str) -> Result<State, String> {
        Ok(State::new(fen::read(fen, self.chess960)?, self.chess960))
    }
}

impl Game for Chess {
    type State = State;
    type Action = Move;
    /// The number of a Chess960 start. 518 is the usual one.
    type Chance = u16;

    #[inline]
    fn seats(&self) -> usize {
        2
    }

    fn start(&self) -> State {
        if self.chess960 { State::before_shuffle() } else { State::new(Board::startpos(), false) }
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        if state.awaits_shuffle {
            Turn::Chance
        } else if state.ending().is_some() {
            Turn::Over
        } else {
            Turn::Seat(state.seat())
        }
    }

    fn actions(&self, state: &State, out: &mut Vec<Move>) {
        state.board.generate_moves(|moves| {
            out.extend(moves.into_iter().map(|step| Move::new(state, step)));
            false
        });
    }

    #[inline]
    fn play(&self, state: &mut State, action: Move) {
        state.play(action);
    }

    fn chances(&self, _state: &State, out: &mut Vec<(u16, f64)>) {
        out.extend((0..CHESS960_STARTS).map(|number| (number, 1.0 / f64::from(CHESS960_STARTS))));
    }

    fn draw(&self, _state: &State, word: u64) -> u16 {
        (word % u64::from(CHESS960_STARTS)) as u16
    }

    fn resolve(&self, state: &mut State, number: u16) {
        *state = State::new(Board::chess960_startpos(number.into()), true);
    }

    #[inline]
    fn score(&self, state: &State, seat: usize) -> f64 {
        let is_mate = state.ending() == Some(Ending::Checkmate);
        notation::points(is_mate.then(|| 1 - state.seat()), seat)
    }

    fn write_state(&self, state: &State) -> Value {
        written::write(state)
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        written::read(self, json)
    }

    fn evaluators(&self) -> &'static [Evaluator] {
        const { &[Evaluator::new("material", "The pieces on the board, in centipawns")] }
    }

    fn evaluate(&self, _evaluator: usize, state: &State, seat: usize) -> f64 {
        let mover = state.board.side_to_move();
        let for_mover = match state.ending() {
            Some(Ending::Checkmate) => f64::from(state.move_number()) - MATE,
            Some(_) => 0.0,
            None => material(&state.board, mover) - material(&state.board, !mover),
        };
        if seat == state.seat() { for_mover } else { -for_mover }
    }

    fn search_depth(&self) -> u32 {
        3
    }

    fn set_up(&self, token: &str) -> Option<State> {
        token.contains('/').then(|| self.position(&token.replace('_', " ")).ok())?
    }

    fn picture(&self, state: &State) -> Picture {
        view::picture(state)
    }

    fn describe_move(&self, state: &State, action: Move) -> Remark {
        let mut after = state.clone();
        after.play(action);
        Remark::of_move(state.san(action))
            .marking_changes(&view::picture(state), &view::picture(&after))
    }

    fn describe_end(&self, state: &State) -> Remark {
        state.ending().map(|ending| Remark::new(ending.to_string())).unwrap_or_default()
    }

    fn animate(&self, state: &State, action: Move) -> Vec<Frame> {
        vec![Frame::new(view::picture(state), view::slides(state, action))]
    }
}

fn material(board: &Board, color: Color) -> f64 {
    let values = CENTIPAWNS.map(|(piece, value)| value * board.colored_pieces(color, piece).len());
    values.iter().sum::<u32>().into()
}
