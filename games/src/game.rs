//! The [`Game`] trait: a game's rules, as a type separate from its states.
//!
//! Chance is an explicit turn, and a state holds no generator and no clock. An agent can therefore
//! copy a state and still cannot see the future. Simultaneous moves are turns in a row that the
//! other seats don't see.

use std::fmt::Display;
use std::hash::Hash;

use serde_json::Value;

use crate::blocks::falling::Falling;
use crate::{Frame, Picture, Remark, Rng};

/// The moves after which a random playout stops, so that a search of an endless game still ends.
pub const PLAYOUT_LIMIT: u32 = 10_000;

/// Who acts next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    /// The agent in this seat, counted from 0.
    Seat(usize),
    /// A chance event.
    Chance,
    /// Nobody: the game has ended.
    Over,
}

/// The [`Game::Chance`] of a game without chance.
pub type NoChance = std::convert::Infallible;

/// The name of one way to value positions.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Evaluator {
    /// What users write after `eval=`.
    pub name: &'static str,
    /// One line for `topseed list`.
    pub about: &'static str,
}

impl Evaluator {
    /// An evaluator's entry in [`Game::evaluators`].
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self { name, about }
    }
}

/// How `mcts` fills a game's vector path.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Batching {
    /// The playouts to run at once under a time budget.
    pub playouts: u32,
    /// How many of a batch's playouts start from each leaf.
    pub per_leaf: u32,
}

