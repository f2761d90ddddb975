//! Telling whether two sets of scores can be those of one agent.

/// How many scores there are, their sum, and the sum of their squares.
#[derive(Clone, Copy, Default)]
pub struct Moments([f64; 3]);

impl Moments {
    pub fn add(&mut self, score: f64) {
        self.0 = [self.0[0] + 1.0, self.0[1] + score, self.0[2] + score * score];
    }

    /// Whether the means are over four standard errors apart, or more where scores are few.
    pub fn is_far_from(self, other: Self) -> bool {
        let [[count, sum, squares], [other_count, other_sum, other_squares]] = [self.0, other.0];
        let (mean, other_mean) = (sum / count, other_sum / other_count);
        let spread = squares - sum * mean + other_squares - other_sum * other_mean;
        let degrees = count + other_count - 2.0;
        let variance = (spread / degrees).max(1e-12 * squares) * (1.0 / count + 1.0 / other_count);
        degrees > 3.0 && (mean - other_mean).powi(2) > (16.0 + 60.0 / degrees) * variance
    }
}
