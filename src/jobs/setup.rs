//! [`Setup`]: a validated config, with its game and agents built and ready to play.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::isolation::IsolationGuard;
use crate::base::error::{Result, bail};
use crate::base::notice::Refusal;
use crate::base::threads::all_cores;
use crate::config::{Config, Entrant, KeyRequirement, Place, Rules, relocate};
use crate::external::{fingerprint, sources};
use crate::model::Objective;
use crate::model::RankBy;
use crate::model::schedule::{Fixture, OneRound, Schedule};
use crate::play::driver::DriverSettings;
use crate::play::referee::features;
use crate::play::registry::{Registry, SEARCHES};
use crate::play::remote::RemoteArena;
use crate::play::watched::CommandFiles;
use crate::play::{Arena, Host, Referee, with_teams};
use crate::store::Manifest;
use crate::versions;

/// Within these bounds, a referee's trial reaches into a second deal, so that one bad deal doesn't
/// stop a run.
const FEWEST_TRIAL_GAMES: u64 = 4;
const MOST_TRIAL_GAMES: u64 = 16;

pub struct Setup {
    /// The config with its defaults filled in, as a run folder stores it.
    pub manifest: Manifest,
    pub schedule: Arc<Schedule>,
    pub arena: Arc<dyn Arena>,
    /// Those that the arena watches.
    pub(super) files: Arc<CommandFiles>,
    /// The same arena, if workers play its games.
    pub(super) remote: Option<Arc<RemoteArena>>,
    /// The same arena, if git versions play here.
    pub(super) guard: Option<Arc<IsolationGuard>>,
    pub(super) registry: Registry,
}

impl Setup {
    /// Finds every mistake that can be found before the first game. Only a host is started, since it
    /// alone knows its seats.
    pub fn new(registry: &Registry, config: Config) -> Result<Self> {
        Self::build(registry, config, true)
    }

    /// The same for games that no folder keeps, so that inputs and sources need no hashes.
    pub fn unstored(registry: &Registry, config: Config) -> Result<Self> {
        // Workers are judged by those hashes.
        Self::build(registry, Config { keep_outputs: false, ..config }, registry.workers.is_some())
    }

    fn build(registry: &Registry, mut config: Config, is_stored: bool) -> Result<Self> {
        if config.is_suite() {
            let message = "a list of games is a suite, which `run`, `submit`, `check` and `bisect` take; name one game here";
            return Err(config.places.of("game").error(message));
        }
        versions::pin_all(&mut config)?;
        config.restore_secrets()?;
        versions::build_all(&mut config.agents)?;
        let find = |name: &String| config.agent(name).map_or(name, |agent| &agent.name).clone();
        config.gauntlet = config.gauntlet.iter().map(find).collect();
        config.input_files.clear();
        config.deal_features.clear();
        let (arena, plain_game) = match config.rules() {
            Some(Rules::Game) => {
                let (arena, game) = Self::by_rules(registry, &mut config)?;
                (arena, Some(game))
            }
            Some(Rules::Referee(words)) => (Self::refereed(words.into(), &mut config, is_stored)?, None),
            Some(Rules::Host(words)) => (Self::hosted(words.into(), &mut config)?, None),
            None => return Err(config.places.whole().error("no game is named; give a config with `game`, or --game (`topseed list` shows them)")),
        };
        let arena = with_teams(arena, &config)?;
        config.refuse_lone_keys()?;
        if !config.is_one_team(arena.seats()) {
            config.refuse_keys("is for solo games", |needs| needs == KeyRequirement::OneSeat)?;
        } else if let Some(rank_by) = config.rank_by.filter(|&rank_by| rank_by != RankBy::Score) {
            return Err(config.refusal(
                "rank_by",
                &format!("can't be `{rank_by}` in a solo game, or a co-operative one"),
            ));
        }
        // A version is known by its commit, since two builds of it may differ.
        for agent in
            config.agents.iter_mut().filter(|agent| agent.is_external() && agent.version.is_none())
        {
            agent.files = fingerprint(&agent.words(), &agent.folder());
        }
        config.sources = if is_stored { sources::of_agents(&config.agents) } else { Vec::new() };
        let timed = config.agents.iter().enumerate().filter(|(index, _)| arena.is_timed(*index));
        let timed = timed.map(|(_, agent)| agent.name.clone()).collect();
        let mut manifest = Manifest::new(config, plain_game, arena.seats(), timed);
        manifest.has_workers = registry.workers.is_some();
        let files = CommandFiles::of(&manifest.config);
        let on_workers = |fleet| Arc::new(RemoteArena::new(fleet, &manifest.config, arena.clone()));
        let remote = registry.workers.clone().map(on_workers);
        let (schedule, registry) = (Arc::new(manifest.schedule()?), registry.clone());
        let (arena, guard): (Arc<dyn Arena>, _) = match &remote {
            Some(remote) => (remote.clone(), None),
            None => IsolationGuard::around(files.watch(arena), &manifest.config, &schedule),
        };
        Ok(Self { schedule, manifest, arena, files, remote, guard, registry })
    }

