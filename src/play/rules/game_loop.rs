//! Playing one game by its rules. Tournaments, replays and the terminal all use this loop.

use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use smallvec::SmallVec;
use topseed_agents::{Cause, Event, Fault};
use topseed_games::{Game, Rng, Turn, tokens};

use super::TypedArena;
use super::arbiter::Arbiter;
use super::book::Opening;
use super::notebook::NoteCollector;
use super::seat::{Seat, sees};
use super::table::SeatedAgents;
use crate::base::error::{Error, Result};
use crate::model::scoring::DRAW;
use crate::model::{AgentId, BySeat, Effort, GameResult, MoveNote, SeatCount, SeatResult, Trace};
use crate::play::arena::is_stopped;
use crate::play::seeds;

/// Follows a game as it is played, and moves for the seats that people have.
pub trait GameWatcher {
    /// Says who makes the move that is due. It may keep the game waiting.
    fn cue(&mut self) -> NextMover {
        NextMover::Agent
    }

    /// Sees each token, with the time that an agent took to choose it.
    fn see(&mut self, _token: &dyn Display, _time: Option<Duration>) {}
}

/// Nobody watches.
impl GameWatcher for () {}

/// Who makes the next move.
#[cfg_attr(not(feature = "tui"), expect(dead_code, reason = "only the terminal has people"))]
pub enum NextMover {
    Agent,
    /// A person plays this token.
    Person(String),
    Abandon,
}

/// Why a game stopped before its rules ended it.
enum EarlyEnd {
    Abandoned,
    Capped,
    /// With each seat's points.
    Adjudicated([f64; 2]),
    Forfeit(usize, Box<Fault>),
    /// This seat is to move but can't. The game's code is wrong, which is no agent's fault.
    NoAction(usize),
}

pub struct GameLoop<'a, 's, G: Game> {
    arena: &'a TypedArena<G>,
    deal: u32,
    stop: &'a AtomicBool,
    /// None for a person.
    seats: &'s mut [Option<Seat<'a, G>>],
    state: G::State,
    /// The token of a position that a book has put in place of the start.
    set_up: Option<String>,
    events: SmallVec<[Event<G>; 16]>,
    /// Of the tokens so far. Hashing them as they come is quicker than doing it at the end.
    trace: Trace,
    moves: u32,
    /// The moves that are the book's or random.
    opening_moves: u32,
    arbiter: Option<Box<Arbiter<'a>>>,
    legal: &'s mut Vec<G::Action>,
    /// Keyed when first needed, since that takes as long as a short game's move.
    chance: Option<Rng>,
    opening: Option<Rng>,
    /// Only for a game whose moves are kept.
    pub notebook: Option<NoteCollector>,
    /// The seat that forfeited, and why.
    pub forfeit: Option<(usize, Fault)>,
}

impl<'a, 's, G: Game> GameLoop<'a, 's, G> {
    #[inline]
    pub fn new(
        arena: &'a TypedArena<G>,
        deal: u32,
        SeatedAgents { seats, legal, .. }: &'s mut SeatedAgents<'a, G>,
        stop: &'a AtomicBool,
    ) -> Self {
        Self {
            arena,
            deal,
            stop,
            arbiter: arena.needs_arbiter.then(|| {
                let agents = seats.iter().map(|seat| seat.as_ref().map(|seat| seat.id.into()));
                Arbiter::new(&arena.config, agents.map(|agent| arena.clock(agent)))
            }),
            seats,
            state: arena.game.start(),
            set_up: None,
            events: SmallVec::new(),
            trace: Trace::EMPTY,
            moves: 0,
            opening_moves: arena.config.openings,
            legal,
            chance: None,
            opening: None,
            notebook: None,
            forfeit: None,
        }
    }

    /// Plays the game out, and fills in its empty `result`. False if it was abandoned.
    pub fn play(
        &mut self,
        audience: &mut (impl GameWatcher + ?Sized),
        result: &mut GameResult,
    ) -> Result<bool> {
        let mut ruling = None;
        let book = self.arena.book.as_ref();
        let opening = book.map(|book| book.opening(&*self.arena.game, self.deal)).transpose()?;
        match self.play_moves(opening, audience) {
            Ok(()) => {}
            Err(EarlyEnd::Capped) => result.capped = true,
            Err(EarlyEnd::Adjudicated(points)) => ruling = Some(points),
            // Stopping a run ends its bots, which must not count against them.
            Err(EarlyEnd::Forfeit(..)) if is_stopped(self.stop) => return Ok(false),
            Err(EarlyEnd::Forfeit(_, fault)) if fault.is_machine_failure => {
                return Err(Error::new(fault.message));
            }
            Err(EarlyEnd::Forfeit(..)) if self.is_drawn_on_time() => ruling = Some([DRAW; 2]),
            Err(EarlyEnd::Forfeit(seat, fault)) => self.forfeit = Some((seat, *fault)),
            Err(EarlyEnd::Abandoned) => return Ok(false),
            Err(EarlyEnd::NoAction(seat)) => {
                return Err(
                    self.broken_rules(&format!("seat {seat} is to move, but has no legal action"))
                );
            }
        }
        self.fill_in(result)?;
        if let Some(points) = ruling {
            result.seats.iter_mut().zip(points).for_each(|(seat, points)| seat.score = points);
        }
        self.dismiss_agents(result);
        Ok(true)
    }

