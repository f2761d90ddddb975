//! The table of a config's keys.
//!
//! A row defines a key for everything: the field of [`Config`], the TOML key, the flag (and so the
//! Python keyword), the line of the schema, `run.json`, and whether a stored run must have the same
//! value.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::forms::{
    CLOCK, COUNT_OR_ALL, ChoiceForm, ColumnsForm, CommandForm, FileForm, FlagShape, Form,
    NamesForm, OptionalForm, PATH_PATTERN, SCORE, SWITCH, SeatGroups, SwitchOr, TIME, TablesForm,
    WholeForm,
};
use super::values::is_here;
use super::{
    BookContents, BookOrder, DrawRule, Entrant, Node, Places, RecordedDeals, ResignRule,
    SourceHashes, Stream, TimeControl, WrittenDuration, agents, checks, schema,
};
use crate::base::error::Result;
use crate::base::limits::{GAMES_IN_A_RUN, TASKS};
use crate::model::RankBy;
use crate::model::schedule::Teams;

/// Makes [`Config`] and [`KEYS`] from rows of `name: type = default, form, effect, needs;`.
///
/// The keys in `structure` set more than one field, so they are written out.
macro_rules! keys {
    (
        structure: [$($structure:expr),* $(,)?]
        fields: { $($(#[$field_meta:meta])* $field:ident: $field_type:ty,)* }
        $(
            #[doc = $help:literal]
            $(#[doc = $more_help:literal])*
            $(#[serde($serde:ident)])?
            $name:ident: $type:ty = $default:expr, $form:expr, $effect:expr, $needs:expr;
        )*
    ) => {
        /// What to play, as a user gave it. `RunSpec` is the same once it has been checked.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Config {
            $($(#[$field_meta])* pub $field: $field_type,)*
            $(#[doc = $help] $(#[serde($serde)])? pub $name: $type,)*
        }

        impl Default for Config {
            fn default() -> Self {
                Self { $($field: Default::default(),)* $($name: $default,)* }
            }
        }

        pub static KEYS: &[Key] = &[$($structure,)* $(Key {
            name: stringify!($name),
            help: concat!($help $(, $more_help)*),
            effect: $effect,
            needs: $needs,
            read: |node, config| $form.read(node, &config.base).map(|value| config.$name = value),
            show: |config| $form.show(&config.$name),
            flag: || Form::<$type>::flag(&$form),
            schema: || Form::<$type>::schema(&$form),
        },)*];
    };
}

// Histories hash the keys that decide games in this order, so add a key and move none.
keys! {
    structure: [GAME, REFEREE, HOST, HOST_TASKS, AGENTS]
    fields: {
        /// The game's spec, or the first of a suite.
        #[serde(skip_serializing_if = "Option::is_none")]
        game: Option<String>,
        /// Every game of a suite, with its secrets. A run stores none.
        #[serde(skip)]
        suite_specs: Vec<String>,
        /// The same without them, which is what the games are called.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        suite: Vec<String>,
        /// Which of a host's `tasks` this is.
        #[serde(skip_serializing_if = "Option::is_none")]
        task: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        referee: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        host: Option<Vec<String>>,
        /// What `input` and the referee's or the host's command are relative to.
        #[serde(skip_serializing_if = "is_here")]
        base: PathBuf,
        /// What the files among the game's options are relative to, if there are any.
        #[serde(skip_serializing_if = "Option::is_none")]
        game_base: Option<PathBuf>,
        /// A hash of each file that the referee's command, the host's or the game's options name.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        files: BTreeMap<String, String>,
        /// A hash of each deal's `input` file.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        input_files: BTreeMap<String, String>,
        /// By deal, the values of `features`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        deal_features: Vec<Vec<f64>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        sources: Vec<SourceHashes>,
        /// The config file. A run stores it only to find its secrets again.
        #[serde(skip_serializing_if = "Option::is_none")]
        file: Option<PathBuf>,
        #[serde(skip_serializing_if = "Option::is_none")]
        book_contents: Option<BookContents>,
        /// Whether a game of several seats has cards or dice of its own.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        has_chance: bool,
        agents: Vec<Entrant>,
        /// The agents that joined a run of three or more seats after it began, in that order.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        latecomers: Vec<String>,
        #[serde(skip)]
        places: Places,
    }

    /// Games for each agent, or with several seats for each pair of agents
    games: u64 = 100, WholeForm(1, GAMES_IN_A_RUN), KeyEffect::Other, KeyRequirement::Nothing;
    /// The seed, which decides every deal: the dice, cards or opening that all agents get
    seed: u64 = 1, WholeForm(0, u64::MAX), KeyEffect::DecidesGames, KeyRequirement::Nothing;
    /// Play only these agents' pairings with the others
    gauntlet: Vec<String> = Vec::new(), NamesForm, KeyEffect::Other, KeyRequirement::Nothing;
    /// Make the first N moves of each deal random, after the book's
    openings: u32 = 0, WholeForm(0, u32::MAX), KeyEffect::DecidesGames, KeyRequirement::Moves;
    /// End a game after N moves, at its score so far or as a draw
    max_moves: Option<u32> = None, OptionalForm(WholeForm(1, u32::MAX)), KeyEffect::DecidesGames, KeyRequirement::Moves;
    /// The time that bots are told to think, and the budget of searches that have none
    move_time: Option<WrittenDuration> = None, OptionalForm(TIME), KeyEffect::DecidesGames, KeyRequirement::Moves;
    /// The time after which an agent forfeits. By default a bot has its clock, or 10s, or
    /// `move_time` plus 1s
    move_limit: Option<WrittenDuration> = None, OptionalForm(TIME), KeyEffect::Other, KeyRequirement::Moves;
    /// A file for the referee's standard input, such as in/{deal:04}.txt
    input: Option<String> = None, OptionalForm(PATH_PATTERN), KeyEffect::DecidesGames, KeyRequirement::Referee;
    /// Scores are costs
    lower_is_better: bool = false, SWITCH, KeyEffect::DecidesGames, KeyRequirement::Nothing;
    /// Look for a referee's result on this stream alone
    score_from: Option<Stream> = None, OptionalForm(ChoiceForm::ANY), KeyEffect::DecidesGames, KeyRequirement::Referee;
    /// A file of openings, one for each deal: a line of tokens each, or for chess EPD or PGN
    book: Option<PathBuf> = None, OptionalForm(FileForm), KeyEffect::DecidesGames, KeyRequirement::Moves;
    /// The order in which the book is dealt. The seed decides a random one
    book_order: BookOrder = BookOrder::Random, ChoiceForm::ANY, KeyEffect::DecidesGames, KeyRequirement::Key("book");
    /// Use only the first N moves of each opening, counting every seat's
    book_plies: Option<u32> = None, OptionalForm(WholeForm(1, u32::MAX)), KeyEffect::DecidesGames, KeyRequirement::Key("book");
    /// Each seat's seconds for the game, plus those for each move, such as 10+0.1
    clock: Option<TimeControl> = None, OptionalForm(CLOCK), KeyEffect::DecidesGames, KeyRequirement::Moves;
    /// How far a clock may run over before the game is lost
    time_margin: Option<WrittenDuration> = None, OptionalForm(TIME), KeyEffect::DecidesGames, KeyRequirement::Key("clock");
    /// In chess, an engine loses once its own scores are hopeless: true, or
    /// moves=3,score=600,both=false
    resign: Option<ResignRule> = None, SwitchOr(ResignRule::new), KeyEffect::DecidesGames, KeyRequirement::Chess;
    /// In chess, draw once both engines' scores stay level: true, or after=34,moves=8,score=20
    draw: Option<DrawRule> = None, SwitchOr(DrawRule::new), KeyEffect::DecidesGames, KeyRequirement::Chess;
    /// Keep the moves of the first N deals, and of every forfeit
    record: RecordedDeals = RecordedDeals(20), COUNT_OR_ALL, KeyEffect::Other, KeyRequirement::Nothing;
    /// Rank solo scores as shares of the best on their deal
    relative: bool = false, SWITCH, KeyEffect::Other, KeyRequirement::OneSeat;
    /// With several seats: rank by who finished ahead, mean score or Nash average. By default `wins`,
    /// unless the game's scores are payoffs
    rank_by: Option<RankBy> = None, OptionalForm(ChoiceForm::ANY), KeyEffect::Other, KeyRequirement::Nothing;
    /// The solo score that marks a wrong answer, such as 0 or -1. Such games count as forfeits
    failure_score: Option<f64> = None, OptionalForm(SCORE), KeyEffect::Other, KeyRequirement::OneSeat;
    /// Solo scores of 0 and -1 are real scores, and don't mean a wrong answer
    zero_is_real: bool = false, SWITCH, KeyEffect::Other, KeyRequirement::OneSeat;
    /// The time after which a refereed or hosted game has failed. By default 10m
    game_limit: Option<WrittenDuration> = None, OptionalForm(TIME), KeyEffect::Other, KeyRequirement::RefereeOrHost;
    /// Names for the first numbers of each `input` file. They are columns for --by and --where
    features: Vec<String> = Vec::new(), ColumnsForm, KeyEffect::Other, KeyRequirement::Key("input");
    /// Keep each solution's answer and standard error, under outputs/
    keep_outputs: bool = false, SWITCH, KeyEffect::Other, KeyRequirement::Key("input");
    /// The seats that play together, from 0, such as 0,2/1,3. One agent takes all the seats of a team.
    /// By default, as the game declares
    teams: Option<Teams> = None, OptionalForm(SeatGroups), KeyEffect::DecidesGames, KeyRequirement::Nothing;
    /// In a co-operative game of two seats, also play each agent with each other one
    cross_play: bool = false, SWITCH, KeyEffect::Other, KeyRequirement::Nothing;
    /// What `topseed check` tests
    #[serde(skip)]
    check: Vec<Node> = Vec::new(), TablesForm(checks::schema), KeyEffect::Other, KeyRequirement::Nothing;
}

pub struct Key {
    pub name: &'static str,
    help: &'static str,
    pub effect: KeyEffect,
    pub needs: KeyRequirement,
    read: fn(&Node, &mut Config) -> Result<()>,
    show: fn(&Config) -> Option<String>,
    flag: fn() -> FlagShape,
    schema: fn() -> Value,
}

/// Whether stored games depend on a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyEffect {
    /// It decides how a game between given agents goes. Stored games count only under the same value.
    DecidesGames,
    /// It may change when a run is resumed, or has a rule of its own in `identity`.
    Other,
}

/// What a key requires, such as a referee. Without that, the key is refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyRequirement {
    Nothing,
    /// That topseed asks for the moves, or that a host obeys the key.
    Moves,
    Referee,
    RefereeOrHost,
    OneSeat,
    Chess,
    Key(&'static str),
}

/// The keys that say what is played. A config has one of them.
pub const RULES_KEYS: [&str; 3] = ["game", "referee", "host"];

const GAME: Key = Key {
    name: "game",
    help: "The game, as NAME[:key=value,...]. Several make a suite",
    effect: KeyEffect::DecidesGames,
    needs: KeyRequirement::Nothing,
    read: read_games,
    show: |config| config.game.clone(),
    flag: || FlagShape::Repeated("SPEC".into()),
    schema: || schema::one_or_list(schema::text()),
};

const REFEREE: Key = Key {
    name: "referee",
    help: "A program that plays one whole game and prints its result, in place of a game",
    read: |node, config| {
        CommandForm
            .read(node, &config.base)
            .map(|words| without_rules(config).referee = Some(words))
    },
    show: |config| CommandForm.show(config.referee.as_ref()?),
    flag: || CommandForm.flag(),
    schema: schema::command,
    ..GAME
};

const HOST: Key = Key {
    name: "host",
    help: "A program that stays alive and plays whole games, in place of a game",
    read: |node, config| {
        CommandForm.read(node, &config.base).map(|words| without_rules(config).host = Some(words))
    },
    show: |config| CommandForm.show(config.host.as_ref()?),
    ..REFEREE
};

const HOST_TASKS: Key = Key {
    name: "tasks",
    help: "A host's games, which make a suite. Each fills {task} in the host's command",
    effect: KeyEffect::Other,
    read: read_tasks,
    show: |config| config.host.as_ref().and(NamesForm.show(&config.suite)),
    flag: || FlagShape::Repeated("NAME".into()),
    ..GAME
};

const AGENTS: Key = Key {
    name: "agents",
    help: "The agents, each as [NAME=]KIND[:key=value,...]. Without any, the game's default agents",
    effect: KeyEffect::Other,
    read: agents::read,
    show: |_| None,
    schema: agents::schema,
    ..GAME
};

fn without_rules(config: &mut Config) -> &mut Config {
    (config.game, config.referee, config.host) = (None, None, None);
    config.suite.clear();
    config.suite_specs.clear();
    config.task = None;
    config
}

fn read_tasks(node: &Node, config: &mut Config) -> Result<()> {
    config.suite = read_suite(node)?;
    if !config.is_suite() || !config.host.iter().flatten().any(|word| word.contains("{task}")) {
        let message = "list two or more `tasks`, below a `host` whose command has {task}";
        return Err(node.place.error(message));
    }
    Ok(())
}

fn read_suite(node: &Node) -> Result<Vec<String>> {
    let games: Vec<_> = node.texts()?.iter().map(|game| game.trim().to_owned()).collect();
    if !(1..=TASKS).contains(&games.len()) {
        let message = "list at least one game, and no more than the limit of 1,000";
        return Err(node.place.error(message));
    }
    if let Some(twice) = (1..games.len()).find(|&index| games[..index].contains(&games[index])) {
        return Err(node.place.error(format!("`{}` is listed twice; keep one", games[twice])));
    }
    Ok(games)
}

fn read_games(node: &Node, config: &mut Config) -> Result<()> {
    let games = read_suite(node)?;
    without_rules(config).game = games.first().cloned();
    config.game_base = node.is_from_file().then(|| config.base.clone());
    if games.len() > 1 {
        config.suite = games.iter().map(|game| crate::base::secrets::mask(game)).collect();
        config.suite_specs = games;
    }
    Ok(())
}

impl Key {
    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    pub(super) fn read(&self, node: &Node, config: &mut Config) -> Result<()> {
        (self.read)(node, config)
    }

    /// Its value as a flag would give it. None if it is not set.
    pub fn show(&self, config: &Config) -> Option<String> {
        (self.show)(config)
    }

    pub fn default(&self) -> Option<String> {
        self.show(&Config::default())
    }

    /// Whether it has a value other than its default.
    pub fn is_given(&self, config: &Config) -> bool {
        self.show(config) != self.default()
    }

    /// The flag's name, without its dashes.
    pub fn flag(&self) -> String {
        if self.name == AGENTS.name { "agent".into() } else { self.name.replace('_', "-") }
    }

    pub fn flag_shape(&self) -> FlagShape {
        (self.flag)()
    }
}

/// The JSON Schema of a config file, as `topseed schema` prints it.
pub fn json_schema() -> Value {
    let defaults = json!(Config::default());
    let keys = KEYS.iter().map(|key| {
        let mut about = json!({ "description": key.help() });
        if key.default().is_some() {
            about["default"] = defaults[key.name].clone();
        }
        (key.name, schema::with(about, (key.schema)()))
    });
    let pairs = [[0, 1], [0, 2], [1, 2]].map(|pair| pair.map(|index| RULES_KEYS[index]));
    let heading = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "topseed config",
        "description": "What to play",
        "not": schema::any_of(pairs.map(|pair| json!({ "required": pair }))),
    });
    schema::with(heading, schema::table(keys, &[]))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::config::Place;

    /// Values that between them fit every key's form.
    const SAMPLES: [&str; 8] = ["true", "7", "3s", "stderr", "sequential", "score", "0,2/1,3", "N"];

    #[test]
    fn a_key_has_one_value_from_a_file_from_a_flag_and_from_run_json() {
        for key in KEYS.iter().filter(|key| !["agents", "check", "tasks"].contains(&key.name)) {
            let set = |text: &'static str| {
                let mut config = Config::default();
                config.set(key.name, text, Place::Unknown).ok()?;
                key.is_given(&config).then_some((text, config))
            };
            let (text, flagged) = SAMPLES.into_iter().find_map(set).expect(key.name);
            let file = Config::parse(format!("{} = '{text}'", key.name), Path::new("c")).unwrap();
            let stored = serde_json::from_value(json!(flagged)).unwrap();
            assert_eq!(key.show(&file), key.show(&flagged), "{}", key.name);
            assert_eq!(key.show(&stored), key.show(&flagged), "{}", key.name);
        }
    }

    #[test]
    fn the_schema_has_defaults_and_no_field_that_only_a_run_stores() {
        let schema = json_schema();
        assert_eq!(schema["properties"]["games"]["default"], 100);
        assert_eq!(schema["additionalProperties"], false);
        assert!(schema["properties"]["files"].is_null());
    }
}
