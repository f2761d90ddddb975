//! What a job and its workers say to each other: one line of JSON for each message.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::invocation;
use crate::external::fingerprint;
use crate::model::schedule::Fixture;
use crate::model::{AgentId, Cause, Effort, GameResult, Measure, SeatResult, Trace};
use crate::play::{GameDetails, Played};

/// Comes before each message, since a login script or an agent may print to the same stream.
const MARK: &str = "@topseed ";

/// The number of an arena or a game, unique within a job.
pub type Serial = u64;

#[derive(Serialize, Deserialize)]
pub enum WorkerRequest {
    Start {
        threads: usize,
        folder: PathBuf,
    },
    Load {
        arena: Serial,
        spec: serde_json::Value,
    },
    /// Starts the agents of these games, and plays none.
    Prepare {
        arena: Serial,
        games: Vec<GameOrder>,
    },
    Play {
        arena: Serial,
        games: Vec<GameOrder>,
    },
    /// Drops the games that have not ended.
    Cancel,
    Unload {
        arena: Serial,
    },
    Ping,
}

#[derive(Serialize, Deserialize)]
pub enum WorkerReply {
    /// Every release must keep this one's form, so that another build is refused by name.
    Hello {
        build: String,
        cores: usize,
    },
    Loaded {
        arena: Serial,
    },
    Prepared {
        arena: Serial,
    },
    Played {
        game: Serial,
        micros: u64,
        played: Box<PlayedMessage>,
    },
    Log {
        arena: Serial,
        name: String,
        bytes: Vec<u8>,
    },
    /// A whole file of `keep_outputs`, by its path within a run's folder.
    Output {
        arena: Serial,
        name: String,
        bytes: Vec<u8>,
    },
    Unloaded {
        arena: Serial,
    },
    Pong,
    /// The worker can't go on.
    Failed(String),
}

/// The version of this program, and a hash of its file.
pub fn build() -> &'static str {
    static BUILD: LazyLock<String> = LazyLock::new(|| {
        let file = invocation::executable().unwrap_or_default().to_string_lossy().into_owned();
        let hash = fingerprint(std::slice::from_ref(&file), "".as_ref()).remove(&file);
        format!("{} ({})", env!("CARGO_PKG_VERSION"), hash.unwrap_or_default())
    });
    &BUILD
}

pub fn encode(message: &impl Serialize) -> String {
    // A path that isn't UTF-8 leaves no JSON, which the other side then reports.
    format!("{MARK}{}\n", serde_json::to_string(message).unwrap_or_default())
}

/// None for a line that holds no message.
pub fn decode<T: DeserializeOwned>(line: &[u8]) -> Option<serde_json::Result<T>> {
    let start = memchr::memmem::find(line, MARK.as_bytes())?;
    Some(serde_json::from_slice(&line[start + MARK.len()..]))
}

#[derive(Serialize, Deserialize)]
pub struct GameOrder {
    pub serial: Serial,
    pub record: bool,
    id: u64,
    deal: u32,
    agents: Vec<AgentId>,
}

impl GameOrder {
    pub fn new(serial: Serial, Fixture { id, deal, agents }: &Fixture, record: bool) -> Self {
        Self { serial, record, id: *id, deal: *deal, agents: agents.to_vec() }
    }

    pub fn fixture(&self) -> Fixture {
        Fixture { id: self.id, deal: self.deal, agents: self.agents.iter().copied().collect() }
    }
}

/// A [`Played`]. Its numbers travel as their bits, since JSON has no NaN.
#[derive(Serialize, Deserialize)]
pub struct PlayedMessage {
    seats: Vec<(AgentId, u64, Option<String>)>,
    measure: Measure,
    capped: bool,
    moves: Option<u32>,
    trace: Option<u64>,
    metrics: Vec<u64>,
    effort: Vec<[u64; 3]>,
    details: Option<Box<GameDetails>>,
}

impl From<Played> for PlayedMessage {
    fn from(Played { result, effort, details }: Played) -> Self {
        // Every field is named, so that a new one can't be forgotten here.
        let GameResult {
            id: _,
            deal: _,
            seating: _,
            seats,
            measure,
            capped,
            moves,
            trace,
            metrics,
        } = result;
        let seat = |SeatResult { agent, score, fault }| {
            (agent, f64::to_bits(score), fault.map(|cause: Cause| cause.name().into()))
        };
        Self {
            seats: seats.into_iter().map(seat).collect(),
            measure,
            capped,
            moves,
            trace: trace.map(|trace| trace.0),
            metrics: metrics.into_iter().map(f64::to_bits).collect(),
            effort: effort
                .into_iter()
                .map(|Effort { moves, nanos, work }| [moves, nanos, work])
                .collect(),
            details,
        }
    }
}

impl PlayedMessage {
    /// Whether an agent forfeited, or a referee failed.
    pub fn has_fault(&self) -> bool {
        self.seats.iter().any(|(_, _, fault)| fault.is_some())
            || self.details.as_ref().is_some_and(|details| details.failure.is_some())
    }

    pub fn played(self, fixture: &Fixture) -> Played {
        if !self.seats.iter().map(|seat| seat.0).eq(fixture.agents.iter().copied()) {
            let failure = Some("its worker sent the result of other agents".into());
            let details = Some(Box::new(GameDetails { failure, ..GameDetails::default() }));
            return Played { result: fixture.result(), details, ..Played::default() };
        }
        let seat = |(agent, score, fault): (_, _, Option<String>)| SeatResult {
            agent,
            score: f64::from_bits(score),
            fault: fault.and_then(|name| Cause::named(name.as_bytes())),
        };
        let result = GameResult {
            seats: self.seats.into_iter().map(seat).collect(),
            measure: self.measure,
            capped: self.capped,
            moves: self.moves,
            trace: self.trace.map(Trace),
            metrics: self.metrics.into_iter().map(f64::from_bits).collect(),
            ..fixture.result()
        };
        let effort =
            self.effort.into_iter().map(|[moves, nanos, work]| Effort { moves, nanos, work });
        Played { result, effort: effort.collect(), details: self.details }
    }
}

#[test]
fn a_result_with_other_seats_than_its_games_is_a_failed_game() {
    let game = |agents: &[AgentId]| Fixture { id: 0, deal: 0, agents: agents.into() };
    let sent =
        |agents| PlayedMessage::from(Played { result: game(agents).result(), ..Played::default() });
    assert_eq!(sent(&[0, 1]).played(&game(&[0, 1])).failure(), None);
    for agents in [&[][..], &[1, 0], &[0, 1, 7]] {
        assert!(sent(agents).played(&game(&[0, 1])).failure().is_some());
    }
}
