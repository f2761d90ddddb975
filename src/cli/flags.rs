//! The flags that override a config. They stay text until the config reads them, so that a flag and
//! a key accept the same values.

use std::path::Path;

use crate::base::error::Result;
use crate::base::limits::GAMES_IN_A_RUN;
use crate::config::{Config, Entrant, Place, whole_number};
use crate::store::Manifest;
use crate::store::suite::{self, Index};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Tournament (each overrides the config)")]
pub struct ConfigFlags {
    /// The game, as NAME[:key=value,...]; repeat for a suite
    #[arg(long, value_name = "SPEC")]
    pub game: Vec<String>,
    /// A program that plays each game out, in place of --game
    #[arg(long, value_name = "COMMAND", conflicts_with = "game")]
    pub referee: Option<String>,
    /// A program that stays alive and plays the games out, in place of --game
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["game", "referee"])]
    pub host: Option<String>,
    /// Add an agent, as [NAME=]KIND[:key=value,...]; repeat for more
    #[arg(long = "agent", value_name = "SPEC", allow_hyphen_values = true)]
    pub agents: Vec<String>,
    /// Games for each agent, or with two seats for each pairing [default: 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub games: Option<String>,
    /// The seed, which decides every deal [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<String>,
    /// Play only this agent's pairings with the others; repeat for more
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub gauntlet: Vec<String>,
    /// A file of openings: a line of tokens each, or for chess EPD or PGN
    #[arg(long, value_name = "PATH")]
    pub book: Option<String>,
    /// The order in which the book is dealt [default: random, by the seed]
    #[arg(long, value_name = "random|sequential")]
    pub book_order: Option<String>,
    /// Make the first N moves of each deal random, after the book's [default: 0]
    #[arg(long, value_name = "N")]
    pub openings: Option<String>,
    /// End a game after N moves, at its score so far or as a draw
    #[arg(long, value_name = "N")]
    pub max_moves: Option<String>,
    /// The time that bots are told to think, and the budget of searches that name none
    #[arg(long, value_name = "TIME")]
    pub move_time: Option<String>,
    /// The time after which an agent forfeits [default for bots: the clock, 10s, or --move-time plus 1s]
    #[arg(long, value_name = "TIME")]
    pub move_limit: Option<String>,
    /// Each seat's seconds for the game, plus those for each move, such as 10+0.1
    #[arg(long, value_name = "BASE+INCREMENT", allow_hyphen_values = true)]
    pub clock: Option<String>,
    /// How far a clock may run over before the game is lost
    #[arg(long, value_name = "TIME")]
    pub time_margin: Option<String>,
    /// In chess, an engine loses once its own scores are hopeless: true, or moves=3,score=600,both=false
    #[arg(long, value_name = "SETTINGS", num_args = 0..=1, default_missing_value = "true")]
    pub resign: Option<String>,
    /// In chess, draw once both engines' scores stay level: true, or after=34,moves=8,score=20
    #[arg(long, value_name = "SETTINGS", num_args = 0..=1, default_missing_value = "true")]
    pub draw: Option<String>,
    /// Scores are costs
    #[arg(long)]
    pub lower_is_better: bool,
    /// Keep the moves of the first N deals, and of every forfeit [default: 20]
    #[arg(long, value_name = "N|all")]
    pub record: Option<String>,
    /// A file for the referee's standard input, such as in/{deal:04}.txt
    #[arg(long, value_name = "PATH")]
    pub input: Option<String>,
    /// Rank solo scores as shares of the best on their deal
    #[arg(long)]
    pub relative: bool,
    /// With several seats, rate by wins or rank by mean score [default: wins, or score for payoffs]
    #[arg(long, value_name = "wins|score")]
    pub rank_by: Option<String>,
    /// Count solo games with this score, such as 0 or -1, as forfeits
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    pub failure_score: Option<String>,
    /// Solo scores of 0 and -1 are true scores, and mark no wrong answer
    #[arg(long)]
    pub zero_is_real: bool,
    /// The time after which a refereed or hosted game has failed [default: 10m]
    #[arg(long, value_name = "TIME")]
    pub game_limit: Option<String>,
    /// Look for a referee's result on this stream alone
    #[arg(long, value_name = "stdout|stderr")]
    pub score_from: Option<String>,
}