/// The rules of a game.
///
/// Eight methods are required. A game with chance also adds [`chances`](Self::chances) and
/// [`resolve`](Self::resolve), and one with hidden information adds
/// [`has_secrets`](Self::has_secrets) and the methods named there. The others add metrics,
/// evaluators, pictures or speed, and [`conformance::check`](crate::conformance::check) verifies
/// that they agree with the rules.
///
/// ```
/// # use serde_json::{Value, json};
/// # use topseed_games::{Game, NoChance, Turn, conformance};
/// /// Add 1 or 2 until the total, which is the score, reaches 10.
/// struct Count;
///
/// impl Game for Count {
///     type State = u64;
///     type Action = u64;
///     type Chance = NoChance;
///
///     fn seats(&self) -> usize { 1 }
///     fn start(&self) -> u64 { 0 }
///     fn turn(&self, total: &u64) -> Turn { if *total < 10 { Turn::Seat(0) } else { Turn::Over } }
///     fn actions(&self, _: &u64, out: &mut Vec<u64>) { out.extend([1, 2]) }
///     fn play(&self, total: &mut u64, step: u64) { *total += step }
///     fn score(&self, total: &u64, _seat: usize) -> f64 { *total as f64 }
///     fn write_state(&self, total: &u64) -> Value { json!(total) }
///     fn read_state(&self, json: &Value) -> Result<u64, String> {
///         json.as_u64().ok_or("a state is a whole number".into())
///     }
/// }
///
/// assert_eq!(conformance::check(&Count), Ok(()));
/// ```
pub trait Game: Send + Sync + 'static {
    /// A position, including whose turn it is.
    type State: Clone + Eq + Hash + Send + Sync;
    /// A seat's move. It prints as its token, which has no white space.
    type Action: Copy + Eq + Send + Sync + Display;
    /// The outcome of a chance event, printed like an action, or [`NoChance`].
    type Chance: Copy + Eq + Send + Sync + Display;

    /// How many agents take part. Tournaments run games of 1 to 16 seats.
    fn seats(&self) -> usize;

    /// The seats that play together, from 0, with each seat in one team. By default there are none,
    /// and each seat plays for itself. One team of all the seats makes a co-operative game.
    ///
    /// A team's score is the mean of its seats'. Tournaments give all its seats to one agent, and
    /// the searches play for it. [`evaluate`](Self::evaluate) should value a state for the team too.
    #[inline]
    fn teams(&self) -> Vec<Vec<usize>> {
        Vec::new()
    }

    /// The state in which every game begins.
    fn start(&self) -> Self::State;

    /// Who acts next. Seats need not alternate.
    fn turn(&self, state: &Self::State) -> Turn;

    /// Appends the legal actions of the seat to move: at least one, always in the same order.
    fn actions(&self, state: &Self::State, out: &mut Vec<Self::Action>);

    /// Applies a legal action.
    fn play(&self, state: &mut Self::State, action: Self::Action);

    /// A seat's score so far, which is finite. The higher final score finishes ahead, and a game
    /// that `max_moves` stops is a draw. Give points if the game has them, and else 1, 0.5 or 0,
    /// with the seats level until it is decided.
    fn score(&self, state: &Self::State, seat: usize) -> f64;

    /// The whole state, as `topseed inspect` shows it. Bots get it too, unless the game has a
    /// [`view`](Self::view).
    fn write_state(&self, state: &Self::State) -> Value;

    /// Reads what [`write_state`](Self::write_state) wrote, or says what is wrong with it.
    fn read_state(&self, json: &Value) -> Result<Self::State, String>;

    /// Appends the outcomes of the chance event that is due, with probabilities that sum to 1.
    fn chances(&self, _state: &Self::State, _out: &mut Vec<(Self::Chance, f64)>) {}

    /// Applies a chance outcome.
    fn resolve(&self, _state: &mut Self::State, _chance: Self::Chance) {}

    /// Whether scores are stakes, such as chips, so that their size matters and not only who is
    /// ahead. Searches then maximise their score, and tournaments rank by it.
    fn scores_are_payoffs(&self) -> bool {
        false
    }

    /// Whether the game has hidden information. Such a game also implements [`view`](Self::view),
    /// [`read_view`](Self::read_view) and [`sees`](Self::sees). Its agents never get the true
    /// state, only one that [`redeal`](Self::redeal) makes.
    fn has_secrets(&self) -> bool {
        false
    }

    /// All that `seat` knows of a state, and no more. It is the `state` that external bots get, and
    /// it must settle the seat's legal actions.
    fn view(&self, state: &Self::State, _seat: usize) -> Value {
        self.write_state(state)
    }

    /// A state in which `seat` is to move and has this [`view`](Self::view), with what it can't see
    /// dealt at random.
    fn read_view(&self, view: &Value, _seat: usize, _rng: &mut Rng) -> Result<Self::State, String> {
        self.read_state(view)
    }

    /// Whether `seat` sees the chance outcome, or the other seat's move, that comes next. If not, it
    /// learns only what its [`view`](Self::view) shows later.
    fn sees(&self, _state: &Self::State, _seat: usize) -> bool {
        true
    }

    /// A copy of the state in which everything hidden from `seat`, which is to move, is sampled
    /// anew. By default it reads the seat's view back. Override it for speed, but let nothing
    /// hidden affect the result.
    fn redeal(&self, state: &Self::State, seat: usize, rng: &mut Rng) -> Self::State {
        let view = self.view(state, seat);
        self.read_view(&view, seat, rng)
            .unwrap_or_else(|why| panic!("`read_view` refuses {view}: {why}"))
    }

    /// Named figures about a final state, always the same names. Each becomes a column of the
    /// results, with any number of seats.
    fn metrics(&self, _state: &Self::State) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// The moves after which a game ends as `cap` unless the user sets another limit.
    fn max_moves(&self) -> Option<u32> {
        None
    }

    /// The game's evaluators, the default first. Searches add `score`.
    fn evaluators(&self) -> &'static [Evaluator] {
        &[]
    }

    /// How good a state is for `seat`, by an index into [`evaluators`](Self::evaluators). Searches
    /// call it on finished states too, so a win must outrank every live value and a loss be below
    /// them. With two seats, one seat's value is minus the other's. Where
    /// [scores are payoffs](Self::scores_are_payoffs), estimate the seat's final score instead.
    fn evaluate(&self, _evaluator: usize, state: &Self::State, seat: usize) -> f64 {
        payoff(self, state, seat)
    }

    /// Appends the value for `seat` of each of `actions`. Searches use it for their last move, so
    /// override it where features need the move, or where many moves can share work.
    fn evaluate_moves(
        &self,
        evaluator: usize,
        state: &Self::State,
        seat: usize,
        actions: &[Self::Action],
        out: &mut Vec<f64>,
    ) {
        evaluate_one_by_one(self, state, actions, out, |after| {
            self.evaluate(evaluator, after, seat)
        });
    }

    /// A solo game's shortcut to the value of a state in which chance is due, looking one move
    /// ahead: the mean over the outcomes of the best of [`evaluate_moves`](Self::evaluate_moves).
    #[inline]
    fn evaluate_next_move(&self, _evaluator: usize, _state: &Self::State) -> Option<f64> {
        None
    }

    /// How many moves ahead a search with no budget looks.
    fn search_depth(&self) -> u32 {
        4
    }

    /// The chance below which expectimax stops following a line, unless the user sets another.
    /// `depth` is the user's, if they gave one.
    fn search_cutoff(&self, _depth: Option<u32>) -> f64 {
        0.0
    }

    /// Picks the outcome of the chance event that is due from one uniformly random word.
    fn draw(&self, state: &Self::State, word: u64) -> Self::Chance {
        let mut outcomes = Vec::new();
        self.chances(state, &mut outcomes);
        let mut left = (word >> 11) as f64 / (1u64 << 53) as f64;
        let drawn = outcomes.iter().find(|(_, probability)| {
            left -= probability;
            left < 0.0
        });
        drawn.or(outcomes.last()).expect("`chances` lists no outcome although chance is due").0
    }

    /// Plays uniformly random moves until the game ends, or for [`PLAYOUT_LIMIT`] moves.
    fn playout(&self, state: &mut Self::State, rng: &mut Rng) {
        plain_playout(self, state, rng);
    }

    /// For each of `starts`, the sum of the [`payoff`] to `seat` over `count` playouts. It takes a
    /// whole batch so that a vector path can fill its lanes.
    fn playouts(&self, starts: &[Self::State], seat: usize, count: u32, rng: &mut Rng) -> Vec<f64> {
        playouts_one_by_one(self, starts, count, rng, |end| payoff(self, end, seat))
    }

    /// [`playouts`](Self::playouts) on a vector kernel wherever the game has one, even where that
    /// plays other random games from the same stream.
    #[doc(hidden)]
    fn vector_playouts(
        &self,
        starts: &[Self::State],
        seat: usize,
        count: u32,
        rng: &mut Rng,
    ) -> Vec<f64> {
        self.playouts(starts, seat, count, rng)
    }

    /// None if playouts are no quicker in batches.
    #[doc(hidden)]
    fn batching(&self) -> Option<Batching> {
        None
    }

    /// [`playouts`](Self::playouts) for the batches of `mcts`, which may play better than at random.
    #[doc(hidden)]
    fn search_playouts(
        &self,
        starts: &[Self::State],
        seat: usize,
        count: u32,
        rng: &mut Rng,
    ) -> Vec<f64> {
        self.playouts(starts, seat, count, rng)
    }

    /// What a viewer shows for a state. By default, its JSON.
    fn picture(&self, state: &Self::State) -> Picture {
        Picture::text(self.write_state(state).to_string())
    }

    /// What a person who plays in `seat` is shown. With hidden information it is by default the
    /// JSON of the seat's [`view`](Self::view).
    fn seat_picture(&self, state: &Self::State, seat: usize) -> Picture {
        if self.has_secrets() {
            Picture::text(self.view(state, seat).to_string())
        } else {
            self.picture(state)
        }
    }

    /// The frames that a viewer shows between a state and the state after `action`.
    fn animate(&self, _state: &Self::State, _action: Self::Action) -> Vec<Frame> {
        Vec::new()
    }

    /// What a seat does with `action`, in words that follow its name, such as `took two stones`.
    /// By default they give the token, and mark the cells that it changes.
    fn describe_move(&self, state: &Self::State, action: Self::Action) -> Remark {
        let mut after = state.clone();
        self.play(&mut after, action);
        let remark = Remark::of_move(action);
        remark.marking_changes(&self.picture(state), &self.picture(&after))
    }

    /// What a chance outcome does, such as `the die shows 6`. The default is as for a move.
    fn describe_chance(&self, state: &Self::State, chance: Self::Chance) -> Remark {
        let mut after = state.clone();
        self.resolve(&mut after, chance);
        let remark = Remark::of_chance(chance);
        remark.marking_changes(&self.picture(state), &self.picture(&after))
    }

    /// Why a finished game is over, such as `three in a row`. Viewers add who won.
    fn describe_end(&self, _state: &Self::State) -> Remark {
        Remark::default()
    }

    /// The piece that a person steers in real time, if this is a falling-block game and a seat is
    /// to move.
    #[doc(hidden)]
    fn falling(&self, _state: &Self::State) -> Option<Box<dyn Falling>> {
        None
    }

    /// The position that a token stands for, in a game that a book can start from any position.
    /// Such a token comes first in a record.
    #[doc(hidden)]
    fn set_up(&self, _token: &str) -> Option<Self::State> {
        None
    }

    /// Whether random play does end, but later than the conformance check can wait for.
    #[doc(hidden)]
    fn has_very_long_games(&self) -> bool {
        false
    }
}

