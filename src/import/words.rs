//! How people spell results, and how a message quotes what they wrote.

/// Text without the padding around it. Files joined end to end have byte-order marks in the middle.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}'),
    }
}

/// A value for a message: short, and harmless on a terminal.
pub fn shown(value: &str) -> String {
    const LENGTH: usize = 60;
    let visible = |c: char| if c.is_control() { ' ' } else { c };
    let start: String = value.chars().take(LENGTH).map(visible).collect();
    format!("`{start}{}`", if value.chars().nth(LENGTH).is_some() { "..." } else { "" })
}

pub fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a value says that there is none.
pub fn is_missing(value: &str) -> bool {
    const UNKNOWN: &[&str] = &["", "-", "–", "?", "na", "n/a", "#n/a", "nan", "null", "none"];
    const UNFINISHED: &[&str] = &["*", "unfinished", "aborted", "pending", "ongoing", "0-0"];
    is_any(value, UNKNOWN) || is_any(value, UNFINISHED)
}

/// The first seat's points, from a result such as `1`, `1/2-1/2` or `loss`.
#[inline]
pub fn points(result: &str) -> Option<f64> {
    match result {
        "1" | "1-0" | "1.0" => Some(1.0),
        "0" | "0-1" | "0.0" => Some(0.0),
        "0.5" | "1/2-1/2" | "0,5" => Some(0.5),
        _ => unusual_points(result),
    }
}

fn unusual_points(result: &str) -> Option<f64> {
    // An apostrophe keeps a spreadsheet from making `1-0` a date: January 2000.
    let result = result.trim_start_matches('\'');
    if is_any(result, &["win", "won", "w", "jan-00", "jan 00"]) {
        return Some(1.0);
    } else if is_any(result, &["loss", "lose", "lost", "l", "b"]) {
        return Some(0.0);
    }
    let both_seats = || {
        let (first, second) = result.split_once(['-', '–', '—', '−', ':'])?;
        share(first).filter(|first| share(second) == Some(1.0 - first))
    };
    winning_seat(result).or_else(|| share(result)).or_else(both_seats)
}

/// The first seat's points, from words that name the winning seat or a draw.
pub fn winning_seat(words: &str) -> Option<f64> {
    let seat = match words.rsplit_once([' ', '_']) {
        Some((seat, verb)) if is_any(verb, &["win", "wins", "won"]) => seat,
        _ => words,
    };
    if is_any(words, &["draw", "drawn", "drew", "d", "tie", "tied", "=", "jigo"]) {
        Some(0.5)
    } else if is_any(seat, &["first", "white", "home"]) {
        Some(1.0)
    } else {
        is_any(seat, &["second", "black", "away"]).then_some(0.0)
    }
}

/// A win or a loss, from the answer to a heading such as `white_won`.
pub fn truth(answer: &str) -> Option<f64> {
    let is_yes = is_any(answer, &["true", "yes"]);
    (is_yes || is_any(answer, &["false", "no"])).then_some(f64::from(is_yes))
}

/// A plain number, with either decimal mark.
pub fn number(text: &str) -> Option<f64> {
    let number =
        text.parse().ok().or_else(|| text.replace(',', ".").replace('−', "-").parse().ok());
    number.filter(|number: &f64| number.is_finite())
}

/// Both seats' scores, from a result such as `2-1`.
pub fn goals(result: &str) -> Option<[f64; 2]> {
    let (first, second) = result.trim_start_matches('\'').split_once(['-', '–', '—', ':'])?;
    Some([number(trim(first))?, number(trim(second)).filter(|&goals| goals >= 0.0)?])
}

/// The colour that won, from a result such as `B+R` or `W+3.5`.
pub fn go_winner(result: &str) -> Option<&'static str> {
    let (colour, _) = result.split_once('+')?;
    let is_white = is_any(colour, &["w", "white"]);
    (is_white || is_any(colour, &["b", "black"])).then_some(if is_white {
        "white"
    } else {
        "black"
    })
}

/// `tie` for `tie (both bad)`.
pub fn without_remark(text: &str) -> &str {
    text.split_once('(').map_or(text, |(start, _)| trim(start))
}

/// One seat's share of the point.
fn share(text: &str) -> Option<f64> {
    let value = match trim(text) {
        "½" | "1/2" => 0.5,
        // `0.` is more likely the start of `0.5` than a loss.
        cut if cut.ends_with(['.', ',']) => return None,
        comma if comma.contains(',') => comma.replace(',', ".").parse().ok()?,
        point => point.parse().ok()?,
    };
    [0.0, 0.5, 1.0].into_iter().find(|&share| share == value)
}

/// Whether text is the start of a result, and no more.
pub fn is_cut_result(text: &str) -> bool {
    let results = ["1-0", "0-1", "1/2-1/2", "0.5", "0,5", "win", "draw", "loss"];
    points(text).is_none() && results.iter().any(|result| result.starts_with(text))
}

/// Whether a spreadsheet may have made this of a result: `2-Jan`, `01.02.2024`.
pub fn is_date(text: &str) -> bool {
    let parts = || text.split(['-', '/', '.', ' ']).filter(|part| !part.is_empty());
    parts().any(|part| is_any(part, &["jan", "feb"]))
        || parts().filter(|part| part.parse::<u16>().is_ok()).count() == 3
}
