//! Finding the agents, deals, games and shards that several run folders share.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::base::format::clip;
use crate::base::notice::RankingNotice;
use crate::base::paths::from_here;
use crate::config::Entrant;
use crate::model::schedule::GameSet;
use crate::model::{BySeat, GameResult};
use crate::store::{StoredRun, merge, worker_warnings};

/// A run folder among others.
pub struct CombinedRun {
    pub run: StoredRun,
    /// By agent, a name that no different agent of any run has.
    pub names: Vec<String>,
    /// Where its deals begin among those of all the runs.
    pub first_deal: u32,
    /// Whether another run has the same deals.
    pub shares_deals: bool,
}

/// Notices about the folders as a whole, such as repeated games or a missing shard.
#[derive(Default)]
pub struct FolderOverlap {
    /// The games that their schedules have and they lack.
    pub missing: u64,
    pub notices: Vec<RankingNotice>,
}

impl FolderOverlap {
    pub fn parts(&mut self, runs: Vec<StoredRun>) -> Result<Vec<CombinedRun>> {
        let first_deals = first_deals(&runs);
        let sources: Vec<_> = runs.iter().map(source_of_luck).collect();
        let names = self.name_apart(&runs);
        let mut parts = Vec::new();
        for (run, names) in runs.into_iter().zip(names) {
            let source = source_of_luck(&run);
            let shares_deals = sources.iter().filter(|&&other| other == source).count() > 1;
            parts.push(CombinedRun { run, names, first_deal: first_deals[&source], shares_deals });
        }
        let tournaments = tournaments(&parts);
        self.count_missing(&tournaments)?;
        let mut warnings = BTreeMap::new();
        for shards in tournaments.iter().filter(|runs| runs.len() > 1) {
            warnings.extend(worker_warnings(shards)?);
        }
        parts.iter_mut().for_each(|part| part.run.manifest.add_warnings(&warnings));
        Ok(parts)
    }

    /// Where different agents have one name, each gets that of the first folder that has it too.
    fn name_apart(&mut self, runs: &[StoredRun]) -> Vec<Vec<String>> {
        let is_same = |agent: &Entrant, run: &StoredRun, other: &StoredRun| {
            run.manifest.config.has_same_agent(agent, &other.manifest.config)
        };
        let mut bearers = BTreeMap::<&str, Vec<&StoredRun>>::new();
        for run in runs {
            for agent in &run.manifest.config.agents {
                let known = bearers.entry(&agent.name).or_default();
                if !known.iter().any(|other| is_same(agent, run, other)) {
                    known.push(run);
                }
            }
        }
        bearers.retain(|_, agents| agents.len() > 1);
        if !bearers.is_empty() {
            let names = bearers.keys().map(ToString::to_string).collect();
            self.notices.push(RankingNotice::SameName { names });
        }
        let name = |agent: &Entrant, run: &StoredRun| {
            let mut namesakes = bearers.get(agent.name.as_str()).into_iter().flatten();
            match namesakes.find(|other| is_same(agent, run, other)) {
                Some(run) => format!("{} ({})", clip(&agent.name, 90), end_of_path(run)),
                None => agent.name.clone(),
            }
        };
        runs.iter()
            .map(|run| run.manifest.config.agents.iter().map(|agent| name(agent, run)).collect())
            .collect()
    }

    /// Folders of one tournament, such as its shards, make up for each other's gaps.
    fn count_missing(&mut self, tournaments: &[Vec<&StoredRun>]) -> Result<()> {
        let mut gaps = Vec::new();
        for runs in tournaments {
            let mut done = GameSet::default();
            let mut games = 0;
            for run in runs {
                run.rows(|row| games += u64::from(done.insert(row.id)))?;
            }
            self.missing += runs[0].schedule.games() - games;
            let lacking = merge::lacking(runs.iter().copied(), &done);
            if !lacking.is_empty() {
                let shards = lacking.iter().map(ToString::to_string).collect();
                gaps.push((runs[0].path.display().to_string(), shards));
            }
        }
        if !gaps.is_empty() {
            self.notices.push(RankingNotice::MissingShards { gaps });
        }
        Ok(())
    }
}

