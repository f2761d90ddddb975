//! Checks that a game's fast `draw` and playouts agree with its plain rules.

use crate::game::plain_playout;
use crate::tokens::outcomes;
use crate::{Game, Rng, Turn, payoff};

/// Samples may be this many standard errors apart. The check is seeded, so it never flakes.
const STANDARD_ERRORS: f64 = 5.0;

pub fn check<G: Game>(game: &G, state: &G::State) -> Result<(), String> {
    if game.turn(state) == Turn::Chance {
        check_draws(game, state)?;
    }
    check_playouts(game, state)
}

fn check_draws<G: Game>(game: &G, state: &G::State) -> Result<(), String> {
    const DRAWS: usize = 20_000;
    let mut rng = Rng::new(0);
    let draws: Vec<_> = (0..DRAWS).map(|_| game.draw(state, rng.word())).collect();
    let mut listed = 0;
    for (chance, probability) in outcomes(game, state) {
        let count = draws.iter().filter(|&&drawn| drawn == chance).count();
        let expected = probability * DRAWS as f64;
        require!(
            (count as f64 - expected).abs() <= STANDARD_ERRORS * expected.sqrt() + 2.0,
            "`draw` picks `{chance}` {count} times in {DRAWS}, but its probability is {probability}"
        );
        listed += count;
    }
    require!(listed == DRAWS, "`draw` picks an outcome that `chances` doesn't list");
    Ok(())
}

fn check_playouts<G: Game>(game: &G, state: &G::State) -> Result<(), String> {
    const PLAYOUTS: u32 = 600;
    const PER_START: u32 = 20;
    let mut rng = Rng::new(0);
    let mut sample = |playout: fn(&G, &mut G::State, &mut Rng)| -> Vec<f64> {
        let once = |_| {
            let mut end = state.clone();
            playout(game, &mut end, &mut rng);
            payoff(game, &end, 0)
        };
        (0..PLAYOUTS).map(once).collect()
    };
    let plain = sample(plain_playout);
    let single = sample(G::playout);
    let starts = vec![state.clone(); (PLAYOUTS / PER_START) as usize];
    let totals = game.playouts(&starts, 0, PER_START, &mut rng);
    require!(totals.len() == starts.len(), "`playouts` doesn't give one total for each start");
    let batch = totals.iter().map(|total| total / f64::from(PER_START)).collect();
    let (expected, plain_error) = mean_and_squared_error(&plain);
    for (method, sample) in [("playout", single), ("playouts", batch)] {
        // Each sample brings its own spread, because a rare payoff may be in only one of them.
        let (measured, error) = mean_and_squared_error(&sample);
        let allowed = STANDARD_ERRORS * ((plain_error + error).sqrt() + 2.0 / f64::from(PLAYOUTS));
        require!(
            (measured - expected).abs() <= allowed,
            "`{method}` averages {measured}, but random play by the plain rules gives {expected}"
        );
    }
    Ok(())
}

fn mean_and_squared_error(sample: &[f64]) -> (f64, f64) {
    let count = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / count;
    (mean, sample.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count * count))
}
