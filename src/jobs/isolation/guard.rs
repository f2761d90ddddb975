//! Clearing the games of versions, by what is opened in their checkouts and in the working tree.
//!
//! A version is refused if it looks for an untracked file, if it runs none of its checkout's code, or
//! if it reads a changed file of the working tree. Any process may have opened that file, so play
//! then waits until a replay of the last games has shown which one did.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::time::{Duration, SystemTime};

use super::reader::{OpenedBy, ReaderSearch};
use crate::base::error::{Error, Result, bail};
use crate::base::threads::lock;
use crate::config::{Checkout, Config, Entrant};
use crate::model::schedule::Fixture;
use crate::play::registry::Registry;
use crate::play::{Played, Referee, is_stopped};
use crate::store::Manifest;
use crate::versions::compare;
use crate::versions::decoys::{self, Decoys};
use crate::versions::watch::{Moment, Watch};

const REHEARSAL: Duration = Duration::from_millis(250);
/// A file that others keep opening is looked into so many times, and then ever more rarely.
const PROMPT_REPLAYS: u32 = 8;
const EARLIER_GAMES: usize = 10_000;
const MOST_INPUTS: u64 = 100_000;

pub struct Guard {
    registry: Registry,
    config: Config,
    watch: Option<Watch>,
    /// The real paths of a referee's inputs. They are part of the game, and so are today's.
    inputs: BTreeSet<PathBuf>,
    /// By agent, from its first process on.
    versions: BTreeMap<usize, OnceLock<Mutex<WatchedVersion>>>,
    /// Games share it, and a replay has it alone.
    turn: RwLock<()>,
    refusal: OnceLock<Error>,
}

/// What is known of one version's play.
struct WatchedVersion {
    checkout: Arc<Checkout>,
    is_watched: bool,
    decoys: Option<Decoys>,
    /// Where there can be no decoys, the paths that would have one.
    untracked: Vec<PathBuf>,
    has_run_its_code: bool,
    /// What was opened until then has been looked at.
    looked: Moment,
    files: BTreeMap<PathBuf, OpenedFile>,
    /// The changed files whose reader must be found before the last `held` of its `games` count.
    suspects: BTreeSet<PathBuf>,
    games: VecDeque<Fixture>,
    held: usize,
    /// Whether a suspect is opened rarely, as by a process that has played many games first.
    needs_earlier_games: bool,
}

/// A file of the working tree.
#[derive(Default)]
struct OpenedFile {
    /// Its modification time when it was compared with the version's, and the moment after that read.
    compared: Option<(Option<SystemTime>, Moment)>,
    has_changed: bool,
    /// The games during which it was opened.
    sightings: usize,
    replays: u32,
}

impl Guard {
    pub fn new(registry: &Registry, manifest: &Manifest) -> Self {
        let config = manifest.config.to_config();
        let words = config.referee.as_ref().filter(|_| config.input.is_some());
        let referee = words.and_then(|words| Referee::new(words, &config).ok());
        let inputs = referee.zip(manifest.schedule().ok()).map(|(referee, schedule)| {
            let input = |deal| referee.input(&schedule.fixtures_of(deal).next()?);
            let inputs = (0..schedule.deals().min(MOST_INPUTS)).filter_map(input);
            inputs.filter_map(|path| path.canonicalize().ok()).collect()
        });
        Self {
            registry: registry.clone(),
            watch: Watch::new(),
            inputs: inputs.unwrap_or_default(),
            versions: super::versions(&config).map(|(index, _)| (index, OnceLock::new())).collect(),
            config,
            turn: RwLock::new(()),
            refusal: OnceLock::new(),
        }
    }

    /// None for an agent that is no version.
    fn version(&self, agent: usize) -> Option<&Mutex<WatchedVersion>> {
        let checkout = self.config.agents[agent].checkout.as_ref()?;
        let begin = || Mutex::new(WatchedVersion::new(checkout.clone(), self.watch.as_ref()));
        Some(self.versions.get(&agent)?.get_or_init(begin))
    }

