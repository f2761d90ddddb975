//! The mean of a metric, summed exactly and in constant memory.
//!
//! A running sum of floats would round differently for each order of the games. Values with the
//! same sign and power of two differ only in a whole number, whose sum is exact.

use std::collections::BTreeMap;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const FRACTION: u64 = (1 << FRACTION_BITS) - 1;

/// Bins by the bits of a signed power of two.
#[derive(Clone, Debug, Default)]
pub struct Metric(BTreeMap<u64, Bin>);

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    count: u64,
    fractions: u128,
}

impl Metric {
    pub(super) fn add(&mut self, value: f64) {
        if value.is_finite() {
            let bin = self.0.entry(value.to_bits() & !FRACTION).or_default();
            bin.count += 1;
            bin.fractions += u128::from(value.to_bits() & FRACTION);
        }
    }

    /// Each power of two, with the number of values from it up to the next.
    pub fn powers(&self) -> impl Iterator<Item = (f64, u64)> {
        self.0.iter().map(|(&power, bin)| (f64::from_bits(power), bin.count))
    }

    /// The number of games in which the value is known.
    pub fn count(&self) -> u64 {
        self.0.values().map(|bin| bin.count).sum()
    }

    pub fn mean(&self) -> Option<f64> {
        let sums = self.0.iter().map(|(&power, bin)| {
            f64::from_bits(power) * (bin.count as f64 + bin.fractions as f64 * f64::EPSILON)
        });
        Some(sums.sum::<f64>() / self.count() as f64).filter(|mean| mean.is_finite())
    }
}