    fn play_moves(
        &mut self,
        opening: Option<Opening<G>>,
        audience: &mut (impl GameWatcher + ?Sized),
    ) -> Result<(), EarlyEnd> {
        let game = &*self.arena.game;
        let max_moves = self.arena.config.max_moves.unwrap_or(u32::MAX);
        for (index, seat) in self.agents() {
            seat.begin(game, index).map_err(|fault| EarlyEnd::Forfeit(index, fault))?;
        }
        if let Some(opening) = opening {
            self.play_book(opening, audience)?;
        }
        while !self.stop.load(Ordering::Relaxed) {
            let (event, time) = match game.turn(&self.state) {
                Turn::Over => return Ok(()),
                Turn::Chance => (self.draw(), None),
                Turn::Seat(seat) => {
                    self.adjudicate()?;
                    if self.moves >= max_moves {
                        return Err(EarlyEnd::Capped);
                    }
                    self.choose(seat, audience.cue())?
                }
            };
            self.apply(event, time, audience)?;
        }
        Err(EarlyEnd::Abandoned)
    }

    #[cold]
    fn play_book(
        &mut self,
        opening: Opening<G>,
        audience: &mut (impl GameWatcher + ?Sized),
    ) -> Result<(), EarlyEnd> {
        if let Some((token, position)) = opening.position {
            self.state = position;
            audience.see(&token, None);
            for (index, seat) in self.agents() {
                seat.set_up(&token).map_err(|fault| EarlyEnd::Forfeit(index, fault))?;
            }
            self.trace.add_token(&token);
            self.set_up = Some(token);
        }
        opening.events.into_iter().try_for_each(|event| self.apply(event, None, audience))?;
        self.opening_moves = self.opening_moves.saturating_add(self.moves);
        Ok(())
    }

    #[inline(always)]
    fn adjudicate(&mut self) -> Result<(), EarlyEnd> {
        let Some(arbiter) = &mut self.arbiter else { return Ok(()) };
        let ruling = arbiter.adjudicate(&*self.arena.game, &self.state);
        ruling.map_or(Ok(()), |points| Err(EarlyEnd::Adjudicated(points)))
    }

    fn is_drawn_on_time(&self) -> bool {
        let game = &*self.arena.game;
        self.arbiter.as_ref().is_some_and(|arbiter| arbiter.is_drawn_on_time(game, &self.state))
    }

    /// Makes an event happen, and tells those who may see it.
    #[inline(always)]
    fn apply(
        &mut self,
        event: Event<G>,
        time: Option<Duration>,
        audience: &mut (impl GameWatcher + ?Sized),
    ) -> Result<(), EarlyEnd> {
        let blind = self.blind_seats();
        if self.notebook.is_some() {
            self.take_notes(time);
        }
        event.apply(&self.arena.game, &mut self.state);
        self.events.push(event);
        self.trace.add_token(event);
        self.moves += u32::from(matches!(event, Event::Action(_)));
        audience.see(&event, time);
        for (index, seat) in self.agents().filter(|(index, _)| blind >> index & 1 == 0) {
            seat.observe(event).map_err(|fault| EarlyEnd::Forfeit(index, fault))?;
        }
        Ok(())
    }

    /// Notes the move that is about to be made, if a seat is to move.
    #[inline(never)]
    fn take_notes(&mut self, time: Option<Duration>) {
        if let (Some(notebook), Turn::Seat(index)) =
            (&mut self.notebook, self.arena.game.turn(&self.state))
        {
            let mover = self.seats[index].as_mut().filter(|_| time.is_some());
            notebook.add(index, mover.map(|seat| seat.context.notes()), time);
        }
    }

    /// Whether any seat has counts that no note of a move has taken.
    #[inline(always)]
    pub fn has_counts(&mut self) -> bool {
        self.agents().any(|(_, seat)| !seat.context.notes().counts.is_empty())
    }

    /// Each seat's totals: those of these `moves`, and the rest.
    pub fn counts(&mut self, moves: &[MoveNote]) -> Vec<SeatCount> {
        let mut counts = Vec::new();
        for (index, seat) in self.agents() {
            let totals = seat.context.notes();
            let noted =
                moves.iter().filter(|note| note.seat == index).flat_map(|note| &note.counts);
            noted.for_each(|(name, &amount)| totals.add_count(name, amount));
            counts.extend(totals.counts.drain(..).map(|(name, total)| (index, name, total)));
        }
        counts
    }

    /// What the seat that forfeited wrote about the move that it failed to make.
    pub fn last_note(&mut self) -> Option<&str> {
        let seat = self.seats[self.forfeit.as_ref()?.0].as_mut()?;
        Some(seat.context.notes().note.as_str())
            .filter(|note| self.notebook.is_some() && !note.is_empty())
    }

