//! The rows of a ranking, as library users and `summary.json` see them.
//!
//! All rankings share these types, so that a caller reads `standing.mean` or
//! `standing.elo` without a match. Each kind serialises only its own fields.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::difference::Difference;
use super::intervals::Interval;
use crate::model::RankBy;

/// Whether agents play alone or against each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// One seat: agents are ranked by their mean score.
    Solo,
    /// Two or more seats: agents are ranked by their rating, or by their mean score.
    #[default]
    Versus,
}

/// Whether a rating is a lower or an upper bound, for an agent that won or lost every game against
/// the rated ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bound {
    /// The true rating is above the number.
    Lower,
    /// The true rating is below the number.
    Upper,
}

/// One agent's line in the standings.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Standing {
    /// Its place, from 1, within its pool. Agents without games come last.
    pub rank: usize,
    /// Its name.
    pub agent: String,
    /// The games it played.
    pub games: u64,
    /// Solo or by score: its mean score, or in a relative ranking its mean share of the best score.
    pub mean: Option<f64>,
    /// By wins: its Bradley-Terry rating, or a limit on it if `bound` is set.
    pub elo: Option<f64>,
    /// By Nash, and by wins if there is a cycle: its expected share of the points against the equilibrium.
    pub nash: Option<f64>,
    /// Its weight in that equilibrium.
    pub weight: Option<f64>,
    /// The lower end of the 95% interval of what it is ranked by.
    pub low: Option<f64>,
    /// The upper end of that interval.
    pub high: Option<f64>,
    /// Solo: the middle score.
    pub median: Option<f64>,
    /// Solo: the mean of the middle half of the scores.
    pub iqm: Option<f64>,
    /// Solo: the lowest score.
    pub min: Option<f64>,
    /// Solo: the highest score.
    pub max: Option<f64>,
    /// Several seats: the games in which it finished first alone.
    pub wins: u64,
    /// Several seats: the games in which it shared first place.
    pub draws: u64,
    /// Several seats: the games in which another agent finished ahead.
    pub losses: u64,
    /// By wins: set when `elo` is only a limit.
    pub bound: Option<Bound>,
    /// Several seats: its pool, from 1, but by score only if there are several. Agents compare only within a pool.
    pub pool: Option<usize>,
    /// The games it forfeited.
    pub faults: u64,
    /// Its mean thinking time, in microseconds.
    pub us_per_move: Option<f64>,
    /// Its mean simulations, playouts or nodes.
    pub work_per_move: Option<f64>,
    /// The mean for a game of each thing that it counts, such as tokens.
    pub counts: BTreeMap<String, f64>,
    /// Its games that were stopped at the move limit.
    pub capped: u64,
    /// Agents that share a letter are not separated. Past 26 letters it is a range, as in `x-ab`.
    pub ties: String,
    /// Several seats: its games in the first seat.
    pub as_first: Record,
    /// Several seats: its games in the second seat.
    pub as_second: Record,
    /// Solo: the mean of each of the game's metrics, apart from `max_tile`.
    pub metrics: BTreeMap<String, f64>,
    /// Solo: how often `max_tile` reached each power of two.
    pub tiles: Vec<TileRate>,
    /// Set when its games are too few to settle a place, so that `rank` says only where it is listed.
    pub unplaced: bool,
    /// Several seats: its mean place, from 1. Level seats share their places.
    pub mean_place: Option<f64>,
    /// Several seats: how often it took each place, from the first. Level seats share theirs.
    pub places: Vec<f64>,
    /// Several seats: its games in each seat.
    pub by_seat: Vec<Record>,
    /// Its value of each option that its config sweeps.
    pub sweep: BTreeMap<String, serde_json::Value>,
    #[serde(skip)]
    pub(crate) kind: Kind,
    #[serde(skip)]
    pub(crate) rank_by: RankBy,
    /// Sorted scores for a chart: all of them, or evenly spaced ones if there are many.
    #[serde(skip)]
    pub(crate) spread: Vec<f64>,
    /// By Nash: its standing by wins, for a history. The best Nash average is always a half.
    #[serde(skip)]
    pub(crate) by_wins: Option<Box<Standing>>,
}

