//! The git repository and commit from which a generated workflow installs topseed.

use std::path::Path;
use std::process::Command;

#[derive(Debug, Default, PartialEq)]
pub struct InstallSource {
    /// Empty if it is not known, like `rev`.
    pub git: String,
    pub rev: String,
}

impl InstallSource {
    /// Where this program came from, as `cargo install` noted it beside its `bin` folder.
    pub fn of_this_build() -> Option<Self> {
        let program = std::env::current_exe().ok()?;
        let installed = std::fs::read_to_string(program.parent()?.parent()?.join(".crates.toml"));
        Self::noted_in(&installed.ok()?)
    }

    fn noted_in(installed: &str) -> Option<Self> {
        let installed: toml::Table = installed.parse().ok()?;
        let packages = installed.get("v1")?.as_table()?;
        let package = packages.keys().find(|package| package.starts_with("topseed "))?;
        let origin = package.split_once('(')?.1.strip_suffix(')')?;
        if let Some(clone) = origin.strip_prefix("path+file://") {
            let git = ask_git(clone.as_ref(), "remote get-url origin")?;
            return Self::checked(&git, &ask_git(clone.as_ref(), "rev-parse HEAD")?);
        }
        let (address, rev) = origin.strip_prefix("git+")?.rsplit_once('#')?;
        Self::checked(address.split('?').next()?, rev)
    }

    fn checked(git: &str, rev: &str) -> Option<Self> {
        Some(Self { git: address(git).ok()?, rev: revision(rev).ok()? })
    }
}

fn ask_git(clone: &Path, question: &str) -> Option<String> {
    let answer = Command::new("git").current_dir(clone).args(question.split(' ')).output().ok()?;
    Some(String::from_utf8(answer.stdout).ok()?.trim().into())
}

/// A repository's URL that is safe in a workflow, and holds no password to be committed.
pub fn address(text: &str) -> Result<String, String> {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_.~:/@%+".contains(c));
    match text.split_once("://").filter(|_| is_plain) {
        Some((scheme, rest))
            if scheme != "ssh" && rest.split('/').next().is_some_and(|host| host.contains('@')) =>
        {
            Err("a user name or token would be committed with the workflow; leave it out".into())
        }
        Some(_) => Ok(text.into()),
        None => {
            Err("give the URL of a git repository, as in https://example.org/topseed.git".into())
        }
    }
}

/// A commit's hash. A branch or a tag could move, and the cache would then hide that.
pub fn revision(text: &str) -> Result<String, String> {
    match text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit()) {
        true => Ok(text.into()),
        false => Err("give a commit's hash, as `git rev-parse HEAD` prints it".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noted(origin: &str) -> Option<InstallSource> {
        InstallSource::noted_in(&format!(
            "[v1]\n\"other 1.0.0 (git+x)\" = []\n\"topseed 0.1.0 ({origin})\" = []"
        ))
    }

    #[test]
    fn an_install_from_git_gives_its_address_and_revision_but_never_a_token() {
        let source =
            InstallSource { git: "https://example.org/t.git".into(), rev: "0123abcd".into() };
        assert_eq!(noted("git+https://example.org/t.git?branch=main#0123abcd"), Some(source));
        assert_eq!(noted("git+https://token@example.org/t.git#0123abcd"), None);
        assert_eq!(noted("registry+https://example.org/index"), None);
    }
}
