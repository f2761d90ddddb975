//! An agent of your own, with every command of topseed:
//!
//!     cargo run --release --example agent -- run --game 2048 --agent corner --agent random

use topseed::games::twenty48::{Direction, State, Twenty48};
use topseed::{Agent, Context, Fault, Registry, tokens};

/// Herds the tiles into the bottom left corner, with a random move now and then.
#[derive(Clone)]
struct Corner {
    noise: f64,
}

impl Agent<Twenty48> for Corner {
    fn choose(
        &mut self,
        game: &Twenty48,
        state: &State,
        context: &mut Context,
    ) -> Result<Direction, Fault> {
        let legal = tokens::legal(game, state);
        if context.rng.fraction() < self.noise {
            return Ok(context.rng.pick(&legal));
        }
        let order = [Direction::Down, Direction::Left, Direction::Right];
        Ok(order.into_iter().find(|step| legal.contains(step)).unwrap_or(Direction::Up))
    }
}

fn main() -> std::process::ExitCode {
    Registry::new()
        .agent("corner", "Keeps the tiles in a corner", |_, options| {
            Ok(Corner {
                noise: options.within("noise", "The chance of a random move", 0.0, 0.0..=1.0)?,
            })
        })
        .main()
}
