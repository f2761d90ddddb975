//! Reading a repository through the `git` command. Nothing here writes to it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use crate::base::error::{Error, Result, bail};
use crate::base::files;

/// A hook sets these, and they would send git, or a build that runs it, to the user's own index.
pub const GIT_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

const DEEPEN: &str =
    "this clone is shallow, so run `git fetch --unshallow`, or check it out with `fetch-depth: 0`";

/// A repository, seen from one of its folders.
pub struct Repository {
    pub root: PathBuf,
    /// The way from the root to that folder.
    pub prefix: PathBuf,
    git_dir: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

/// A hash as people quote it.
pub fn abbreviated(hash: &str) -> &str {
    hash.get(..10).unwrap_or(hash)
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(Path::new(".").join(folder)).stdin(Stdio::null());
    GIT_VARIABLES.iter().for_each(|name| _ = git.env_remove(name));
    git
}

/// What a command printed, or else what it complained of.
fn answer(git: &mut Command) -> Result<String> {
    let output = git.output().map_err(|error| {
        Error::new(format!("can't run git: {error}; install it, to name versions of an agent"))
    })?;
    if !output.status.success() {
        bail!("git: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let question = ["rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix"];
        let found = answer(git(folder).args(question)).map_err(|error| {
            let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_default();
            Error::new(format!(
                "no git repository can be read at {}, so there are no versions; commit the agent and its config, starting with `git init` ({error})",
                folder.display()
            ))
        })?;
        let mut lines = found.lines().map(PathBuf::from);
        let [root, git_dir, prefix] = [(); 3].map(|()| lines.next().unwrap_or_default());
        Ok(Self { root, prefix, git_dir })
    }

    fn ask(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        answer(git(&self.root).args(arguments))
    }

    fn is_shallow(&self) -> bool {
        self.ask(["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// The full hash of a revision. A branch that only `origin` has is found too, as it is in CI.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let find = |name: &str| {
            let commit = format!("{name}^{{commit}}");
            self.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()
        };
        let found = find(revision).or_else(|| find(&format!("origin/{revision}")));
        // git answers `^main` with `^` and a hash.
        found.filter(|hash| hash.chars().all(|c| c.is_ascii_hexdigit())).ok_or_else(|| {
            let fix = match self.is_shallow() {
                true => DEEPEN,
                false => "name a branch, a tag or a commit, or `git fetch` it",
            };
            Error::new(format!("git knows no revision `{revision}`; {fix}"))
        })
    }

    /// The hash of all that a commit holds.
    pub fn tree(&self, commit: &str) -> Result<String> {
        self.ask(["rev-parse", &format!("{}^{{tree}}", self.commit(commit)?)])
    }

    /// When a commit was made.
    pub fn time(&self, commit: &str) -> Option<SystemTime> {
        let seconds = self.ask(["log", "--no-show-signature", "-1", "--format=%ct", commit, "--"]);
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds.ok()?.parse().ok()?))
    }

    /// `path` is from the root.
    pub fn has(&self, commit: &str, path: &Path) -> bool {
        self.ask(["cat-file", "-e", &object(commit, path)]).is_ok()
    }

    /// The paths that a command lists. Here and below, they are from the root.
    fn list(&self, arguments: &[&str]) -> Vec<PathBuf> {
        self.ask(arguments).unwrap_or_default().split_terminator('\0').map(PathBuf::from).collect()
    }

    /// A commit's files and submodules.
    pub fn files(&self, commit: &str) -> Vec<PathBuf> {
        self.list(&["ls-tree", "-r", "-z", "--name-only", commit])
    }

    /// The files that the current branch had at a time.
    pub fn files_at(&self, time: SystemTime) -> Vec<PathBuf> {
        let seconds = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let before = format!("--min-age={seconds}");
        self.files(
            &self
                .ask(["rev-list", "-1", "--first-parent", &before, "HEAD", "--"])
                .unwrap_or_default(),
        )
    }

    /// The working tree's files that git tracks.
    pub fn tracked(&self) -> Vec<PathBuf> {
        self.list(&["ls-files", "-z", "--recurse-submodules"])
    }

    /// The files and submodules that differ from a commit's, and those that were only touched.
    pub fn maybe_changed(&self, commit: &str) -> Vec<PathBuf> {
        self.list(&["diff-index", "-z", "--name-only", commit, "--"])
    }

    /// The working tree's untracked files, with a wholly untracked folder as one path.
    pub fn untracked(&self) -> Vec<PathBuf> {
        self.list(&["ls-files", "-z", "--others", "--directory", "--exclude", "__pycache__"])
    }

    /// The tracked files that another commit's `.gitignore` leaves out.
    pub fn ignored_by(&self, gitignore: &Path) -> Vec<PathBuf> {
        let rules = gitignore.to_string_lossy();
        self.list(&["ls-files", "-z", "--cached", "--ignored", "--exclude-from", &rules])
    }

    /// The text of a file, by its path from the root. None if the commit lacks it.
    pub fn text(&self, commit: &str, path: &Path) -> Option<String> {
        self.ask(["cat-file", "blob", &object(commit, path)]).ok()
    }

    /// `start`, and the commits that lead from it to `end` by first parents.
    pub fn line_of_commits(&self, start: &str, end: &str) -> Result<Vec<Commit>> {
        let [first, last] = [self.commit(start)?, self.commit(end)?];
        if first == last || self.ask(["merge-base", "--is-ancestor", &first, &last]).is_err() {
            let fix = if self.is_shallow() { DEEPEN } else { "write the range as OLD..NEW" };
            bail!("`{start}` is not an earlier commit in the history of `{end}`; {fix}");
        }
        let log = ["log", "--no-show-signature", "--format=%H %s", "--first-parent", "--reverse"];
        let start = self.ask(log.iter().chain(&["-1", &first, "--"]))?;
        let rest = self.ask(log.iter().chain(&[&*format!("{first}..{last}"), "--"]))?;
        let commit = |line: &str| {
            let (hash, subject) = line.split_once(' ').unwrap_or((line, ""));
            Commit { hash: hash.into(), subject: subject.into() }
        };
        Ok(start.lines().chain(rest.lines()).map(commit).collect())
    }

    /// Writes a commit's files, and those of its submodules, into a new folder.
    pub fn export(&self, commit: &str, folder: &Path) -> Result<()> {
        export(&self.git_dir, &self.root, commit, folder)
    }
}

fn object(commit: &str, path: &Path) -> String {
    format!("{commit}:{}", path.to_string_lossy().replace('\\', "/"))
}

/// `working_tree` is where the user has this repository checked out, if anywhere.
fn export(git_dir: &Path, working_tree: &Path, commit: &str, folder: &Path) -> Result<()> {
    files::create_folder(folder)?;
    let scratch =
        tempfile::tempdir_in(folder).map_err(|error| Error::io("write", folder, &error))?;
    let ask = |arguments: &[&str]| {
        let mut git = git(folder);
        git.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", folder);
        git.env("GIT_INDEX_FILE", scratch.path().join("index"));
        for setting in ["splitIndex", "fsmonitor", "sparseCheckout"] {
            git.args(["-c", &format!("core.{setting}=false")]);
        }
        answer(git.args(arguments))
    };
    ask(&["read-tree", "--no-recurse-submodules", commit])?;
    ask(&["checkout-index", "--all", "--force"])?;
    let listing = ask(&["ls-tree", "-r", "-z", commit])?;
    #[cfg(unix)]
    for entry in listing.split('\0').filter(|entry| entry.starts_with("120000 ")) {
        let link = folder.join(entry.split_once('\t').map_or("", |(_, path)| path));
        // An absolute link into the working tree would lead to today's file.
        let target = std::fs::read_link(&link).unwrap_or_default();
        if let Ok(inner) = target.strip_prefix(working_tree) {
            files::remove(&link)?;
            std::os::unix::fs::symlink(folder.join(inner), &link)
                .map_err(|error| Error::io("write", &link, &error))?;
        }
    }
    let submodules = listing.split('\0').filter_map(|entry| entry.strip_prefix("160000 commit "));
    for (pinned, path) in submodules.filter_map(|entry| entry.split_once('\t')) {
        // git keeps a submodule under its name, also after it has left the working tree.
        let paths = ask(&["config", "--file", ".gitmodules", "-z", "--get-regexp", r"\.path$"]);
        let paths = paths.unwrap_or_default();
        let mut names = paths.split('\0').filter_map(|entry| {
            entry.strip_suffix(path)?.strip_suffix(".path\n")?.strip_prefix("submodule.")
        });
        let modules = ask(&["rev-parse", "--git-common-dir"])?;
        let kept = folder.join(modules).join("modules").join(names.next().unwrap_or(path));
        let inner = working_tree.join(path);
        let checked_out = inner.join(".git").exists().then(|| Repository::around(&inner).ok());
        let mut sources =
            checked_out.flatten().map(|found| found.git_dir).into_iter().chain([kept]);
        let has_commit = |source: &PathBuf| {
            let mut git = git(folder);
            git.env("GIT_DIR", source).env("GIT_WORK_TREE", folder);
            answer(git.args(["cat-file", "-e", pinned])).is_ok()
        };
        let Some(source) = sources.find(has_commit) else {
            bail!(
                "the submodule {path} lacks its commit {}; run `git submodule update --init --recursive`, and `git fetch` in it (with --unshallow if it is shallow)",
                abbreviated(pinned)
            );
        };
        export(&source, &inner, pinned, &folder.join(path))?;
    }
    Ok(())
}
