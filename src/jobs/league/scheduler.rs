//! The scheduler of a league: first the listed games that are missing, then the budget's rounds.

use rustc_hash::FxHashMap;
use topseed_games::Rng;

use crate::base::error::Result;
use crate::base::format::{clip, short};
use crate::jobs::{Setup, StatusLine};
use crate::model::schedule::{Fixture, GameSet, Round, Scheduler};
use crate::model::{AgentId, BySeat, GameResult, GamesById};
use crate::stats::adaptive::{CloseMeans, LeagueField, Matchmaker, Pairing};
use crate::store::{Folder, League, Manifest, StoredRun};

/// A round has this many tables, or a third of those that the budget has had so far. Early rounds
/// are small, to find a newcomer's level; later ones keep more threads busy.
const FEWEST_TABLES: u64 = 4;
const SHOWN_AGENTS: usize = 8;

pub struct LeagueScheduler {
    folder: Folder,
    manifest: Manifest,
    league: League,
    missing: Option<Round>,
    field: LeagueField,
    matchmaker: Box<dyn Matchmaker>,
    /// The matchmaker sees them in the order of their ids, which a kill doesn't change.
    unseen: GamesById,
    /// For each set of agents, the first deal after those that it has had.
    next_deals: FxHashMap<Vec<usize>, u64>,
    /// How many deals there are, if they come from files.
    inputs: Option<u64>,
    show: StatusLine,
}

impl LeagueScheduler {
    /// `done` is what the folder holds. `show` is given the standings before each round.
    pub fn new(
        setup: &Setup,
        league: League,
        folder: &Folder,
        done: GameSet,
        show: StatusLine,
    ) -> Result<Self> {
        let config = setup.config();
        let field = league.budget.as_ref().map(|budget| setup.field(budget)).unwrap_or_default();
        let matchmaker: Box<dyn Matchmaker> = match setup.objective() {
            objective if objective.is_solo() => Box::new(CloseMeans::new(field.clone(), objective)),
            _ => Box::new(Pairing::new(field.clone())),
        };
        let missing =
            league.games.since(0).map(|(_, game)| game).filter(move |game| !done.contains(game.id));
        let mut scheduler = Self {
            folder: folder.clone(),
            manifest: setup.manifest.clone(),
            missing: Some(Box::new(missing)),
            field,
            matchmaker,
            unseen: GamesById::default(),
            next_deals: FxHashMap::default(),
            inputs: config.input.is_some().then(|| setup.schedule.deals()),
            show,
            league,
        };
        scheduler.league.games.since(0).for_each(|(_, game)| scheduler.note_deal(&game));
        StoredRun::with(folder.path(), setup.manifest.clone())?
            .rows(|result| scheduler.see(result))?;
        Ok(scheduler)
    }

    fn note_deal(&mut self, game: &Fixture) {
        let next = self.next_deals.entry(members(game.agents())).or_default();
        *next = (*next).max(u64::from(game.deal) + 1);
    }

    /// A fresh deal is one more independent observation. But means compare only on common deals,
    /// and files are few. None if the table has played every file.
    fn deal_for(&self, table: &[usize]) -> Option<u32> {
        let shares_deals = self.field.seats == 1 || self.field.is_even || self.inputs.is_some();
        let deal = match shares_deals {
            true => self.next_deals.get(&members(table.iter().copied())).copied().unwrap_or(0),
            false => self.league.games.deals(),
        };
        u32::try_from(deal).ok().filter(|_| self.inputs.is_none_or(|inputs| deal < inputs))
    }

    /// Lists a table's games, in every rotation. Too few agents take several seats each, side by side.
    fn seat(&mut self, round: u32, mut table: Vec<usize>) -> Result<()> {
        let Some(deal) = self.deal_for(&table) else { return Ok(()) };
        let seats = self.field.seats;
        Rng::keyed([self.manifest.config.seed, deal.into(), 4, 0]).shuffle(&mut table);
        let places = (0..seats).map(|seat| seat * table.len() / seats);
        let mut agents: BySeat<_> = places.map(|place| table[place] as AgentId).collect();
        for _ in 0..seats {
            self.league.games.add(round, deal, agents.clone())?;
            agents.rotate_right(1);
        }
        self.note_deal(&Fixture { id: 0, deal, agents });
        Ok(())
    }

    fn show_standings(&self) {
        let standings = self.matchmaker.standings();
        let names = &self.manifest.config.agents;
        let shown = standings.iter().enumerate().filter(|&(place, &(agent, _))| {
            place < SHOWN_AGENTS || Some(agent) == self.field.focus
        });
        let shown = shown.map(|(place, &(agent, value))| {
            format!("{}. {} {}", place + 1, clip(&names[agent].name, 20), short(value))
        });
        (self.show)(shown.collect::<Vec<_>>().join("  "));
    }
}

impl Scheduler for LeagueScheduler {
    fn next_round(&mut self) -> Result<Option<Round>> {
        if let Some(missing) = self.missing.take() {
            return Ok(Some(missing));
        }
        let Some(budget) = self.league.budget.clone() else { return Ok(None) };
        std::mem::take(&mut self.unseen).iter().for_each(|result| self.matchmaker.see(&result));
        let list = self.league.games.clone();
        let listed = list.games();
        let seats = self.field.seats as u64;
        let left = list.promised().saturating_sub(listed) / seats;
        let tables = (listed.saturating_sub(budget.after) / seats / 3).max(FEWEST_TABLES).min(left);
        let round = list.next_round();
        for table in self.matchmaker.choose(tables as usize) {
            self.seat(round, table)?;
        }
        if list.games() == listed {
            list.promise(listed);
            return Ok(None);
        }
        self.folder.check_held()?;
        self.league.save(self.folder.path(), &self.manifest.roster()?, self.manifest.seats)?;
        if listed > 0 {
            self.show_standings();
        }
        Ok(Some(Box::new(list.since(listed).map(|(_, game)| game))))
    }

    fn see(&mut self, result: &GameResult) {
        if self.league.budget.is_some() {
            self.unseen.insert(result.id, result.without_metrics());
        }
    }
}

/// Each agent once, in order.
pub fn members(agents: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut members: Vec<_> = agents.collect();
    members.sort_unstable();
    members.dedup();
    members
}
