//! Tic-tac-toe, on bitboards, with an optional battle mode.

mod battle;
mod marks;
mod written;

use std::fmt;

use serde_json::Value;

pub use self::battle::BattleChance;
use self::battle::Pending;
use self::marks::Marks;
use crate::game::plain_playout;
use crate::rng::take_below;
use crate::{Cell, Game, Look, OptionError, Options, Picture, Remark, Rng, Turn, notation};

const FULL: u16 = 0o777;
const CORNERS: u16 = 0o505;
const EDGES: u16 = 0o252;
const CENTRE: u16 = 0o020;
/// In the order in which they are checked, which decides a battle where both seats have a line.
const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];
const NO_LINE: u8 = LINES.len() as u8;
const CELL_NAMES: [&str; 9] = [
    "top left",
    "top middle",
    "top right",
    "middle left",
    "centre",
    "middle right",
    "bottom left",
    "bottom middle",
    "bottom right",
];

/// What the rules need to know about a set of cells.
#[derive(Clone, Copy)]
struct CellSet {
    first_line: u8,
    count: u8,
    /// The cells, ascending.
    cells: [u8; 9],
}

static SETS: [CellSet; 512] = {
    let mut sets = [CellSet { first_line: 0, count: 0, cells: [0; 9] }; 512];
    let mut bits = 0;
    while bits < sets.len() {
        let set = &mut sets[bits];
        while set.first_line < NO_LINE && LINES[set.first_line as usize] & !(bits as u16) != 0 {
            set.first_line += 1;
        }
        let mut left = bits;
        while left != 0 {
            set.cells[set.count as usize] = left.trailing_zeros() as u8;
            set.count += 1;
            left &= left - 1;
        }
        bits += 1;
    }
    sets
};

/// For each set of open cells, the moves that mark them, and then padding.
static MARKS: [[Action; 9]; 512] = {
    let mut marks = [[Action::Attack; 9]; 512];
    let mut index = 0;
    while index < 9 * marks.len() {
        marks[index / 9][index % 9] = Action::Mark(SETS[index / 9].cells[index % 9]);
        index += 1;
    }
    marks
};

#[inline]
fn set(bits: u16) -> &'static CellSet {
    &SETS[usize::from(bits & FULL)]
}

#[inline]
fn has_line(bits: u16) -> bool {
    set(bits).first_line < NO_LINE
}

/// The rules of tic-tac-toe.
#[derive(Clone, Debug, Default)]
pub struct TicTacToe {
    battle: bool,
    marks: Marks,
}

/// A move in tic-tac-toe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Marks a cell: 0 to 8, row by row.
    Mark(u8),
    /// Leaves the turn to chance, once in a battle.
    Attack,
}

impl fmt::Display for Action {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Mark(cell @ 0..9) => f.write_str(&"012345678"[cell.into()..=cell.into()]),
            Self::Mark(cell) => cell.fmt(f),
            Self::Attack => f.write_str("attack"),
        }
    }
}

/// A position in tic-tac-toe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mover: u16,
    waiter: u16,
    seat: u8,
    attacks: [bool; 2],
    pending: Option<Pending>,
}

impl State {
    /// The seat whose mark is in a cell.
    pub fn owner(&self, cell: u8) -> Option<usize> {
        (0..2).find(|&seat| cell < 9 && self.marks(seat) >> cell & 1 != 0)
    }

    /// Whether a mark in this open cell would give `seat` a line.
    pub fn completes_line(&self, seat: usize, cell: u8) -> bool {
        cell < 9 && has_line(self.marks(seat) | 1 << cell)
    }

    #[inline]
    fn marks(&self, seat: usize) -> u16 {
        if seat == self.seat() { self.mover } else { self.waiter }
    }

    #[inline]
    fn seat(&self) -> usize {
        usize::from(self.seat & 1)
    }

    #[inline]
    fn open(&self) -> u16 {
        FULL & !(self.mover | self.waiter)
    }

    #[inline]
    fn pass(&mut self) {
        (self.mover, self.waiter) = (self.waiter, self.mover);
        self.seat ^= 1;
    }

    #[inline]
    fn winner(&self) -> Option<usize> {
        let (mover, waiter) = (set(self.mover).first_line, set(self.waiter).first_line);
        (mover != waiter && self.pending.is_none())
            .then(|| self.seat() ^ usize::from(waiter < mover))
    }
}

