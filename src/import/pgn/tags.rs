//! The tags of a game, such as `[White "name"]`.

/// The tags that are read.
#[derive(Clone, Copy)]
pub enum Tag {
    White,
    Black,
    Result,
    Event,
    Round,
    Fen,
    Opening,
    PlyCount,
    Deal,
    Termination,
}

impl Tag {
    pub const COUNT: usize = Self::Termination as usize + 1;

    pub fn named(name: &str) -> Option<Self> {
        let is = |tag: &str| name.eq_ignore_ascii_case(tag);
        Some(match name.as_bytes().first()?.to_ascii_lowercase() {
            b'w' if is("white") => Self::White,
            b'b' if is("black") => Self::Black,
            b'r' if is("result") => Self::Result,
            b'e' if is("event") => Self::Event,
            b'r' if is("round") => Self::Round,
            b'f' if is("fen") => Self::Fen,
            b'o' if is("opening") => Self::Opening,
            b'p' if is("plycount") => Self::PlyCount,
            b'd' if is("deal") => Self::Deal,
            b't' if is("termination") => Self::Termination,
            _ => return None,
        })
    }
}

/// The short way through the lines that every game has, where they are written as usual.
#[inline]
pub fn usual(line: &str) -> Option<(Tag, &str)> {
    let line = line.strip_suffix("\"]")?;
    let (tag, value) = match line.as_bytes().get(1)? {
        b'W' => (Tag::White, line.strip_prefix("[White \"")?),
        b'B' => (Tag::Black, line.strip_prefix("[Black \"")?),
        _ => (Tag::Result, line.strip_prefix("[Result \"")?),
    };
    value.bytes().all(|byte| byte != b'"' && byte != b'\\').then_some((tag, value))
}

/// Appends a value to `plain`. A backslash that escapes nothing stays.
pub fn unescape(mut value: &str, plain: &mut String) {
    while let Some(slash) = value.bytes().position(|byte| byte == b'\\') {
        let escape = usize::from(value[slash + 1..].starts_with(['"', '\\']));
        plain.push_str(&value[..slash]);
        plain.push_str(&value[slash + escape..=slash + escape]);
        value = &value[slash + escape + 1..];
    }
    plain.push_str(value);
}
