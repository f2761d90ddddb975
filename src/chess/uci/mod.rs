//! The agent `uci`: a chess engine, asked for each move over the Universal Chess Interface.
//!
//! It knows chess only by its tokens, which are UCI's moves, and by the `fen` of a written state.

pub mod options;
pub mod replies;
mod settings;

use std::sync::Arc;
use std::time::Duration;

use topseed_agents::{Agent, Cause, Context, Event, Fault};
use topseed_games::{Game, tokens};

use self::replies::SearchInfo;
pub use self::settings::EngineSettings;
use self::settings::expect;
use crate::external::exchange::ask_until;
use crate::external::protocol::quote;
use crate::external::{BotError, BotPool, Deadline, MoveTimer, Process};

/// How long an engine that has lost on time gets to stop, before it is replaced.
const STOP_LIMIT: Duration = Duration::from_millis(500);

pub struct Engine<G: Game> {
    bots: Arc<BotPool>,
    agent: usize,
    settings: Arc<EngineSettings>,
    timer: Arc<MoveTimer>,
    /// None before the game, and after a fault.
    process: Option<Process>,
    /// The FEN that the game began with, unless it is the usual one.
    start: Option<String>,
    /// Chess960's back ranks.
    shuffle: Option<G::Chance>,
    /// The moves so far, each after a space.
    moves: String,
}

impl<G: Game> Engine<G> {
    pub fn new(
        bots: Arc<BotPool>,
        agent: usize,
        settings: Arc<EngineSettings>,
        timer: Arc<MoveTimer>,
    ) -> Self {
        Self {
            bots,
            agent,
            settings,
            timer,
            process: None,
            start: None,
            shuffle: None,
            moves: "".into(),
        }
    }

    fn position(&mut self, game: &G) -> String {
        if let Some(shuffle) = self.shuffle.take() {
            let mut state = game.start();
            game.resolve(&mut state, shuffle);
            self.start = super::fen(game, &state);
        }
        let start = self.start.as_ref().map_or("startpos".into(), |fen| format!("fen {fen}"));
        let heading = if self.moves.is_empty() { "" } else { " moves" };
        format!("position {start}{heading}{}\n", self.moves)
    }

    /// The engine's time runs from when it has been sent `go`.
    fn ask_for_move(
        &self,
        process: &mut Process,
        position: &str,
        search: &mut SearchInfo,
        context: &Context,
    ) -> Result<String, BotError> {
        let stop = || context.should_stop();
        let setting_up = Deadline::new(self.settings.move_limit, &stop);
        let go = self.settings.go(context.clock.as_ref());
        expect_no_move(process)?;
        // On a clock, waking up and reading the position must not cost the engine its time.
        let request = if context.clock.is_some() {
            expect(process, &format!("{position}isready\n"), "readyok", &setting_up, |_| {})?;
            go
        } else {
            format!("{position}{go}")
        };
        // Whatever goes wrong here shows in the wait for the reply.
        let _ = process.send(request.as_bytes(), &setting_up);
        self.timer.time(self.settings.move_limit, &stop, |deadline| {
            ask_until(process, b"", deadline, |line| search.read(line))
        })
    }

    /// Keeps an engine that was merely late, since starting one may take long.
    fn give_up(&self, mut process: Process, error: BotError) -> Fault {
        if error.cause == Cause::Timeout && stops(&mut process) {
            self.bots.processes.put_back(self.agent, process);
            return error.into();
        }
        error.ending(process).into()
    }
}

/// Whether an engine ends a search when it is told to.
pub fn stops_on_request(process: &mut Process) -> bool {
    let deadline = Deadline::new(STOP_LIMIT, &|| false);
    let has_begun = process.send(b"position startpos\ngo infinite\n", &deadline).is_ok();
    // An engine that polls its input misses a `stop` that it has already read with the `go`.
    std::thread::sleep(Duration::from_millis(200));
    has_begun && stops(process)
}

fn stops(process: &mut Process) -> bool {
    let deadline = Deadline::new(STOP_LIMIT, &crate::base::interrupt::requested);
    ask_until(process, b"stop\n", &deadline, |line| SearchInfo::default().read(line)).is_ok()
}

/// A second `bestmove` would be taken for the next move.
fn expect_no_move(process: &mut Process) -> Result<(), BotError> {
    let mut lines = process.unread().split(|&byte| byte == b'\n');
    match lines.find(|line| SearchInfo::default().read(line).is_some()) {
        Some(line) => Err(BotError::protocol(format!(
            "it printed {} unasked; answer each `go` with one `bestmove`",
            quote(line)
        ))),
        None => Ok(()),
    }
}

impl<G: Game> Agent<G> for Engine<G> {
    fn begin(&mut self, _game: &G, _seat: usize, context: &mut Context) -> Result<(), Fault> {
        let stop = || context.should_stop();
        self.process = Some(self.bots.processes.take(self.agent, &*self.settings, &stop)?);
        Ok(())
    }

    fn set_up(&mut self, token: &str) {
        self.start = Some(token.replace('_', " "));
    }

    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        let mut process = self.process.take().ok_or_else(|| Fault::new("its process has ended"))?;
        let position = self.position(game);
        let mut search = SearchInfo::default();
        let reply = self.ask_for_move(&mut process, &position, &mut search, context);
        context.work = context.work.saturating_add(search.nodes);
        let notes = context.notes();
        (notes.eval, notes.depth) = search.score().map(|score| (score.pawns, score.depth)).unzip();
        let action = reply.and_then(|token| {
            tokens::action(game, state, &token.to_ascii_lowercase()).ok_or_else(|| {
                let token = quote(token.as_bytes());
                BotError::new(Cause::Illegal, format!("it played {token}, which is not legal"))
            })
        });
        match action {
            Ok(action) => {
                self.process = Some(process);
                Ok(action)
            }
            Err(error) => Err(self.give_up(process, error)),
        }
    }

    fn observe(&mut self, event: Event<G>) {
        match event {
            Event::Chance(shuffle) => self.shuffle = Some(shuffle),
            _ => self.moves += &format!(" {event}"),
        }
    }
}

/// UCI has no message for the end of a game, so an engine between two moves is free for the next.
impl<G: Game> Drop for Engine<G> {
    fn drop(&mut self) {
        if let Some(process) = self.process.take() {
            self.bots.processes.put_back(self.agent, process);
        }
    }
}
