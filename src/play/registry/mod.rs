//! The [`Registry`], which builds games and agents from their names.
//!
//! This is the only place where generic code becomes dynamic dispatch, so searches pay nothing for
//! it. The command line takes a registry, so a user's binary with an added game or agent has every
//! command.

mod builtin;
mod rules;

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use topseed_agents::Agent;
use topseed_games::{AddedEvaluator, Evaluate, Game, OptionError, Options, suggest};

pub(crate) use self::builtin::SEARCHES;
use self::rules::{AgentKind, TypedGame};
pub(crate) use self::rules::{AnyGame, plain};
use crate::base::error::{Result, bail};
use crate::config::{Config, Entrant, Place};
use crate::play::RulesArena;
use crate::play::remote::WorkerPool;

type BuildGame = dyn Fn(&Registry, &GameEntry, &mut Options) -> Result<Box<dyn AnyGame>, OptionError>
    + Send
    + Sync;

#[derive(Clone)]
pub(crate) struct GameEntry {
    pub name: String,
    pub about: String,
    pub lineup: Vec<String>,
    build: Arc<BuildGame>,
}

#[derive(Clone)]
pub(crate) struct AgentEntry {
    pub name: String,
    pub about: String,
    /// A `AgentKind<G>`, for the one game type that it plays.
    kind: Arc<dyn Any + Send + Sync>,
}

/// The games and agents that specs can name.
///
/// ```no_run
/// use topseed::games::connect4::Connect4;
/// use topseed::{Agent, Context, Fault, Game, Registry, tokens};
///
/// #[derive(Clone)]
/// struct Leftmost;
///
/// impl<G: Game> Agent<G> for Leftmost {
///     fn choose(&mut self, game: &G, state: &G::State, _: &mut Context) -> Result<G::Action, Fault> {
///         Ok(tokens::legal(game, state)[0])
///     }
/// }
///
/// fn main() -> std::process::ExitCode {
///     Registry::new().agent("leftmost", "The first open column", |_: &Connect4, _| Ok(Leftmost)).main()
/// }
/// ```
#[derive(Clone)]
pub struct Registry {
    pub(crate) games: Vec<GameEntry>,
    pub(crate) agents: Vec<AgentEntry>,
    evaluators: Vec<AddedEvaluator>,
    /// Line-ups whose game has not been added, by its name.
    waiting_lineups: BTreeMap<String, Vec<String>>,
    /// Those that play every game in place of this machine.
    pub(crate) workers: Option<Arc<Mutex<WorkerPool>>>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Registry {
    pub(crate) fn with_workers(self, fleet: WorkerPool) -> Self {
        Self { workers: Some(Arc::new(Mutex::new(fleet))), ..self }
    }

    /// The built-in games and agents.
    pub fn new() -> Self {
        builtin::fill(Self::empty())
    }

    fn empty() -> Self {
        Self {
            games: Vec::new(),
            agents: Vec::new(),
            evaluators: Vec::new(),
            waiting_lineups: BTreeMap::new(),
            workers: None,
        }
    }

    /// Adds a game, or replaces the one of that name. `build` makes it from the options of a spec.
    /// Every general agent can then play it.
    #[must_use]
    pub fn game<G: Game>(
        mut self,
        name: &str,
        about: &str,
        build: impl Fn(&mut Options) -> Result<G, OptionError> + Send + Sync + 'static,
    ) -> Self {
        let build: Arc<BuildGame> = Arc::new(move |registry, entry, options| {
            let game = build(options)?;
            options.finish()?;
            Ok(Box::new(TypedGame::new(game, entry, options, registry)))
        });
        self.games.retain(|game| game.name != name);
        let usual = ["random", "montecarlo", "mcts"].map(String::from).into();
        let lineup = self.waiting_lineups.remove(name).unwrap_or(usual);
        self.games.push(GameEntry { name: name.into(), about: about.into(), lineup, build });
        // An agent that was added before its game keeps its name.
        let general = builtin::general_agents::<G>(Self::empty()).agents;
        let taken = self.kinds::<G>();
        let is_free = |agent: &AgentEntry| taken.iter().all(|(kind, _)| *kind != agent.name);
        self.agents.extend(general.into_iter().filter(is_free));
        self
    }

    /// Adds a kind of agent for the game `G`; call it once for each game that the agent plays.
    /// `build` runs once for each spec, and its result is cloned for every game, so keep anything
    /// large, such as trained weights, behind an `Arc`. Threads share that result, so it is `Sync`.
    #[must_use]
    pub fn agent<G: Game, A: Agent<G> + Clone + Sync + 'static>(
        mut self,
        kind: &str,
        about: &str,
        build: impl Fn(&G, &mut Options) -> Result<A, OptionError> + Send + Sync + 'static,
    ) -> Self {
        let make: AgentKind<G> = Arc::new(move |game, options| {
            let original = build(game, options)?;
            Ok(Box::new(move || Box::new(original.clone())))
        });
        self.agents.retain(|agent| agent.name != kind || !agent.kind.is::<AgentKind<G>>());
        self.agents.push(AgentEntry {
            name: kind.into(),
            about: about.into(),
            kind: Arc::new(make),
        });
        self
    }

