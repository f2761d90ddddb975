use serde_json::json;
use topseed_games::kuhn::{Action, Kuhn, State};
use topseed_games::{Game, Rng, Turn, conformance, tokens};

/// The chance of a bet, from a card and the moves so far.
type Strategy = fn(u8, &[Action]) -> f64;

const UNIFORM: Strategy = |_, _| 0.5;
const ALWAYS_BET: Strategy = |_, _| 1.0;
const EQUILIBRIUM: Strategy = |card, history| match history {
    [] => 0.0,
    [Action::Pass] => [1.0 / 3.0, 0.0, 1.0][usize::from(card)],
    _ => [0.0, 1.0 / 3.0, 1.0][usize::from(card)],
};

fn game(seats: usize) -> Kuhn {
    Kuhn::new(&mut super::options(&format!("seats={seats}"))).unwrap()
}

/// The exact mean of a function of the final state.
fn expected(game: &Kuhn, state: State, seats: &[Strategy], of: &dyn Fn(&State) -> f64) -> f64 {
    let branches = match game.turn(&state) {
        Turn::Over => return of(&state),
        Turn::Chance => {
            tokens::outcomes(game, &state).iter().map(|(card, p)| (card.to_string(), *p)).collect()
        }
        Turn::Seat(seat) => {
            let bet = seats[seat](state.card(seat).unwrap(), &state.history());
            vec![("bet".to_owned(), bet), ("pass".to_owned(), 1.0 - bet)]
        }
    };
    let weighted = branches.into_iter().map(|(token, probability)| {
        let mut after = state;
        tokens::apply(game, &mut after, &token).unwrap();
        probability * expected(game, after, seats, of)
    });
    weighted.sum()
}

fn mean_score(seats: &[Strategy], seat: usize) -> f64 {
    let game = game(seats.len());
    expected(&game, game.start(), seats, &|end| game.score(end, seat))
}

fn share_won(seats: &[Strategy], seat: usize) -> f64 {
    let game = game(seats.len());
    expected(&game, game.start(), seats, &|end| f64::from(game.score(end, seat) > 0.0))
}

#[test]
fn conforms() {
    for seats in 2..=4 {
        assert_eq!(conformance::check(&game(seats)), Ok(()), "{seats}");
    }
}

#[test]
fn known_strategies_have_their_known_values() {
    let hands_won =
        share_won(&[EQUILIBRIUM, ALWAYS_BET], 0) + share_won(&[ALWAYS_BET, EQUILIBRIUM], 1);
    for (value, expected) in [
        (mean_score(&[UNIFORM; 2], 0), 0.125),
        (share_won(&[UNIFORM; 2], 0), 0.5625),
        (mean_score(&[UNIFORM; 3], 0), 0.234375),
        (mean_score(&[UNIFORM; 3], 1), -0.046875),
        (mean_score(&[UNIFORM; 3], 2), -0.1875),
        (mean_score(&[EQUILIBRIUM; 2], 0), -1.0 / 18.0),
        (mean_score(&[EQUILIBRIUM, ALWAYS_BET], 0), 1.0 / 9.0),
        (mean_score(&[ALWAYS_BET, EQUILIBRIUM], 1), 1.0 / 9.0),
        (hands_won / 2.0, 7.0 / 18.0),
        (mean_score(&[EQUILIBRIUM, UNIFORM], 0), 1.0 / 18.0),
        (mean_score(&[UNIFORM, EQUILIBRIUM], 1), 1.0 / 6.0),
    ] {
        assert!((value - expected).abs() < 1e-12, "{value} against {expected}");
    }
}

#[test]
fn a_seat_sees_only_its_own_card_until_a_showdown() {
    let game = game(3);
    let state = tokens::replay(&game, "2 0 3 pass bet pass").unwrap();
    assert_eq!(game.view(&state, 0), json!({"card": 2, "history": ["pass", "bet", "pass"]}));
    let shown = |record| game.seat_picture(&tokens::replay(&game, record).unwrap(), 0).to_string();
    assert_eq!(shown("2 0 3 pass bet pass pass"), "   2    ?    ?\nfold  bet fold\npot 4\n");
    assert_eq!(shown("2 0 3 pass bet pass bet"), "   2    0    ?\ncall  bet fold\npot 5\n");
}

#[test]
fn dealing_again_gives_the_others_each_pair_of_cards_alike() {
    let game = game(3);
    let state = tokens::replay(&game, "2 0 3 pass").unwrap();
    let mut rng = Rng::new(1);
    let mut counts = std::collections::HashMap::new();
    for _ in 0..6000 {
        *counts.entry(game.redeal(&state, 1, &mut rng)).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 6);
    assert!(counts.values().all(|count| (900..1100).contains(count)), "{counts:?}");
}

#[test]
fn impossible_states_and_views_are_refused() {
    let game = game(2);
    for (json, cause) in [
        (json!({"cards": [1, 1], "history": []}), "twice"),
        (json!({"cards": [3], "history": []}), "no card 3"),
        (json!({"cards": [0, 1, 2], "history": []}), "too many"),
        (json!({"cards": [0], "history": ["bet"]}), "before every seat"),
        (json!({"cards": [0, 1], "history": ["bet", "bet", "bet"]}), "after the end"),
    ] {
        assert!(game.read_state(&json).unwrap_err().contains(cause), "{json}");
    }
    let view = json!({"card": 2, "history": ["bet"]});
    assert!(game.read_view(&view, 9, &mut Rng::new(0)).unwrap_err().contains("not to move"));
}
