//! `--where "COLUMN OP VALUE"`: a test of one of a game's columns or metrics.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::fmt;

use super::words;
use crate::base::error::{Result, bail};

/// The longer signs come first, since they start with the shorter.
const SIGNS: [&str; 7] = ["<=", ">=", "!=", "==", "=", "<", ">"];

#[derive(Clone, Debug)]
pub struct Condition {
    column: String,
    sign: &'static str,
    value: String,
    /// The value, if it is a number.
    number: Option<f64>,
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self> {
        let (column, rest) = text.split_at(text.find(['<', '>', '=', '!']).unwrap_or(0));
        let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign));
        let Some(sign) = sign.filter(|_| !column.trim().is_empty()) else {
            bail!(
                "--where {text}: write a column, one of = != < <= > >=, and a value, as in \
                 --where 'moves >= 20'"
            );
        };
        let value = rest[sign.len()..].trim().trim_matches(['"', '\'']);
        let (column, number) = (column.trim().to_owned(), words::number(value));
        Ok(Self { column, sign, value: value.to_owned(), number })
    }

    /// The columns that it tests. After `<` or `>`, what is no number is a second one.
    pub(super) fn columns(&self) -> impl Iterator<Item = &String> {
        let is_column = self.sign.starts_with(['<', '>']) && self.number.is_none();
        [&self.column].into_iter().chain(is_column.then_some(&self.value))
    }

    /// Takes a game's cell in each of the [columns](Self::columns). Numbers compare by value, and
    /// other text by its spelling, in any letter case.
    pub fn admits<T: AsRef<str>>(&self, cells: impl IntoIterator<Item = T>) -> bool {
        let mut cells = cells.into_iter();
        let cells = [cells.next(), cells.next()];
        let [cell, other] = cells.each_ref().map(|cell| cell.as_ref().map(T::as_ref));
        let cell = cell.unwrap_or_default();
        let order = match (words::number(cell).zip(other.map_or(self.number, words::number)), other)
        {
            (Some((cell, value)), _) => cell.partial_cmp(&value),
            (_, Some(other)) => {
                Some((cell.to_lowercase(), cell).cmp(&(other.to_lowercase(), other)))
            }
            _ => cell.eq_ignore_ascii_case(&self.value).then_some(Equal),
        };
        match order {
            Some(Less) => self.sign.starts_with(['<', '!']),
            Some(Greater) => self.sign.starts_with(['>', '!']),
            Some(Equal) => self.sign.ends_with('=') && self.sign != "!=",
            None => self.sign == "!=",
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.column, self.sign, self.value)
    }
}
