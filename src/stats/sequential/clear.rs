//! A betting test (an e-process) for scores. It decides clear cases early, where the main test's
//! cautious variance would wait.
//!
//! It bets on each deal's evidence. Unless the evidence is positive on average, the chance that the
//! winnings ever multiply by 100 is at most 1%, however many looks are taken.

/// These many first deals only show how large the evidence can be.
const FIRST_DEALS: f64 = 10.0;
/// Of a test's risk, the share that this rule may add.
pub const SHARE_OF_RISK: f64 = 0.2;

#[derive(Clone, Debug, Default)]
pub struct Bet {
    deals: f64,
    largest: f64,
    /// The logarithm of the winnings.
    sum: f64,
    highest_sum: f64,
}

impl Bet {
    /// `loss` is what a deal could cost that is worse than any so far. It is fixed before the deal.
    pub fn add(&mut self, evidence: f64, loss: f64) {
        self.deals += 1.0;
        let bound = loss.max(2.0 * self.largest);
        if self.deals > FIRST_DEALS && bound > 0.0 {
            self.sum += (evidence / bound).max(-1.0).ln_1p();
            self.highest_sum = self.highest_sum.max(self.sum);
        }
        self.largest = self.largest.max(evidence.abs());
    }

    pub fn is_won(&self, risk: f64) -> bool {
        self.highest_sum >= goal(risk)
    }

    /// The deals still needed at the rate so far. Infinite if that rate never decides, or is not
    /// known yet.
    pub fn deals_to_go(&self, risk: f64) -> f64 {
        if self.sum <= 0.0 || self.deals < 3.0 * FIRST_DEALS {
            return f64::INFINITY;
        }
        (goal(risk) - self.sum) * (self.deals - FIRST_DEALS) / self.sum
    }
}

fn goal(risk: f64) -> f64 {
    -(SHARE_OF_RISK * risk).ln()
}
