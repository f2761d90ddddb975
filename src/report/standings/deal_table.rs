//! A solo game's scores by deal and agent: `deals.csv`, and a page's table of inputs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::base::format::short;
use crate::base::limits::DEALS_IN_A_TABLE;
use crate::base::spreadsheet::to_cell;
use crate::model::{Results, Roster, Score};
use crate::report::document::{ColumnKind, Table, TableBuilder, TableCell, shown_of};
use crate::stats::Standing;

/// More agents than this are left to `deals.csv`.
const MOST_AGENTS_IN_A_PAGE: usize = 30;
const MOST_ROWS_IN_A_PAGE: usize = 1_000;

/// The files that some deals were read from.
#[derive(Clone, Debug, Default)]
pub struct DealInputs {
    pub features: Vec<String>,
    /// By deal: its path, and its value of each feature.
    pub files: BTreeMap<u32, (String, Vec<f64>)>,
}

#[derive(Debug, Default)]
pub struct DealTable {
    /// In order.
    deals: Vec<u32>,
    /// By agent, its mean score on each deal. NaN where it has none, as after a forfeit.
    scores: BTreeMap<String, Vec<f64>>,
}

impl DealTable {
    /// It is empty unless these are solo games on numbered deals, within the limit.
    pub fn new(results: &Results, roster: &Roster, failure_score: Option<f64>) -> Self {
        let mut deals = Vec::new();
        for games in results.solo.iter().filter(|games| !games.scores.is_empty()) {
            if games.scores.len() > DEALS_IN_A_TABLE {
                return Self::default();
            }
            deals.extend(
                games
                    .scores
                    .iter()
                    .map(|score| score.deal)
                    .filter(|&deal| deal < Score::FIRST_INVENTED_DEAL),
            );
            deals.sort();
            deals.dedup();
            if deals.len() > DEALS_IN_A_TABLE
                || deals.len() * results.solo.len() > 100 * DEALS_IN_A_TABLE
            {
                return Self::default();
            }
        }
        let columns = roster.agents().iter().zip(&results.solo).map(|(agent, games)| {
            let mut sums = vec![(0.0, 0.0); deals.len()];
            for (index, score) in games.scores.iter().enumerate() {
                let is_void = Some(score.value) == failure_score
                    || games.forfeited.binary_search(&index).is_ok();
                if let Ok(row) = deals.binary_search(&score.deal) {
                    let (total, count) = &mut sums[row];
                    *total += if is_void { f64::NAN } else { score.value };
                    *count += 1.0;
                }
            }
            (agent.clone(), sums.into_iter().map(|(total, count)| total / count).collect())
        });
        Self { scores: columns.collect(), deals }
    }

    pub fn is_empty(&self) -> bool {
        self.deals.is_empty()
    }

    /// The agents in the order of the standings.
    fn columns<'a>(&'a self, standings: &'a [Standing]) -> Vec<(&'a String, &'a Vec<f64>)> {
        standings.iter().filter_map(|standing| self.scores.get_key_value(&standing.agent)).collect()
    }

    pub fn write_csv(
        &self,
        standings: &[Standing],
        inputs: &DealInputs,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let (columns, has_inputs) = (self.columns(standings), !inputs.files.is_empty());
        let mut headings = Vec::from_iter(
            ["deal".to_owned()].into_iter().chain(has_inputs.then(|| "input".into())),
        );
        // Readers find a column by its heading, so no two may have the same.
        for name in inputs.features.iter().chain(columns.iter().map(|(agent, _)| *agent)) {
            let mut heading = to_cell(name).into_owned();
            while headings.contains(&heading) {
                heading.push('_');
            }
            headings.push(heading);
        }
        csv.write_record(headings)?;
        for (row, deal) in self.deals.iter().enumerate() {
            let input = inputs.files.get(deal);
            csv.write_field(itoa::Buffer::new().format(*deal))?;
            if has_inputs {
                csv.write_field(to_cell(input.map_or("", |(path, _)| path)).as_bytes())?;
            }
            let features = (0..inputs.features.len()).map(|place| feature(input, place));
            let values = features.chain(columns.iter().map(|(_, scores)| score(scores, row)));
            csv.write_record(
                values.map(|value| value.map(|value| value.to_string()).unwrap_or_default()),
            )?;
        }
        csv.flush()
    }

    /// None unless the deals are input files.
    pub(super) fn of_inputs(
        &self,
        standings: &[Standing],
        inputs: &DealInputs,
        are_costs: bool,
    ) -> Option<Table> {
        if self.is_empty() || inputs.files.is_empty() {
            return None;
        }
        let rows = Vec::from_iter(0..self.deals.len());
        let input = |row: usize| inputs.files.get(&self.deals[row]);
        let mut table = TableBuilder::first(MOST_ROWS_IN_A_PAGE, &rows);
        table.column("Input", ColumnKind::Text, |&row| {
            TableCell::text(
                input(row)
                    .map_or_else(|| format!("deal {}", self.deals[row]), |(path, _)| path.clone()),
            )
        });
        for (place, name) in inputs.features.iter().enumerate() {
            table.number(name, |&row| feature(input(row), place), short);
        }
        let columns = self.columns(standings);
        let sign = if are_costs { -1.0 } else { 1.0 };
        let best = |row| {
            columns
                .iter()
                .filter_map(|(_, scores)| score(scores, row))
                .max_by(|a, b| (sign * a).total_cmp(&(sign * b)))
        };
        for (agent, scores) in columns.iter().take(MOST_AGENTS_IN_A_PAGE) {
            let cell = |&row: &usize| match score(scores, row) {
                Some(own) => TableCell {
                    is_best: Some(own) == best(row),
                    ..TableCell::number(own, short(own))
                },
                None => TableCell::text("-"),
            };
            table.column(agent, ColumnKind::HighIsBest, cell).low_is_best(are_costs);
        }
        let note = format!(
            "The best of each input is marked. A dash means no valid score. deals.csv has every input and agent. {}",
            shown_of(MOST_AGENTS_IN_A_PAGE, columns.len(), "agents")
        );
        Some(table.finish("Scores by input", note))
    }
}

fn score(scores: &[f64], row: usize) -> Option<f64> {
    Some(scores[row]).filter(|score| score.is_finite())
}

fn feature(input: Option<&(String, Vec<f64>)>, place: usize) -> Option<f64> {
    input?.1.get(place).copied()
}
