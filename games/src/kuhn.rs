//! Kuhn poker: one hidden card each, and one round of betting.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Cell, Game, Look, OptionError, Options, Picture, Remark, Rng, Turn, notation};

const MOST_SEATS: usize = 4;

/// The rules of Kuhn poker. A chance outcome is a card, from 0 to the number of seats.
#[derive(Clone, Copy, Debug)]
pub struct Kuhn {
    seats: usize,
}

/// A move in Kuhn poker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Check, or after a bet, fold.
    Pass,
    /// Put in one more chip: a bet, or after one, a call.
    Bet,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pass => "pass",
            Self::Bet => "bet",
        })
    }
}

/// A position in Kuhn poker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    cards: [u8; MOST_SEATS],
    dealt: u8,
    moves: u8,
    /// A bit for each move, set for a bet.
    bets: u8,
}

impl State {
    /// A seat's card, once it is dealt. In the state that an agent gets, only its own is true.
    pub fn card(&self, seat: usize) -> Option<u8> {
        self.cards().get(seat).copied()
    }

    /// The moves so far, from seat 0 on round the table.
    pub fn history(&self) -> Vec<Action> {
        (0..self.moves.into()).map(|index| self.action(index)).collect()
    }

    fn cards(&self) -> &[u8] {
        &self.cards[..self.dealt.into()]
    }

    fn action(&self, index: usize) -> Action {
        if self.bets >> index & 1 == 1 { Action::Bet } else { Action::Pass }
    }

    fn first_bet(&self) -> Option<usize> {
        (self.bets != 0).then_some(self.bets.trailing_zeros() as usize)
    }

    fn deal(&mut self, card: u8) {
        self.cards[usize::from(self.dealt)] = card;
        self.dealt += 1;
    }
}

impl Default for Kuhn {
    fn default() -> Self {
        Self { seats: 2 }
    }
}

impl Kuhn {
    /// The game `kuhn`, with the option `seats`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let usual = Self::default().seats;
        Ok(Self { seats: options.within("seats", "Players", usual, 2..=MOST_SEATS)? })
    }

    fn deck(&self) -> impl Iterator<Item = u8> + use<> {
        0..=self.seats as u8
    }

    fn is_over(&self, state: &State) -> bool {
        usize::from(state.moves) == state.first_bet().unwrap_or(0) + self.seats
    }

    fn has_bet(&self, state: &State, seat: usize) -> bool {
        state.action(seat) == Action::Bet || state.action(seat + self.seats) == Action::Bet
    }

    /// Whether a seat's card counts once the betting is over.
    fn contends(&self, state: &State, seat: usize) -> bool {
        state.bets == 0 || self.has_bet(state, seat)
    }

    fn pot(&self, state: &State) -> u32 {
        self.seats as u32 + state.bets.count_ones()
    }

    /// Every seat's card: `own` for `seat`, and the others' at random.
    fn deal_round(&self, own: u8, seat: usize, rng: &mut Rng) -> [u8; MOST_SEATS] {
        let mut cards = [0; MOST_SEATS];
        for (place, card) in cards.iter_mut().zip(self.deck().filter(|&card| card != own)) {
            *place = card;
        }
        rng.shuffle(&mut cards[..self.seats]);
        cards[seat] = own;
        cards
    }

    fn check_card(&self, card: u8) -> Result<(), String> {
        match usize::from(card) <= self.seats {
            true => Ok(()),
            false => Err(format!("there is no card {card}; use 0 to {}", self.seats)),
        }
    }

    fn after(&self, mut state: State, history: &[Action]) -> Result<State, String> {
        for &action in history {
            match self.turn(&state) {
                Turn::Seat(_) => self.play(&mut state, action),
                Turn::Chance => return Err("`history` starts before every seat has a card".into()),
                Turn::Over => return Err("`history` goes on after the end of the hand".into()),
            }
        }
        Ok(state)
    }

    /// A column for each seat: its card, if `is_shown`, and below that its last move.
    fn table(&self, state: &State, is_shown: impl Fn(usize) -> bool) -> Picture {
        let cards = (0..self.seats).map(|seat| match state.card(seat) {
            Some(card) if is_shown(seat) => Cell::new(card.to_string(), 2 + card),
            Some(_) => Cell::new("?", 13),
            None => Cell::new(".", 0),
        });
        let mut moves = vec![Cell::new(".", 0); self.seats];
        for (index, action) in state.history().into_iter().enumerate() {
            let answers_a_bet = state.first_bet().is_some_and(|first| first < index);
            moves[index % self.seats] = match (action, answers_a_bet) {
                (Action::Pass, false) => Cell::new("pass", 1),
                (Action::Pass, true) => Cell::new("fold", 1),
                (Action::Bet, false) => Cell::new("bet", 9),
                (Action::Bet, true) => Cell::new("call", 9),
            };
        }
        let caption = format!("pot {}", self.pot(state));
        Picture::grid(Look::Tiles, self.seats, cards.chain(moves))
            .captioned(caption)
            .by_seat(["card", "last move"])
    }
}

