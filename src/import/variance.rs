//! Whether scores depend on something, such as their file or a column: an analysis of variance.

use rustc_hash::FxHashMap;
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

/// Scores in groups, such as each agent's, and of several kinds within a group.
#[derive(Default)]
pub struct ScoresByKind {
    /// By group and kind: the count of scores, their sum, and the sum of their squares.
    sums: FxHashMap<(u64, usize), [f64; 3]>,
    /// Whether some score is finer than a half.
    are_fine: bool,
}

impl ScoresByKind {
    pub fn add(&mut self, group: u64, kind: usize, score: f64, times: f64) {
        let [count, sum, squares] = self.sums.entry((group, kind)).or_default();
        self.are_fine |= (2.0 * score).fract() != 0.0;
        *count += times;
        *sum += times * score;
        *squares += times * score * score;
    }

    /// Whether the kinds differ beyond chance: clearly in one group, or a little in many.
    /// `risk` is how often chance alone may pass for that.
    pub fn differ(&self, risk: f64) -> bool {
        let mut groups = FxHashMap::<u64, Vec<[f64; 3]>>::default();
        for (&(group, _), &sums) in self.sums.iter().filter(|(_, sums)| sums[0] > 0.0) {
            groups.entry(group).or_default().push(sums);
        }
        let tests = Vec::from_iter(groups.values().filter_map(|kinds| self.p_value(kinds)));
        // Fisher's way to combine p-values.
        let (count, joint) = (tests.len() as f64, tests.iter().map(|p| -2.0 * p.ln()).sum());
        tests.iter().any(|p| p * count < risk)
            || ChiSquared::new(2.0 * count).is_ok_and(|chance| chance.sf(joint) < risk)
    }

    fn p_value(&self, kinds: &[[f64; 3]]) -> Option<f64> {
        let [count, sum, squares] =
            [0, 1, 2].map(|at| kinds.iter().map(|own| own[at]).sum::<f64>());
        let explained: f64 = kinds.iter().map(|[count, sum, _]| sum * sum / count).sum();
        let (between, within) = (explained - sum * sum / count, squares - explained);
        let degrees = [kinds.len() as f64 - 1.0, count - kinds.len() as f64];
        // Coarse scores are often equal by chance, so a few wins in a row must not look exact.
        let noise = if self.are_fine { 0.0 } else { 0.25 };
        let ratio = between / degrees[0] * degrees[1] / within.max(noise + 1e-12 * squares);
        let chance = FisherSnedecor::new(degrees[0], degrees[1]).ok()?;
        (degrees[1] > 3.0 && ratio.is_finite()).then(|| chance.sf(ratio.clamp(1e-9, 1e12)))
    }
}
