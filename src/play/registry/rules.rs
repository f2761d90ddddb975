//! A type-erased game, built from its spec.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde_json::Value;
use topseed_games::{
    AddedEvaluator, DeclaredOption, Game, OptionError, Options, Turn, suggest, tokens,
};

use super::{GameEntry, Registry};
use crate::base::error::Result;
use crate::base::limits::SEATS;
use crate::config::{CLOCK_OPTION, Config, EXEC, Entrant, TimeControl, UCI};
use crate::external::fingerprint;
use crate::model::RankBy;
use crate::play::rules::{AgentFactory, GameInfo, RulesArena, TypedArena};

pub type AgentKind<G> =
    Arc<dyn Fn(&G, &mut Options) -> Result<AgentFactory<G>, OptionError> + Send + Sync>;

pub struct EvaluatorInfo {
    pub name: String,
    pub about: String,
    pub options: Vec<DeclaredOption>,
}

pub trait AnyGame {
    fn name(&self) -> &str;
    fn seats(&self) -> usize;
    /// The game's options, with the values that it was built with.
    fn options(&self) -> &[DeclaredOption];
    /// The default first.
    fn evaluators(&self) -> Vec<EvaluatorInfo>;
    /// The specs of the default line-up.
    fn lineup(&self) -> &[String];
    /// Each kind of agent that plays this game, with its options.
    fn agents(&self) -> Vec<(String, Vec<DeclaredOption>)>;
    /// Seats the config's agents at this game. It also writes each value in the config in its one
    /// standard spelling, so that equal configs compare equal.
    fn arena(&self, registry: &Registry, config: &mut Config) -> Result<Arc<dyn RulesArena>>;

    /// The spec in its standard spelling: the options that differ from their defaults.
    fn spec(&self, with_looks: bool) -> String {
        let options = self.options().iter().filter(|option| with_looks || !option.cosmetic);
        let changed = options.filter(|option| option.value != option.default);
        let changed: Vec<_> =
            changed.map(|option| format!("{}={}", option.name, plain(&option.value))).collect();
        if changed.is_empty() {
            self.name().into()
        } else {
            format!("{}:{}", self.name(), changed.join(","))
        }
    }
}

/// A value as it is written in a spec.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The paths that options name, as they were written.
fn files_among(options: &[DeclaredOption]) -> Vec<String> {
    let files = options.iter().filter(|option| option.is_file);
    files.filter_map(|file| file.value.as_str()).map(String::from).collect()
}

fn read_clock(entrant: &mut Entrant) -> Result<()> {
    let control = entrant.options.get(CLOCK_OPTION).cloned().map(TimeControl::try_from);
    entrant.clock =
        control.transpose().map_err(|error| entrant.places.of(CLOCK_OPTION).blame(error))?;
    Ok(())
}

/// Whether chance has the first turn, or follows a first move that is forced.
fn starts_with_chance<G: Game>(game: &G) -> bool {
    let probe = AssertUnwindSafe(|| {
        let mut state = game.start();
        if let [forced] = tokens::legal(game, &state)[..] {
            game.play(&mut state, forced);
        }
        game.turn(&state) == Turn::Chance
    });
    // Rules that panic are reported when a game is played.
    catch_unwind(probe).unwrap_or(false)
}

pub struct TypedGame<G: Game> {
    game: Arc<G>,
    name: String,
    lineup: Vec<String>,
    options: Vec<DeclaredOption>,
    kinds: Vec<(String, AgentKind<G>)>,
    evaluators: Vec<AddedEvaluator>,
}

impl<G: Game> TypedGame<G> {
    pub(super) fn new(game: G, entry: &GameEntry, options: &Options, registry: &Registry) -> Self {
        let evaluators = registry.evaluators.iter().filter(|added| added.is_for::<G>());
        Self {
            game: Arc::new(game),
            name: entry.name.clone(),
            lineup: entry.lineup.clone(),
            options: options.declared().to_vec(),
            kinds: registry.kinds(),
            evaluators: evaluators.cloned().collect(),
        }
    }

