//! Whole tunings of an agent whose strength is a known function of its options.

use std::path::Path;

use serde_json::Value;
use topseed_agents::{Agent, Context, Fault};
use topseed_games::{Game, NoChance, Options, Turn};

use super::*;

/// Each seat names a number, and its score is that number.
struct Auction(usize);

impl Game for Auction {
    type State = Vec<u8>;
    type Action = u8;
    type Chance = NoChance;

    fn seats(&self) -> usize {
        self.0
    }

    fn start(&self) -> Vec<u8> {
        Vec::new()
    }

    fn turn(&self, bids: &Vec<u8>) -> Turn {
        if bids.len() < self.0 { Turn::Seat(bids.len()) } else { Turn::Over }
    }

    fn actions(&self, _: &Vec<u8>, out: &mut Vec<u8>) {
        out.extend_from_slice(&ALL_BIDS);
    }

    fn play(&self, bids: &mut Vec<u8>, bid: u8) {
        bids.push(bid);
    }

    fn score(&self, bids: &Vec<u8>, seat: usize) -> f64 {
        bids.get(seat).copied().unwrap_or(0).into()
    }

    fn write_state(&self, bids: &Vec<u8>) -> Value {
        bids.clone().into()
    }

    fn read_state(&self, _: &Value) -> Result<Vec<u8>, String> {
        Err("it is never read".into())
    }
}

const ALL_BIDS: [u8; 256] = {
    let mut bids = [0; 256];
    let mut bid = 0;
    while bid < 256 {
        bids[bid] = bid as u8;
        bid += 1;
    }
    bids
};

/// Bids its Elo plus Gumbel noise, so that the higher bid wins at the odds of the Elo gap.
#[derive(Clone)]
struct Bidder(f64);

impl Agent<Auction> for Bidder {
    fn choose(&mut self, _: &Auction, _: &Vec<u8>, context: &mut Context) -> Result<u8, Fault> {
        // Hashed with the Elo, since agents that differ at all soon have different luck.
        let luck = topseed_games::Rng::keyed([context.seed, self.0.to_bits(), 0, 0]).fraction();
        let noise = -(-luck.ln()).ln() * 400.0 / std::f64::consts::LN_10;
        Ok((100.0 + (self.0 + noise) / 10.0) as u8)
    }
}

const RANGES: &str = "a = { min = 0.0, max = 1.0 }, b = { min = -5.0, max = 5.0, start = 4.0 }, \
                      c = { min = 0.01, max = 100.0, log = true }, d = { min = 1, max = 21 }";

/// 0 at its best, and -150 at the start.
fn elo([a, b, c, d]: [f64; 4]) -> f64 {
    let offs = [(a - 0.8) / 0.3, (b + 1.0) / 5.0, c.log10() - 1.0, (d - 6.0) / 5.0];
    -37.5 * offs.iter().map(|off| off * off).sum::<f64>()
}

/// The values that a tuning finds, and its gain. The agent's Elo is `effect` times the usual.
fn tune(settings: &str, effect: f64, budget: u64, seed: u64) -> ([f64; 4], Gain) {
    let bidder = move |_: &Auction, options: &mut Options| {
        let mut values = [0.0; 4];
        for (value, name) in values.iter_mut().zip(["a", "b", "c", "d"]) {
            *value = options.get(name, "", 0.0)?;
        }
        // Options that do nothing still change its luck.
        Ok(Bidder((effect + 1e-9) * elo(values)))
    };
    let registry = Registry::new()
        .game("auction", "", |options| Ok(Auction(options.get("seats", "", 2)?)))
        .agent("bidder", "", bidder);
    let text =
        format!("seed = {seed}\n{settings}\n[agents]\nmine = {{ kind = 'bidder', {RANGES} }}");
    let config = Config::parse(text, Path::new("tune.toml")).unwrap();
    let tuning = Tuning::new(&registry, config, "mine", budget).unwrap();
    let found = tuning.search(None, Some(1), &mut ()).unwrap().unwrap();
    let test = crate::jobs::tournament::in_memory(&tuning.test(&found).unwrap(), Some(1), &mut ())
        .unwrap();
    (std::array::from_fn(|index| found.values[index]), Gain::of(test.summary()))
}

#[test]
fn twenty_thousand_games_climb_150_elo_to_within_20_of_the_best() {
    let tunings: Vec<_> = (0..20).map(|seed| tune("game = 'auction'", 1.0, 20_000, seed)).collect();
    let mut shortfalls: Vec<_> = tunings.iter().map(|(values, _)| -elo(*values)).collect();
    shortfalls.sort_by(f64::total_cmp);
    println!("Elo below the best: {shortfalls:.1?}");
    assert!(shortfalls[17] <= 20.0);
    assert!(
        tunings
            .iter()
            .all(|(_, gain)| gain.improved && (100.0..180.0).contains(&gain.difference.unwrap()))
    );
}

#[test]
fn options_that_do_nothing_are_seldom_credited_with_a_gain() {
    let claims =
        (0..200).filter(|&seed| tune("game = 'auction'", 0.0, 500, seed).1.improved).count();
    println!("{claims} of 200 claimed a gain");
    assert!(claims <= 10);
}

#[test]
fn it_climbs_in_solo_games_with_costs_and_at_larger_tables() {
    for (settings, effect) in [
        ("game = 'auction:seats=1'", 1.0),
        ("game = 'auction:seats=1'\nlower_is_better = true", -1.0),
        ("game = 'auction:seats=3'", 1.0),
        ("game = 'auction:seats=4'\nrank_by = 'score'", 1.0),
    ] {
        let (values, gain) = tune(settings, effect, 20_000, 1);
        assert!(elo(values) > -30.0 && gain.improved, "{settings}: {values:?}, {gain:?}");
    }
}
