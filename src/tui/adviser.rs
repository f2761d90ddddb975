//! A hint: a fresh agent's move, found on a thread of its own so that the screen never waits.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use topseed_agents::{Cause, Fault};

use super::LiveGame;
use crate::model::AgentId;
use crate::play::{Session, seeds};

pub struct HintSearch(Receiver<Result<String, Fault>>);

impl HintSearch {
    /// Seats an agent in the person's place, and shows it the game so far.
    pub fn ask(live: &LiveGame, agent: AgentId, seat: usize) -> Self {
        let mut session = live.setup.arena.clone().session();
        let seed = seeds::agent(live.setup.config.seed, live.setup.deal, seat);
        let tokens: Vec<_> = live.record.tokens().map(String::from).collect();
        let (sender, answer) = mpsc::channel();
        std::thread::spawn(move || {
            let joined = session.join(agent, seat, seed);
            let advice = joined.and_then(|()| advise(session.as_mut(), &tokens));
            let finished = session.finish(&session.scores());
            let _ = sender.send(advice.and_then(|advice| finished.map(|()| advice)));
        });
        Self(answer)
    }

    /// The move's token, once there is one.
    pub fn answer(&self) -> Option<Result<String, Fault>> {
        match self.0.try_recv() {
            Ok(answer) => Some(answer),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err(Cause::Panic.fault("its thread has ended")))
            }
        }
    }
}

fn advise(session: &mut dyn Session, tokens: &[String]) -> Result<String, Fault> {
    tokens.iter().try_for_each(|token| session.apply(token)).map_err(Fault::new)?;
    Ok(session.choose(None)?.token)
}
