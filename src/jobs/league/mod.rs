//! Leagues: runs in which each round's pairings are chosen from the results so far, and agents can
//! join and retire.
//!
//! Any run becomes one with `--budget`, `--retire` or another gauntlet. Its stored games stay.

mod scheduler;
mod verdict;

use std::collections::BTreeSet;

pub use self::scheduler::LeagueScheduler;
use self::scheduler::members;
pub use self::verdict::placing;
use super::{Setup, publish};
use crate::base::error::{Result, bail};
use crate::base::limits::GAMES_IN_A_LEAGUE;
use crate::base::shell::command_line;
use crate::config::Place;
use crate::model::schedule::{Fixture, GameList, GameSet};
use crate::model::{AgentId, GameResult, RankBy};
use crate::stats::adaptive::LeagueField;
use crate::store::{LeagueBudget, LeagueOptions, Manifest, StoredRun, keeps_pairings};

impl Setup {
    pub(super) fn is_retired(&self, agent: usize) -> bool {
        let name = &self.config().agents[agent].name;
        self.manifest.league.as_ref().is_some_and(|league| league.retired.contains(name))
    }

    /// Takes over the retirements of the run that is resumed, and refuses a league that can't be
    /// played. A retired agent stays as it is stored, whatever has become of its files.
    pub(super) fn continue_league(
        &mut self,
        earlier: Option<&Manifest>,
        orders: &LeagueOptions,
    ) -> Result<()> {
        for name in &orders.unretire {
            self.config().require_agent(name, &Place::named("--unretire"))?;
        }
        let is_back = |name: &String| orders.unretire.contains(name) || orders.redo.contains(name);
        if let Some(name) = orders.retire.iter().find(|name| is_back(name)) {
            bail!("--retire: `{name}` is also told to play again; leave out one of the flags");
        }
        if let Some(earlier) = earlier {
            self.manifest.shard = self.manifest.shard.or(earlier.shard);
            if earlier.config.gauntlet != self.config().gauntlet
                && !keeps_pairings(earlier, &self.manifest)
            {
                self.manifest.become_league();
            }
            if let Some(stored) = &earlier.league {
                let retired = &mut self.manifest.become_league().retired;
                retired.retain(|name| !stored.retired.contains(name));
                retired.splice(..0, stored.retired.iter().cloned());
            }
        }
        if let Some(league) = &mut self.manifest.league {
            league.retired.retain(|name| !is_back(name));
        }
        for stored in earlier.iter().flat_map(|run| &run.config.agents) {
            if let Some(agent) =
                self.config().agent_index(&stored.name).filter(|&agent| self.is_retired(agent))
            {
                self.manifest.config = self.manifest.config.with_retired(agent, stored);
            }
        }
        self.check_league()
    }

    fn check_league(&self) -> Result<()> {
        let Some(league) = &self.manifest.league else { return Ok(()) };
        if self.manifest.shard.is_some() {
            bail!(
                "a league chooses its games from all the results, so it can't be played in shards; merge them first"
            );
        }
        if self.config().cross_play {
            return Err(self
                .config()
                .refusal("cross_play", "plays every pair, which a league doesn't"));
        }
        for name in &league.retired {
            self.config().require_agent(name, &Place::named("--retire"))?;
        }
        let Some(budget) = &league.budget else { return Ok(()) };
        let seats = self.manifest.seats;
        if budget.games < seats as u64 {
            bail!("--budget: a table plays a deal in all {seats} rotations; give at least {seats}");
        }
        if let Some(name) = &budget.focus
            && self.is_retired(self.config().require_agent(name, &Place::named("--focus"))?)
        {
            bail!(
                "--focus: `{name}` is retired; add --unretire, or name an agent that still plays"
            );
        }
        if !self.field(budget).can_play() {
            bail!("--budget: the retirements and the gauntlet leave no game to play; add an agent");
        }
        Ok(())
    }

    fn field(&self, budget: &LeagueBudget) -> LeagueField {
        let config = self.config();
        LeagueField {
            seats: self.manifest.seats,
            is_active: (0..config.agents.len()).map(|agent| !self.is_retired(agent)).collect(),
            gauntlet: config.gauntlet.iter().filter_map(|name| config.agent_index(name)).collect(),
            focus: budget.focus.as_ref().and_then(|name| config.agent_index(name)),
            is_even: config.relative
                || (self.manifest.seats > 1 && config.rank_by == Some(RankBy::Score)),
        }
    }

