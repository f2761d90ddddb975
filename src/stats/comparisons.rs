//! Significance tests for every pair of agents, with Holm's correction for their number.

use super::difference::{Difference, Estimate, LEVEL};
use super::standing::Standing;

/// Replaces p-values with Holm's adjusted ones. NaN stands for no test, and stays.
pub fn holm(p: &mut [f64]) {
    let mut order: Vec<u32> = (0..p.len() as u32).filter(|&i| !p[i as usize].is_nan()).collect();
    order.sort_unstable_by_key(|&i| p[i as usize].to_bits());
    let mut highest = 0.0_f64;
    for (done, &i) in order.iter().enumerate() {
        highest = highest.max((order.len() - done) as f64 * p[i as usize]).min(1.0);
        p[i as usize] = highest;
    }
}

/// The adjusted p-values of all pairs among some agents.
pub struct Comparisons {
    /// The lower triangle, row by row.
    p_holm: Vec<f64>,
    undecided: usize,
}

impl Comparisons {
    /// `test(a, b)` is called once for each `a < b`, and gives the p-value if there is a test.
    pub fn new(agents: usize, mut test: impl FnMut(usize, usize) -> Option<f64>) -> Self {
        let pairs = (0..agents).flat_map(|b| (0..b).map(move |a| (a, b)));
        let mut p_holm: Vec<_> = pairs.map(|(a, b)| test(a, b).unwrap_or(f64::NAN)).collect();
        holm(&mut p_holm);
        let undecided = p_holm.iter().filter(|&&p| p >= LEVEL).count().max(1);
        Self { p_holm, undecided }
    }

    fn p_holm(&self, a: usize, b: usize) -> f64 {
        let row = a.max(b);
        self.p_holm[row * (row - 1) / 2 + a.min(b)]
    }

    /// None if they had no test.
    pub fn separated(&self, a: usize, b: usize) -> Option<bool> {
        Some(self.p_holm(a, b)).filter(|p| !p.is_nan()).map(|p| p < LEVEL)
    }

    pub fn difference(&self, a: usize, b: usize, lead: Estimate) -> Difference {
        Difference::tested(lead, self.p_holm(a, b), self.undecided)
    }
}

/// For each row, the letters of the longest runs of rows around it that are all `tied`.
pub fn tie_letters(rows: usize, tied: impl Fn(usize, usize) -> bool) -> Vec<String> {
    let mut runs = Vec::new();
    let mut start = 0;
    for end in 1..=rows {
        if let Some(apart) = (start..end).rfind(|&row| end == rows || !tied(row, end)) {
            runs.push(start..end);
            start = apart + 1;
        }
    }
    runs.retain(|run| run.len() > 1);
    let letters = |row| {
        let own = runs.partition_point(|run| run.end <= row)
            ..runs.partition_point(|run| run.start <= row);
        if runs.len() <= 26 || own.len() < 2 {
            own.map(letter).collect()
        } else {
            format!("{}-{}", letter(own.start), letter(own.end - 1))
        }
    };
    (0..rows).map(letters).collect()
}

/// a to z, then aa, ab and so on.
fn letter(index: usize) -> String {
    let before = (index / 26).checked_sub(1).map(letter).unwrap_or_default();
    format!("{before}{}", char::from(b'a' + (index % 26) as u8))
}

/// Whether the pair of two rows is listed however many pairs there are: it has the leader, or
/// neighbours.
pub fn is_always_listed([upper, lower]: [usize; 2]) -> bool {
    upper == 0 || upper + 1 == lower
}

/// Gives the standings their tie letters, and says of each whether it is separated from the leader.
/// `separated` is asked only of an upper and a lower row that are both placed.
pub fn mark_ties(
    standings: &mut [Standing],
    separated: impl Fn(usize, usize) -> Option<bool>,
) -> Vec<Option<bool>> {
    let is_placed: Vec<_> = standings.iter().map(|standing| !standing.unplaced).collect();
    let separated =
        |a: usize, b: usize| (a < b && is_placed[a] && is_placed[b]).then(|| separated(a, b))?;
    let letters = tie_letters(standings.len(), |a, b| separated(a, b) == Some(false));
    standings.iter_mut().zip(letters).for_each(|(standing, ties)| standing.ties = ties);
    (0..standings.len()).map(|row| separated(0, row)).collect()
}
