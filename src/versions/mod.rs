//! Agents from git: `build`, and `NAME@REV`.
//!
//! A version is built once, in a checkout of its own in the cache, and runs there. So it reads its
//! own modules and data, and not "today's", those of the working tree. `watch` refuses one that
//! doesn't.

mod build;
mod cache;
mod cargo;
mod git;
mod launcher;
mod pin;
mod secret_files;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use self::cache::Cache;
pub use self::git::{Commit, Repository, abbreviated};
pub use self::pin::{home, original, pin};
use self::secret_files::SecretFiles;
pub use self::secret_files::remove_lent_secrets;
use self::watch::BuildRecord;
pub use self::watch::Watch;
use crate::base::error::{Error, Result, bail};
use crate::base::format::one_line;
use crate::base::invocation;
use crate::base::trace::FileTrace;
use crate::config::{Checkout, Config, Entrant, Version};
use crate::external::Program;

/// The folder of a cache entry that has the commit's files.
const TREE: &str = "tree";

/// Turns each `NAME@REV` among a config's agents into a commit, so that it can't move.
pub fn pin_all(config: &mut Config) -> Result<()> {
    for index in 0..config.agents.len() {
        if config.agents[index].kind.contains('@') {
            let mut agent = config.agents[index].clone();
            pin(&mut agent, config)?;
            config.agents[index] = agent;
        }
    }
    Ok(())
}

/// Builds the agents that need it: the versions in the cache, and the others in the working tree.
pub fn build_all(agents: &mut [Entrant]) -> Result<()> {
    let blame = |name: &str, error: Error| error.at(format!("`{name}`"));
    let mut has_installed = false;
    for agent in agents.iter_mut().filter(|agent| agent.checkout.is_none()) {
        let Some(version) = &agent.version else { continue };
        let dir = Path::new(agent.dir.as_deref().unwrap_or(""));
        let checkout =
            check_out(&agent.base, version, dir, &agent.env, &agent.command, &agent.name)
                .map_err(|error| blame(&agent.name, error))?;
        has_installed |= checkout.is_new && version.build.iter().any(|line| installs(line));
        pin::settle_paths(agent, &checkout)?;
        agent.checkout = Some(Arc::new(checkout));
    }
    // The working tree comes last, so that what is installed in the end is today's.
    let mut built = BTreeSet::new();
    for agent in agents.iter().filter(|agent| !agent.build.is_empty()) {
        if (has_installed || !agent.is_built.load(Ordering::Relaxed))
            && built.insert((agent.folder(), &agent.build, &agent.env))
        {
            announce(&agent.name);
            build::run(&agent.build, &agent.folder(), &agent.env, &[])
                .map_err(|error| blame(&agent.name, error))?;
        }
        agent.is_built.store(true, Ordering::Relaxed);
    }
    let is_today_built = agents.iter().any(|agent| !agent.build.is_empty());
    for agent in &*agents {
        let Some(checkout) = &agent.checkout else { continue };
        BuildRecord::check(checkout, is_today_built).map_err(|error| blame(&agent.name, error))?;
    }
    Ok(())
}

/// Whether a folder is a virtual environment, Python's or conda's.
fn is_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"].iter().any(|mark| folder.join(mark).exists())
}

/// Whether a path from `folder` leads into such an environment, which versions may share.
fn is_installed(folder: &Path, path: &Path) -> bool {
    let mut ways = path.ancestors().filter(|way| way.file_name().is_some());
    ways.any(|way| is_environment(&folder.join(way)))
}

/// Whether a line of a build is like `pip install -e .`, whose effect all versions share.
fn installs(line: &str) -> bool {
    line.split_whitespace().any(|word| ["install", "develop", "sync"].contains(&word))
}

