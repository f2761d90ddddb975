//! What to play: a config from a file, from flags or from code.
//!
//! Every source goes through the same setters, so they all accept the same values and give the same
//! errors. Once its defaults are filled in, a config is what `run.json` stores.

mod adjudication;
mod agents;
mod checks;
mod clock;
mod criteria;
mod entrant;
mod file;
mod margin;
mod matches;
mod place;
mod range;
pub mod schema;
mod suite;
mod tunable;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use topseed_games::{OptionValue, suggest};

pub use self::adjudication::{Draw, Resign};
pub use self::checks::{CheckReader, CheckTable, Floor, Limit, Named};
pub use self::clock::TimeControl;
pub use self::criteria::{Criteria, EloModel, ForfeitRule};
pub use self::entrant::{
    ENGINE_OPTION, EXEC, Entrant, HOSTED, Sweep, UCI, relocate, split_command,
};
pub use self::file::Node;
pub use self::margin::{Margin, MarginSize};
pub use self::matches::{BookContents, BookOrder};
pub use self::place::{Place, Places};
pub use self::range::Range;
pub use self::tunable::Tunable;
use crate::base::error::{Error, Result, bail};
use crate::base::limits::{AGENTS_IN_A_RUN, GAMES_IN_A_RUN};
use crate::model::{Luck, RankBy, Scoring};

/// A field is a key of the file unless `schemars` skips it, and its comment is the key's help.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "topseed config", description = "What to play", deny_unknown_fields)]
#[schemars(extend("not" = { "anyOf": [
    { "required": ["game", "referee"] },
    { "required": ["game", "host"] },
    { "required": ["referee", "host"] },
] }))]
pub struct Config {
    /// The game, as NAME[:key=value,...], or a list of games for a suite
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<schema::OneOrList<String>>")]
    pub game: Option<String>,
    /// Every game of a suite, of which `game` is the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub suite: Vec<String>,
    /// A program that plays each game out, in place of `game`
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "schema::Command")]
    pub referee: Option<Vec<String>>,
    /// A program that stays alive and plays the games out, in place of `game`
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "schema::Command")]
    pub host: Option<Vec<String>>,
    /// What the files among the game's options are relative to. A stored run has it only if there
    /// are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub game_base: Option<PathBuf>,
    /// A hash of each file that the referee's command, the host's or the game's options name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(skip)]
    pub files: BTreeMap<String, String>,
    /// The agents by name, or a list of specs. Without any, the game's default line-up
    #[schemars(with = "schema::Agents")]
    pub agents: Vec<Entrant>,
    /// For each agent, or with several seats for each pair of agents
    #[schemars(range(min = 1, max = GAMES_IN_A_RUN))]
    pub games: u64,
    /// Decides every deal
    pub seed: u64,
    /// Play only these agents' pairings with the others
    #[schemars(with = "schema::OneOrList<String>")]
    pub gauntlet: Vec<String>,
    /// The agents that joined a run of three or more seats after it began, in that order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub latecomers: Vec<String>,
    /// A file of openings, one for each deal: a line of tokens each, or for chess EPD or PGN
    #[serde(skip_serializing_if = "Option::is_none")]
    pub book: Option<PathBuf>,
    /// The order in which the book is dealt. By default `random`, which the seed decides
    #[serde(skip_serializing_if = "Option::is_none")]
    pub book_order: Option<BookOrder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub book_contents: Option<BookContents>,
    /// The first moves of each deal that are random, after the book's
    pub openings: u32,
    /// Ends a game at its score so far, or as a draw
    #[schemars(range(min = 1))]
    pub max_moves: Option<u32>,
    /// The time that bots are told to think, and the budget of searches that name none
    pub move_time: Option<Time>,
    /// An agent forfeits past it. By default a bot has its clock, or 10s, or `move_time` plus 1s
    pub move_limit: Option<Time>,
    /// Each seat's seconds for the game, plus those for each move, as in "10+0.1"
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "schema::Clock")]
    pub clock: Option<TimeControl>,
    /// How far a clock may run over before the game is lost
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_margin: Option<Time>,
    /// In chess, an engine loses once its own scores are hopeless
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "schema::SwitchOr<Resign>")]
    pub resign: Option<Resign>,
    /// In chess, a game is drawn once both engines' scores stay level
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "schema::SwitchOr<Draw>")]
    pub draw: Option<Draw>,
    /// Scores are costs
    pub lower_is_better: bool,
    /// The deals whose moves are kept
    #[schemars(with = "schema::CountOrAll")]
    pub record: Record,
    /// A file for the referee's standard input, such as in/{deal:04}.txt
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// Rank solo scores as shares of the best on their deal
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub relative: bool,
    /// With two or more seats: rate by who finished ahead, or rank by mean score. By default
    /// `wins`, unless the game's scores are payoffs
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank_by: Option<RankBy>,
    /// Whether a game of several seats has cards or dice of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    pub has_chance: bool,
    /// The solo score that marks a wrong answer, such as 0 or -1. Such games count as forfeits
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_score: Option<f64>,
    /// Solo scores of 0 and -1 are true scores, and mark no wrong answer
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub zero_is_real: bool,
    /// A refereed or hosted game has failed past it. By default 10m
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_limit: Option<Time>,
    /// The one stream on which a referee's result is looked for
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_from: Option<Stream>,
    /// What `topseed check` tests
    #[serde(skip)]
    #[schemars(!skip, rename = "check", with = "Vec<schema::Check>")]
    pub checks: Vec<Node>,
    /// What `input` and the referee's or the host's command are relative to.
    #[serde(skip_serializing_if = "is_here")]
    #[schemars(skip)]
    pub base: PathBuf,
    #[serde(skip)]
    pub places: Places,
}

