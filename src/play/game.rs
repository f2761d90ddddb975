//! Playing one game by its rules.

use std::fmt::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use topseed_agents::{Event, Fault};
use topseed_games::{Game, Turn};

use super::seat::Seat;
use super::{Details, Played, Table, seeds};
use crate::base::names::one_line;
use crate::model::schedule::Fixture;
use crate::model::{BySeat, Effort, End, GameResult, Trace};

/// Why a game stopped before its rules ended it.
enum Stop {
    Abandoned,
    Forfeit(usize, Fault),
}

struct Play<'a, G: Game> {
    table: &'a Table<G>,
    state: G::State,
    events: Vec<Event<G>>,
    moves: u32,
    effort: [Effort; 2],
    /// By seat, the nanoseconds to charge for a move in place of timing it.
    assumed: [Option<u64>; 2],
}

pub fn play<G: Game>(
    table: &Table<G>,
    fixture: &Fixture,
    record: bool,
    stop: &AtomicBool,
) -> Option<Played> {
    let seed = |seat| seeds::agent(table.config.seed, fixture.deal, seat);
    let (mut pair, mut alone);
    let seats: &mut [_] = if let [first, second] = fixture.agents[..] {
        pair = [table.seat(first.into(), seed(0)), table.seat(second.into(), seed(1))];
        &mut pair
    } else {
        alone = [table.seat(fixture.agents[0].into(), seed(0))];
        &mut alone
    };
    let mut assumed = [None; 2];
    for ((seat, agent), assumed) in seats.iter_mut().zip(fixture.agents()).zip(&mut assumed) {
        seat.context.stop_on(stop);
        *assumed = table.paces[agent].assumed(fixture.deal);
    }
    let (game, events) = (&*table.game, Vec::with_capacity(16));
    let mut play =
        Play { table, state: game.start(), events, moves: 0, effort: Default::default(), assumed };
    let (end, forfeit) = match play.run(seats, fixture.deal, stop) {
        Ok(end) => (end, None),
        // Stopping a run ends its bots, which must not count against them.
        Err(Stop::Forfeit(seat, fault)) if !super::is_stopped(stop) => {
            (End::Forfeit(fault.cause), Some((seat, fault)))
        }
        Err(_) => return None,
    };
    let loser = forfeit.as_ref().map(|(seat, _)| *seat);
    let mut result = fixture.result();
    result.capped = end == End::Cap;
    for (index, seat) in result.seats.iter_mut().enumerate() {
        seat.score = game.score(&play.state, index);
        assert!(
            seat.score.is_finite(),
            "`score` is not finite in the position {}",
            game.write_state(&play.state)
        );
    }
    if let Some((seat, fault)) = &forfeit {
        result.seats[*seat].fault = Some(fault.cause);
    }
    let scores: BySeat<_> = (0..game.seats()).map(|seat| result.value(seat)).collect();
    for (index, (seat, agent)) in seats.iter_mut().zip(fixture.agents()).enumerate() {
        play.effort[index].work = seat.context.work;
        if assumed[index].is_none() {
            table.paces[agent].measured(play.effort[index]);
        }
        if loser != Some(index) {
            seat.finish(&scores[..game.seats()]);
        }
    }
    let details = (record || forfeit.is_some()).then(|| {
        let mut record = String::new();
        write_tokens(&play.events, &mut record);
        record.pop();
        let note = forfeit.map(|(seat, fault)| {
            let name =
                fixture.agents().nth(seat).map_or("", |agent| &table.config.agents[agent].name);
            one_line(&format!(
                "{name} forfeited by {fault}; position: {}",
                game.write_state(&play.state)
            ))
        });
        Box::new(Details { record: Some(record), note, ..Details::default() })
    });
    let row = GameResult {
        moves: Some(play.moves),
        trace: Some(trace(&play.events)),
        metrics: game.metrics(&play.state).into_iter().map(|(_, value)| value).collect(),
        ..result
    };
    Some(Played { row, effort: play.effort, details })
}

impl<G: Game> Play<'_, G> {
    fn run(&mut self, seats: &mut [Seat<G>], deal: u32, stop: &AtomicBool) -> Result<End, Stop> {
        let (game, config) = (&*self.table.game, &self.table.config);
        for (index, seat) in seats.iter_mut().enumerate() {
            seat.begin(game, index).map_err(|fault| Stop::Forfeit(index, fault))?;
        }
        let (mut luck, mut opening, mut legal) = (None, None, Vec::with_capacity(16));
        loop {
            if stop.load(Ordering::Relaxed) {
                return Err(Stop::Abandoned);
            }
            let event = match game.turn(&self.state) {
                Turn::Over => return Ok(End::Over),
                Turn::Chance => {
                    let word = luck.get_or_insert_with(|| seeds::chance(config.seed, deal)).word();
                    Event::Chance(game.draw(&self.state, word))
                }
                Turn::Seat(_) if self.moves == config.max_moves.unwrap_or(u32::MAX) => {
                    return Ok(End::Cap);
                }
                Turn::Seat(_) if self.moves < config.openings => {
                    legal.clear();
                    game.actions(&self.state, &mut legal);
                    Event::Action(
                        opening
                            .get_or_insert_with(|| seeds::opening(config.seed, deal))
                            .pick(&legal),
                    )
                }
                Turn::Seat(seat) => {
                    let began = self.assumed[seat].is_none().then(Instant::now);
                    let choice = seats[seat].choose(game, &self.state, &mut legal);
                    let measured = began.map(|began| began.elapsed().as_nanos() as u64);
                    self.effort[seat].nanos += measured.or(self.assumed[seat]).unwrap_or(0);
                    self.effort[seat].moves += 1;
                    Event::Action(choice.map_err(|fault| Stop::Forfeit(seat, fault))?)
                }
            };
            self.moves += u32::from(matches!(event, Event::Action(_)));
            event.apply(game, &mut self.state);
            self.events.push(event);
            for (index, seat) in seats.iter_mut().enumerate() {
                seat.observe(event).map_err(|fault| Stop::Forfeit(index, fault))?;
            }
        }
    }
}

/// Writes each token with a space after it.
#[inline]
fn write_tokens<G: Game>(events: &[Event<G>], out: &mut impl Write) {
    // Neither a string nor a hash can fail to be written.
    let _ = events.iter().try_for_each(|event| write!(out, "{event}").and(out.write_str(" ")));
}

fn trace<G: Game>(events: &[Event<G>]) -> Trace {
    struct Hashing(Trace);
    impl Write for Hashing {
        #[inline]
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.extend(text.as_bytes());
            Ok(())
        }
    }
    let mut hashing = Hashing(Trace::EMPTY);
    write_tokens(events, &mut hashing);
    hashing.0
}
