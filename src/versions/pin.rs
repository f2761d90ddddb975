//! Reading `NAME@REV`: the agent as the config described it at that commit.

use std::path::{Path, PathBuf};

use topseed_games::suggest;

use super::git::{Repository, abbreviated};
use super::watch::decoys;
use super::{cargo, is_installed};
use crate::base::error::{Result, bail};
use crate::base::files;
use crate::config::{CLOCK_OPTION, Checkout, Config, EXEC, Entrant, Places, Version};
use crate::external::Program;

/// Splits `NAME@REV` after the longest name of an agent in the config, or else at its first `@`.
fn split<'a>(text: &'a str, config: &Config) -> Option<(&'a str, &'a str)> {
    let splits = || text.match_indices('@').map(|(at, _)| (&text[..at], &text[at + 1..]));
    let is_known = |name: &str| config.agent(name).is_some_and(|agent| agent.kind != text);
    let known = splits().rfind(|(name, _)| is_known(name));
    known.or_else(|| splits().next()).filter(|(name, _)| !name.is_empty())
}

/// The NAME of an agent whose kind is `NAME@REV`.
pub fn original<'a>(agent: &'a Entrant, config: &Config) -> Option<&'a str> {
    Some(split(&agent.kind, config)?.0)
}

/// If the agent's kind is `NAME@REV`, makes it that version of the config's agent NAME.
pub fn pin(agent: &mut Entrant, config: &Config) -> Result<()> {
    let Some((name, revision)) = split(&agent.kind, config) else { return Ok(()) };
    let place = agent.places.whole().clone();
    let version = at_revision(name, revision, agent, config).map_err(|error| place.blame(error))?;
    *agent = Entrant {
        name: std::mem::take(&mut agent.name),
        sweep: agent.sweep.take(),
        places: Places::new(place),
        is_unnamed: false,
        tunable: None,
        ..version
    };
    Ok(())
}

/// The folder from which a config's revisions are looked up.
pub fn home(config: &Config) -> PathBuf {
    config.file.as_deref().and_then(Path::parent).unwrap_or(&config.base).into()
}

/// `asked` may have options, which override those of the config.
fn at_revision(name: &str, revision: &str, asked: &Entrant, config: &Config) -> Result<Entrant> {
    if let Some(error) = &asked.unreadable {
        bail!("{}", error.message);
    }
    let home = home(config);
    let repository = Repository::around(&home)?;
    let commit = repository.commit(revision)?;
    let mut agent = described(name, &commit, &repository, config)?;
    if agent.is_hosted() {
        bail!(
            "`{name}` is run by today's host, so it has no versions; in Python, use `ts.version`"
        );
    }
    if agent.version.is_some() || agent.kind.contains('@') {
        bail!("`{name}` is itself a version; name the agent that it is a version of");
    }
    agent.options.extend(asked.options.clone());
    let mut version = Version { commit, build: std::mem::take(&mut agent.build), cargo: None };
    point_into_checkout(&mut agent, &repository.root, |path| {
        repository.has(&version.commit, path)
    })?;
    if !agent.is_external()
        && let Some(program) = cargo::this_program(&agent.base)?
    {
        let clock = agent.options.remove_entry(CLOCK_OPTION);
        agent.command = vec![cargo::kept_at(&program), "agent".into(), agent.spec()];
        (agent.kind, agent.options) = (EXEC.into(), clock.into_iter().collect());
        version.cargo = Some(program);
    }
    Ok(Entrant { version: Some(version), files: Default::default(), ..agent })
}

/// The agent `name` of the config file at a commit. An agent that no committed config describes is
/// taken as it is described today, or else as a kind.
fn described(
    name: &str,
    commit: &str,
    repository: &Repository,
    config: &Config,
) -> Result<Entrant> {
    let today = config.agent(name);
    let file = config.file.as_deref();
    let path = file.and_then(Path::file_name).map(|file| repository.prefix.join(file));
    let text = path.and_then(|path| repository.text(commit, &path));
    if let Some((file, text)) = file.zip(text) {
        let old_file = format!("{}@{}", file.display(), abbreviated(commit));
        let old = Config::parse(text.trim_start_matches('\u{feff}').into(), Path::new(&old_file))?;
        if let Some(agent) = old.agent(name) {
            let mut agent = agent.clone();
            if let Some(today) =
                today.filter(|today| needs_build_of(today, &agent, commit, repository))
            {
                agent.build.clone_from(&today.build);
            }
            return Ok(agent);
        }
        if Config::load(file).is_ok_and(|config| config.agent(name).is_some()) {
            bail!("{old_file} has no agent `{name}`; {}", suggest(name, &old.agent_names()));
        }
    }
    match today {
        Some(agent) => Ok(agent.clone()),
        None => Ok(Entrant { kind: name.into(), base: home(config), ..Entrant::default() }),
    }
}