/// The value of a state to a seat. In a solo game, and where scores are payoffs, that is its score.
/// Otherwise it is the share of the other seats that it is ahead of, with a tie as a half. In a
/// game with teams, it is the same for the seat's team.
#[inline]
pub fn payoff<G: Game + ?Sized>(game: &G, state: &G::State, seat: usize) -> f64 {
    if let Some(payoff) = team_payoff(game, &game.teams(), state, seat) {
        return payoff;
    }
    let own = game.score(state, seat);
    let against = |other: usize| points(own, game.score(state, other));
    match game.seats() {
        1 => own,
        _ if game.scores_are_payoffs() => own,
        2 => against(1 - seat),
        seats => {
            let others = (0..seats).filter(|&other| other != seat);
            others.map(against).sum::<f64>() / (seats - 1) as f64
        }
    }
}

/// The [`payoff`] of a seat's team, if it is in one of these.
#[doc(hidden)]
#[inline]
pub fn team_payoff<G: Game + ?Sized>(
    game: &G,
    teams: &[Vec<usize>],
    state: &G::State,
    seat: usize,
) -> Option<f64> {
    let (own, others) = team_means(teams, seat, |seat| game.score(state, seat))?;
    Some(match others.is_empty() || game.scores_are_payoffs() {
        true => own,
        false => others.iter().map(|&other| points(own, other)).sum::<f64>() / others.len() as f64,
    })
}