/// The version, built in `dir`, of the repository around `folder`.
fn check_out(
    folder: &Path,
    version: &Version,
    dir: &Path,
    env: &BTreeMap<String, String>,
    command: &[String],
    name: &str,
) -> Result<Checkout> {
    let Version { commit, build, cargo } = version;
    let repository = Repository::around(folder)?;
    let cache = Cache::open()?;
    let secrets =
        if version.needs_build() { SecretFiles::of(&repository) } else { SecretFiles::default() };
    let recipe = (!build.is_empty()).then_some((build, dir, env));
    let key = (repository.tree(commit)?, &repository.prefix, recipe, cargo, &secrets);
    let entry = cache.entry(key)?;
    let (root, tree) = (entry.folder.join(TREE), &repository.root);
    let checkout = |is_new| -> Result<Checkout> {
        let (launcher, python_path) = launcher::write(&entry.folder, &repository)?;
        Ok(Checkout {
            commit: commit.clone(),
            base: root.join(&repository.prefix),
            root: root.clone(),
            trace: Arc::new(FileTrace::new(root.clone())),
            working_tree: repository.root.clone(),
            launcher,
            python_path,
            is_new,
            began: SystemTime::now(),
            kept_files: OnceLock::new(),
            _lock: entry.lock.try_clone().map_err(|error| Error::io("lock", &root, &error))?,
        })
    };
    let is_new = entry.fill_once(|| {
        if !version.needs_build() {
            return repository.export(commit, &root);
        }
        let hash = abbreviated(commit);
        announce(&if name.contains(hash) { name.into() } else { format!("{name}, at {hash}") });
        let checkout = Arc::new(checkout(true)?);
        let Some(program) = cargo else {
            repository.export(commit, &root)?;
            // Its Python imports from the checkout, except that pip would take that for installed.
            let imports = Some(checkout.clone()).filter(|_| !build.iter().any(|it| installs(it)));
            let agent = Entrant { env: env.clone(), checkout: imports, ..Entrant::default() };
            let (folder, variables) = (checkout.base.join(dir), Program::of(&agent).env);
            let build = || Watch::build(checkout, |it| build::run(build, &folder, &variables, it));
            return keeping_outside_files(command, env, || secrets.lend(tree, &root, build));
        };
        // Versions share their compiled dependencies. Cargo takes a source file that is older than
        // its last build for unchanged, so the files are written only once it is our turn.
        let target = cache.entry(("cargo", &repository.root))?;
        let _reserved = target.reserve()?;
        repository.export(commit, &root)?;
        let base = checkout.base.clone();
        let build =
            || Watch::build(checkout, |it| cargo::build(program, &base, &target.folder, it));
        let built = secrets.lend(tree, &root, build);
        target.seal().and(built)
    })?;
    if is_new {
        cache.trim();
    }
    checkout(is_new)
}

/// Refuses a build that writes a file which the command names by an absolute path, or finds on PATH.
/// Every version would share that file.
fn keeping_outside_files(
    command: &[String],
    env: &BTreeMap<String, String>,
    build: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let written = || {
        let program = Program { words: command.into(), env: env.clone(), ..Program::default() };
        // The script that pip writes for a package is the same for every version of it.
        let is_of_pip = |path: &PathBuf| {
            std::fs::read_to_string(path)
                .is_ok_and(|text| text.len() < 1000 && text.contains("sys.exit("))
        };
        let program = program.file().filter(|path| !is_of_pip(path));
        let outside = command
            .iter()
            .map(PathBuf::from)
            .chain(program)
            .filter(|path| path.is_absolute() && path.is_file());
        BTreeSet::from_iter(
            outside.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))),
        )
    };
    let before = written();
    build()?;
    match written().difference(&before).next() {
        Some((_, path)) => bail!(
            "its build wrote {}, outside its checkout, where all versions would share it; build to a relative path",
            path.display()
        ),
        None => Ok(()),
    }
}

/// A build may take minutes, and prints nothing unless it fails.
fn announce(what: &str) {
    if !invocation::is_call() {
        let _ = writeln!(std::io::stderr(), "Building {}", one_line(what));
    }
}

/// The files at a revision of the repository around `folder`.
pub fn checkout(folder: &Path, revision: &str) -> Result<Checkout> {
    let commit = Repository::around(folder)?.commit(revision)?;
    let version = Version { commit, ..Version::default() };
    check_out(folder, &version, Path::new(""), &BTreeMap::new(), &[], revision)
}