    /// Lists a league's games: the stored ones, and without a budget those that the config adds.
    pub(super) fn list_games(&mut self, earlier: Option<&StoredRun>) -> Result<()> {
        let Some(mut league) = self.manifest.league.clone() else { return Ok(()) };
        league.games = GameList::default();
        league.commands = earlier.map(commands_into).unwrap_or_default();
        if earlier.is_none_or(|run| run.manifest.complete && run.manifest.budget().is_none())
            || league.commands.last() != publish::as_typed().as_ref()
        {
            league.commands.extend(publish::as_typed());
        }
        let unspent = earlier.and_then(|run| run.manifest.budget().cloned());
        if let Some(earlier) = earlier {
            self.list_stored_games(earlier, &league.games)?;
        }
        league.budget = match (league.budget, unspent) {
            (Some(asked), Some(unspent)) if asked.is_like(&unspent) => Some(unspent),
            (Some(asked), _) => Some(LeagueBudget { after: league.games.games(), ..asked }),
            (None, unspent) => {
                let stored = league.games.games();
                self.list_new_games(earlier, &league.games)?;
                unspent.map(|budget| LeagueBudget {
                    after: budget.after + league.games.games() - stored,
                    ..budget
                })
            }
        };
        let promised = league.budget.as_ref().map_or(0, |budget| budget.until(self.manifest.seats));
        if promised > GAMES_IN_A_LEAGUE {
            bail!("--budget: the league would pass the limit of 1,000,000 games; lower it");
        }
        league.games.promise(promised);
        self.manifest.league = Some(league);
        Ok(())
    }

    /// The games that were played, and those that a league chose and still needs.
    fn list_stored_games(&self, earlier: &StoredRun, list: &GameList) -> Result<()> {
        let mut played = GameSet::default();
        earlier.rows(|result| {
            played.insert(result.id);
        })?;
        let chosen = earlier.manifest.league.as_ref().map(|league| &league.games);
        for id in
            (0..earlier.schedule.games()).filter(|&id| played.contains(id) || chosen.is_some())
        {
            let (round, stored) =
                chosen.map_or_else(|| (0, earlier.schedule.fixture(id)), |games| games.get(id));
            let Some(game) = renumbered(&stored, &earlier.manifest, &self.manifest) else {
                continue;
            };
            if played.contains(id) || !game.agents().any(|agent| self.is_retired(agent.into())) {
                list.add(round, stored.deal, game.agents().collect())?;
            }
        }
        Ok(())
    }

    /// The config's games. A league doesn't owe those that its config had before: it chose others.
    /// An agent that is back from retirement is owed the tables that it has never had.
    fn list_new_games(&self, earlier: Option<&StoredRun>, list: &GameList) -> Result<()> {
        let league = earlier
            .map(|run| &run.manifest)
            .filter(|run| run.league.is_some() && (list.games() > 0 || run.budget().is_some()));
        let before = league.map(|run| run.config.schedule(run.seats)).transpose()?;
        let round = list.next_round();
        let retired = league.and_then(|run| Some(&run.league.as_ref()?.retired));
        let was_retired = |agent: usize| {
            retired.is_some_and(|all| all.contains(&self.config().agents[agent].name))
        };
        let tables: BTreeSet<_> = list.since(0).map(|(_, game)| members(game.agents())).collect();
        for fixture in (0..self.schedule.games()).map(|id| self.schedule.fixture(id)) {
            let as_before = league.and_then(|run| renumbered(&fixture, &self.manifest, run));
            let is_old = as_before
                .zip(before.as_ref())
                .is_some_and(|(game, before)| before.id_of(&game).is_some());
            let is_missed =
                fixture.agents().any(was_retired) && !tables.contains(&members(fixture.agents()));
            if (!is_old || is_missed) && !fixture.agents().any(|agent| self.is_retired(agent)) {
                list.add(round, fixture.deal, fixture.agents)?;
            }
        }
        Ok(())
    }
}

/// The commands that would put a run into its folder again.
fn commands_into(run: &StoredRun) -> Vec<String> {
    let mut commands = run.manifest.commands();
    if let (None, [command]) = (&run.manifest.league, &mut commands[..]) {
        *command += &format!(" --out {}", command_line([run.path.to_string_lossy()]));
    }
    commands
}

/// A game of one run, with the numbers that its agents have in another.
fn renumbered(game: &Fixture, from: &Manifest, to: &Manifest) -> Option<GameResult> {
    let number =
        |agent: AgentId| to.config.agent_index(&from.config.agents[usize::from(agent)].name);
    game.result().renumbered(|agent| Some(number(agent)? as AgentId))
}