/// Whether an `old` agent was built by hand, and is now given a `build`: it has none, and the same
/// command, which names a file that its commit lacks.
fn needs_build_of(today: &Entrant, old: &Entrant, commit: &str, repository: &Repository) -> bool {
    let folder = repository.prefix.join(old.dir.as_deref().unwrap_or(""));
    let is_lacking = |(place, word): (usize, &String)| {
        let path = PathBuf::from_iter(folder.join(word).iter().filter(|&part| part != "."));
        let is_path = place == 0 && word.contains('/') || today.folder().join(word).exists();
        is_path
            && path.is_relative()
            && !is_installed(&repository.root, &path)
            && !repository.has(commit, &path)
    };
    old.build.is_empty()
        && !today.build.is_empty()
        && (&old.command, &old.dir) == (&today.command, &today.dir)
        && old.command.iter().enumerate().any(is_lacking)
}

/// Settles the paths that only a finished checkout can: to what its build made, and to an interpreter.
pub fn settle_paths(agent: &mut Entrant, checkout: &Checkout) -> Result<()> {
    let Checkout { root, working_tree, .. } = checkout;
    let today = std::path::absolute(Path::new(".").join(agent.folder())).unwrap_or_default();
    let own = checkout.base.join(agent.dir.as_deref().unwrap_or(""));
    if let Some(program) = agent.command.first_mut()
        && !decoys::has(&own, Path::new(program))
        && is_installed(&today, Path::new(program))
    {
        *program = today.join(&program).display().to_string();
    }
    if agent.version.as_ref().is_none_or(|version| version.build.is_empty()) {
        return Ok(());
    }
    // A program that the build should have made is never taken from today.
    let program = Program::of(agent).file().and_then(|path| path.canonicalize().ok());
    point_into_checkout(agent, working_tree, |path| {
        let is_hidden = path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        let is_program = !is_hidden && Some(working_tree.join(path)) == program;
        !is_installed(working_tree, path) && (is_program || decoys::has(root, path))
    })
}

/// Makes absolute paths into the working tree relative, or the version would read today's files.
/// A path that is not the version's own, such as an interpreter's or a large model's, stays as it is.
fn point_into_checkout(
    agent: &mut Entrant,
    root: &Path,
    is_own: impl Fn(&Path) -> bool,
) -> Result<()> {
    let real = |path: &Path| Path::new(".").join(path).canonicalize();
    let Ok(folder) = real(&agent.folder()) else { return Ok(()) };
    let is_inside = real(root).is_ok_and(|root| folder.starts_with(root));
    if !is_inside {
        bail!(
            "it runs in {}, outside the repository {}; keep its config in the repository that has its code",
            folder.display(),
            root.display()
        );
    }
    if agent.dir.as_ref().is_some_and(|dir| Path::new(dir).is_absolute()) {
        agent.dir = Some(files::relative(&folder, &agent.base).display().to_string());
    }
    let (root, way) =
        (real(root).unwrap_or_default(), Path::new(".").join(files::relative(root, &folder)));
    let twin = |path: &Path| {
        // The file itself may be a link out of the repository, as an interpreter is.
        let path = if path.is_dir() {
            real(path).ok()?
        } else {
            real(path.parent()?).ok()?.join(path.file_name()?)
        };
        let inner = path.strip_prefix(&root).ok()?;
        is_own(inner).then(|| way.join(inner).display().to_string())
    };
    let found = Program::of(agent).file();
    if let Some(program) =
        agent.command.first_mut().filter(|word| Path::new(word).iter().count() == 1)
    {
        *program = found.and_then(|path| twin(&path)).unwrap_or(program.clone());
    }
    let values = agent.options.values_mut().chain(agent.env.values_mut());
    for word in agent.command.iter_mut().chain(values) {
        let start = word
            .find('=')
            .filter(|_| !Path::new(word).is_absolute())
            .map_or(0, |equals| equals + 1);
        let path = Path::new(&word[start..]);
        if let Some(twin) = Some(path).filter(|path| path.is_absolute()).and_then(twin) {
            word.replace_range(start.., &twin);
        }
    }
    Ok(())
}
