//! The games and agents that every registry starts with.

use topseed_agents::{Greedy, Heuristic, Lookahead, Mcts, MonteCarlo, Random};
use topseed_games::Game;
use topseed_games::blocks::{Rotatris, Swiftris, Tetris};
use topseed_games::connect4::Connect4;
use topseed_games::kuhn::Kuhn;
use topseed_games::pig::Pig;
use topseed_games::tictactoe::TicTacToe;
use topseed_games::twenty48::Twenty48;
use topseed_games::twenty48::ntuple::NTuple;

use super::Registry;

pub fn fill(registry: Registry) -> Registry {
    let placers = [
        "random",
        "dellacherie=greedy:eval=dellacherie",
        "bcts=greedy:eval=bcts",
        "dt20=greedy:eval=dt20",
    ];
    let registry = registry
        .game("2048", "Slide and merge tiles", Twenty48::new)
        .evaluator("ntuple", "A network that `topseed train` has learnt", NTuple::new)
        .lineup("2048", &["random", "greedy", "montecarlo=montecarlo:playouts=20", "expectimax"])
        .game("tictactoe", "Three in a row, with an optional battle mode", TicTacToe::new)
        .agent("heuristic", "Wins, blocks, and sometimes errs", Heuristic::new)
        .lineup("tictactoe", &["random", "heuristic", "montecarlo", "mcts", "minimax"])
        .game("connect4", "Four in a row, in seven columns", |_| Ok(Connect4::default()))
        .lineup("connect4", &["random", "greedy", "montecarlo", "mcts", "minimax"])
        .game("pig", "A dice race for two to eight: roll on, or bank the points", Pig::new)
        .lineup(
            "pig",
            &[
                "random",
                "greedy",
                "montecarlo=montecarlo:playouts=20",
                "expectimax",
                "mcts=mcts:simulations=100",
            ],
        )
        .game("kuhn", "Poker with one hidden card each, ranked by chips", Kuhn::new)
        .lineup(
            "kuhn",
            &["random", "greedy", "expectimax", "mcts=mcts:simulations=200", "montecarlo"],
        )
        .game("tetris", "The research benchmark: no preview, a point for each line", Tetris::new)
        .lineup("tetris", &placers)
        .game("swiftris", "Tetris with a preview, levels and cascades", Swiftris::new)
        .lineup("swiftris", &placers)
        .game("rotatris", "Complete shells round a turning block", Rotatris::new)
        .lineup("rotatris", &["random", "mass=greedy:eval=mass", "tidy=greedy:eval=tidy"]);
    #[cfg(feature = "chess")]
    let registry = registry
        .game("chess", "Chess and Chess960, for UCI engines too", topseed_games::chess::Chess::new)
        .lineup("chess", &["random", "greedy", "minimax=minimax:depth=2"]);
    registry
}

/// The kinds of agent that play for the highest score.
pub const SEARCHES: [&str; 5] = ["greedy", "montecarlo", "mcts", "expectimax", "minimax"];

pub fn general_agents<G: Game>(registry: Registry) -> Registry {
    registry
        .agent("random", "A uniformly random legal move", Random::<G>::new)
        .agent("greedy", "The best move by an evaluator", Greedy::<G>::new)
        .agent("montecarlo", "The move whose random playouts do best", MonteCarlo::new::<G>)
        .agent("mcts", "Monte Carlo tree search (UCT)", Mcts::<G>::new)
        .agent(
            "expectimax",
            "Looks ahead, averaging over chance and a random opponent",
            Lookahead::<G>::expectimax,
        )
        .agent(
            "minimax",
            "Looks ahead with alpha-beta, averaging over chance",
            Lookahead::<G>::minimax,
        )
}