    /// Also returns the game's spec, without the options that change only its look.
    fn by_rules(registry: &Registry, config: &mut Config) -> Result<(Arc<dyn Arena>, String)> {
        let rules = registry.rules_of(config)?;
        if let Some(agent) = config.agents.iter().find(|agent| agent.is_hosted()) {
            let message = format!("`{}` needs a `host`, in place of `game`", agent.name);
            return Err(agent.places.of("kind").error(message));
        }
        if config.agents.is_empty() {
            for spec in rules.lineup() {
                config.add_agent(Entrant::parse(spec, Place::named("the default line-up"))?)?;
            }
        }
        let needs_a_program =
            |needs| matches!(needs, KeyRequirement::Referee | KeyRequirement::RefereeOrHost);
        config.refuse_keys("needs a `referee`", needs_a_program)?;
        let arena = rules.arena(registry, config)?;
        if config.lower_is_better && !config.is_one_team(rules.seats()) {
            return Err(config.refusal("lower_is_better", "is for solo games"));
        }
        Ok((arena, rules.spec(false)))
    }

    /// Refuses the built-in searches where scores are costs, since they would play their worst. Those
    /// that a `stored` run already has may play on.
    pub fn refuse_searches_for_costs(&self, stored: Option<&Manifest>) -> Result<()> {
        let config = self.config();
        let is_stored = |name| stored.is_some_and(|run| run.config.agent(name).is_some());
        let mut searches =
            config.agents.iter().filter(|agent| SEARCHES.contains(&agent.kind.as_str()));
        match searches.find(|agent| !is_stored(&agent.name)) {
            Some(agent) if config.lower_is_better && !config.is_refereed() => {
                Err(config.places.of("lower_is_better").error(format!(
                    "`{}` plays for the highest score, which under `lower_is_better` is the worst; have the \
                     game score a cost as its negative and leave that key out, or play other agents",
                    agent.kind
                )))
            }
            _ => Ok(()),
        }
    }

