//! How people spell headings and results, and how a message quotes what they wrote.

use crate::base::format::{clip, one_line};
use crate::model::Cause;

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
    format!("`{}`", one_line(&clip(value, 60)))
}

#[inline]
pub fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A heading without its letter case, spaces, punctuation or unit.
pub fn key(heading: &str) -> String {
    let words = heading.split(['(', '[']).next().unwrap_or(heading);
    words.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `key` is one of these words.
pub fn is_among(key: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == key)
}

/// Whether `key` holds one of these words.
pub fn mentions(key: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|word| key.contains(word))
}

/// Whether a heading's key, such as that of `total_reward`, may be for the agent's own score.
pub fn is_score(key: &str) -> bool {
    ["score", "points", "reward", "return"].iter().any(|noun| key.ends_with(noun))
        && !mentions(key, "min max best high std var opp enemy target optim base outer")
}

/// Whether a cell is a word or two, as a status is and a file's name or a sentence is not.
pub fn is_word(cell: &str) -> bool {
    cell.len() < 24 && !cell.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether a value says that there is none.
pub fn is_missing(value: &str) -> bool {
    const UNKNOWN: &[&str] =
        &["", "-", "–", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none"];
    is_any(value, UNKNOWN) || is_unfinished(value)
}

pub fn is_unfinished(value: &str) -> bool {
    const WORDS: &str = "unfinished,aborted,pending,ongoing,running,cancelled,canceled,skipped,\
                         incomplete,interrupted,unplayed,postponed,scheduled,queued,in progress,\
                         in_progress,not started,not_started";
    matches!(value, "*" | "0-0" | "-/-")
        || value.len() > 5
            && value.starts_with(char::is_alphabetic)
            && WORDS.split(',').any(|word| word.eq_ignore_ascii_case(value))
}

pub fn is_draw(word: &str) -> bool {
    is_any(word, &["draw", "drawn", "drew", "d", "tie", "tied", "=", "jigo", "stalemate"])
}

/// Whether a row with this label may sum up other rows.
#[inline]
pub fn is_summary(label: &str) -> bool {
    const TOTALS: &[&str] =
        &["total", "totals", "subtotal", "grand total", "overall", "summary", "summe", "gesamt"];
    const STATISTICS: &[&str] =
        &["sum", "mean", "average", "avg", "median", "count", "stdev", "std"];
    let label = label.strip_suffix(':').unwrap_or(label);
    is_any(label, TOTALS) || is_any(label, STATISTICS)
}

/// The same, for a label where no agent's name belongs.
pub fn is_statistic(label: &str) -> bool {
    label.starts_with(char::is_alphabetic)
        && (is_summary(label) || is_among(&key(label), "min max stddev sd se sem stderr variance"))
}

/// The points in a result that names no seat, such as `1`, `1/2-1/2` or `loss`.
pub fn points(result: &str) -> Option<f64> {
    // An apostrophe keeps a spreadsheet from making `1-0` a date: January 2000.
    let result = result.trim_start_matches('\'');
    if is_any(result, &["win", "won", "w", "victory", "jan-00", "jan 00", "+/-"]) {
        return Some(1.0);
    } else if is_any(result, &["loss", "lose", "lost", "l", "defeat", "-/+"]) {
        return Some(0.0);
    }
    let both_seats = || {
        let (first, second) = result.split_once(['-', '–', '—', '−', ':'])?;
        share(first).filter(|first| share(second) == Some(1.0 - first))
    };
    is_draw(result).then_some(0.5).or_else(|| share(result)).or_else(both_seats)
}

/// One seat's share of the point.
fn share(text: &str) -> Option<f64> {
    let value = match trim(text) {
        "1/2" => 0.5,
        // `0.` is more likely the start of `0.5` than a loss.
        cut if cut.ends_with(['.', ',']) => return None,
        text => number(text)?,
    };
    [0.0, 0.5, 1.0].into_iter().find(|&share| share == value)
}

pub fn truth(answer: &str) -> Option<bool> {
    let is_yes = is_any(answer, &["true", "yes"]);
    (is_yes || is_any(answer, &["false", "no"])).then_some(is_yes)
}

pub fn is_yes(answer: &str) -> bool {
    truth(answer).unwrap_or(number(answer) == Some(1.0))
}

/// Whether the player with this colour or mark has the first seat.
pub fn colour(word: &str) -> Option<bool> {
    let is_first = is_any(word, &["white", "w", "x", "first", "1st", "home", "red"]);
    (is_first || is_any(word, &["black", "b", "o", "second", "2nd", "away", "blue", "yellow"]))
        .then_some(is_first)
}

/// The fault that a word such as `TIMEOUT` or `Wrong Answer` names.
pub fn fault(word: &str) -> Option<Cause> {
    const FAULTS: [(Cause, &str, &str); 3] = [
        (Cause::Timeout, "tle time", "timeout timedout timelimit timeforfeit outoftime stalled"),
        (Cause::Illegal, "wa", "invalid illegal wrong infraction"),
        (
            Cause::Crash,
            "re mle ce oom dnf dq err exitcode returncode",
            "crash error fail disqualif exception abandon disconnect forfeit killed segfault diverged memory",
        ),
    ];
    let key = key(word);
    let fits =
        |(_, codes, words): &(Cause, &str, &str)| is_among(&key, codes) || mentions(&key, words);
    FAULTS.into_iter().find(fits).map(|(cause, ..)| cause).filter(|_| !key.starts_with("no"))
}

/// Whether a word says that a limit on moves stopped a game.
pub fn is_cap(word: &str) -> bool {
    is_among(&key(word), "cap capped truncated cutoff maxmoves maxsteps movelimit steplimit")
}

/// Whether a heading is that of a column which is false for a game that failed.
pub fn is_validity(key: &str) -> bool {
    let key = key.trim_start_matches("is").trim_start_matches("game");
    is_among(key, "valid ok legal complete completed finished done played counted")
}

/// Whether a status says that nothing went wrong.
pub fn is_fine(word: &str) -> bool {
    const FINE: &str = "ok done success successful succeeded finished complete completed normal ac \
                        accepted pass passed valid solved optimal feasible active inactive over \
                        terminated truncated noerror void";
    is_missing(word) || is_among(&key(word), FINE) || points(word).is_some()
}

/// A plain number, with either decimal mark.
pub fn number(text: &str) -> Option<f64> {
    let plain = || text.replace(',', ".").replace('−', "-").replace('½', ".5").parse().ok();
    let number = text.parse().ok().or_else(|| text.contains([',', '−', '½']).then(plain)?);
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
    ["white", "black"].into_iter().find(|name| is_any(colour, &[name, &name[..1]]))
}

/// Whether text is the start of a result, and no more.
pub fn is_cut_result(text: &str) -> bool {
    let results = ["1-0", "0-1", "1/2-1/2", "0.5", "0,5", "win", "draw", "loss"];
    points(text).is_none() && results.iter().any(|result| result.starts_with(text))
}