impl Standing {
    /// What the agent is ranked by.
    pub(crate) fn strength(&self) -> Option<f64> {
        if self.rank_by == RankBy::Nash { self.nash } else { self.mean.or(self.elo) }
    }

    /// The share of its seats that took a place, from 0.
    pub(crate) fn share_of_place(&self, place: usize) -> Option<f64> {
        let seats: f64 = self.places.iter().sum();
        self.places.get(place).filter(|_| seats > 0.0).map(|times| times / seats)
    }

    /// For games whose order of seats means nothing.
    pub(super) fn forget_seats(&mut self) {
        self.as_first = Record::default();
        self.as_second = Record::default();
        self.by_seat.clear();
    }

    pub(super) fn set_interval(&mut self, interval: Option<Interval>) {
        self.low = interval.map(|interval| interval.low);
        self.high = interval.map(|interval| interval.high);
    }

    pub(crate) fn interval(&self) -> Option<Interval> {
        Some(Interval { low: self.low?, high: self.high? })
    }
}

/// Two agents side by side; `a` stands higher in the table.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Pair {
    /// The name of one agent.
    pub a: String,
    /// The name of the other.
    pub b: String,
    /// Several seats: how often `a` finished ahead of `b`.
    pub wins: u64,
    /// Several seats: how often they finished level.
    pub draws: u64,
    /// Several seats: how often `a` finished behind `b`.
    pub losses: u64,
    /// `a` minus `b`: the mean or the rating.
    pub difference: Option<f64>,
    /// The lower end of the difference's 95% interval.
    pub low: Option<f64>,
    /// The upper end of that interval.
    pub high: Option<f64>,
    /// The difference's p-value, adjusted for the number of pairs. Below 0.05 they are separated.
    pub p_holm: Option<f64>,
    /// By score: the mean of `a`'s score minus `b`'s, in the games in which they met.
    pub head_to_head: Option<f64>,
    #[serde(skip)]
    pub(crate) kind: Kind,
    #[serde(skip)]
    pub(crate) rank_by: RankBy,
    /// Where `a` and `b` are in the standings.
    #[serde(skip)]
    pub(crate) rows: [usize; 2],
}

impl Pair {
    /// `sign` is the objective's.
    pub(super) fn new(
        standings: &[Standing],
        rows: [usize; 2],
        lead: Option<Difference>,
        sign: f64,
    ) -> Self {
        let gap = lead.map(|lead| lead.scaled(sign));
        let [a, b] = rows.map(|row| standings[row].agent.clone());
        let interval = gap.and_then(|gap| gap.interval);
        Self {
            a,
            b,
            difference: gap.map(|gap| gap.lead),
            low: interval.map(|interval| interval.low),
            high: interval.map(|interval| interval.high),
            p_holm: gap.and_then(|gap| gap.p),
            kind: standings[rows[0]].kind,
            rank_by: standings[rows[0]].rank_by,
            rows,
            ..Self::default()
        }
    }

    /// How far `a` is ahead of `b`, where the objective has this `sign`.
    pub(crate) fn lead(&self, sign: f64) -> Option<Difference> {
        let interval = self.low.zip(self.high).map(|(low, high)| Interval { low, high });
        let gap = Difference { p: self.p_holm, ..Difference::untested(self.difference?, interval) };
        Some(gap.scaled(sign))
    }

    pub(super) fn with_record(self, Record { wins, draws, losses }: Record) -> Self {
        Self { wins, draws, losses, ..self }
    }

    pub(super) fn is_separated(&self) -> bool {
        self.lead(1.0).is_some_and(|lead| lead.is_separated())
    }

    /// `a`'s share of their points, if they met.
    pub(crate) fn share(&self) -> Option<f64> {
        Some(self.record().share()).filter(|share| share.is_finite())
    }

    /// The same pair from `b`'s side.
    pub(crate) fn reversed(&self) -> Self {
        Self {
            a: self.b.clone(),
            b: self.a.clone(),
            wins: self.losses,
            draws: self.draws,
            losses: self.wins,
            difference: self.difference.map(|difference| -difference),
            low: self.high.map(|high| -high),
            high: self.low.map(|low| -low),
            head_to_head: self.head_to_head.map(|lead| -lead),
            p_holm: self.p_holm,
            kind: self.kind,
            rank_by: self.rank_by,
            rows: [self.rows[1], self.rows[0]],
        }
    }

