//! A training log with no steps. Its scores rise or fall from row to row, and those of a test don't.

use super::*;
use crate::import::variance::ScoresByKind;

impl<'a> Reading<'a> {
    /// Asks if an agent's early, middle and late scores differ beyond chance.
    pub(super) fn trend(&self) -> Option<Question> {
        let score = self.one(Score).filter(|_| !self.has_any(&[Step, Match, Games]))?;
        let unused = self.unused();
        let episode = unused.iter().copied().find(|own| own.is("episode ep") && own.is_numeric());
        let (series, agents) = (self.series(episode)?, self.groups(&[Agent, Task]).0);
        let mut thirds = ScoresByKind::default();
        for rows in &series {
            for (at, own) in
                rows.iter().enumerate().filter_map(|(at, &row)| Some((at, score.number(row)?)))
            {
                thirds.add(agents[rows[0]], 3 * at / rows.len(), own, 1.0);
            }
        }
        // A few skewed scores pass for a trend more often than the test expects.
        thirds.differ(if self.table.len() < 300 { 1e-5 } else { 1e-3 }).then_some(())?;
        let runs_one_way = |column: &TextColumn| {
            let numbers =
                |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| column.number(row)));
            let mut all = series.iter().map(|rows| numbers(rows));
            all.clone().all(|own| own.is_sorted()) || all.all(|own| own.iter().rev().is_sorted())
        };
        let is_clock =
            |own: &&TextColumn| 2 * own.numbers().count() > series[0].len() && runs_one_way(own);
        let (clock, row) =
            (episode.or(unused.into_iter().find(is_clock)), TextColumn::new("row", None));
        // With no clock, the table may just be sorted by score.
        let clock = clock.or((!runs_one_way(score)).then_some(&row))?;
        let mut ignored = self.table.options.ignored.iter().flat_map(|own| self.table.headed(own));
        let question = question!("{clock} may count training, as the scores change with it");
        let by_episode = (episode.is_none() && *clock != row).then(|| row.flag(Step));
        let question = question.or([clock.flag(Step)]).or(by_episode).or([clock.ignore()]);
        (!ignored.any(runs_one_way)).then_some(question)
    }

    /// Some rows of each run, in the order of play. Deals that come once have no order, unless a
    /// column numbers the episodes. A deal that comes many times is a run.
    fn series(&self, episode: Option<&TextColumn>) -> Option<Vec<Vec<usize>>> {
        let (table, count) = (self.table, |role| self.one(role).map_or(1, |own| own.texts().len()));
        let seed = self.one(Deal).filter(|_| 2 * count(Deal) * count(Agent) < table.len());
        (episode.or(seed).is_some() || !self.has(Deal)).then_some(())?;
        let mut labels = self.of(&[Agent, Task, Run]);
        labels.extend(seed.into_iter().chain(self.by()));
        // An odd stride meets both of two agents that take turns.
        let mut series =
            table.groups(&labels).lists(table.rows().step_by((table.len() / ROWS_TESTED) | 1));
        let number = |&row: &usize| episode?.number(row).map(|number| number as i64);
        series.iter_mut().for_each(|rows| rows.sort_by_cached_key(number));
        Some(series)
    }
}
