//! The small types of config values, and their parsers.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use topseed_games::OptionValue;

use crate::base::error::{Error, Result, bail};
use crate::model::RankBy;

/// Parses the value of `key`. The error says what is valid.
pub fn value<T: OptionValue>(key: &str, text: &str) -> Result<T> {
    T::read(text)
        .ok_or_else(|| Error::new(format!("`{key}` can't be `{text}`; use {}", T::EXPECTED)))
}

/// Reads the name of one of an enum's variants.
pub fn choice<T: FromStr + VariantNames>(key: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| {
        let names: Vec<_> = T::VARIANTS.iter().map(|name| format!("`{name}`")).collect();
        Error::new(format!("`{key}` can't be `{text}`; use {}", names.join(" or ")))
    })
}

pub fn rank_by(text: &str) -> Result<RankBy> {
    choice("rank_by", text)
}

pub fn whole_number(key: &str, text: &str, least: u64, most: u64) -> Result<u64> {
    match text.replace('_', "").parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => bail!(
            "`{key}` can't be `{text}`; use a whole number from {least} to the limit of {}",
            indicatif::HumanCount(most)
        ),
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stream {
    Stdout,
    Stderr,
}

/// A duration, stored as users write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct WrittenDuration(pub Duration);

impl From<WrittenDuration> for String {
    fn from(time: WrittenDuration) -> Self {
        humantime::format_duration(time.0).to_string()
    }
}

impl TryFrom<String> for WrittenDuration {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        value("a time", &text).map(Self)
    }
}

/// How many of the first deals have their moves kept. `all` is stored as the largest number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedDeals(pub u32);

impl TryFrom<String> for RecordedDeals {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        match text.parse::<u64>() {
            Ok(deals) => Ok(Self(deals.try_into().unwrap_or(u32::MAX))),
            Err(_) if text == "all" => Ok(Self(u32::MAX)),
            Err(_) => bail!("`record` can't be `{text}`; use a number of deals, or `all`"),
        }
    }
}

/// The order in which a book's openings are dealt.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum BookOrder {
    Random,
    Sequential,
}

/// What a run keeps of its book, wherever the file goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BookContents {
    pub openings: u64,
    pub hash: String,
}

/// Hashes of the files that some agents may load without naming them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceHashes {
    pub agents: Vec<String>,
    pub files: BTreeMap<String, String>,
    /// For each script that the agents' commands name, the files that it is known to load.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub loaded: BTreeMap<String, Vec<String>>,
}

/// Whether a folder is the current one, which is not stored.
pub(super) fn is_here(path: &Path) -> bool {
    path.as_os_str().is_empty()
}
