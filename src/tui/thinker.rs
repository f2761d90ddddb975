//! Agents on a thread of their own, so that the screen never waits for one.
//!
//! The thread has its own session, which is fed the same tokens as the one on the screen.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use topseed_agents::{Cause, Fault};

use crate::play::{Choice, Host};

/// An agent, by its index in the config, in its seat.
pub struct Seating {
    pub agent: usize,
    pub seat: usize,
    pub seed: u64,
}

/// A move, or the seat that forfeits and why.
pub type Answer = Result<Choice, (usize, Fault)>;

enum Request {
    Apply(String),
    Choose(usize),
    Finish(Vec<f64>),
}

pub struct Thinker {
    requests: Sender<Request>,
    answers: Receiver<Answer>,
    thread: Option<JoinHandle<()>>,
    is_thinking: bool,
    is_finishing: bool,
}

impl Thinker {
    pub fn start(host: Arc<dyn Host>, seatings: Vec<Seating>) -> Self {
        let ((requests, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
        let thread = Some(thread::spawn(move || serve(host, seatings, &inbox, &outbox)));
        Self { requests, answers, thread, is_thinking: false, is_finishing: false }
    }

    pub fn tell(&self, token: &str) {
        self.send(Request::Apply(token.into()));
    }

    /// Asks for the move of the seat whose turn it is, unless that has been asked already, and
    /// waits no longer than `wait` for it.
    pub fn answer(&mut self, seat: usize, wait: Duration) -> Option<Answer> {
        if !self.is_thinking {
            self.send(Request::Choose(seat));
        }
        let answer = match self.answers.recv_timeout(wait) {
            Ok(answer) => Some(answer),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err((seat, Cause::Panic.fault("its thread has ended"))))
            }
        };
        self.is_thinking = answer.is_none();
        answer
    }

    pub fn finish(&mut self, scores: Vec<f64>) {
        self.is_finishing = true;
        self.send(Request::Finish(scores));
    }

    /// If the thread has ended, `answer` reports it.
    fn send(&self, request: Request) {
        let _ = self.requests.send(request);
    }
}

/// Agents get to hear the end of a finished game. Nobody waits for those of an abandoned one.
impl Drop for Thinker {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take().filter(|_| self.is_finishing) {
            let _ = thread.join();
        }
    }
}

fn serve(
    host: Arc<dyn Host>,
    seatings: Vec<Seating>,
    requests: &Receiver<Request>,
    answers: &Sender<Answer>,
) {
    let mut session = host.session();
    let joined = seatings.into_iter().try_for_each(|Seating { agent, seat, seed }| {
        session.join(agent, seat, seed).map_err(|fault| (seat, fault))
    });
    for request in requests {
        match request {
            Request::Apply(token) => {
                session.apply(&token).expect("the rules took this token on the screen");
            }
            Request::Choose(seat) => {
                let choose = |()| session.choose(None).map_err(|fault| (seat, fault));
                let _ = answers.send(joined.clone().and_then(choose));
            }
            Request::Finish(scores) => return session.finish(&scores),
        }
    }
}