    /// A bit for each seat that may not see the event that comes next.
    #[inline(always)]
    fn blind_seats(&self) -> u32 {
        let is_blind = |&seat: &usize| !sees(&*self.arena.game, &self.state, seat);
        (0..self.seats.len()).filter(is_blind).map(|seat| 1 << seat).sum()
    }

    /// The seats that agents have.
    #[inline(always)]
    fn agents(&mut self) -> impl Iterator<Item = (usize, &mut Seat<'a, G>)> {
        self.seats.iter_mut().enumerate().filter_map(|(index, seat)| Some((index, seat.as_mut()?)))
    }

    #[inline(always)]
    fn draw(&mut self) -> Event<G> {
        let seed = self.arena.config.seed;
        let word = self.chance.get_or_insert_with(|| seeds::chance(seed, self.deal)).word();
        Event::Chance(self.arena.game.draw(&self.state, word))
    }

    /// A seat's move, with the time that an agent took for it.
    #[inline(always)]
    fn choose(
        &mut self,
        index: usize,
        cue: NextMover,
    ) -> Result<(Event<G>, Option<Duration>), EarlyEnd> {
        let game = &*self.arena.game;
        let config = &self.arena.config;
        self.legal.clear();
        game.actions(&self.state, self.legal);
        if self.legal.is_empty() {
            return Err(EarlyEnd::NoAction(index));
        }
        match (cue, &mut self.seats[index]) {
            (NextMover::Person(token), _) => {
                let action = tokens::action(game, &self.state, &token);
                Ok((Event::Action(action.ok_or(EarlyEnd::Abandoned)?), None))
            }
            (NextMover::Abandon, _) | (NextMover::Agent, None) => Err(EarlyEnd::Abandoned),
            (NextMover::Agent, _) if self.moves < self.opening_moves => {
                let opening =
                    self.opening.get_or_insert_with(|| seeds::opening(config.seed, self.deal));
                Ok((Event::Action(opening.pick(self.legal)), None))
            }
            (NextMover::Agent, Some(seat)) => {
                let forfeit = |fault| EarlyEnd::Forfeit(index, fault);
                let action = match &mut self.arbiter {
                    None => seat.choose(game, &self.state, self.legal).map_err(forfeit)?,
                    Some(arbiter) => arbiter
                        .choose(index, seat, game, &self.state, self.legal)
                        .map_err(forfeit)?,
                };
                Ok((Event::Action(action), Some(seat.last_time())))
            }
        }
    }

    #[inline(always)]
    fn fill_in(&self, result: &mut GameResult) -> Result<()> {
        let game = &*self.arena.game;
        for (index, seat) in self.seats.iter().enumerate() {
            let score = game.score(&self.state, index);
            if !score.is_finite() {
                return Err(self.broken_rules(&format!("the score of seat {index} is {score}")));
            }
            let agent = seat.as_ref().map_or(AgentId::MAX, |seat| seat.id);
            result.seats.push(SeatResult { agent, score, fault: self.fault_of(index) });
        }
        result.deal = Some(self.deal);
        result.moves = Some(self.moves);
        result.trace = Some(self.trace);
        result.metrics.extend(game.metrics(&self.state).into_iter().map(|(_, value)| value));
        Ok(())
    }

    fn fault_of(&self, seat: usize) -> Option<Cause> {
        let (culprit, fault) = self.forfeit.as_ref()?;
        (*culprit == seat).then_some(fault.cause)
    }

    /// Tells the agents how it ended, and notes their pace for later games.
    #[inline(always)]
    fn dismiss_agents(&mut self, result: &mut GameResult) {
        let arena = self.arena;
        let seats = 0..result.seats.len();
        let scores: BySeat<_> = if seats.len() == 2 && !arena.game.scores_are_payoffs() {
            BySeat::from_buf([result.points_between(0, 1), result.points_between(1, 0)])
        } else {
            seats.map(|seat| result.seats[seat].score).collect()
        };
        let mut panic = None;
        for (index, seat) in self.agents() {
            seat.note_pace(&arena.paces[usize::from(seat.id)]);
            if result.seats[index].fault.is_none()
                && let Err(fault) = seat.finish(&scores)
            {
                panic.get_or_insert((index, fault));
            }
        }
        if let Some((index, fault)) = panic
            && self.forfeit.is_none()
        {
            result.seats[index].fault = Some(fault.cause);
            self.forfeit = Some((index, *fault));
        }
    }

    fn broken_rules(&self, cause: &str) -> Error {
        Error::new(format!(
            "the game's rules are broken in deal {}: {cause} in the position {}; `conformance::check` can help to find why",
            self.deal,
            self.position()
        ))
    }

    #[inline(always)]
    pub fn efforts(&self) -> impl Iterator<Item = Effort> {
        self.seats.iter().map(|seat| seat.as_ref().map(Seat::effort).unwrap_or_default())
    }

    pub fn position(&self) -> String {
        self.arena.game.write_state(&self.state).to_string()
    }

    /// The tokens so far, with spaces between them.
    pub fn record(&self) -> String {
        let mut record = self.set_up.as_ref().map(|token| format!("{token} ")).unwrap_or_default();
        self.events.iter().for_each(|event| _ = write!(record, "{event} "));
        record.pop();
        record
    }
}