    /// Runs `start`, which starts the agent in a seat. A missing file may explain its failure.
    pub fn prepare(
        &self,
        fixture: &Fixture,
        seat: usize,
        start: impl FnOnce() -> Result<(), String>,
    ) -> Result<(), String> {
        let agent = usize::from(fixture.agents[seat]);
        let version = self.version(agent);
        let _turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        start().map_err(|reason| {
            let missing = version.and_then(|it| self.check_files(agent, &lock(it)).err());
            missing.map_or(reason, |refusal| refusal.to_string())
        })
    }

    /// Runs `play`, and returns its game once that is cleared.
    pub fn play(
        &self,
        fixture: &Fixture,
        stop: &AtomicBool,
        play: impl FnOnce() -> Result<Option<Played>>,
    ) -> Result<Option<Played>> {
        let versions = fixture.agents().filter_map(|agent| Some((agent, self.version(agent)?)));
        let versions = BTreeMap::from_iter(versions);
        let turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let Some(played) = play()? else { return Ok(None) };
        let mut is_held = false;
        for (&agent, version) in &versions {
            let version = &mut lock(version);
            // A game that is still in play may be about to make the missing file.
            is_held |= self.check_files(agent, version).is_err();
            is_held |= self.holds(version, fixture);
        }
        drop(turn);
        if is_held {
            let _turn = self.turn.write().unwrap_or_else(PoisonError::into_inner);
            for (&agent, version) in &versions {
                self.note(self.check_files(agent, &lock(version)));
                self.note(self.clear_held_games(agent, &mut lock(version), stop));
            }
        }
        for (&agent, version) in &versions {
            self.note(self.check_code(agent, &mut lock(version), &played));
        }
        match self.refusal.get() {
            Some(refusal) => Err(refusal.clone()),
            None => Ok(Some(played).filter(|_| !is_held || !is_stopped(stop))),
        }
    }

    /// Has a version begin a game against itself. Its faults show later.
    pub fn rehearse(&self, agent: usize, game: Fixture) -> Result<()> {
        let Some(version) = self.version(agent) else { return Ok(()) };
        let (version, stop) = (&mut lock(version), &AtomicBool::new(false));
        let Some(watch) = self.watch.as_ref().filter(|_| version.is_watched) else {
            let named = compare::file_named(&version.checkout, &self.config.agents[agent]);
            let reader = named.map(|file| (file, OpenedBy::Version));
            return self.check_files(agent, version).and(self.refuse(agent, version, reader));
        };
        let (games, checkout) = ([game], version.checkout.clone());
        let replay = self.replay(agent, &checkout, watch, &games, stop);
        let replay = ReaderSearch { limit: Some(REHEARSAL), ..replay };
        let played = replay.alone();
        let mut suspects = self.changed_files(version, watch);
        suspects.retain(|file| !self.is_of_game(&checkout.working_tree.join(file)));
        self.refuse(agent, version, replay.find_reader(suspects))?;
        let Some(game) = played else { return Ok(()) };
        self.check_files(agent, version)?;
        self.check_code(agent, version, &game)
    }

    /// Keeps the first refusal, which ends every later game too.
    fn note(&self, check: Result<()>) {
        let _ = check.map_err(|refusal| self.refusal.set(refusal));
    }

    /// Fails if the version lacks a file that it needs.
    fn check_files(&self, agent: usize, version: &WatchedVersion) -> Result<()> {
        let (entrant, checkout) = (&self.config.agents[agent], &version.checkout);
        let (name, today) = (&entrant.name, |file: &Path| checkout.working_tree.join(file));
        let is_read = |file: &Path| self.watch.iter().any(|watch| watch.was_read(&today(file)));
        if let Some(file) = version.decoys.as_ref().and_then(|decoys| decoys.missed(is_read)) {
            bail!(
                "`{name}` looks for {}, which git doesn't have at its commit, and would play \
                 without it; commit that file, have `build` make it, or name it by its absolute \
                 path, and compare with that commit. If it is new code, `git add` it. If the agent \
                 doesn't need it, move it out of the project",
                today(file).display()
            );
        }
        if let Some(file) = version.untracked_file_in_use(entrant, self.watch.as_ref()) {
            bail!(
                "`{name}` may need {}, which git doesn't have; `git add` or move that file, or set \
                 TOPSEED_CACHE to a folder on a Linux disk that is not mounted with noatime, where \
                 topseed can tell",
                today(file).display()
            );
        }
        Ok(())
    }