impl TicTacToe {
    /// The game with the options `battle` and `marks`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let battle =
            options.get("battle", "Each seat may attack once instead of marking", false)?;
        let marks: String =
            options.cosmetic("marks", "X's and O's marks in emoji text", marks::USUAL.concat())?;
        let marks = Marks::parse(&marks).map_err(|cause| OptionError::new("marks", cause))?;
        Ok(Self { battle, marks })
    }

    /// The board as three lines of emoji.
    pub fn to_emoji(&self, state: &State) -> String {
        self.picture(state).captioned("").to_string()
    }

    /// Reads a board of nine marks and blanks, with any white space.
    pub fn from_emoji(&self, text: &str) -> Result<State, String> {
        let owners = self.marks.read_board(text)?;
        written::from_board(self, &owners)
    }
}

impl Game for TicTacToe {
    type State = State;
    type Action = Action;
    type Chance = BattleChance;

    #[inline]
    fn seats(&self) -> usize {
        2
    }

    #[inline]
    fn start(&self) -> State {
        State { attacks: [self.battle; 2], ..State::default() }
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        if state.pending.is_some() {
            Turn::Chance
        } else if has_line(state.waiter) | has_line(state.mover) | (state.open() == 0) {
            Turn::Over
        } else {
            Turn::Seat(state.seat())
        }
    }

    #[inline]
    fn actions(&self, state: &State, out: &mut Vec<Action>) {
        // Copying all nine and dropping the rest has no branch to mispredict.
        let (open, before) = (state.open(), out.len());
        out.extend_from_slice(&MARKS[usize::from(open)]);
        out.truncate(before + usize::from(set(open).count));
        if state.attacks[state.seat()] {
            out.push(Action::Attack);
        }
    }

    #[inline]
    fn play(&self, state: &mut State, action: Action) {
        match action {
            Action::Mark(cell) => {
                state.mover |= 1 << cell;
                state.pass();
            }
            Action::Attack => {
                state.attacks[state.seat()] = false;
                state.pending = Some(Pending::Attack);
            }
        }
    }

    fn chances(&self, state: &State, out: &mut Vec<(BattleChance, f64)>) {
        battle::outcomes(state, out);
    }

    #[inline]
    fn resolve(&self, state: &mut State, outcome: BattleChance) {
        battle::resolve(state, outcome);
    }

    #[inline]
    fn score(&self, state: &State, seat: usize) -> f64 {
        notation::points(state.winner(), seat)
    }

    fn write_state(&self, state: &State) -> Value {
        written::write(self, state)
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        json.as_str().map_or_else(|| written::read(self, json), |text| self.from_emoji(text))
    }

    /// Past the end of the longest game: a battle can fill the board three times.
    fn search_depth(&self) -> u32 {
        if self.battle { 28 } else { 10 }
    }

    #[inline]
    fn playout(&self, state: &mut State, rng: &mut Rng) {
        if self.battle {
            return plain_playout(self, state, rng);
        }
        let (mut now, mut word) = (*state, rng.word());
        let mut count = usize::from(set(now.open()).count);
        while (count > 0) & !has_line(now.waiter) {
            now.mover |= 1 << set(now.open()).cells[take_below(&mut word, count)];
            now.pass();
            count -= 1;
        }
        *state = now;
    }

    fn describe_move(&self, _state: &State, action: Action) -> Remark {
        match action {
            Action::Mark(cell) => {
                let cell = usize::from(cell);
                Remark::new(format!("marked the {}", CELL_NAMES[cell])).marking([cell])
            }
            Action::Attack => Remark::new("attacked"),
        }
    }

    fn describe_chance(&self, state: &State, outcome: BattleChance) -> Remark {
        let mut after = *state;
        self.resolve(&mut after, outcome);
        Remark::new(outcome.in_words()).marking_changes(&self.picture(state), &self.picture(&after))
    }

    fn describe_end(&self, state: &State) -> Remark {
        let Some(winner) = state.winner() else { return Remark::new("the board is full") };
        let line = LINES[usize::from(set(state.marks(winner)).first_line)];
        let text = if has_line(state.marks(1 - winner)) {
            "both have three in a row, and the line that is checked first counts"
        } else {
            "three in a row"
        };
        Remark::new(text).marking((0..9).filter(|cell| line >> cell & 1 == 1))
    }

    fn picture(&self, state: &State) -> Picture {
        let cell = |index| {
            let owner = state.owner(index);
            Cell::new(self.marks.text(owner), owner.map_or(0, |seat| seat as u8 + 1))
        };
        let picture = Picture::grid(Look::Marks, 3, (0..9).map(cell));
        if !self.battle {
            return picture;
        }
        let [x, o] = [0, 1].map(|seat| {
            format!("{} {}", self.marks.text(Some(seat)), u8::from(state.attacks[seat]))
        });
        picture.captioned(format!("attacks left: {x}, {o}"))
    }
}