    /// Adds an evaluator for the game `G`, which `greedy` and the searches take as `eval=NAME`.
    /// `build` runs once for each spec that names it, and reads its options and files from among the
    /// agent's. All threads share its result.
    ///
    /// ```
    /// use topseed::games::twenty48::{State, Twenty48};
    /// use topseed::{Game, Registry, Tournament};
    ///
    /// let registry = Registry::new().evaluator("room", "Empty cells", |_: &Twenty48, options| {
    ///     let worth = options.get("worth", "The points that an empty cell is worth", 10.0)?;
    ///     Ok(move |game: &Twenty48, state: &State, seat: usize| {
    ///         let empty = state.tiles().iter().filter(|&&tile| tile == 0).count();
    ///         game.score(state, seat) + worth * empty as f64
    ///     })
    /// });
    /// Tournament::new("2048").registry(registry).agent("greedy:eval=room,worth=4").games(5).run()?;
    /// # Ok::<(), topseed::Error>(())
    /// ```
    #[must_use]
    pub fn evaluator<G: Game, E: Evaluate<G>>(
        mut self,
        name: &str,
        about: &str,
        build: impl Fn(&G, &mut Options) -> Result<E, OptionError> + Send + Sync + 'static,
    ) -> Self {
        self.evaluators.retain(|added| added.name != name || !added.is_for::<G>());
        self.evaluators.push(AddedEvaluator::new(name, about, build));
        self
    }

    /// Sets the agent specs that play a game when a run names none. If no game of that name is ever
    /// added, using the registry is an error.
    #[must_use]
    pub fn lineup(mut self, game: &str, specs: &[&str]) -> Self {
        let lineup = specs.iter().map(|&spec| spec.into()).collect();
        if let Some(entry) = self.games.iter_mut().find(|entry| entry.name == game) {
            entry.lineup = lineup;
        } else {
            self.waiting_lineups.insert(game.into(), lineup);
        }
        self
    }

    /// Returns any error from building the registry, since the builder methods can't return one.
    pub(crate) fn verify(&self) -> Result<()> {
        if let Some(game) = self.waiting_lineups.keys().next() {
            bail!("Registry::lineup: {}", self.unknown_game(game));
        }
        Ok(())
    }

    fn unknown_game(&self, name: &str) -> String {
        let known: Vec<_> = self.games.iter().map(|entry| &entry.name).collect();
        format!("unknown game `{name}`; {}", suggest(name, &known))
    }

    /// Builds the game of a spec, `NAME[:key=value,...]`.
    pub(crate) fn rules(&self, spec: &str, place: &Place) -> Result<Box<dyn AnyGame>> {
        self.rules_in(PathBuf::new(), spec, place)
    }

    /// Builds a config's game, whose files are beside the config.
    pub(crate) fn rules_of(&self, config: &Config) -> Result<Box<dyn AnyGame>> {
        let folder = config.game_base.clone().unwrap_or_default();
        self.rules_in(folder, config.game.as_deref().unwrap_or_default(), config.places.of("game"))
    }

    /// A config's game, with no agent and no other setting.
    pub(crate) fn empty_arena(&self, config: &Config) -> Result<Arc<dyn RulesArena>> {
        self.rules_of(config)?.arena(self, &mut Config::default())
    }

    fn rules_in(&self, folder: PathBuf, spec: &str, place: &Place) -> Result<Box<dyn AnyGame>> {
        let (name, options) = spec.split_once(':').unwrap_or((spec, ""));
        let options = Options::parse(options).map_err(|error| place.error(error))?;
        self.rules_with(name.trim(), options.written_in(folder), place)
    }

    /// A game with these agents and no other setting.
    pub(crate) fn arena(&self, game: &str, agents: Vec<Entrant>) -> Result<Arc<dyn RulesArena>> {
        self.rules(game, &Place::Unknown)?.arena(self, &mut Config { agents, ..Config::default() })
    }

    pub(crate) fn rules_with(
        &self,
        name: &str,
        mut options: Options,
        place: &Place,
    ) -> Result<Box<dyn AnyGame>> {
        self.verify()?;
        let Some(entry) = self.games.iter().find(|entry| entry.name == name) else {
            return Err(place.error(self.unknown_game(name)));
        };
        (entry.build)(self, entry, &mut options)
            .map_err(|error| place.error(format!("{name}: {error}")))
    }

    /// The kinds of agent that play `G`.
    fn kinds<G: Game>(&self) -> Vec<(String, AgentKind<G>)> {
        let fitting = |agent: &AgentEntry| {
            Some((agent.name.clone(), agent.kind.downcast_ref::<AgentKind<G>>()?.clone()))
        };
        self.agents.iter().filter_map(fitting).collect()
    }
}
