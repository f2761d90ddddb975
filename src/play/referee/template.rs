//! Placeholders in one argument of a referee's command. Substituted text is not expanded again, so
//! an agent's command can hold any text.

use topseed_games::suggest;

use crate::base::error::Result;
use crate::base::limits::SEATS;
use crate::config::Place;

const NAMES: [&str; 7] = ["first", "second", "agent", "seed", "deal", "input", "output"];
/// By seat.
pub const SEAT_NAMES: [&str; SEATS] = [
    "seat1", "seat2", "seat3", "seat4", "seat5", "seat6", "seat7", "seat8", "seat9", "seat10",
    "seat11", "seat12", "seat13", "seat14", "seat15", "seat16",
];

/// The seat whose agent fills a placeholder, from 0.
pub fn seat_of(name: &str) -> Option<usize> {
    match name {
        "agent" | "first" => Some(0),
        "second" => Some(1),
        _ => SEAT_NAMES.iter().position(|known| *known == name),
    }
}

enum TemplatePart {
    Text(String),
    /// A placeholder, padded with zeros to a width.
    Slot(&'static str, usize),
}

pub struct Template(Vec<TemplatePart>);

impl Template {
    /// Reads `{name}` and `{name:04}`. `{{name}}` is the text `{name}`, and other braces are text.
    pub fn parse(mut text: &str, place: &Place) -> Result<Self> {
        let mut pieces = Vec::new();
        while let Some((before, after)) = text.split_once('{') {
            let escaped = after.strip_prefix('{').and_then(|rest| rest.split_once("}}"));
            let inside = escaped
                .or_else(|| after.split_once('}'))
                .filter(|(inside, _)| is_placeholder(inside));
            let Some((inside, rest)) = inside else {
                pieces.push(TemplatePart::Text(format!("{before}{{")));
                text = after;
                continue;
            };
            pieces.push(TemplatePart::Text(before.into()));
            pieces.push(if escaped.is_some() {
                TemplatePart::Text(format!("{{{inside}}}"))
            } else {
                slot(inside, place)?
            });
            text = rest;
        }
        pieces.push(TemplatePart::Text(text.into()));
        Ok(Self(pieces))
    }

    pub fn uses(&self, name: &str) -> bool {
        self.0.iter().any(|piece| matches!(piece, TemplatePart::Slot(own, _) if *own == name))
    }

    pub fn fill(&self, value: impl Fn(&str) -> String) -> String {
        let text = |piece: &TemplatePart| match piece {
            TemplatePart::Text(text) => text.clone(),
            TemplatePart::Slot(name, width) => format!("{:0>width$}", value(name)),
        };
        self.0.iter().map(text).collect()
    }
}

fn is_placeholder(inside: &str) -> bool {
    inside.starts_with(char::is_alphabetic)
        && inside.chars().all(|c| c.is_alphanumeric() || "_:".contains(c))
}

fn slot(inside: &str, place: &Place) -> Result<TemplatePart> {
    let (name, width) = inside.split_once(':').unwrap_or((inside, "0"));
    let Some(name) = NAMES.into_iter().chain(SEAT_NAMES).find(|known| *known == name) else {
        let fix = match name.starts_with("seat") {
            true => format!("seats go from {{seat1}} to {{seat{SEATS}}}"),
            false => suggest(name, &[&NAMES[..], &SEAT_NAMES[..2]].concat()),
        };
        return Err(place.error(format!("unknown placeholder {{{name}}}; {fix}")));
    };
    match width.parse() {
        Ok(digits @ 0..=20)
            if width.starts_with('0') && (digits == 0 || matches!(name, "seed" | "deal")) =>
        {
            Ok(TemplatePart::Slot(name, digits))
        }
        _ => Err(place
            .error(format!("can't fill {{{inside}}}; pad a number with zeros as in {{deal:04}}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(text: &str) -> Result<String> {
        let value = |name: &str| if name == "deal" { "7".into() } else { "{deal} x".into() };
        Ok(Template::parse(text, &Place::Unknown)?.fill(value))
    }

    #[test]
    fn placeholders_are_filled_once_and_other_braces_stay() {
        assert_eq!(filled("in/{deal:04}.txt").unwrap(), "in/0007.txt");
        assert_eq!(filled("-p={first}").unwrap(), "-p={deal} x");
        assert_eq!(filled(r#"{"n":{deal}} {{deal}} {} {"#).unwrap(), r#"{"n":7} {deal} {} {"#);
        assert!(filled("{sed}").unwrap_err().to_string().contains("did you mean `seed`"));
        assert!(filled("{deal:99999}").is_err() && filled("{first:04}").is_err());
    }
}