impl Game for Kuhn {
    type State = State;
    type Action = Action;
    type Chance = u8;

    #[inline]
    fn seats(&self) -> usize {
        self.seats
    }

    fn start(&self) -> State {
        State::default()
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        if usize::from(state.dealt) < self.seats {
            Turn::Chance
        } else if self.is_over(state) {
            Turn::Over
        } else {
            Turn::Seat(usize::from(state.moves) % self.seats)
        }
    }

    fn actions(&self, _state: &State, out: &mut Vec<Action>) {
        out.extend([Action::Pass, Action::Bet]);
    }

    #[inline]
    fn play(&self, state: &mut State, action: Action) {
        state.bets |= u8::from(action == Action::Bet) << state.moves;
        state.moves += 1;
    }

    fn chances(&self, state: &State, out: &mut Vec<(u8, f64)>) {
        let probability = 1.0 / (self.seats + 1 - state.cards().len()) as f64;
        let left = self.deck().filter(|card| !state.cards().contains(card));
        out.extend(left.map(|card| (card, probability)));
    }

    fn resolve(&self, state: &mut State, card: u8) {
        state.deal(card);
    }

    fn score(&self, state: &State, seat: usize) -> f64 {
        if !self.is_over(state) {
            return 0.0;
        }
        let contenders = (0..self.seats).filter(|&seat| self.contends(state, seat));
        let winner = contenders.max_by_key(|&seat| state.cards[seat]);
        let taken = if winner == Some(seat) { self.pot(state) } else { 0 };
        f64::from(taken) - 1.0 - f64::from(self.has_bet(state, seat))
    }

    fn scores_are_payoffs(&self) -> bool {
        true
    }

    fn write_state(&self, state: &State) -> Value {
        json!({ "cards": state.cards(), "history": state.history() })
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct KuhnJson {
            cards: Vec<u8>,
            history: Vec<Action>,
        }
        let KuhnJson { cards, history } =
            notation::fields(json, r#"{"cards":[2,0],"history":["pass"]}"#)?;
        if cards.len() > self.seats {
            return Err(format!("`cards` has too many; give one for each of {} seats", self.seats));
        }
        let mut state = State::default();
        for card in cards {
            self.check_card(card)?;
            if state.cards().contains(&card) {
                return Err(format!("`cards` has {card} twice, but the deck has one of each"));
            }
            state.deal(card);
        }
        self.after(state, &history)
    }

    fn has_secrets(&self) -> bool {
        true
    }

    fn view(&self, state: &State, seat: usize) -> Value {
        json!({ "card": state.card(seat), "history": state.history() })
    }

    fn read_view(&self, view: &Value, seat: usize, rng: &mut Rng) -> Result<State, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct View {
            card: u8,
            history: Vec<Action>,
        }
        let View { card, history } = notation::fields(view, r#"{"card":2,"history":["pass"]}"#)?;
        self.check_card(card)?;
        let mut state =
            self.after(State { dealt: self.seats as u8, ..State::default() }, &history)?;
        if self.turn(&state) != Turn::Seat(seat) {
            return Err(format!("after this `history`, seat {seat} is not to move"));
        }
        state.cards = self.deal_round(card, seat, rng);
        Ok(state)
    }

    fn sees(&self, state: &State, seat: usize) -> bool {
        self.turn(state) != Turn::Chance || usize::from(state.dealt) == seat
    }

    fn redeal(&self, state: &State, seat: usize, rng: &mut Rng) -> State {
        State { cards: self.deal_round(state.cards[seat], seat, rng), ..*state }
    }

    fn describe_move(&self, state: &State, action: Action) -> Remark {
        let text = match (action, state.first_bet()) {
            (Action::Pass, None) => "passed",
            (Action::Pass, Some(_)) => "folded",
            (Action::Bet, None) => "bet",
            (Action::Bet, Some(_)) => "called",
        };
        Remark::new(text).marking([self.seats + usize::from(state.moves) % self.seats])
    }

    fn describe_chance(&self, _state: &State, _card: u8) -> Remark {
        Remark::default()
    }

    fn describe_end(&self, state: &State) -> Remark {
        let contenders = (0..self.seats).filter(|&seat| self.contends(state, seat));
        let text = match contenders.clone().count() {
            1 => "nobody called the bet",
            _ => "the highest card in the showdown",
        };
        Remark::new(text).marking(contenders.max_by_key(|&seat| state.card(seat)))
    }

    fn picture(&self, state: &State) -> Picture {
        self.table(state, |_| true)
    }

    fn seat_picture(&self, state: &State, viewer: usize) -> Picture {
        // A bet that nobody calls wins unseen.
        let is_showdown = self.is_over(state) && state.bets.count_ones() != 1;
        self.table(state, |seat| seat == viewer || is_showdown && self.contends(state, seat))
    }
}
