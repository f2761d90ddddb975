//! The user's own options for `sbatch`. Most go to both jobs; this handles the exceptions.

use crate::base::error::{Result, bail};

#[derive(Debug, Default, PartialEq)]
pub struct SbatchOptions {
    pub for_both: Vec<String>,
    /// How many tasks may run at once, as in `--array=1-4%2`.
    pub throttle: Option<u32>,
    /// Where the array may run. The merge has to follow it.
    pub clusters: Option<String>,
    /// Whether to wait for the merge. Waiting for the array would leave the merge unsubmitted.
    pub wait: bool,
}

/// An option's short name, its long name, and the shortest start of that which sbatch accepts.
const KNOWN: [(&str, &str, &str); 8] = [
    ("-a", "--array", "--ar"),
    ("-M", "--clusters", "--cluster"),
    ("-Q", "--quiet", "--qu"),
    ("-W", "--wait", "--wait"),
    ("-c", "--cpus-per-task", "--cpus-per-t"),
    ("-D", "--chdir", "--ch"),
    ("", "--wrap", "--wr"),
    ("", "--test-only", "--te"),
];

impl SbatchOptions {
    pub fn read(words: &[String], shards: u32) -> Result<Self> {
        let mut options = Self::default();
        let mut words = words.iter().flat_map(|word| unbundle(word));
        while let Some(word) = words.next() {
            let (name, attached) = split(&word);
            let mut value = || attached.map(String::from).or_else(|| words.next());
            match name {
                "--array" => options.throttle = throttle(&value().unwrap_or_default(), shards)?,
                "--clusters" => options.clusters = value(),
                "--wait" => options.wait = true,
                // It would hide the job's id, and topseed shows nothing else of sbatch's.
                "--quiet" => {}
                "--cpus-per-task" => bail!("{word}: put --threads N before the `--` instead"),
                "--test-only" => bail!("{word}: put --dry-run before the `--` instead"),
                "--chdir" | "--wrap" => {
                    bail!("{word}: topseed chooses the jobs' folder and scripts; leave it out")
                }
                _ => options.for_both.push(word),
            }
        }
        Ok(options)
    }
}

/// `-QW` as `-Q` and `-W`.
fn unbundle(word: &str) -> Vec<String> {
    const SWITCHES: [char; 6] = ['H', 'O', 'Q', 's', 'v', 'W'];
    match word.strip_prefix('-').filter(|rest| rest.len() > 1 && rest.starts_with(SWITCHES)) {
        Some(rest) => [vec![word[..2].to_owned()], unbundle(&format!("-{}", &rest[1..]))].concat(),
        None => vec![word.to_owned()],
    }
}

/// A known option's long name, or else nothing, and the value that is attached to it.
fn split(word: &str) -> (&'static str, Option<&str>) {
    let (name, value) = match word.starts_with("--") {
        true => word.split_once('=').unwrap_or((word, "")),
        false => word.split_at_checked(2).unwrap_or((word, "")),
    };
    let known = KNOWN.into_iter().find(|(short, long, shortest)| {
        !name.is_empty() && name == *short || long.starts_with(name) && name.starts_with(shortest)
    });
    (known.map_or("", |(_, long, _)| long), Some(value).filter(|value| !value.is_empty()))
}

fn throttle(array: &str, shards: u32) -> Result<Option<u32>> {
    let (tasks, throttle) = array.split_once('%').unwrap_or((array, ""));
    let is_every_shard =
        tasks.is_empty() || tasks == format!("1-{shards}") || tasks == "1" && shards == 1;
    match throttle.parse() {
        Ok(count @ 1..) if is_every_shard => Ok(Some(count)),
        _ if is_every_shard && !array.contains('%') => Ok(None),
        _ => bail!(
            "--array={array}: topseed picks the tasks, from the shards that lack games; to run two at a time, write --array=1-{shards}%2"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(words: &str) -> Result<SbatchOptions> {
        SbatchOptions::read(&shell_words::split(words).unwrap(), 4)
    }

    #[test]
    fn every_spelling_of_an_option_is_understood() {
        for words in [
            "--array=1-4%2 --quiet --wait --clusters=a,b -H --wait-all-nodes=1",
            "--array 1-4%2 --qui --wait --cluster a,b -H --wait-all-nodes=1",
            "-QWa%2 -HM a,b --wait-all-nodes=1",
            "-a 1-4%2 -W -Ma,b -H --wait-all-nodes=1",
        ] {
            let expected = SbatchOptions {
                for_both: vec!["-H".into(), "--wait-all-nodes=1".into()],
                throttle: Some(2),
                clusters: Some("a,b".into()),
                wait: true,
            };
            assert_eq!(read(words), Ok(expected), "{words}");
        }
    }

    #[test]
    fn an_option_that_could_not_be_obeyed_is_refused() {
        for words in ["--array=0-3", "-a 1-4%x", "-c4", "--chdir=/", "--wrap ls", "--test-only"] {
            assert!(read(words).is_err(), "{words}");
        }
    }
}