    fn refereed(
        words: Vec<String>,
        config: &mut Config,
        is_stored: bool,
    ) -> Result<Arc<dyn Arena>> {
        let needs_moves = |needs| matches!(needs, KeyRequirement::Moves | KeyRequirement::Chess);
        config.refuse_keys("is up to the referee, which plays the game out", needs_moves)?;
        // The referee starts every agent in its own folder, also one that a flag named elsewhere.
        for agent in config.agents.iter_mut().filter(|agent| agent.version.is_none()) {
            relocate(&mut agent.command, &agent.base, &config.base);
            agent.base.clone_from(&config.base);
        }
        config.files = fingerprint(&words, &config.base);
        let referee = Referee::new(&words, config)?;
        config.check_teams(referee.seats())?;
        let sides = config.sides(referee.seats());
        if config.places.has("input")
            && !config.places.has("games")
            && let Some(inputs) = referee.count_inputs()
        {
            let games = config.schedule(sides)?.games_for(inputs);
            config.set("games", &games.to_string(), config.places.of("input").clone())?;
        }
        let schedule = config.schedule(sides)?;
        // Reading a great many would delay the start; a later gap is a failed game like any other.
        for deal in 0..schedule.deals().min(100_000) {
            let fixture = schedule.fixtures_of(deal).next();
            let Some(input) = fixture.and_then(|fixture| referee.input_name(&fixture)) else {
                break;
            };
            let path = config.base.join(&input);
            if !path.exists() {
                let message = format!(
                    "deal {deal} needs {}, which is missing; add it, or lower `games`",
                    path.display()
                );
                return Err(config.places.of("input").error(message));
            }
            if is_stored && !config.features.is_empty() {
                let values = features::read(&path, &config.features);
                config
                    .deal_features
                    .push(values.map_err(|error| config.places.of("features").blame(error))?);
            }
            if is_stored && !config.input_files.contains_key(&input) {
                config.input_files.extend(fingerprint(&[input], &config.base));
            }
        }
        Ok(Arc::new(Referee::new(&words, config)?))
    }

    fn hosted(words: Vec<String>, config: &mut Config) -> Result<Arc<dyn Arena>> {
        config.refuse_keys("needs a `referee`", |needs| needs == KeyRequirement::Referee)?;
        config.files = fingerprint(&words, &config.base);
        for agent in &mut config.agents {
            let words = agent.text.split([' ', ',']).chain([agent.text.as_str()]);
            agent.files = fingerprint(&words.map(String::from).collect::<Vec<_>>(), &config.base);
            agent.base.clone_from(&config.base);
        }
        Ok(Arc::new(Host::start(&words, config)?))
    }

    /// See [`RunSpec::named_as_in`](crate::config::RunSpec::named_as_in).
    pub fn named_as_in(&self, earlier: &Manifest) -> Self {
        let mut manifest = self.manifest.clone();
        manifest.config = manifest.config.named_as_in(&earlier.config);
        let timed = self.config().agents.iter().zip(&manifest.config.agents);
        let timed = timed.filter(|(agent, _)| self.manifest.timed.contains(&agent.name));
        manifest.timed = timed.map(|(_, agent)| agent.name.clone()).collect();
        // Tables of three or more seats are drawn from the names.
        let schedule = manifest.schedule().map_or_else(|_| self.schedule.clone(), Arc::new);
        Self {
            manifest,
            schedule,
            arena: self.arena.clone(),
            files: self.files.clone(),
            remote: self.remote.clone(),
            guard: self.guard.clone(),
            registry: self.registry.clone(),
        }
    }

    pub fn objective(&self) -> Objective {
        self.config().objective(if self.config().cross_play { 1 } else { self.manifest.seats })
    }

    pub fn config(&self) -> &Config {
        &self.manifest.config
    }

    /// A scheduler of the games whose ids are `wanted`, within its shard if it has one.
    pub fn games(&self, wanted: impl Fn(u64) -> bool + Send + 'static) -> OneRound {
        let schedule = self.schedule.clone();
        let ids = schedule.ids_in(self.manifest.shard).filter(move |&id| wanted(id));
        OneRound::of(ids.map(move |id| schedule.fixture(id)))
    }

    /// How to play from the first game on, with no moves kept.
    pub fn settings(&self, threads: Option<usize>) -> DriverSettings {
        let games = match &self.manifest.league {
            Some(league) => league.games.promised().max(1),
            None => self.schedule.games_in(self.manifest.shard),
        };
        let trial_games = self.schedule.games_per_deal() + 1;
        DriverSettings {
            threads: threads.unwrap_or_else(all_cores).min(games as usize),
            recorded_deals: 0,
            trial_games: trial_games.clamp(FEWEST_TRIAL_GAMES, MOST_TRIAL_GAMES).min(games),
        }
    }