fn is_here(path: &Path) -> bool {
    path.as_os_str().is_empty()
}

impl Default for Config {
    fn default() -> Self {
        Self {
            game: None,
            game_base: None,
            suite: Vec::new(),
            referee: None,
            host: None,
            files: BTreeMap::new(),
            agents: Vec::new(),
            games: 100,
            seed: 1,
            gauntlet: Vec::new(),
            latecomers: Vec::new(),
            book: None,
            book_order: None,
            book_contents: None,
            openings: 0,
            max_moves: None,
            move_time: None,
            move_limit: None,
            clock: None,
            time_margin: None,
            resign: None,
            draw: None,
            lower_is_better: false,
            record: Record(20),
            input: None,
            relative: false,
            rank_by: None,
            has_chance: false,
            failure_score: None,
            zero_is_real: false,
            game_limit: None,
            score_from: None,
            checks: Vec::new(),
            base: PathBuf::new(),
            places: Places::default(),
        }
    }
}

impl Config {
    /// Sets a key that takes one value, written as on the command line.
    pub fn set(&mut self, key: &str, text: &str, place: Place) -> Result<()> {
        self.assign(key, text.trim()).map_err(|error| place.blame(error))?;
        if key == "game" {
            self.game_base = matches!(place, Place::Line(..)).then(|| self.base.clone());
        }
        if ["game", "referee", "host"].contains(&key) {
            self.suite.clear();
        }
        self.places.set(key, place);
        Ok(())
    }

    fn assign(&mut self, key: &str, text: &str) -> Result<()> {
        let most_moves = u32::MAX.into();
        match key {
            "game" | "referee" | "host" => {
                self.game = (key == "game").then(|| text.to_owned());
                self.referee = (key == "referee").then(|| self.command(text)).transpose()?;
                self.host = (key == "host").then(|| self.command(text)).transpose()?;
            }
            "games" => self.games = whole_number(key, text, 1, GAMES_IN_A_RUN)?,
            "seed" => self.seed = whole_number(key, text, 0, u64::MAX)?,
            "openings" => self.openings = whole_number(key, text, 0, most_moves)? as u32,
            "max_moves" => self.max_moves = Some(whole_number(key, text, 1, most_moves)? as u32),
            "move_time" => self.move_time = Some(Time(value(key, text)?)),
            "move_limit" => self.move_limit = Some(Time(value(key, text)?)),
            "clock" => self.clock = Some(text.to_owned().try_into()?),
            "time_margin" => self.time_margin = Some(Time(value(key, text)?)),
            "book" => self.book = Some(text.into()),
            "book_order" => self.book_order = Some(BookOrder::read(text)?),
            "resign" => self.resign = Resign::read(text)?,
            "draw" => self.draw = Draw::read(text)?,
            "game_limit" => self.game_limit = Some(Time(value(key, text)?)),
            "score_from" => self.score_from = Some(stream(text)?),
            "lower_is_better" => self.lower_is_better = value(key, text)?,
            "relative" => self.relative = value(key, text)?,
            "rank_by" => self.rank_by = Some(rank_by(text)?),
            "failure_score" => self.failure_score = Some(value(key, text)?),
            "zero_is_real" => self.zero_is_real = value(key, text)?,
            "record" => self.record = text.to_owned().try_into()?,
            "input" => self.input = Some(text.to_owned()),
            _ => bail!("unknown key `{key}`; {}", suggest(key, &schema::keys::<Self>())),
        }
        Ok(())
    }

    /// A command that was typed in the current folder, to be run in the config's.
    fn command(&self, text: &str) -> Result<Vec<String>> {
        let mut words = split_command(text)?;
        relocate(&mut words, Path::new(""), &self.base);
        Ok(words)
    }

    /// Whether another program plays the games out: a referee or a host.
    pub fn is_refereed(&self) -> bool {
        self.referee.is_some() || self.host.is_some()
    }