    fn maker(
        &self,
        registry: &Registry,
        entrant: &mut Entrant,
        teams: &[Vec<usize>],
    ) -> Result<Option<AgentFactory<G>>> {
        if entrant.is_external() {
            read_clock(entrant)?;
            return Ok(None);
        }
        let kind = &entrant.kind;
        let Some((_, build)) = self.kinds.iter().find(|(name, _)| name == kind) else {
            let external = [EXEC].into_iter().chain((self.name == "chess").then_some(UCI));
            let known: Vec<_> =
                self.kinds.iter().map(|(name, _)| name.as_str()).chain(external).collect();
            let message = match registry.agents.iter().any(|agent| agent.name == *kind) {
                true => format!(
                    "the agent `{kind}` can't play {}; use one of: {}",
                    self.name,
                    known.join(", ")
                ),
                false if entrant.unreadable.is_some() => format!(
                    "unknown agent `{kind}`; {}. Another program is `exec:COMMAND`, and speaks topseed's bot protocol",
                    suggest(kind, &known)
                ),
                false => format!("unknown agent `{kind}`; {}", suggest(kind, &known)),
            };
            return Err(entrant.places.of("kind").error(message));
        };
        if let Some(error) = &entrant.unreadable {
            return Err(entrant.places.of("kind").error(error));
        }
        let mut options = Options::new(entrant.options.clone())
            .written_in(entrant.folder())
            .with_evaluators(self.evaluators.clone())
            .with_teams(teams.into());
        let mut has_clock = false;
        let built = build(&self.game, &mut options).and_then(|maker| {
            // An agent from outside may have an option of this name itself.
            if options.declared().iter().all(|option| option.name != CLOCK_OPTION) {
                has_clock = options.optional::<String>(CLOCK_OPTION, "")?.is_some();
            }
            options.finish().map(|()| maker)
        });
        let maker = built.map_err(|error| {
            entrant
                .places
                .of(error.key.as_deref().unwrap_or("kind"))
                .error(format!("{kind}: {error}"))
        })?;
        for declared in options.declared() {
            if let Some(given) = entrant.options.get_mut(declared.name) {
                *given = plain(&declared.value);
            }
        }
        if has_clock {
            read_clock(entrant)?;
        }
        let files = files_among(options.declared());
        entrant.files = fingerprint(&files, &entrant.folder());
        if files.is_empty() && entrant.version.is_none() {
            entrant.base.clear();
        }
        Ok(Some(maker))
    }
}

impl<G: Game> AnyGame for TypedGame<G> {
    fn name(&self) -> &str {
        &self.name
    }

    fn seats(&self) -> usize {
        self.game.seats()
    }

    fn options(&self) -> &[DeclaredOption] {
        &self.options
    }

    fn evaluators(&self) -> Vec<EvaluatorInfo> {
        let own = self.game.evaluators().iter().map(|own| EvaluatorInfo {
            name: own.name.into(),
            about: own.about.into(),
            options: Vec::new(),
        });
        let mut all: Vec<_> = own.collect();
        all.push(EvaluatorInfo {
            name: "score".into(),
            about: "The score so far".into(),
            options: Vec::new(),
        });
        for added in &self.evaluators {
            let mut options = Options::default();
            // It may insist on an option; what it declared until then is still worth listing.
            let _ = added.build(&*self.game, &mut options);
            let info = EvaluatorInfo {
                name: added.name.clone(),
                about: added.about.clone(),
                options: options.declared().to_vec(),
            };
            match all.iter_mut().find(|known| known.name == added.name) {
                Some(replaced) => *replaced = info,
                None => all.push(info),
            }
        }
        all
    }

    fn lineup(&self) -> &[String] {
        &self.lineup
    }

    fn agents(&self) -> Vec<(String, Vec<DeclaredOption>)> {
        let describe = |(name, build): &(String, AgentKind<G>)| {
            let mut options = Options::default();
            // An agent may insist on an option; what it declared until then is still worth listing.
            let _ = build(&self.game, &mut options);
            (name.clone(), options.declared().to_vec())
        };
        self.kinds.iter().map(describe).collect()
    }

    fn arena(&self, registry: &Registry, config: &mut Config) -> Result<Arc<dyn RulesArena>> {
        if !(1..=SEATS).contains(&self.seats()) {
            let message = format!(
                "{} has {} seats; topseed plays games of 1 to {SEATS}",
                self.name,
                self.seats()
            );
            return Err(config.places.of("game").error(message));
        }
        let teams = config.teams.clone().filter(|teams| teams.has_partners());
        let teams = teams.map(Vec::from).unwrap_or_default();
        let makers = config.agents.iter_mut().map(|entrant| self.maker(registry, entrant, &teams));
        let makers = makers.collect::<Result<_>>()?;
        config.game = Some(self.spec(true));
        let game_base = config.game_base.take().unwrap_or_default();
        config.files = fingerprint(&files_among(&self.options), &game_base);
        config.game_base = (!config.files.is_empty()).then_some(game_base);
        config.default_teams(self.game.teams())?;
        if self.seats() > 1 {
            config.has_chance = starts_with_chance(&*self.game);
            config.rank_by =
                config.rank_by.or(self.game.scores_are_payoffs().then_some(RankBy::Score));
        }
        config.max_moves = config.max_moves.or(self.game.max_moves());
        let rules = self.options.iter().filter(|option| !option.cosmetic);
        let options = rules.map(|option| (option.name.into(), option.value.clone())).collect();
        let info = GameInfo { name: self.name.clone(), options };
        Ok(Arc::new(TypedArena::new(self.game.clone(), info, config, makers)?))
    }
}