    pub(crate) fn record(&self) -> Record {
        Record { wins: self.wins, draws: self.draws, losses: self.losses }
    }
}

macro_rules! serialize_fields {
    ($serializer:ident, $value:ident: $($field:ident)+ $(; $unless_empty:ident)?) => {{
        let mut map = $serializer.serialize_map(None)?;
        $(map.serialize_entry(stringify!($field), &$value.$field)?;)+
        $(if !$value.$unless_empty.is_empty() {
            map.serialize_entry(stringify!($unless_empty), &$value.$unless_empty)?;
        })?
        map.end()
    }};
}

impl Serialize for Standing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.kind {
            Kind::Solo => serialize_fields!(serializer, self:
                rank agent games mean low high median iqm faults us_per_move work_per_move
                min max capped ties metrics tiles sweep unplaced; counts),
            Kind::Versus if self.rank_by == RankBy::Score => serialize_fields!(serializer, self:
                rank agent games wins draws losses mean low high faults us_per_move work_per_move
                capped ties as_first as_second mean_place places by_seat sweep pool unplaced; counts),
            Kind::Versus if self.rank_by == RankBy::Nash => serialize_fields!(serializer, self:
                rank agent games wins draws losses nash low high weight elo faults us_per_move
                work_per_move capped ties as_first as_second unplaced mean_place places by_seat sweep; counts),
            Kind::Versus if self.nash.is_some() => serialize_fields!(serializer, self:
                rank agent games wins draws losses elo low high bound pool nash weight faults us_per_move
                work_per_move capped ties as_first as_second unplaced mean_place places by_seat sweep; counts),
            Kind::Versus => serialize_fields!(serializer, self:
                rank agent games wins draws losses elo low high bound pool faults us_per_move
                work_per_move capped ties as_first as_second unplaced mean_place places by_seat sweep; counts),
        }
    }
}

impl Serialize for Pair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.kind {
            Kind::Solo => serialize_fields!(serializer, self: a b difference low high p_holm),
            Kind::Versus if self.rank_by == RankBy::Score => serialize_fields!(serializer, self:
                a b wins draws losses difference low high p_holm head_to_head),
            Kind::Versus => {
                serialize_fields!(serializer, self: a b wins draws losses difference low high p_holm)
            }
        }
    }
}

/// Wins, draws and losses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// Games won.
    pub wins: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games lost.
    pub losses: u64,
}

impl Record {
    /// One game, by how the agent compares with its best rival.
    #[inline]
    pub(super) fn of_one(outcome: Ordering) -> Self {
        Self {
            wins: outcome.is_gt().into(),
            draws: outcome.is_eq().into(),
            losses: outcome.is_lt().into(),
        }
    }

    #[inline]
    pub(super) fn times(self, copies: u64) -> Self {
        Self { wins: self.wins * copies, draws: self.draws * copies, losses: self.losses * copies }
    }

    pub(crate) fn games(self) -> u64 {
        self.wins + self.draws + self.losses
    }

    pub(crate) fn points(self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }

    /// The points above an even score.
    pub(super) fn lead(self) -> f64 {
        (self.wins as f64 - self.losses as f64) / 2.0
    }

    /// Points per game.
    pub(crate) fn share(self) -> f64 {
        self.points() / self.games() as f64
    }

    /// The opponent's record.
    pub(crate) fn reversed(self) -> Self {
        Self { wins: self.losses, draws: self.draws, losses: self.wins }
    }
}

impl AddAssign for Record {
    fn add_assign(&mut self, other: Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
    }
}

/// How often an agent reached a tile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TileRate {
    /// A power of two.
    pub tile: u64,
    /// The share of games with this tile or a higher one.
    pub rate: f64,
    /// The lower end of the rate's 95% Wilson interval.
    pub low: f64,
    /// The upper end of that interval.
    pub high: f64,
}
