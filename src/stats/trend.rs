//! Detecting drops in a series of estimates: in one step, or as a slow drift.

use std::ops::Range;

use super::z_for;

/// The share of flat series in which a drop is found, and likewise a drift.
const LEVEL: f64 = 0.01;
const SHORTEST_DRIFT: usize = 5;

/// An estimate in which more is better, with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct TrendPoint {
    pub value: f64,
    pub error: f64,
}

/// A loss of strength from one point to a later one.
#[derive(Clone, Copy, Debug)]
pub struct Fall {
    pub from: usize,
    pub to: usize,
    pub size: TrendPoint,
}

#[derive(Debug, Default)]
pub struct Trend {
    pub drops: Vec<Fall>,
    pub drifts: Vec<Fall>,
}

impl Trend {
    /// A drift is sought between the clear steps, so that a drop is not reported twice.
    pub fn of(points: &[TrendPoint]) -> Self {
        let mut trend = Self::default();
        let mut stretches = Vec::new();
        let mut start = 0;
        for to in 1..points.len() {
            let value = points[to - 1].value - points[to].value;
            let size = TrendPoint { value, error: points[to - 1].error.hypot(points[to].error) };
            if value.abs() > threshold(points.len() - 1) * size.error {
                trend.drops.extend((value > 0.0).then_some(Fall { from: to - 1, to, size }));
                stretches.push(start..to);
                start = to;
            }
        }
        stretches.push(start..points.len());
        for stretch in stretches {
            let falls = windows(stretch, SHORTEST_DRIFT).map(|window| Fall {
                from: window.start,
                to: window.end - 1,
                size: fitted_fall(&points[window]),
            });
            trend.drifts.extend(clearest(falls.collect()));
        }
        trend
    }
}

/// The loss over some `steps`, each of which was measured against the one before.
pub fn summed_fall(steps: &[TrendPoint]) -> Option<Fall> {
    let falls = windows(0..steps.len(), 2).map(|window| {
        let own = &steps[window.clone()];
        let value = -own.iter().map(|step| step.value).sum::<f64>();
        let error = own.iter().map(|step| step.error.powi(2)).sum::<f64>().sqrt();
        Fall { from: window.start, to: window.end - 1, size: TrendPoint { value, error } }
    });
    clearest(falls.collect())
}

/// How many errors a fall must measure to be the clearest of so many.
fn threshold(tests: usize) -> f64 {
    z_for(2.0 * LEVEL / tests as f64)
}

/// A stretch, its later half, and so on, so that a long flat past can't hide a recent drift.
fn windows(stretch: Range<usize>, shortest: usize) -> impl Iterator<Item = Range<usize>> {
    let lengths = std::iter::successors(Some(stretch.len()), |length| Some(length / 2));
    let lengths = lengths.take_while(move |&length| length >= shortest);
    lengths.map(move |length| stretch.end - length..stretch.end)
}

fn clearest(mut falls: Vec<Fall>) -> Option<Fall> {
    let threshold = threshold(falls.len().max(1));
    falls.retain(|fall| fall.size.value > threshold * fall.size.error);
    let errors = |fall: &Fall| fall.size.value / fall.size.error;
    falls.into_iter().max_by(|a, b| errors(a).total_cmp(&errors(b)))
}

/// How far the least-squares line falls. Its error is that of the points, or of their scatter
/// about the line if that is more.
fn fitted_fall(points: &[TrendPoint]) -> TrendPoint {
    let n = points.len() as f64;
    let placed = || points.iter().enumerate().map(|(x, point)| (x as f64 - (n - 1.0) / 2.0, point));
    let spread: f64 = placed().map(|(x, _)| x * x).sum();
    // Measuring from the first keeps rounding from giving equal values a slope.
    let height = |point: &TrendPoint| point.value - points[0].value;
    let mean = points.iter().map(height).sum::<f64>() / n;
    let slope = placed().map(|(x, point)| x * height(point)).sum::<f64>() / spread;
    let stated = placed().map(|(x, point)| (x * point.error / spread).powi(2)).sum::<f64>();
    let misfit: f64 = placed().map(|(x, point)| (height(point) - mean - slope * x).powi(2)).sum();
    let error = stated.max(misfit / (n - 2.0) / spread).sqrt();
    TrendPoint { value: -slope * (n - 1.0), error: error * (n - 1.0) }
}

#[cfg(test)]
mod tests {
    use topseed_games::Rng;

    use super::*;

    /// Elo ratings from this many games against one opponent, one for each true strength.
    fn history(strengths: impl Iterator<Item = f64>, games: u32, rng: &mut Rng) -> Vec<TrendPoint> {
        const ELO: f64 = 400.0 / std::f64::consts::LN_10;
        let measure = |strength: f64| {
            let chance = 1.0 / (1.0 + (-strength / ELO).exp());
            let wins = (0..games).filter(|_| rng.fraction() < chance).count() as f64;
            let losses = f64::from(games) - wins;
            let error = ELO * (1.0 / wins + 1.0 / losses).sqrt();
            TrendPoint { value: ELO * (wins / losses).ln(), error }
        };
        strengths.map(measure).collect()
    }

    /// Of 500 histories of 20 commits, how many show a drift, and how many a drop.
    fn flagged(strength: impl Fn(f64) -> f64) -> [usize; 2] {
        let mut rng = Rng::new(1);
        let mut found = [0, 0];
        for _ in 0..500 {
            let strengths = (0..20).map(|commit| strength(f64::from(commit)));
            let trend = Trend::of(&history(strengths, 400, &mut rng));
            found[0] += usize::from(!trend.drifts.is_empty());
            found[1] += usize::from(!trend.drops.is_empty());
        }
        println!("{found:?} of 500");
        found
    }

    #[test]
    fn a_drift_of_5_elo_a_commit_is_flagged_and_a_flat_or_rising_history_is_not() {
        assert!(flagged(|commit| -5.0 * commit)[0] >= 490);
        assert!(flagged(|_| 0.0).iter().all(|&found| found <= 10));
        assert!(flagged(|commit| 5.0 * commit).iter().all(|&found| found <= 10));
    }

    #[test]
    fn one_large_step_is_a_drop_and_no_drift() {
        let [drifts, drops] = flagged(|commit| if commit < 12.0 { 100.0 } else { -60.0 });
        assert!(drifts <= 15 && drops >= 490);
    }

    #[test]
    fn a_long_flat_past_does_not_hide_a_recent_drift() {
        let strengths = (0..320).map(|commit| -5.0 * f64::from(commit - 300).max(0.0));
        let trend = Trend::of(&history(strengths, 400, &mut Rng::new(2)));
        assert!(matches!(trend.drifts[..], [Fall { from: 240.., to: 319, .. }]), "{trend:?}");
    }

    #[test]
    fn small_steps_against_the_last_version_add_up() {
        let steps = [TrendPoint { value: -10.0, error: 10.0 }; 20];
        assert_eq!(summed_fall(&steps).map(|fall| fall.size.value), Some(200.0));
        assert!(summed_fall(&steps[..3]).is_none());
    }
}
