//! A scratch folder to run topseed in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const TOPSEED: &str = env!("CARGO_BIN_EXE_topseed");

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// Copies a folder, with all that is below it.
    pub fn copy(&self, from: &Path, to: &str) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let target = format!("{to}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                self.copy(&entry.path(), &target);
            } else {
                self.write(&target, fs::read(entry.path()).unwrap());
            }
        }
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// A CSV file's rows, by heading.
    #[track_caller]
    pub fn rows(&self, path: &str) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_path(self.path(path)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Makes this folder a repository whose `main` has a commit for each of these texts of `file`.
    /// The same texts give the same hashes.
    pub fn commit_versions(&self, file: &str, texts: &[&str]) {
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
            git.envs(
                ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2020-01-01T00:00Z")),
            );
            Outcome::from(git.current_dir(self.0.path()).output().unwrap()).exits(0);
        };
        git(&["init", "-q", "-b", "main"]);
        git(&["update-ref", "-d", "refs/heads/main"]);
        for text in texts {
            self.write(file, text);
            git(&["add", file]);
            git(&["commit", "-q", "--allow-empty", "-m", "change"]);
        }
    }

    /// topseed in this folder, with `arguments` split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(TOPSEED);
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.0.path());
        command.env("TOPSEED_CACHE", self.path("cache"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    pub fn topseed(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// The same after `ulimit` with these options.
    #[cfg(unix)]
    #[track_caller]
    pub fn topseed_under(&self, ulimit: &str, arguments: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#"ulimit {ulimit} && exec "$0" "$@""#), TOPSEED]);
        shell.args(shell_words::split(arguments).unwrap()).current_dir(self.0.path());
        shell.output().unwrap().into()
    }
}

impl From<std::process::Output> for Outcome {
    #[track_caller]
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_ne!(output.status.code(), Some(101), "topseed panicked: {stderr}");
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Standard output has this text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    /// Standard error has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