    /// Fails if the version has played a whole game without running code of its own.
    fn check_code(&self, agent: usize, version: &mut WatchedVersion, game: &Played) -> Result<()> {
        let (entrant, checkout) = (&self.config.agents[agent], version.checkout.clone());
        let (name, today) = (&entrant.name, |file: &Path| checkout.working_tree.join(file));
        let is_whole = game.failure().is_none() && !game.result.is_forfeit();
        if let Some(watch) = self.watch.as_ref().filter(|_| version.is_watched && is_whole)
            && !version.has_run_its_code
        {
            let opened = watch.opened(&checkout.root, Moment::default());
            let is_of_game = |file: &Path| self.is_of_game(&today(file));
            if let Some(file) = compare::unused_change(entrant, &checkout, &opened, is_of_game) {
                bail!(
                    "`{name}` runs a program from outside its checkout, which may be today's, so \
                     the change to {} can't show; give the agent a `build` that makes the program \
                     in the project, start it by a relative path, and commit that",
                    today(&file).display()
                );
            }
            version.has_run_its_code = true;
        }
        Ok(())
    }

    /// Whether a file of the working tree is a config, an input or part of the referee's command.
    fn is_of_game(&self, file: &Path) -> bool {
        let named = self.config.files.keys().map(|name| self.config.base.join(name));
        self.inputs.contains(file)
            || named.filter_map(|path| path.canonicalize().ok()).any(|path| path == file)
            || file.extension().is_some_and(|it| it == "toml") && Config::load(file).is_ok()
    }

    /// The changed files of the working tree that were opened since the last look.
    fn changed_files(&self, version: &mut WatchedVersion, watch: &Watch) -> Vec<PathBuf> {
        let WatchedVersion { checkout, looked, files, .. } = version;
        let after = std::mem::replace(looked, watch.now());
        let mut opened = watch.opened(&checkout.working_tree, after);
        opened.retain(|file| {
            let today = checkout.working_tree.join(file);
            let time = today.metadata().and_then(|file| file.modified()).ok();
            let known = files.entry(file.clone()).or_default();
            if known.compared.is_some_and(|(then, _)| then == time) {
                return known.has_changed
                    && known.compared.is_some_and(|(_, at)| watch.was_opened(&today, at));
            }
            known.has_changed =
                !self.inputs.contains(&today) && compare::has_changed(checkout, file);
            known.compared = Some((time, watch.now()));
            known.has_changed
        });
        opened
    }

    /// Notes a game that has ended, and says whether it must wait for a replay.
    fn holds(&self, version: &mut WatchedVersion, game: &Fixture) -> bool {
        let Some(watch) = &self.watch else { return false };
        version.games.truncate(EARLIER_GAMES);
        version.games.push_front(game.clone());
        let last_look = version.looked;
        for path in self.changed_files(version, watch) {
            let own = version.checkout.root.join(&path);
            // Today's agent and the version have each started a process, as in the rehearsal.
            if !self.config.is_refereed() && watch.was_opened(&own, last_look) {
                continue;
            }
            let has_read_its_own = watch.was_opened(&own, Moment::default());
            let file = version.files.entry(path.clone()).or_default();
            file.sightings += 1;
            let is_rare = 2 * file.sightings <= version.games.len();
            let is_prompt = file.replays < PROMPT_REPLAYS && (is_rare || !has_read_its_own);
            // A referee starts new processes for each game.
            version.needs_earlier_games |= is_prompt && is_rare && self.config.referee.is_none();
            if (is_prompt || file.sightings.is_power_of_two()) && version.suspects.insert(path) {
                file.replays += 1;
            }
        }
        version.held += usize::from(!version.suspects.is_empty());
        version.held > 0
    }

