//! A hash of a game's moves, without their numbers, marks, variations and result.

use crate::model::Trace;

#[derive(Default)]
pub struct Moves {
    /// None until there is a move.
    pub trace: Option<Trace>,
    /// How many variations are open.
    depth: usize,
}

impl Moves {
    /// Reads text that holds no comment.
    pub fn extend(&mut self, text: &str) {
        for word in text.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
            self.depth += word.iter().take_while(|&&byte| byte == b'(').count();
            if self.depth > 0 {
                let closed = word.iter().rev().take_while(|&&byte| byte == b')').count();
                self.depth = self.depth.saturating_sub(closed);
            } else if let Some(played) = move_in(word) {
                let trace = self.trace.get_or_insert(Trace::EMPTY);
                trace.extend(played);
                trace.extend(b" ");
            }
        }
    }
}

/// `e4` in `1.e4!`, and nothing in `1...`, `$2` or `1-0`.
#[inline]
fn move_in(word: &[u8]) -> Option<&[u8]> {
    let start = word.iter().rposition(|&byte| byte == b'.').map_or(0, |dot| dot + 1);
    let end = word.iter().rposition(|byte| !b"!?".contains(byte))? + 1;
    match word.get(start..end)? {
        [] | [b'$', ..] | b"*" | b"1-0" | b"0-1" | b"1/2-1/2" => None,
        played => Some(played),
    }
}
