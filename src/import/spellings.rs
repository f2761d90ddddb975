//! One agent under several spellings: `Alder`, `alder`, or an accent stored in two ways.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::Reading;
use super::Role::{Agent, Deal, Match, Run, Score, Step, Task};
use super::variance::ScoresByKind;
use crate::base::error::{Result, bail};
use crate::base::limits::AGENTS_IN_A_FILE;
use crate::base::names;
use crate::model::{AgentId, Roster};

/// The names that have been met, beyond those in the roster.
#[derive(Default)]
pub struct Spellings {
    by_plain_form: FxHashMap<String, AgentId>,
    aliases: FxHashMap<String, AgentId>,
}

impl Spellings {
    /// The agent of a name, and the agent of an older name that is
    /// much the same, the first time that one is met. They are one, unless names are `exact`.
    pub fn enter(
        &mut self,
        name: &str,
        exact: bool,
        roster: &mut Roster,
    ) -> Result<(AgentId, Option<AgentId>)> {
        if let Some(agent) =
            roster.find(name).or(self.aliases.get(name).copied().filter(|_| !exact))
        {
            return Ok((agent, None));
        }
        names::check(name)?;
        if !exact && is_garbled(name) {
            bail!(
                "the name `{name}` is in another encoding than its file; save the whole file as UTF-8"
            );
        }
        // Accents are composed as a keyboard types them, so that `--anchor` finds the name.
        let usual: String = if exact { name.into() } else { name.nfc().collect() };
        let form = plain_form(name);
        let older = self.by_plain_form.get(&form).copied();
        let agent = older.filter(|_| !exact).map_or_else(|| roster.enter(&usual), Ok)?;
        self.by_plain_form.entry(form).or_insert(agent);
        if roster.name(agent) != name {
            if self.aliases.len() == AGENTS_IN_A_FILE {
                bail!("there are more spellings of names than the limit of 5,000; use one each");
            }
            self.aliases.insert(name.to_owned(), agent);
        }
        Ok((agent, older.filter(|&older| roster.name(older) != usual)))
    }
}

/// Whether two spellings of a name played each other or one solo deal, or have unlike scores.
pub fn differ(reading: &Reading) -> bool {
    let names = reading[Agent].iter().flat_map(|column| column.texts());
    let forms = FxHashMap::from_iter(names.map(|name| (name, plain_form(name))));
    if FxHashSet::from_iter(forms.values()).len() == forms.len() {
        return false;
    }
    let (tasks, mut scores) = (reading.groups(&[Task, Step]).0, ScoresByKind::default());
    if let Some((agent, score)) = reading.one(Agent).zip(reading.one(Score)) {
        for (row, own) in reading.table.rows().filter_map(|row| Some((row, score.number(row)?))) {
            let group = FxBuildHasher.hash_one((tasks[row], forms.get(agent.cell(row))));
            scores.add(group, agent.code(row), own, 1.0);
        }
    }
    let has_deals = !reading.is_seated() && reading.has_any(&[Deal, Run, Match]);
    let (deals, mut met) =
        (reading.groups(&[Deal, Run, Match, Task, Step]).0, FxHashMap::default());
    scores.differ(1e-3)
        || reading.table.rows().any(|row| {
            let place = if has_deals { deals[row] } else { row as u64 };
            let mut names = reading[Agent].iter().map(|column| column.cell(row));
            names.any(|name| *met.entry((place, forms.get(name))).or_insert(name) != name)
        })
}

/// A name without its letter case, spacing and encoding.
pub fn plain_form(name: &str) -> String {
    let lower: String = name.nfkc().flat_map(char::to_lowercase).collect();
    lower.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether two names differ at most in letter case, spacing or encoding.
pub fn alike(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() && !one.contains(' ') {
        return one.eq_ignore_ascii_case(other);
    }
    plain_form(one) == plain_form(other)
}

/// Whether a name was decoded wrongly, as happens in a file that mixes UTF-8 with Windows-1252.
fn is_garbled(name: &str) -> bool {
    let (bytes, _, is_foreign) = encoding_rs::WINDOWS_1252.encode(name);
    name.contains(char::REPLACEMENT_CHARACTER)
        || !name.is_ascii() && !is_foreign && str::from_utf8(&bytes).is_ok()
}