    /// The keys that only the program which asks for the moves can obey, and whether each is given.
    pub fn move_rules(&self) -> [(&'static str, bool); 8] {
        [
            ("openings", self.openings > 0),
            ("max_moves", self.max_moves.is_some()),
            ("move_time", self.move_time.is_some()),
            ("move_limit", self.move_limit.is_some()),
            ("clock", self.clock.is_some()),
            ("book", self.book.is_some()),
            ("resign", self.resign.is_some()),
            ("draw", self.draw.is_some()),
        ]
    }

    pub fn add_agent(&mut self, entrant: Entrant) -> Result<()> {
        let Entrant { name, places, .. } = &entrant;
        if self.agents.len() == AGENTS_IN_A_RUN {
            return Err(places
                .whole()
                .error("there are more agents than the limit of 1,000; split the run"));
        }
        if self.agent_index(name).is_some() {
            return Err(places.whole().error(format!(
                "two agents are named `{name}`; give one another name, as in other={}",
                entrant.kind
            )));
        }
        self.agents.push(entrant);
        Ok(())
    }

    pub fn agent_index(&self, name: &str) -> Option<usize> {
        self.agents.iter().position(|agent| agent.name == name)
    }

    pub fn agent_names(&self) -> Vec<&str> {
        self.agents.iter().map(|agent| agent.name.as_str()).collect()
    }

    /// The index of an agent that a user named at `place`.
    pub fn require_agent(&self, name: &str, place: &Place) -> Result<usize> {
        let unknown =
            || format!("no agent is named `{name}`; {}", suggest(name, &self.agent_names()));
        self.agent_index(name).ok_or_else(|| place.error(unknown()))
    }

    pub fn scoring(&self) -> Scoring {
        Scoring {
            lower_is_better: self.lower_is_better,
            relative: self.relative,
            failure_score: self.failure_score,
            zero_is_real: self.zero_is_real,
        }
    }

    /// Where the differences between the deals of a game with these many `seats` come from.
    pub fn luck(&self, seats: usize) -> Luck {
        let is_solo_game = seats == 1 && self.game.is_some();
        let has_stakes = seats > 1 && self.rank_by == Some(RankBy::Score);
        if self.has_chance || self.openings == 0 && (is_solo_game || has_stakes) {
            Luck::Chance
        } else {
            Luck::Positions
        }
    }

    pub fn move_time(&self) -> Option<Duration> {
        self.move_time.map(|time| time.0)
    }

    /// The time after which an external bot forfeits.
    pub fn move_limit(&self) -> Duration {
        self.move_limit_for(self.move_time())
    }

    /// The same, for one that is told to think for this time.
    pub fn move_limit_for(&self, move_time: Option<Duration>) -> Duration {
        let usual = move_time.map_or(Duration::from_secs(10), |time| time + Duration::from_secs(1));
        self.move_limit.map_or(usual, |limit| limit.0)
    }

    pub fn game_limit(&self) -> Duration {
        self.game_limit.map_or(Duration::from_secs(600), |limit| limit.0)
    }

    /// Changes every folder that the config's commands run in.
    pub fn map_bases(&mut self, change: impl Fn(&Path) -> PathBuf) {
        self.base = if self.is_refereed() { change(&self.base) } else { PathBuf::new() };
        self.game_base = self.game.as_ref().and(self.game_base.as_deref()).map(&change);
        self.book = self.book.as_deref().map(&change);
        let has_files = |agent: &&mut Entrant| agent.is_external() || !agent.files.is_empty();
        for agent in self.agents.iter_mut().filter(has_files) {
            agent.base = change(&agent.base);
        }
    }
}

/// Reads the value of `key`, or says what would do.
pub fn value<T: OptionValue>(key: &str, text: &str) -> Result<T> {
    T::read(text)
        .ok_or_else(|| Error::new(format!("`{key}` can't be `{text}`; use {}", T::EXPECTED)))
}

pub fn rank_by(text: &str) -> Result<RankBy> {
    match text {
        "wins" => Ok(RankBy::Wins),
        "score" => Ok(RankBy::Score),
        _ => bail!("`rank_by` can't be `{text}`; use `wins` or `score`"),
    }
}

fn stream(text: &str) -> Result<Stream> {
    match text {
        "stdout" => Ok(Stream::Stdout),
        "stderr" => Ok(Stream::Stderr),
        _ => bail!("`score_from` can't be `{text}`; use `stdout` or `stderr`"),
    }
}

pub fn whole_number(key: &str, text: &str, least: u64, most: u64) -> Result<u64> {
    match text.replace('_', "").parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => bail!(
            "`{key}` can't be `{text}`; use a whole number from {least} to the limit of {}",
            indicatif::HumanCount(most)
        ),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stdout,
    Stderr,
}

/// A duration, stored as users write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
#[schemars(extend("pattern" = r"^\s*[0-9.]+\s*[a-zµ]", "examples" = ["15ms", "2s"]))]
pub struct Time(pub Duration);

impl From<Time> for String {
    fn from(time: Time) -> Self {
        humantime::format_duration(time.0).to_string()
    }
}

impl TryFrom<String> for Time {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        value("a time", &text).map(Self)
    }
}

/// How many of the first deals have their moves kept. `all` is stored as the largest number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record(pub u32);

impl TryFrom<String> for Record {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        match text.parse::<u64>() {
            Ok(deals) => Ok(Self(deals.try_into().unwrap_or(u32::MAX))),
            Err(_) if text == "all" => Ok(Self(u32::MAX)),
            Err(_) => bail!("`record` can't be `{text}`; use a number of deals, or `all`"),
        }
    }
}
