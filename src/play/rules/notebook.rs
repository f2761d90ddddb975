//! Collecting the evals, notes and times of one game's moves.

use std::time::Duration;

use topseed_agents::Notes;

use crate::base::limits::{NOTE_BYTES_IN_A_GAME, NOTED_MOVES};
use crate::model::MoveNote;

/// A game in which no agent says anything keeps its times only if a move takes this long.
const TELLING_MS: f64 = 0.1;

pub struct NoteCollector {
    keeps_all_times: bool,
    moves: Vec<MoveNote>,
    /// The seats of the moves so far, for as long as nothing is known of any.
    silent: Vec<u8>,
    /// How many more bytes of text are kept.
    room: usize,
}

impl NoteCollector {
    /// With other programs at the table, every move's time is kept.
    pub fn new(keeps_all_times: bool) -> Self {
        Self { keeps_all_times, moves: Vec::new(), silent: Vec::new(), room: NOTE_BYTES_IN_A_GAME }
    }

    /// Takes what the mover has said. `time` is None for a move that no agent chose.
    #[inline]
    pub fn add(&mut self, seat: usize, said: Option<&mut Notes>, time: Option<Duration>) {
        if self.moves.len() + self.silent.len() >= NOTED_MOVES {
            return;
        }
        let ms = time.map(|time| time.as_micros() as f64 / 1e3);
        let said = said.filter(|notes| **notes != Notes::default());
        let is_telling = self.keeps_all_times || ms.is_some_and(|ms| ms >= TELLING_MS);
        if self.moves.is_empty() && said.is_none() && !is_telling {
            return self.silent.push(seat as u8);
        }
        let unknown = |seat: u8| MoveNote { seat: seat.into(), ..MoveNote::default() };
        self.moves.extend(self.silent.drain(..).map(unknown));
        let mut own = MoveNote::new(seat, said.map(std::mem::take).unwrap_or_default());
        if own.note.len() > self.room {
            own.note = own.note[..own.note.floor_char_boundary(self.room)].into();
        }
        self.room -= own.note.len();
        self.moves.push(MoveNote { ms, ..own });
    }

    pub fn close(self) -> Vec<MoveNote> {
        self.moves
    }
}

#[test]
fn text_past_the_limit_takes_no_memory() {
    let mut collector = NoteCollector::new(false);
    for _ in 0..300 {
        let mut notes = Notes::default();
        notes.add_note(&"x".repeat(16_000));
        collector.add(0, Some(&mut notes), None);
    }
    let notes = Vec::from_iter(collector.close().into_iter().map(|it| it.note));
    assert_eq!(notes.iter().map(String::len).sum::<usize>(), NOTE_BYTES_IN_A_GAME);
    assert_eq!((notes.len(), notes[299].capacity()), (300, 0));
}
