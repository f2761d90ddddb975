//! Building the program that has a Rust agent, at another commit.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde::Deserialize;

use super::build;
use crate::base::error::{Error, Result, bail};
use crate::base::trace::FileTrace;
use crate::base::{files, invocation};
use crate::config::CargoProgram;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    targets: Vec<CargoTarget>,
}

#[derive(Deserialize)]
struct CargoTarget {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
}

fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// This program, as the Cargo project around `folder` knows it. In a test, that is the project's one
/// binary. None for an installed topseed, whose agents don't depend on the project.
pub fn this_program(folder: &Path) -> Result<Option<CargoProgram>> {
    let path = invocation::executable().unwrap_or_default();
    let own_name = path.file_stem().unwrap_or_default();
    let mut programs = programs_in(folder);
    if let Some(place) = programs.iter().position(|program| own_name == &*program.name) {
        return Ok(Some(programs.swap_remove(place)));
    }
    if own_name == "topseed" || invocation::is_embedded() {
        return Ok(None);
    }
    programs.retain(|program| !program.is_example);
    if programs.len() != 1 {
        bail!(
            "Cargo finds no program here that is this one, `{}`, so it can't be built at another commit; run it from its project, which needs one binary that calls `Registry::main`",
            own_name.display()
        );
    }
    Ok(programs.pop())
}

fn programs_in(folder: &Path) -> Vec<CargoProgram> {
    let mut ask = cargo();
    ask.args(["metadata", "--no-deps", "--offline", "--format-version", "1"]);
    let answer = ask.current_dir(Path::new(".").join(folder)).stdin(Stdio::null()).output();
    let metadata =
        answer.ok().and_then(|answer| serde_json::from_slice::<Metadata>(&answer.stdout).ok());
    // An unoptimised version would lose on time to an optimised one, and the other way round.
    let path = invocation::executable().unwrap_or_default();
    let is_release = !path.ancestors().take(3).any(|folder| folder.ends_with("debug"));
    let mut programs = Vec::new();
    for Package { name: package, targets } in metadata.into_iter().flat_map(|found| found.packages)
    {
        for CargoTarget { name, kind } in targets {
            let is_example = kind == ["example"];
            if is_example || kind == ["bin"] {
                programs.push(CargoProgram {
                    package: package.clone(),
                    name,
                    is_example,
                    is_release,
                });
            }
        }
    }
    programs
}

/// Where a built program is kept, from the folder that it was built in.
pub fn kept_at(program: &CargoProgram) -> String {
    format!("./.topseed/{}{EXE_SUFFIX}", program.name)
}

/// Builds the program in a checkout's `folder`. `target` may hold what earlier builds have left.
pub fn build(
    program: &CargoProgram,
    folder: &Path,
    target: &Path,
    traces: &[Arc<FileTrace>],
) -> Result<()> {
    let CargoProgram { package, name, is_example, is_release } = program;
    let kept = folder.join(kept_at(program));
    let messages = kept.with_file_name("messages.json");
    kept.parent().map_or(Ok(()), files::create_folder)?;
    let answer =
        fs::File::create(&messages).map_err(|error| Error::io("write", &messages, &error))?;
    let mut command = cargo();
    command.args(["build", "--message-format", "json-render-diagnostics", "--package", package]);
    command.args([if *is_example { "--example" } else { "--bin" }, name]);
    command.args(is_release.then_some("--release")).arg("--target-dir").arg(target);
    build::finish(command, folder, "cargo build", Some(answer), traces)?;
    let messages = fs::read_to_string(&messages).unwrap_or_default();
    let built = messages.lines().rev().find_map(|line| serde_json::from_str::<Artifact>(line).ok());
    let Some(Artifact { executable }) = built else {
        bail!("`cargo build` made no program `{name}`")
    };
    fs::copy(executable, &kept).map(drop).map_err(|error| Error::io("write", &kept, &error))
}
