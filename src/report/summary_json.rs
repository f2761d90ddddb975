//! Reading `summary.json` back, as any release wrote it.

use std::collections::HashMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::curves::CurvePoint;
use super::{LostDeal, SubsetRanking, Summary, Unranked, Warning};
use crate::model::{RankBy, WorkerTotals};
use crate::stats::{CrossPlay, FirstSeat, Kind, Pair, SeatAdvantage, Standing};

/// [`Summary`]'s fields. Those with a default came after the first release.
#[derive(Deserialize)]
#[serde(remote = "Summary")]
struct SummaryFields {
    format: u32,
    game: Option<String>,
    kind: Kind,
    games: u64,
    standings: Vec<Standing>,
    pairs: Vec<Pair>,
    warnings: Vec<Warning>,
    findings: Vec<String>,
    missing: u64,
    unranked: Vec<Unranked>,
    anchor: Option<String>,
    first_seat: Option<FirstSeat>,
    lower_is_better: bool,
    relative: bool,
    #[serde(default)]
    seats: usize,
    #[serde(default)]
    rank_by: RankBy,
    #[serde(default)]
    by_seat: Vec<SeatAdvantage>,
    #[serde(default)]
    cross_play: Vec<CrossPlay>,
    #[serde(skip)]
    slices: Vec<SubsetRanking>,
    #[serde(default)]
    worst_deals: Vec<LostDeal>,
    #[serde(default)]
    workers: WorkerTotals,
    #[serde(default)]
    curves: Vec<CurvePoint>,
}

impl<'de> Deserialize<'de> for Summary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut summary = SummaryFields::deserialize(deserializer)?;
        if summary.format != 1 {
            let format = summary.format;
            return Err(Error::custom(format!("the summary has format {format}; upgrade topseed")));
        }
        if summary.kind == Kind::Solo {
            summary.seats = 1;
            summary.rank_by = RankBy::Score;
        } else if summary.seats == 0 {
            summary.seats = 2;
        }
        summary.link_rows().map_err(Error::custom)?;
        Ok(summary)
    }
}

impl Summary {
    /// Gives the standings and the pairs what the JSON says only once.
    fn link_rows(&mut self) -> Result<(), String> {
        for standing in &mut self.standings {
            standing.kind = self.kind;
            standing.rank_by = self.rank_by;
        }
        let rows: HashMap<_, _> =
            self.standings.iter().map(|standing| &standing.agent).zip(0..).collect();
        let row = |agent: &String| {
            rows.get(agent).copied().ok_or_else(|| format!("`{agent}` has a pair but no standing"))
        };
        for pair in &mut self.pairs {
            pair.kind = self.kind;
            pair.rank_by = self.rank_by;
            pair.rows = [row(&pair.a)?, row(&pair.b)?];
        }
        Ok(())
    }
}
