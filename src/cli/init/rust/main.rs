//! Your agent, in a program that has every command of topseed.

use topseed::games::twenty48::{Direction, State, Twenty48};
use topseed::{Agent, Context, Fault, Registry, tokens};

/// Herds the tiles into the bottom left corner.
#[derive(Clone)]
struct Corner;

const ORDER: [Direction; 3] = [Direction::Down, Direction::Left, Direction::Right];

impl Agent<Twenty48> for Corner {
    fn choose(
        &mut self,
        game: &Twenty48,
        state: &State,
        _: &mut Context,
    ) -> Result<Direction, Fault> {
        let legal = tokens::legal(game, state);
        Ok(ORDER.into_iter().find(|direction| legal.contains(direction)).unwrap_or(legal[0]))
    }
}

fn main() -> std::process::ExitCode {
    Registry::new().agent("corner", "Keeps the tiles in a corner", |_, _| Ok(Corner)).main()
}