/// The mean `value` of the seats of a seat's team, and that of each other team.
#[doc(hidden)]
#[inline]
pub fn team_means(
    teams: &[Vec<usize>],
    seat: usize,
    value: impl Fn(usize) -> f64,
) -> Option<(f64, Vec<f64>)> {
    let own = teams.iter().position(|team| team.contains(&seat))?;
    let mean =
        |team: &Vec<usize>| team.iter().map(|&seat| value(seat)).sum::<f64>() / team.len() as f64;
    let mut means: Vec<_> = teams.iter().map(mean).collect();
    Some((means.swap_remove(own), means))
}

/// 1, 0.5 or 0 for being ahead, level or behind.
#[inline]
fn points(own: f64, other: f64) -> f64 {
    0.5 + 0.5 * f64::from(i8::from(own > other) - i8::from(own < other))
}

pub(crate) fn plain_playout<G: Game + ?Sized>(game: &G, state: &mut G::State, rng: &mut Rng) {
    let mut actions = Vec::with_capacity(64);
    let mut moves = 0;
    while moves < PLAYOUT_LIMIT {
        match game.turn(state) {
            Turn::Over => break,
            Turn::Chance => game.resolve(state, game.draw(state, rng.word())),
            Turn::Seat(_) => {
                actions.clear();
                game.actions(state, &mut actions);
                game.play(state, rng.pick(&actions));
                moves += 1;
            }
        }
    }
}

/// Appends the `value` of the state after each of `actions`.
#[inline]
pub fn evaluate_one_by_one<G: Game + ?Sized>(
    game: &G,
    state: &G::State,
    actions: &[G::Action],
    out: &mut Vec<f64>,
    value: impl Fn(&G::State) -> f64,
) {
    out.extend(actions.iter().map(|&action| {
        let mut after = state.clone();
        game.play(&mut after, action);
        value(&after)
    }));
}

/// For each of `starts`, the sum of `payoff` over the final states of `count` playouts.
pub fn playouts_one_by_one<G: Game + ?Sized>(
    game: &G,
    starts: &[G::State],
    count: u32,
    rng: &mut Rng,
    payoff: impl Fn(&G::State) -> f64,
) -> Vec<f64> {
    let mut once = |start: &G::State| {
        let mut state = start.clone();
        game.playout(&mut state, rng);
        payoff(&state)
    };
    starts.iter().map(|start| (0..count).map(|_| once(start)).sum()).collect()
}
