//! 2048's other boards beside its 4×4 one, for each move that a search simulates.

use std::sync::atomic::{AtomicU64, Ordering};

use topseed::games::twenty48::{State, Twenty48};
use topseed::{Agent, Context, Options};
use topseed_agents::{Lookahead, MonteCarlo};

use crate::searches::{cost, playout_length, positions, work};
use crate::{row, side_by_side};

/// A game on a large board hardly ends.
const MOST_MOVES: usize = 2_000;
const POSITIONS: usize = 20;

/// A board, and positions from all over a game of `expectimax` on it.
struct Board {
    game: Twenty48,
    positions: Vec<State>,
}

/// Measures the seconds for a simulated move.
type Timer<'a> = Box<dyn FnMut() -> f64 + 'a>;

pub fn compare() {
    let usual = Board::new(4);
    for size in [3, 5, 6] {
        let board = Board::new(size);
        for (agent, [own, other]) in [
            ("montecarlo", [&board, &usual].map(|board| board.playouts(""))),
            ("montecarlo:vector=true", [&board, &usual].map(|board| board.playouts("vector=true"))),
            ("expectimax", [&board, &usual].map(Board::search)),
        ] {
            let (own, other) = side_by_side(own, other);
            row(
                &format!("A move that `{agent}` simulates, {size}×{size}"),
                format!("{:.1} ns", own * 1e9),
                format!("4×4: {:.1} ns", other * 1e9),
                format!("{:.1}× the time", own / other),
            );
        }
    }
}

impl Board {
    fn new(size: u8) -> Self {
        let game = Twenty48::new(&mut Options::parse(&format!("size={size}")).unwrap()).unwrap();
        let all = positions(&game, expectimax(&game), MOST_MOVES);
        let positions = (0..POSITIONS).map(|step| all[step * all.len() / POSITIONS]).collect();
        Self { game, positions }
    }

    fn playouts(&self, options: &str) -> Timer<'_> {
        let agent = MonteCarlo::new(&self.game, &mut Options::parse(options).unwrap()).unwrap();
        let length = playout_length(&self.game, &self.positions);
        Box::new(move || cost(1, || length * self.work_of(&agent)))
    }

    /// The fast paths don't count their last moves, so the same search counts them by the plain rules.
    fn search(&self) -> Timer<'_> {
        static MOVES: AtomicU64 = AtomicU64::new(0);
        let count =
            |_: &Twenty48, _: &State, _: usize| MOVES.fetch_add(1, Ordering::Relaxed) as f64;
        self.work_of(&expectimax(&self.game).with_evaluator(count));
        let (moves, agent) = (MOVES.swap(0, Ordering::Relaxed) as f64, expectimax(&self.game));
        Box::new(move || {
            cost(100, || {
                self.work_of(&agent);
                moves
            })
        })
    }

    /// Has an agent choose in each position.
    fn work_of(&self, agent: &(impl Agent<Twenty48> + Clone)) -> f64 {
        let (mut agent, mut context) = (agent.clone(), Context::new(1));
        self.positions.iter().map(|state| work(&mut agent, &self.game, state, &mut context)).sum()
    }
}

fn expectimax(game: &Twenty48) -> Lookahead<Twenty48> {
    Lookahead::expectimax(game, &mut Options::default()).unwrap()
}
