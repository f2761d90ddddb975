//! What an agent says about a move: its eval, a note, and counts such as tokens.

/// The most text that one move's note keeps.
const NOTE_BYTES: usize = 16_384;
/// The longest name of a count.
const NAME_BYTES: usize = 60;

/// The annotations that an agent has added through its [`Context`](crate::Context). No other seat
/// ever sees them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Notes {
    /// How good the position is for the agent, on its own scale.
    pub eval: Option<f64>,
    /// How many moves ahead it looked.
    pub depth: Option<u32>,
    /// Free text, of at most 16 kB.
    pub note: String,
    /// Each count's name and total. After 32 names, the rest are added up as `(other counts)`.
    pub counts: Vec<(String, f64)>,
}

impl Notes {
    /// The most names that an agent's counts may have.
    #[doc(hidden)]
    pub const MOST_COUNTS: usize = 32;
    /// The count that takes the amounts of all further names.
    #[doc(hidden)]
    pub const OTHER_COUNTS: &str = "(other counts)";

    /// Sets the eval, unless it is infinite or not a number.
    #[inline]
    pub fn set_eval(&mut self, eval: f64) {
        self.eval = eval.is_finite().then_some(eval);
    }

    /// Adds a line to the note, as far as there is room.
    pub fn add_note(&mut self, text: &str) {
        if !self.note.is_empty() && self.note.len() < NOTE_BYTES {
            self.note.push('\n');
        }
        self.note += &text[..text.floor_char_boundary(NOTE_BYTES.saturating_sub(self.note.len()))];
    }

    /// Adds to a count. An amount that is infinite or not a number is left out.
    pub fn add_count(&mut self, name: &str, amount: f64) {
        let name = &name[..name.floor_char_boundary(NAME_BYTES)];
        let named = self.counts.iter().filter(|(known, _)| known != Self::OTHER_COUNTS);
        let has_room = name == Self::OTHER_COUNTS || named.count() < Self::MOST_COUNTS;
        match self.counts.iter_mut().find(|(known, _)| known == name) {
            _ if !amount.is_finite() => {}
            Some((_, total)) => *total += amount,
            None if has_room => self.counts.push((name.into(), amount)),
            None => self.add_count(Self::OTHER_COUNTS, amount),
        }
    }
}

/// Any of Rust's integers and floats.
pub trait Number {
    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers!(f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

#[test]
fn notes_and_counts_stop_at_their_limits() {
    let mut notes = Notes::default();
    (0..3).for_each(|_| notes.add_note(&"é".repeat(5000)));
    assert!((NOTE_BYTES - 1..=NOTE_BYTES).contains(&notes.note.len()));
    (0..100).for_each(|number| notes.add_count(&(number % 50).to_string(), 1.5));
    notes.add_count("0", f64::NAN);
    assert_eq!((notes.counts.len(), &notes.counts[0]), (33, &("0".into(), 3.0)));
    assert_eq!(notes.counts[32], ("(other counts)".into(), 18.0 * 3.0));
}