    /// Starts each external bot, and returns the names of those that can't start, with the reasons.
    pub fn broken_bots(&self) -> Vec<(String, String)> {
        let agents = &self.config().agents;
        let playing =
            (0..agents.len()).filter(|&agent| !self.is_retired(agent)).map(|agent| &agents[agent]);
        let without_secrets: Vec<_> =
            playing.filter_map(|agent| Some((agent.name.clone(), agent.unplayable()?))).collect();
        if !without_secrets.is_empty() {
            return without_secrets;
        }
        let mut debuts: Vec<Option<(Fixture, usize)>> = vec![None; agents.len()];
        for fixture in self.schedule.fixtures_of(0) {
            for (seat, agent) in
                fixture.agents().enumerate().filter(|seat| !self.is_retired(seat.1))
            {
                debuts[agent].get_or_insert((fixture.clone(), seat));
            }
        }
        // A few at a time, since a silent one takes its whole start-up limit.
        let (next, bots) =
            (AtomicUsize::new(0), agents.iter().filter(|agent| agent.is_external()).count());
        let try_some = || {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let failure = |agent: usize| {
                let (fixture, seat) = debuts[agent].as_ref()?;
                Some((agent, self.arena.prepare(fixture, *seat).err()?))
            };
            turns.take_while(|&agent| agent < agents.len()).filter_map(failure).collect::<Vec<_>>()
        };
        let mut broken: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..bots.min(4)).map(|_| scope.spawn(try_some)).collect();
            threads.into_iter().flat_map(|thread| thread.join().unwrap_or_default()).collect()
        });
        broken.sort();
        broken.into_iter().map(|(agent, reason)| (agents[agent].name.clone(), reason)).collect()
    }

    fn check_versions_are_isolated(&self) -> Result<()> {
        self.guard.as_ref().map_or(Ok(()), |guard| guard.rehearse(|agent| !self.is_retired(agent)))
    }

    /// Fails if a bot can't start.
    pub fn require_bots(&self) -> Result<()> {
        self.refuse_broken_bots(false)
    }

    /// The same, for a job that says whether it `can_skip` them.
    pub fn refuse_broken_bots(&self, can_skip: bool) -> Result<()> {
        self.check_versions_are_isolated()?;
        if let Some(remote) = &self.remote {
            let mut seated = BTreeSet::new();
            let debuts = self.schedule.fixtures_of(0).filter(|game| {
                !game.agents().any(|agent| self.is_retired(agent))
                    && game.agents().filter(|&agent| seated.insert(agent)).count() > 0
            });
            return remote.wait_for_a_worker(&Vec::from_iter(debuts));
        }
        let bots = &self.broken_bots();
        if !bots.is_empty() {
            bail!("{}", Refusal::BrokenBots { bots, can_skip });
        }
        Ok(())
    }

    /// The same tournament without the bots that can't start, which are listed as unranked.
    pub fn without_broken_bots(self, registry: &Registry) -> Result<Self> {
        self.check_versions_are_isolated()?;
        let broken = self.broken_bots();
        if broken.is_empty() {
            return Ok(self);
        }
        let mut config = self.config().clone();
        let works = |name: &String| broken.iter().all(|(broken, _)| broken != name);
        config.agents.retain(|agent| works(&agent.name));
        config.gauntlet.retain(works);
        let opponents = config.agents.len() - config.gauntlet.len();
        let lost_gauntlet = config.gauntlet.is_empty() && !self.config().gauntlet.is_empty();
        if config.agents.len() < self.manifest.seats.min(2) || opponents == 0 || lost_gauntlet {
            let reasons: Vec<_> =
                broken.iter().map(|(name, reason)| format!("`{name}`: {reason}")).collect();
            bail!(
                "no game is left to play without the bots that can't start; fix one of them:\n{}",
                reasons.join("\n")
            );
        }
        let mut setup = Self::new(registry, config)?;
        setup.manifest.command = self.manifest.command;
        setup.manifest.shard = self.manifest.shard;
        setup.manifest.unranked = broken;
        if let Some(league) = self.manifest.league {
            *setup.manifest.become_league() = league;
        }
        Ok(setup)
    }
}
