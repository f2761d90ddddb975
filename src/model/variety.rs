//! Detecting runs in which the same few games repeat.

use super::Trace;

/// What makes one deal differ from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VarietySource {
    /// From openings, from the agents, or from who knows where. Other positions remain untried.
    #[default]
    Positions,
    /// From the game's own cards or dice. If few hands exist, they repeat at their true odds.
    Chance,
}

/// Counts different games, but only until there are enough to draw a conclusion from.
#[derive(Clone, Debug, Default)]
pub struct DistinctGames {
    traces: Vec<Trace>,
    untraced: bool,
}

impl DistinctGames {
    pub const ENOUGH: usize = 10;
    /// The number of deals after which too few different games cause a warning.
    pub const TELLING_DEALS: u32 = 20;

    #[inline]
    pub fn see(&mut self, trace: Option<Trace>) {
        match trace {
            None => self.untraced = true,
            Some(trace) if self.traces.len() < Self::ENOUGH && !self.traces.contains(&trace) => {
                self.traces.push(trace);
            }
            Some(_) => {}
        }
    }

    /// The number of different games, if it is known to be too small.
    pub fn too_few(&self) -> Option<usize> {
        (!self.untraced && self.traces.len() < Self::ENOUGH).then_some(self.traces.len())
    }

    /// The same, if these many deals should have given more.
    pub fn too_few_for(&self, deals: u64) -> Option<usize> {
        self.too_few().filter(|_| deals >= Self::TELLING_DEALS.into())
    }
}
