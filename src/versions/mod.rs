//! Agents from git: `build`, and `NAME@REV`.
//!
//! A version is built once, in a checkout of its own in the cache, and runs there. So it reads its
//! own modules and data, and never today's.

mod build;
mod cache;
mod cargo;
mod git;
mod pin;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use self::cache::Cache;
pub use self::git::{Commit, Repository, abbreviated};
pub use self::pin::{home, original, pin};
use crate::base::error::{Error, Result, bail};
use crate::base::format::one_line;
use crate::base::invocation;
use crate::base::shell::command_line;
use crate::config::{Checkout, Config, Entrant, Version};

/// The folder of a cache entry that has the commit's files.
const TREE: &str = "tree";
const LAUNCHER: &str = if cfg!(windows) { "launch.cmd" } else { "launch.sh" };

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
    let mut built = BTreeSet::new();
    for agent in agents {
        let blame = |error: Error| error.at(format!("`{}`", agent.name));
        if let Some(version) = agent.version.as_ref().filter(|_| agent.checkout.is_none()) {
            let dir = Path::new(agent.dir.as_deref().unwrap_or(""));
            let checkout =
                check_out(&agent.base, version, dir, &agent.env, &agent.command, &agent.name);
            agent.checkout = Some(Arc::new(checkout.map_err(blame)?));
        } else if !agent.build.is_empty() && !agent.is_built.load(Ordering::Relaxed) {
            if built.insert((agent.folder(), agent.build.clone(), agent.env.clone())) {
                announce(&agent.name);
                build::run(&agent.build, &agent.folder(), &agent.env).map_err(blame)?;
            }
            agent.is_built.store(true, Ordering::Relaxed);
        }
    }
    Ok(())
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
    let recipe = (!build.is_empty()).then_some((build, dir, env));
    let entry = cache.entry((repository.tree(commit)?, &repository.prefix, recipe, cargo))?;
    let base = entry.folder.join(TREE).join(&repository.prefix);
    let is_new = entry.fill_once(|entry| {
        if !build.is_empty() || cargo.is_some() {
            announce(&format!("{name}, at {}", abbreviated(commit)));
        }
        write_launcher(&entry.join(LAUNCHER), &repository.prefix)?;
        let Some(program) = cargo else {
            repository.export(commit, &entry.join(TREE))?;
            return keeping_outside_files(command, || build::run(build, &base.join(dir), env));
        };
        // Versions share their compiled dependencies. Cargo takes a source file that is older than
        // its last build for unchanged, so the files are written only once it is our turn.
        let target = cache.entry(("cargo", &repository.root))?;
        let _reserved = target.reserve()?;
        repository.export(commit, &entry.join(TREE))?;
        let built = cargo::build(program, &base, &target.folder);
        target.seal().and(built)
    })?;
    if is_new {
        cache.trim();
    }
    let launcher = entry.folder.join(LAUNCHER);
    Ok(Checkout { commit: commit.clone(), base, launcher, _lock: entry.lock })
}

/// Refuses a build that writes a file which the command names by an absolute path. Every version
/// would share that file.
fn keeping_outside_files(command: &[String], build: impl FnOnce() -> Result<()>) -> Result<()> {
    let outside = || command.iter().map(Path::new).filter(|path| path.is_absolute());
    let written = |path: &Path| path.metadata().ok().filter(|file| file.is_file())?.modified().ok();
    let before: Vec<_> = outside().map(written).collect();
    build()?;
    match outside().zip(before).find(|(path, before)| written(path) != *before) {
        Some((path, _)) => bail!(
            "its build wrote {}, outside its checkout, where all versions would share it; build to a relative path",
            path.display()
        ),
        None => Ok(()),
    }
}

/// A referee starts every agent in today's folder, so it is given this script before the command.
fn write_launcher(path: &Path, prefix: &Path) -> Result<()> {
    let way = Path::new(TREE).join(prefix).display().to_string();
    let script = match cfg!(windows) {
        true => format!("@cd /d \"%~dp0{way}\" && %*\r\n"),
        false => format!("#!/bin/sh\ncd \"${{0%/*}}\"/{} && exec \"$@\"\n", command_line([way])),
    };
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
    let written = options
        .write(true)
        .create_new(true)
        .open(path)
        .and_then(|mut file| file.write_all(script.as_bytes()));
    written.map_err(|error| Error::io("write", path, &error))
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
