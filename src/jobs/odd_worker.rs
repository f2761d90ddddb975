//! Making sure that a pass is not the doing of one worker.
//!
//! A check may be decided before its games can show an odd worker. So while there is a doubt, the
//! workers play on. Those games count for nothing else, so the verdict is that of one machine.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Setup;
use crate::base::error::Result;
use crate::base::interrupt;
use crate::base::notice::GameNotice;
use crate::model::schedule::OneRound;
use crate::play::driver::{self, DriverSettings, Sink};
use crate::play::remote::WorkerAudit;
use crate::stats::workers::further_rounds;

impl Setup {
    /// The worker that stands out, if one does, after a pass on the first so many `deals`, which the
    /// `audit` has seen.
    pub fn find_odd_worker(
        &self,
        audit: &mut WorkerAudit,
        deals: u64,
        threads: Option<usize>,
    ) -> Result<Option<GameNotice>> {
        let settings = DriverSettings { trial_games: 0, ..self.settings(threads) };
        let at_work = || self.remote.as_ref().map(|remote| remote.at_work()).unwrap_or_default();
        let play = |deals: &[u64], sink: &mut dyn Sink| {
            self.remote.iter().for_each(|remote| remote.free_deals());
            let games =
                Vec::from_iter(deals.iter().flat_map(|&deal| self.schedule.fixtures_of(deal)));
            driver::run(&mut OneRound::of(games.into_iter()), &self.arena, &mut [sink], settings)
        };
        let mut first = deals;
        for size in further_rounds(deals) {
            if interrupt::requested() || !audit.is_in_doubt(deals, &at_work()) {
                break;
            }
            play(&self.further_deals(first, size), audit)?;
            first += size;
        }
        match (audit.odd_worker(), audit.handover(&at_work())) {
            (None, Some(mut handover)) => {
                for _ in (0..handover.rounds).take_while(|_| !interrupt::requested()) {
                    play(&handover.deals.clone(), &mut handover)?;
                }
                Ok(handover.audit.odd_worker())
            }
            (odd_worker, _) => Ok(odd_worker),
        }
    }

    /// Up to so many deals from `first` on. Once the schedule has run out, they are earlier ones,
    /// shuffled so that they go to other workers.
    fn further_deals(&self, first: u64, size: u64) -> Vec<u64> {
        if first + size <= self.schedule.deals() {
            return Vec::from_iter(first..first + size);
        }
        let mut deals = Vec::from_iter(0..self.schedule.deals());
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        deals.sort_by_cached_key(|&deal| hasher.hash_one((first, deal)));
        deals.truncate(size as usize);
        deals
    }
}