/// The folders, grouped by the tournament that they are parts of.
fn tournaments(parts: &[CombinedRun]) -> Vec<Vec<&StoredRun>> {
    let mut tournaments = BTreeMap::<_, Vec<&StoredRun>>::new();
    for CombinedRun { run, names, .. } in parts {
        let config = &run.manifest.config;
        let key = (config.seed, names, &config.gauntlet, run.schedule.games());
        tournaments.entry(key).or_default().push(run);
    }
    tournaments.into_values().collect()
}

/// As much of a run's path as fits into a name.
fn end_of_path(run: &StoredRun) -> String {
    let path = from_here(&run.path);
    path[path.ceil_char_boundary(path.len().saturating_sub(100))..].to_owned()
}

/// The seed, or none where a deal is an input file, which is the same whatever the seed.
fn source_of_luck(run: &StoredRun) -> Option<u64> {
    let config = &run.manifest.config;
    let input = config.input.as_deref().unwrap_or_default();
    (!input.contains("{deal") || input.contains("{seed")).then_some(config.seed)
}

/// Where each source's deals begin: a deal's number means the same luck only within one.
fn first_deals(runs: &[StoredRun]) -> BTreeMap<Option<u64>, u32> {
    let mut deals = BTreeMap::<_, u32>::new();
    for run in runs {
        let most = deals.entry(source_of_luck(run)).or_default();
        *most = (*most).max(run.schedule.deals() as u32);
    }
    let mut next = 0_u32;
    for deals in deals.values_mut() {
        let count = std::mem::replace(deals, next);
        next = next.wrapping_add(count);
    }
    deals
}

/// The games of the folders read so far, so that a game in two of them counts once.
#[derive(Default)]
pub struct KnownGames {
    /// A hash of each game that has a trace.
    traced: FxHashSet<u64>,
    /// For the others, a hash of the outcome by one of the deal and the agents.
    untraced: FxHashMap<u64, u32>,
    repeats: u64,
}

impl KnownGames {
    /// Visits the games of a part that no earlier part holds.
    pub fn each_new(
        &mut self,
        part: &CombinedRun,
        mut visit: impl FnMut(&GameResult),
    ) -> Result<()> {
        if !part.shares_deals {
            return part.run.rows(visit);
        }
        let is_copy = self.agrees_with(part)?;
        part.run.rows(|row| {
            let identity = identity(part, row);
            let is_repeat = match row.trace {
                Some(trace) => !self.traced.insert(hash((identity, trace))),
                None => is_copy && self.untraced.contains_key(&identity),
            };
            if row.trace.is_none() {
                self.untraced.entry(identity).or_insert(merge::fingerprint(row));
            }
            if is_repeat { self.repeats += 1 } else { visit(row) }
        })
    }

    /// With no trace, one equal result may be another game's, and to drop it would bias the rest.
    /// But a run that agrees on every game that it shares is a copy.
    fn agrees_with(&self, part: &CombinedRun) -> Result<bool> {
        let mut agrees = true;
        if !self.untraced.is_empty() {
            part.run.rows(|row| {
                let known = self.untraced.get(&identity(part, row));
                agrees &= known.is_none_or(|&known| known == merge::fingerprint(row));
            })?;
        }
        Ok(agrees)
    }

    /// Says how many games were left out.
    pub fn notice(&self) -> Option<RankingNotice> {
        (self.repeats > 0).then_some(RankingNotice::HeldTwice { games: self.repeats })
    }
}

fn identity(part: &CombinedRun, row: &GameResult) -> u64 {
    let names: BySeat<_> = row.agents().map(|agent| &part.names[usize::from(agent)]).collect();
    hash((part.first_deal, row.deal, names))
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
