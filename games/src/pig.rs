//! Pig, the dice game: roll for more points and risk the turn's, or hold and bank them.

use std::fmt;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Cell, Evaluator, Game, Look, OptionError, Options, Picture, Remark, Turn, notation};

const MOST_SEATS: usize = 8;
const FACES: u8 = 6;
/// Above any lead in points.
const WIN: f64 = 10_000.0;

/// The rules of Pig. A chance outcome is the face of a die, from 1 to 6.
#[derive(Clone, Copy, Debug)]
pub struct Pig {
    seats: usize,
    /// Seat n is in team n modulo this. Without teams, it is the number of seats.
    sides: usize,
    target: u16,
}

/// A move in Pig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Roll the die.
    Roll,
    /// Bank the turn's points, and end the turn.
    Hold,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Roll => "roll",
            Self::Hold => "hold",
        })
    }
}

/// A position in Pig. The winner's last points are banked, and it keeps the turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    banked: [u16; MOST_SEATS],
    turn_points: u16,
    seat: u8,
    rolling: bool,
}

impl State {
    /// The points that a seat has made safe.
    pub fn banked(&self, seat: usize) -> u32 {
        self.banked.get(seat).map_or(0, |&points| points.into())
    }

    /// The points that the seat to move loses if it rolls a 1.
    pub fn turn_points(&self) -> u32 {
        self.turn_points.into()
    }

    fn seat(&self) -> usize {
        self.seat.into()
    }

    fn bank(&mut self) {
        self.banked[self.seat()] += self.turn_points;
        self.turn_points = 0;
    }

    /// What a seat has on average if it holds as soon as it can.
    fn expected_points(&self, seat: usize) -> f64 {
        let at_stake = f64::from(self.turn_points);
        let unbanked = match (seat == self.seat(), self.rolling) {
            (false, _) => 0.0,
            (true, false) => at_stake,
            // The five faces that keep the stake add up to 20.
            (true, true) => (5.0 * at_stake + 20.0) / 6.0,
        };
        f64::from(self.banked[seat]) + unbanked
    }
}

impl Default for Pig {
    fn default() -> Self {
        Self { seats: 2, sides: 2, target: 100 }
    }
}

impl Pig {
    /// The game `pig`, with the options `seats`, `teams` and `target`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let usual = Self::default();
        let seats = options.within("seats", "Players", usual.seats, 2..=MOST_SEATS)?;
        let about = "Teams, which take the seats in turn. A team wins when one of its seats does";
        let sides = options.within("teams", about, seats, 2..=MOST_SEATS)?;
        if !seats.is_multiple_of(sides) {
            let message = format!(
                "{seats} seats don't make {sides} equal teams; set `seats` to {}",
                (2 * sides).min(MOST_SEATS / sides * sides)
            );
            return Err(OptionError::new("teams", message));
        }
        let target = options.within("target", "The points that win", usual.target, 1..=1000)?;
        Ok(Self { seats, sides, target })
    }

    fn are_partners(&self, seat: usize, other: usize) -> bool {
        seat == other || self.sides < self.seats && seat % self.sides == other % self.sides
    }

    fn winner(&self, state: &State) -> Option<usize> {
        (state.banked[state.seat()] >= self.target).then_some(state.seat())
    }

    fn end_turn(&self, state: &mut State) {
        state.turn_points = 0;
        state.seat = if state.seat() + 1 == self.seats { 0 } else { state.seat + 1 };
    }
}

impl Game for Pig {
    type State = State;
    type Action = Action;
    type Chance = u8;

    #[inline]
    fn seats(&self) -> usize {
        self.seats
    }

    #[inline]
    fn teams(&self) -> Vec<Vec<usize>> {
        let team = |first| (first..self.seats).step_by(self.sides).collect();
        if self.sides < self.seats { (0..self.sides).map(team).collect() } else { Vec::new() }
    }

    fn start(&self) -> State {
        State::default()
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        match self.winner(state) {
            Some(_) => Turn::Over,
            None if state.rolling => Turn::Chance,
            None => Turn::Seat(state.seat()),
        }
    }

    #[inline]
    fn actions(&self, state: &State, out: &mut Vec<Action>) {
        out.push(Action::Roll);
        if state.turn_points > 0 {
            out.push(Action::Hold);
        }
    }

    #[inline]
    fn play(&self, state: &mut State, action: Action) {
        match action {
            Action::Roll => state.rolling = true,
            Action::Hold => {
                state.bank();
                self.end_turn(state);
            }
        }
    }

