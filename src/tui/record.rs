//! A game so far. It keeps the position before each move, so a view can go to any move at once.

use std::time::Duration;

use topseed_games::tokens::Snapshot;
use topseed_games::{Cell, Look, Turn};

use crate::base::format::plural;
use crate::model::{BySeat, MoveNote};
use crate::play::Session;
use crate::play::commentary::Openings;

/// A move and the chance outcomes that follow it. Step 0 has only chance.
pub struct GameStep {
    before: Box<dyn Session>,
    pub seat: Option<usize>,
    tokens: Vec<String>,
    /// The tokens, with a question mark for each that the viewer may not see.
    pub seen: Vec<String>,
    /// By seat, up to and with this move.
    pub clocks: BySeat<ThinkingTime>,
}

impl GameStep {
    fn new(before: Box<dyn Session>, seat: Option<usize>, clocks: BySeat<ThinkingTime>) -> Self {
        Self { before, seat, tokens: Vec::new(), seen: Vec::new(), clocks }
    }
}

/// The time that an agent has thought.
#[derive(Clone, Copy, Default)]
pub struct ThinkingTime {
    pub last: Duration,
    pub total: Duration,
    pub moves: u32,
}

pub struct GameRecord {
    pub title: String,
    /// By seat.
    pub names: Vec<String>,
    /// What each seat puts on the board, where the picture shows that.
    pub pieces: Vec<Option<Cell>>,
    /// The result in words, once there is one.
    pub ending: Option<String>,
    pub openings: Openings,
    /// By move, in a stored game that has them.
    pub notes: Vec<MoveNote>,
    /// A place in `notes`.
    pub largest_swing: Option<usize>,
    steps: Vec<GameStep>,
    now: Box<dyn Session>,
}

impl GameRecord {
    pub fn new(title: String, names: Vec<String>, start: Box<dyn Session>) -> Self {
        let pieces = (0..names.len()).map(|seat| piece_of(seat, start.fork())).collect();
        let clocks = names.iter().map(|_| ThinkingTime::default()).collect();
        let steps = vec![GameStep::new(start.fork(), None, clocks)];
        Self {
            title,
            names,
            pieces,
            ending: None,
            openings: Openings::default(),
            notes: Vec::new(),
            largest_swing: None,
            steps,
            now: start,
        }
    }

    /// Adds a token, with the time that an agent took to choose it.
    pub fn push(&mut self, token: &str, time: Option<Duration>) -> Result<(), String> {
        if let Turn::Seat(seat) = self.now.turn() {
            let mut clocks = self.steps[self.moves()].clocks.clone();
            if let Some(last) = time {
                let ThinkingTime { total, moves, .. } = clocks[seat];
                clocks[seat] = ThinkingTime { last, total: total + last, moves: moves + 1 };
            }
            self.steps.push(GameStep::new(self.now.fork(), Some(seat), clocks));
        }
        let last = self.moves();
        self.steps[last].tokens.push(token.into());
        self.steps[last].seen.push(if self.now.shows_next_token() { token } else { "?" }.into());
        self.now.apply(token)
    }

    pub fn moves(&self) -> usize {
        self.steps.len() - 1
    }

    /// The ending, or how far a game has come that has none.
    pub fn outcome(&self) -> String {
        let stopped = format!("Stopped after {}", plural(self.moves() as u64, "move"));
        match (&self.ending, &self.now.scores()[..]) {
            (Some(ending), _) => ending.clone(),
            (None, [score]) => format!("{stopped}, at score {score}"),
            (None, _) => stopped,
        }
    }

    pub fn step(&self, number: usize) -> &GameStep {
        &self.steps[number]
    }

    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().flat_map(|step| &step.tokens).map(String::as_str)
    }

    pub fn now(&self) -> &dyn Session {
        &*self.now
    }

    /// The position after so many moves.
    pub fn after(&self, moves: usize) -> &dyn Session {
        self.steps.get(moves + 1).map_or(self.now(), |next| &*next.before)
    }

    /// What a viewer shows for each token of a step.
    pub fn film(&self, number: usize) -> Vec<Snapshot> {
        let GameStep { before, tokens, .. } = &self.steps[number];
        let mut session = before.fork();
        tokens.iter().filter_map(|token| session.film(token).ok()).collect()
    }
}

/// Tries the first moves of a game, to see what a seat's piece looks like.
fn piece_of(seat: usize, mut trial: Box<dyn Session>) -> Option<Cell> {
    for _ in 0..2 {
        let token = trial.legal().into_iter().next()?;
        trial.apply(&token).ok()?;
    }
    let picture = trial.still().picture;
    let is_owned = trial.scores().len() == 2 && matches!(picture.look, Look::Marks | Look::Discs);
    picture.cells.into_iter().find(|cell| is_owned && usize::from(cell.shade) == seat + 1)
}
