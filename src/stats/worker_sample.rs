//! One quantity, such as an agent's score, on each deal, and how far a worker's deals stray from all.

use std::collections::BTreeMap;

/// Fewer deals of the other workers say too little about one.
const LEAST_OTHER_DEALS: f64 = 16.0;
/// In deals.
const LONG_CHECK: f64 = 750.0;
/// A trend may bend, so it is taken to explain so many times what a straight line does.
const BEND: f64 = 2.0;
/// And so many standard errors more.
const ERRORS_OF_A_TREND: f64 = 2.5;

#[derive(Default)]
pub struct WorkerSample {
    all: DealMoments,
    range: Option<[f64; 2]>,
    by_worker: BTreeMap<usize, DealMoments>,
}

/// Running moments of the deals' numbers and their values.
#[derive(Default)]
struct DealMoments {
    count: f64,
    mean_deal: f64,
    mean: f64,
    /// Sums of products of deviations: deal², deal × value, value².
    products: [f64; 3],
}

impl DealMoments {
    fn add(&mut self, deal: f64, value: f64) {
        self.count += 1.0;
        let [off_deal, off_value] = [deal - self.mean_deal, value - self.mean];
        self.mean_deal += off_deal / self.count;
        self.mean += off_value / self.count;
        self.products[0] += off_deal * (deal - self.mean_deal);
        self.products[1] += off_deal * (value - self.mean);
        self.products[2] += off_value * (value - self.mean);
    }

    fn variance(&self) -> f64 {
        self.products[2] / (self.count - 1.0)
    }
}

impl WorkerSample {
    pub fn add(&mut self, worker: usize, deal: u32, value: f64) {
        self.all.add(deal.into(), value);
        self.by_worker.entry(worker).or_default().add(deal.into(), value);
        let [low, high] = self.range.unwrap_or([value; 2]);
        self.range = Some([low.min(value), high.max(value)]);
    }

    pub fn workers(&self) -> impl Iterator<Item = usize> {
        self.by_worker.keys().copied()
    }

    /// The mean on a worker, and on the others.
    pub fn means(&self, worker: usize) -> [f64; 2] {
        let own = &self.by_worker[&worker];
        [own.mean, self.all.mean - self.excess(own) / (self.all.count - own.count)]
    }

    /// The oddest worker, if the surprise of the one that played the `latest` deal is past the
    /// `limit`. One odd worker makes all the others differ from the rest too, but by less.
    pub fn odd_worker(&self, latest: usize, limit: f64, may_drift: bool) -> Option<usize> {
        let stands_out =
            |own: &DealMoments| self.surprise(own) > limit && !(may_drift && self.is_trend(own));
        self.by_worker.get(&latest).filter(|own| stands_out(own))?;
        let odd = self.by_worker.iter().filter(|(_, own)| stands_out(own));
        Some(*odd.max_by(|a, b| self.surprise(a.1).total_cmp(&self.surprise(b.1)))?.0)
    }

    /// The workers that have too few deals beside them, or differ from the rest by over a standard
    /// error and move the mean by over a standard error of so many `deals`.
    pub fn in_doubt(&self, deals: f64) -> impl Iterator<Item = usize> {
        // A short check is cheap to prolong, so there half a standard error is enough.
        let variance = (deals / LONG_CHECK).clamp(0.25, 1.0) * self.all.variance();
        let doubted = self.by_worker.iter().filter(move |&(_, own)| {
            let (others, excess) = (self.all.count - own.count, self.excess(own));
            // A mean of equal scores is off by its rounding.
            let varies = self.range.is_some_and(|[low, high]| low < high);
            others < deals.min(LEAST_OTHER_DEALS)
                || varies
                    && excess.powi(2) > variance * own.count * others / self.all.count
                    && (excess / others).powi(2) > variance / deals
        });
        doubted.map(|(&worker, _)| worker)
    }

    /// How far a worker's sum is above its share of the whole.
    fn excess(&self, own: &DealMoments) -> f64 {
        own.count * (own.mean - self.all.mean)
    }

    /// Minus the logarithm of Bernstein's bound on the chance of so large an excess.
    fn surprise(&self, own: &DealMoments) -> f64 {
        let [low, high] = self.range.unwrap_or_default();
        if own.count == self.all.count || low == high {
            return 0.0;
        }
        let excess = self.excess(own).abs();
        let variance = own.count * (1.0 - own.count / self.all.count) * self.all.variance();
        let reach = (high - self.all.mean).max(self.all.mean - low);
        excess * excess / (2.0 * (variance + reach * excess / 3.0))
    }

    /// Whether a worker may differ from the rest only because its deals were earlier or later. The
    /// trend is fitted within each worker's own deals, so no gap between workers is part of it.
    fn is_trend(&self, own: &DealMoments) -> bool {
        let (mut slope, mut leverage, mut residuals, mut freedom) = (0.0, 0.0, 0.0, 0.0);
        for each in self.by_worker.values().filter(|each| each.products[0] > 0.0) {
            let ([of_deal, shared, of_value], share) = (each.products, each.count / self.all.count);
            slope += share * shared / of_deal;
            leverage += share * share / of_deal;
            residuals += (of_value - shared * shared / of_deal).max(0.0);
            freedom += each.count - 2.0;
        }
        let (gap, lateness) = (own.mean - self.all.mean, own.mean_deal - self.all.mean_deal);
        let explained = (gap.signum() * slope * lateness).max(0.0);
        let error = lateness.abs() * (leverage * residuals / f64::max(freedom, 1.0)).sqrt();
        gap.abs() <= BEND * explained + ERRORS_OF_A_TREND * error
    }
}
