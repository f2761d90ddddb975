//! Taking the advantage of a seat out of a comparison whose games were not evenly seated.
//!
//! Regressing the gain on a term for each seat gives, as its intercept, the gain with even seats.
//! That intercept is a weighted mean of the gains, and these are the weights. They sum to the number
//! of evenly seated observations that would be as precise. With two seats, the weighted mean is the
//! mean of the two seats' means.

use nalgebra::{DMatrix, DVector};

/// Less than this is rounding error.
const NOTHING: f64 = 1e-7;

/// For each game, `tilts` has its share of an observation, and for each seat how much more of it the
/// candidate had than the baseline. None if the seats can't be told from strength.
pub fn seat_weights<const SEATS: usize>(
    tilts: impl Iterator<Item = (f64, [f64; SEATS])> + Clone,
) -> Option<Vec<f64>> {
    let mut products = DMatrix::<f64>::zeros(SEATS, SEATS);
    let mut totals = DVector::<f64>::zeros(SEATS);
    for (share, tilt) in tilts.clone() {
        for (seat, &own) in tilt.iter().enumerate().filter(|(_, own)| **own != 0.0) {
            totals[seat] += share * own;
            tilt.iter()
                .enumerate()
                .for_each(|(other, theirs)| products[(seat, other)] += share * own * theirs);
        }
    }
    let smallest = 1e-12 * products.trace();
    let slopes = match totals.amax() < NOTHING {
        true => DVector::zeros(SEATS),
        false => products.svd(true, true).solve(&totals, smallest).ok()?,
    };
    let explained = |tilt: [f64; SEATS]| tilt.iter().zip(&slopes).map(|(a, b)| a * b).sum::<f64>();
    // With three seats or more, an odd seating can come out below 0, which no test takes.
    let weights: Vec<_> = tilts.map(|(_, tilt)| (1.0 - explained(tilt)).max(0.0)).collect();
    weights.iter().any(|&weight| weight > NOTHING).then_some(weights)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: (f64, [f64; 2]) = (1.0, [1.0, -1.0]);
    const SECOND: (f64, [f64; 2]) = (1.0, [-1.0, 1.0]);

    #[test]
    fn each_of_two_seats_gets_half_the_weight() {
        let weights = seat_weights([FIRST, FIRST, FIRST, SECOND].into_iter()).unwrap();
        for (weight, expected) in weights.into_iter().zip([0.5, 0.5, 0.5, 1.5]) {
            assert!((weight - expected).abs() < 1e-9, "{weight}");
        }
        assert_eq!(seat_weights([FIRST, SECOND, (1.0, [0.0; 2])].into_iter()).unwrap(), [1.0; 3]);
    }

    #[test]
    fn agents_that_never_change_seats_have_no_weight() {
        assert_eq!(seat_weights([SECOND; 50].into_iter()), None);
        assert_eq!(
            seat_weights([(1.0, [1.0, -1.0, 0.0]), (1.0, [1.0, 0.0, -1.0])].into_iter()),
            None
        );
    }
}
