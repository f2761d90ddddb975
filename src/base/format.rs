//! Numbers, lists and text as people read them.

/// Text on one line, without control characters that a terminal would act on or XML would refuse.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// At most so many characters of `text`.
pub fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A number with this many decimals and thousands separators: `14,208.4`.
pub fn number(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e15 || (decimals > 8 && value != 0.0) {
        return format!("{value:.3e}");
    }
    let digits = format!("{:.*}", if decimals > 8 { 0 } else { decimals }, value.abs());
    let whole = digits.find('.').unwrap_or(digits.len());
    let negative = value < 0.0 && digits.contains(|digit| !"0.".contains(digit));
    let mut text = String::from(if negative { "-" } else { "" });
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && place < whole && (whole - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Like [`number`], with a plus before what is above zero.
pub fn signed(value: f64, decimals: usize) -> String {
    let text = number(value, decimals);
    let positive = value > 0.0 && text.contains(|digit| !"0.".contains(digit));
    if positive { format!("+{text}") } else { text }
}

/// The decimals that show two digits of `scale`.
pub fn decimals_for(scale: f64) -> usize {
    if scale.is_normal() { (1.0 - scale.abs().log10().floor()) as usize } else { 0 }
}

/// A number to at least three digits, without zeros at the end of its fraction.
pub fn short(value: f64) -> String {
    let text = number(value, decimals_for(value / 10.0));
    if text.contains('.') && !text.contains('e') {
        return text.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    text
}

pub fn count(value: u64) -> String {
    number(value as f64, 0)
}

/// `1 game`, `1,200 games`.
pub fn plural(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A share as a percentage, which is 0% or 100% only if it is exactly so.
pub fn percent(share: f64, decimals: usize) -> String {
    let step = 0.1_f64.powi(decimals as i32);
    match 100.0 * share {
        value if value > 0.0 && value <= step / 2.0 => format!("<{}%", number(step, decimals)),
        value if value < 100.0 && value >= 100.0 - step / 2.0 => {
            format!(">{}%", number(100.0 - step, decimals))
        }
        value => format!("{}%", number(value, decimals)),
    }
}

/// A time in the unit that suits it: `340 ns`, `1.25 ms`.
pub fn duration(micros: f64) -> String {
    let units = [(1e6, "s"), (1e3, "ms"), (1.0, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| micros >= size).unwrap_or((1e-3, "ns"));
    format!("{} {unit}", short(micros / size))
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { number((p * 1e3).floor() / 1e3, 3) }
}

/// `a, b and c`, or `a, b, c, d, e and 7 more`.
pub fn list(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(SHOWN).map(Into::into).collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{} more", count(rest as u64))),
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        only => only.unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_group_their_thousands_and_zero_has_no_sign() {
        assert_eq!(number(-1_234_567.891, 1), "-1,234,567.9");
        assert_eq!([number(-0.04, 1), signed(0.04, 1), signed(182.7, 0)], ["0.0", "0.0", "+183"]);
        assert_eq!([short(1200.4), short(0.012_345), short(2.5)], ["1,200", "0.0123", "2.5"]);
        assert_eq!([short(1e300), short(1.5e-20), short(0.0)], ["1.000e300", "1.500e-20", "0"]);
    }

    #[test]
    fn rounding_never_claims_always_never_or_significance() {
        let shares = [0.0, 0.001, 0.5, 0.999, 1.0].map(|share| percent(share, 0));
        assert_eq!(shares, ["0%", "<1%", "50%", ">99%", "100%"]);
        assert_eq!([p_value(0.0499), p_value(0.0501)], ["0.049", "0.050"]);
    }

    #[test]
    fn a_long_list_counts_what_it_leaves_out() {
        assert_eq!([list(["a"]), list(["a", "b", "c"])], ["a", "a, b and c"]);
        assert_eq!(list("abcdefg".chars()), "a, b, c, d, e and 2 more");
    }
}