    fn chances(&self, _state: &State, out: &mut Vec<(u8, f64)>) {
        out.extend((1..=FACES).map(|face| (face, 1.0 / f64::from(FACES))));
    }

    #[inline]
    fn draw(&self, _state: &State, mut word: u64) -> u8 {
        1 + crate::rng::take_below(&mut word, FACES.into()) as u8
    }

    #[inline]
    fn resolve(&self, state: &mut State, face: u8) {
        state.rolling = false;
        if face == 1 {
            return self.end_turn(state);
        }
        state.turn_points += u16::from(face);
        if state.banked[state.seat()] + state.turn_points >= self.target {
            state.bank();
        }
    }

    #[inline]
    fn score(&self, state: &State, seat: usize) -> f64 {
        f64::from(self.winner(state).is_some_and(|winner| self.are_partners(winner, seat)))
    }

    fn write_state(&self, state: &State) -> Value {
        let mut json = json!({
            "banked": state.banked[..self.seats],
            "turn_points": state.turn_points,
            "seat": state.seat,
        });
        if state.rolling {
            json["rolling"] = true.into();
        }
        json
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct PigJson {
            banked: Vec<u16>,
            turn_points: u16,
            seat: u8,
            #[serde(default)]
            rolling: bool,
        }
        let Self { seats, target, .. } = *self;
        let PigJson { banked, turn_points, seat, rolling } =
            notation::fields(json, &self.write_state(&self.start()).to_string())?;
        if banked.len() != seats {
            return Err(format!("`banked` must have {seats} numbers, one for each seat"));
        }
        let Some(&own) = banked.get(usize::from(seat)) else {
            return Err(format!("`seat` can't be {seat}; use 0 to {}", seats - 1));
        };
        let has_won = own >= target && turn_points == 0 && !rolling;
        let winners = banked.iter().filter(|&&points| points >= target).count();
        if winners > usize::from(has_won) || !has_won && own.saturating_add(turn_points) >= target {
            return Err(format!(
                "a seat has reached {target}, which ends the game; lower its points"
            ));
        }
        let mut state = State { turn_points, seat, rolling, ..State::default() };
        state.banked[..seats].copy_from_slice(&banked);
        Ok(state)
    }

    /// A seat that never holds can't reach a high target.
    fn max_moves(&self) -> Option<u32> {
        Some(100_000)
    }

    fn evaluators(&self) -> &'static [Evaluator] {
        const { &[Evaluator::new("lead", "Expected points ahead of the best other seat")] }
    }

    fn evaluate(&self, _evaluator: usize, state: &State, seat: usize) -> f64 {
        if let Some(winner) = self.winner(state) {
            return if self.are_partners(winner, seat) { WIN } else { -WIN };
        }
        let best = |is_partner: bool| {
            let seats =
                (0..self.seats).filter(|&other| self.are_partners(seat, other) == is_partner);
            seats.map(|seat| state.expected_points(seat)).fold(0.0, f64::max)
        };
        best(true) - best(false)
    }

    fn describe_move(&self, state: &State, action: Action) -> Remark {
        let text = match action {
            Action::Roll => "rolled".into(),
            Action::Hold => format!("held, and banked {}", state.turn_points),
        };
        Remark::new(text).marking([state.seat()])
    }

    fn describe_chance(&self, state: &State, face: u8) -> Remark {
        Remark::new(match (face, state.turn_points) {
            (1, 0) => "the die shows 1, which ends the turn".into(),
            (1, points) => format!("the die shows 1, which loses the turn's {points} points"),
            _ => format!("the die shows {face}"),
        })
    }

    fn describe_end(&self, state: &State) -> Remark {
        Remark::new(format!("first to reach {}", self.target)).marking(self.winner(state))
    }

    /// A column for each seat: what it has banked, and below that the turn's points.
    fn picture(&self, state: &State) -> Picture {
        let mut cells = Vec::new();
        for &points in &state.banked[..self.seats] {
            let fifths = 5 * points.min(self.target) / self.target;
            cells.push(Cell::new(points.to_string(), 1 + fifths as u8));
        }
        for seat in 0..self.seats {
            let has_turn = seat == state.seat() && self.winner(state).is_none();
            cells.push(match has_turn {
                true => Cell::new(format!("+{}", state.turn_points), 9),
                false => Cell::new(".", 0),
            });
        }
        Picture::grid(Look::Tiles, self.seats, cells)
            .captioned(format!("first to {}", self.target))
            .by_seat(["banked", "this turn"])
    }
}