    /// Fails if a replay shows that the version reads one of its suspects.
    fn clear_held_games(
        &self,
        agent: usize,
        version: &mut WatchedVersion,
        stop: &AtomicBool,
    ) -> Result<()> {
        let Some(watch) = self.watch.as_ref().filter(|_| self.refusal.get().is_none()) else {
            return Ok(());
        };
        let games = &*version.games.make_contiguous();
        let (held, earlier) = games.split_at(version.held.min(games.len()));
        let replay = self.replay(agent, &version.checkout, watch, held, stop);
        let earlier = if version.needs_earlier_games { earlier } else { &[] };
        let replay = ReaderSearch { earlier, ..replay };
        let reader = replay.find_reader(version.suspects.iter().cloned().collect());
        // A replay that was cut short has cleared nothing.
        if version.held > 0 && !is_stopped(stop) {
            version.suspects.clear();
            (version.held, version.needs_earlier_games) = (0, false);
            version.looked = watch.now();
        }
        self.refuse(agent, version, reader)
    }

    fn replay<'a>(
        &'a self,
        agent: usize,
        checkout: &'a Checkout,
        watch: &'a Watch,
        games: &'a [Fixture],
        stop: &'a AtomicBool,
    ) -> ReaderSearch<'a> {
        let Self { registry, config, .. } = self;
        ReaderSearch {
            registry,
            config,
            agent,
            checkout,
            watch,
            games,
            earlier: &[],
            limit: None,
            stop,
        }
    }

    fn refuse(
        &self,
        agent: usize,
        version: &WatchedVersion,
        read: Option<(PathBuf, OpenedBy)>,
    ) -> Result<()> {
        let Some((file, reader)) = read else { return Ok(()) };
        let (name, file) =
            (&self.config.agents[agent].name, version.checkout.working_tree.join(file));
        let file = file.display();
        let fix = "have its command and its scripts reach the project's files by relative paths, \
                   and commit that";
        match reader {
            OpenedBy::Version => bail!(
                "`{name}` reads today's {file} in place of its own, which would hide any change \
                 there; {fix}"
            ),
            OpenedBy::VersionOrReferee => bail!(
                "`{name}` or the referee reads today's {file}, which has changed, and topseed can't \
                 tell which. If it is the agent, {fix}. If it is the referee, commit that file \
                 first, and compare with that commit"
            ),
            OpenedBy::Unknown => bail!(
                "another program keeps opening {file}, so topseed can't tell whether `{name}` reads \
                 today's in place of its own; close that program"
            ),
        }
    }
}

impl WatchedVersion {
    fn new(checkout: Arc<Checkout>, watch: Option<&Watch>) -> Self {
        let Checkout { root, working_tree, .. } = &*checkout;
        let decoys = Decoys::plant(&checkout);
        let untracked = if decoys.is_none() { decoys::untracked(&checkout) } else { Vec::new() };
        let is_watched = watch.is_some_and(|watch| {
            let is_watched = watch.add(root) && watch.add(working_tree);
            for folder in compare::folders(&checkout).iter().chain(&untracked) {
                for tree in [working_tree, root] {
                    watch.add(&tree.join(folder));
                }
            }
            for folder in decoys.iter().flat_map(Decoys::folders) {
                watch.add(&working_tree.join(folder));
            }
            is_watched
        });
        Self {
            checkout,
            is_watched,
            decoys,
            untracked,
            has_run_its_code: false,
            looked: watch.map(Watch::now).unwrap_or_default(),
            files: BTreeMap::new(),
            suspects: BTreeSet::new(),
            games: VecDeque::new(),
            held: 0,
            needs_earlier_games: false,
        }
    }

    /// Where there are no decoys: an untracked path that the version's command has, or that any
    /// process has opened.
    fn untracked_file_in_use(&self, agent: &Entrant, watch: Option<&Watch>) -> Option<&Path> {
        let Checkout { root, working_tree, .. } = &*self.checkout;
        let is_in_use = |path: &&PathBuf| {
            let words = agent.words();
            let mut named = words.iter().filter_map(|word| word.rsplit('=').next());
            let opened = |watch: &Watch| watch.opened(&working_tree.join(path), Moment::default());
            !root.join(path).exists()
                && (named.any(|word| agent.folder().join(word).starts_with(root.join(path)))
                    || watch.is_some_and(|watch| !opened(watch).is_empty()))
        };
        self.untracked.iter().find(is_in_use).map(PathBuf::as_path)
    }
}
