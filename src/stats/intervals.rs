//! 95% intervals and the distributions behind them.

use std::f64::consts::SQRT_2;

use statrs::function::beta::{beta_reg, inv_beta_reg};
use statrs::function::erf::{erfc, erfc_inv};

/// The normal distribution's 97.5% point.
const Z95: f64 = 1.959_963_984_540_054;

/// Past this many degrees of freedom, series around the normal distribution are exact to about
/// eight digits, while the incomplete beta function gets slow and loses digits.
const NEARLY_NORMAL: f64 = 1000.0;

/// A 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// None if an end overflows.
    pub fn around(centre: f64, margin: f64) -> Option<Self> {
        let low = centre - margin;
        let high = centre + margin;
        (low.is_finite() && high.is_finite()).then_some(Self { low, high })
    }
}

/// The 97.5% quantile of Student's t, with these degrees of `freedom`: the normal distribution's if
/// they are infinite. With none, the spread is unknown.
pub fn t_quantile(freedom: f64) -> f64 {
    if freedom < 1.0 {
        return f64::INFINITY;
    }
    if freedom < NEARLY_NORMAL {
        let x = inv_beta_reg(freedom / 2.0, 0.5, 0.05);
        return (freedom * (1.0 - x) / x).sqrt();
    }
    let square = Z95 * Z95;
    let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
    Z95 * (1.0 + ((square + 1.0) / 4.0 + second / freedom) / freedom)
}

/// The two-sided p-value of Student's `t`. With infinite `freedom` it is the normal distribution's.
pub fn p_value(t: f64, freedom: f64) -> f64 {
    if t.is_nan() || freedom < 1.0 {
        return 1.0;
    }
    if (t * t).is_infinite() {
        return 0.0;
    }
    if freedom < NEARLY_NORMAL {
        return beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t));
    }
    let z = if freedom.is_finite() {
        let a = freedom - 0.5;
        let y = a * (t * t / freedom).ln_1p();
        y.sqrt() * (1.0 + (y + 3.0) / (48.0 * a * a))
    } else {
        t.abs()
    };
    erfc(z / SQRT_2)
}

/// The normal deviate whose two-sided p-value is `p`.
pub fn z_for(p: f64) -> f64 {
    SQRT_2 * erfc_inv(p)
}

/// The mean of `values`, and its t interval if there are two or more.
pub fn t_interval(values: &[f64]) -> (f64, Option<Interval>) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    if values.len() < 2 {
        return (mean, None);
    }
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0);
    (mean, Interval::around(mean, t_quantile(n - 1.0) * (variance / n).sqrt()))
}

/// Wilson's interval for a rate, which has a width even at 0% and 100%. `n` is positive.
pub fn wilson(successes: f64, n: f64) -> Interval {
    let square = Z95 * Z95;
    let margin = Z95 * (successes * (n - successes) / n + square / 4.0).sqrt();
    let end = |margin: f64| (successes + square / 2.0 + margin) / (n + square);
    // Rounding must not push an end past a rate of exactly 0 or 1.
    Interval {
        low: if successes > 0.0 { end(-margin) } else { 0.0 },
        high: if successes < n { end(margin) } else { 1.0 },
    }
}
