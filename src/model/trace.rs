//! A hash of a game's moves, which tells games apart without storing them.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

/// A hash of a game's moves. It prints as `t` and 16 hex digits, which a spreadsheet leaves alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Trace(pub u64);

impl Trace {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    /// Hashes more text in, by FNV-1a.
    #[inline]
    pub fn extend(&mut self, text: &[u8]) {
        for &byte in text {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    /// Hashes a token in, with a space after it.
    #[inline]
    pub fn add_token(&mut self, token: impl fmt::Display) {
        // A hash can't fail to be written.
        let _ = write!(self, "{token}");
        self.extend(b" ");
    }

    /// Reads a printed trace. Any other text, such as another tool's trace, is hashed.
    pub fn from_cell(cell: &[u8]) -> Option<Self> {
        let digit =
            |sum: u64, &byte: &u8| Some(sum << 4 | u64::from(char::from(byte).to_digit(16)?));
        let digits = cell.strip_prefix(b"t").filter(|digits| digits.len() == 16);
        if let Some(hash) = digits.and_then(|digits| digits.iter().try_fold(0, digit)) {
            return Some(Self(hash));
        }
        let mut hashed = Self::EMPTY;
        hashed.extend(cell);
        (!cell.is_empty()).then_some(hashed)
    }

    pub fn cell(self) -> [u8; 17] {
        let mut cell = [b't'; 17];
        for (place, byte) in cell[1..].iter_mut().rev().enumerate() {
            *byte = b"0123456789abcdef"[(self.0 >> (4 * place)) as usize & 15];
        }
        cell
    }
}

impl Write for Trace {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.extend(text.as_bytes());
        Ok(())
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.cell()))
    }
}
