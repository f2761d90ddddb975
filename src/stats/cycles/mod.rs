//! Detecting cycles: three agents that beat each other as in rock-paper-scissors, which ratings
//! can't describe. [`Nash`] ranks such a field.

mod block_lu;
mod equilibrium;
mod nash;

pub use self::nash::Nash;
use super::cells::PairingTotals;
use super::comparisons::holm;
use super::difference::LEVEL;
use super::intervals::p_value;

const EXAMPLES: usize = 3;

/// The cycles of three agents in which every win is significant.
#[derive(Debug, Default)]
pub struct Cycles {
    pub count: u64,
    /// The first few; each agent beats the next.
    pub examples: Vec<[usize; 3]>,
    /// Each winner and loser of a significant win.
    pub(super) clear_wins: Vec<[usize; 2]>,
}

impl Cycles {
    /// The pairs of rows, the upper first, of which the lower clearly won.
    pub(super) fn upsets(&self) -> Vec<[usize; 2]> {
        let upsets = self.clear_wins.iter().filter(|[winner, loser]| winner > loser);
        upsets.map(|&[winner, loser]| [loser, winner]).collect()
    }
}

/// Finds the cycles, with agents renumbered by `row_of`. With `seats_count`, a lead that uneven
/// seats could explain is not a win.
pub fn cycles(links: &[PairingTotals], row_of: &[usize], seats_count: bool) -> Cycles {
    let test = |link: &PairingTotals| {
        if seats_count && is_lopsided(link) { f64::NAN } else { head_to_head_p(link) }
    };
    let mut p: Vec<_> = links.iter().map(test).collect();
    holm(&mut p);
    let decided = links.iter().zip(p).filter(|&(_, p)| p < LEVEL).map(|(link, _)| {
        let a = row_of[link.a];
        let b = row_of[link.b];
        if link.record.share() > 0.5 { (a, b) } else { (b, a) }
    });
    let mut beaten = vec![Vec::new(); row_of.len()];
    let mut upset_by = vec![Vec::new(); row_of.len()];
    let mut cycles = Cycles::default();
    for (winner, loser) in decided {
        cycles.clear_wins.push([winner, loser]);
        beaten[winner].push(loser);
        if winner > loser {
            upset_by[loser].push(winner);
        }
    }
    beaten.iter_mut().for_each(|losers| losers.sort_unstable());

    // Each ring is found once, from its highest row, which loses to a lower one.
    for (a, upsets) in upset_by.iter().enumerate() {
        for &c in upsets {
            let closes = |&&b: &&usize| b > a && beaten[b].binary_search(&c).is_ok();
            for &b in beaten[a].iter().filter(closes) {
                cycles.count += 1;
                if cycles.examples.len() < EXAMPLES {
                    cycles.examples.push([a, b, c]);
                }
            }
        }
    }
    cycles
}

/// Whether one agent had the earlier seat so much more often that this could explain the lead.
fn is_lopsided(link: &PairingTotals) -> bool {
    !link.is_seated_evenly() && link.seat_surplus() > link.record.lead().abs() / 2.0
}

/// Tests whether a pairing's own games are even; NaN with a single cell.
fn head_to_head_p(link: &PairingTotals) -> f64 {
    if link.cells < 2 {
        return f64::NAN;
    }
    let cells = link.cells as f64;
    let lead = link.record.lead();
    let variance = (link.squares - lead * lead / cells) / (cells - 1.0);
    p_value(lead / (cells * variance).sqrt().max(0.75), cells - 1.0)
}