impl ConfigFlags {
    /// Each given flag, with its value unless it is a switch.
    fn given(&self) -> Vec<(&'static str, Option<&String>)> {
        let valued = [
            ("--game", self.game.as_slice()),
            ("--referee", self.referee.as_slice()),
            ("--host", self.host.as_slice()),
            ("--agent", &self.agents),
            ("--games", self.games.as_slice()),
            ("--seed", self.seed.as_slice()),
            ("--gauntlet", &self.gauntlet),
            ("--book", self.book.as_slice()),
            ("--book-order", self.book_order.as_slice()),
            ("--openings", self.openings.as_slice()),
            ("--max-moves", self.max_moves.as_slice()),
            ("--move-time", self.move_time.as_slice()),
            ("--move-limit", self.move_limit.as_slice()),
            ("--clock", self.clock.as_slice()),
            ("--time-margin", self.time_margin.as_slice()),
            ("--resign", self.resign.as_slice()),
            ("--draw", self.draw.as_slice()),
            ("--record", self.record.as_slice()),
            ("--input", self.input.as_slice()),
            ("--rank-by", self.rank_by.as_slice()),
            ("--failure-score", self.failure_score.as_slice()),
            ("--game-limit", self.game_limit.as_slice()),
            ("--score-from", self.score_from.as_slice()),
        ];
        let switches = [
            ("--lower-is-better", self.lower_is_better),
            ("--relative", self.relative),
            ("--zero-is-real", self.zero_is_real),
        ];
        let valued = valued
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |value| (flag, Some(value))));
        valued
            .chain(switches.into_iter().filter(|switch| switch.1).map(|(flag, _)| (flag, None)))
            .collect()
    }

    /// The flags as they could be typed again.
    pub fn words(&self) -> Vec<String> {
        self.given()
            .into_iter()
            .flat_map(|(flag, value)| [flag.to_owned()].into_iter().chain(value.cloned()))
            .collect()
    }

    pub fn names_a_game(&self) -> bool {
        !self.game.is_empty() || self.referee.is_some() || self.host.is_some()
    }

    /// The config of a file, if one is given, with the flags applied. The file may be a `run.json`.
    pub fn config(&self, path: Option<&Path>) -> Result<Config> {
        self.apply(match path {
            None => Config::default(),
            Some(path) if is_index(path) => Index::read_file(path)?.config,
            Some(path) if is_manifest(path) => {
                return self.amend(Manifest::read_file(path)?.config);
            }
            Some(path) => Config::load(path)?,
        })
    }

    /// Applies the flags to a stored config, where an agent takes the place of one of its name. So
    /// the command that added it can be given again.
    fn amend(&self, mut config: Config) -> Result<Config> {
        let mut order: Vec<_> = config.agents.iter().map(|agent| agent.name.clone()).collect();
        for spec in &self.agents {
            let name = agent("--agent", spec)?.name;
            config.agents.retain(|stored| stored.name != name);
            order.push(name);
        }
        let mut config = self.apply(config)?;
        config.agents.sort_by_cached_key(|agent| order.iter().position(|name| *name == agent.name));
        Ok(config)
    }

    pub fn apply(&self, mut config: Config) -> Result<Config> {
        if !self.game.is_empty() {
            config.set_games(&self.game, Place::named("--game"))?;
        }
        if !self.gauntlet.is_empty() {
            config.gauntlet.clone_from(&self.gauntlet);
            config.places.set("gauntlet", Place::named("--gauntlet"));
        }
        for (flag, value) in self.given() {
            let value = value.map_or("true", String::as_str);
            match flag {
                "--game" | "--gauntlet" => {}
                "--agent" => config.add_agent(agent(flag, value)?)?,
                _ => config.set(&flag[2..].replace('-', "_"), value, Place::named(flag))?,
            }
        }
        Ok(config)
    }
}

pub fn is_index(path: &Path) -> bool {
    path.ends_with(suite::FILE)
}

pub fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// The agent of a flag's spec.
pub fn agent(flag: &str, spec: &str) -> Result<Entrant> {
    Entrant::parse(spec, Place::named(format!("{flag} {}", crate::base::names::clip(spec, 80))))
}

pub fn budget(text: &str) -> Result<u64> {
    whole_number("--budget", text, 1, GAMES_IN_A_RUN)
}

pub fn threads(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|threads| (1..=4096).contains(threads))
        .ok_or("use a whole number from 1 to 4096".into())
}
