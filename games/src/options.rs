//! The `key=value` options of a game or an agent.
//!
//! Reading an option also declares it. So a constructor alone defines the parsing, the entry in
//! `topseed list`, and the suggestions for a mistyped key.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::AddedEvaluator;

/// Why a game or an agent could not be built from its options.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptionError {
    /// The option at fault, if it is one.
    pub key: Option<String>,
    /// The cause and the fix.
    pub message: String,
}

impl OptionError {
    /// An error in the option `key`.
    pub fn new(key: &str, message: impl Into<String>) -> Self {
        Self { key: Some(key.to_owned()), message: message.into() }
    }
}

impl From<String> for OptionError {
    fn from(message: String) -> Self {
        Self { key: None, message }
    }
}

impl From<std::io::Error> for OptionError {
    fn from(error: std::io::Error) -> Self {
        error.to_string().into()
    }
}

impl Display for OptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for OptionError {}

/// A type that an option can have.
pub trait OptionValue: Sized {
    /// What a valid value looks like, such as "a whole number".
    const EXPECTED: &'static str;
    /// Reads a value as a user writes it.
    fn read(text: &str) -> Option<Self>;
    /// The value as bots and `topseed list` show it.
    fn json(&self) -> Value;
}

macro_rules! parsed_option {
    ($($type:ty: $expected:literal),*) => {$(
        impl OptionValue for $type {
            const EXPECTED: &'static str = $expected;
            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
            fn json(&self) -> Value {
                self.clone().into()
            }
        }
    )*};
}

parsed_option!(
    bool: "true or false",
    String: "text",
    i32: "a whole number",
    i64: "a whole number",
    u8: "a whole number",
    u16: "a whole number",
    u32: "a whole number",
    u64: "a whole number",
    usize: "a whole number"
);

impl OptionValue for f64 {
    const EXPECTED: &'static str = "a number";
    fn read(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f64| number.is_finite())
    }
    fn json(&self) -> Value {
        (*self).into()
    }
}

impl OptionValue for f32 {
    const EXPECTED: &'static str = f64::EXPECTED;
    fn read(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f32| number.is_finite())
    }
    /// By way of its digits, so that 0.1 stays 0.1.
    fn json(&self) -> Value {
        f64::read(&self.to_string()).into()
    }
}

impl OptionValue for Duration {
    const EXPECTED: &'static str = "a time above zero with its unit, such as 15ms or 2s";
    fn read(text: &str) -> Option<Self> {
        // The upper end keeps every deadline within what a clock can hold.
        let usable = Duration::from_nanos(1)..=Duration::from_secs(10 * 366 * 24 * 3600);
        humantime::parse_duration(text).ok().filter(|time| usable.contains(time))
    }
    fn json(&self) -> Value {
        humantime::format_duration(*self).to_string().into()
    }
}

/// An option that a constructor asked for.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct DeclaredOption {
    pub name: &'static str,
    pub about: String,
    pub default: Value,
    pub value: Value,
    pub cosmetic: bool,
    pub is_file: bool,
}

/// The options that a user gave to a game or an agent.
///
/// ```
/// # use topseed_games::Options;
/// let mut options = Options::parse("size=5")?;
/// assert_eq!(options.within("size", "Cells along a side", 4, 2..=8)?, 5);
/// assert!(!options.get("wrap", "Whether edges join", false)?);
/// options.finish()?;
/// # Ok::<(), topseed_games::OptionError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    given: Vec<(String, String)>,
    declared: Vec<DeclaredOption>,
    /// What files are relative to.
    folder: PathBuf,
    /// What `eval` may name, besides the game's own evaluators.
    evaluators: Vec<AddedEvaluator>,
    /// The seats that the tournament has play together.
    teams: Vec<Vec<usize>>,
}

impl Options {
    /// Options from keys and their values.
    pub fn new(given: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { given: given.into_iter().collect(), ..Self::default() }
    }

    /// Reads `key=value,key=value`.
    pub fn parse(text: &str) -> Result<Self, OptionError> {
        let mut options = Self::default();
        for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let Some((key, value)) = part.split_once('=') else {
                return Err(format!(
                    "`{part}` has no value; write options as key=value, with commas between them \
                     and a point in decimals"
                )
                .into());
            };
            let key = key.trim();
            if options.given.iter().any(|(earlier, _)| earlier == key) {
                return Err(OptionError::new(key, format!("`{key}` is given twice; keep one")));
            }
            options.given.push((key.to_owned(), value.trim().to_owned()));
        }
        Ok(options)
    }

    /// An option's value, or `default`.
    pub fn get<T: OptionValue>(
        &mut self,
        name: &'static str,
        about: &str,
        default: T,
    ) -> Result<T, OptionError> {
        Ok(self.declare(name, about, default.json(), T::EXPECTED, |_| true)?.unwrap_or(default))
    }

    /// An option's value, which must lie in `range`, or `default`.
    pub fn within<T: OptionValue + PartialOrd + Display>(
        &mut self,
        name: &'static str,
        about: &str,
        default: T,
        range: RangeInclusive<T>,
    ) -> Result<T, OptionError> {
        Ok(self.optional_within(name, about, &default, range)?.unwrap_or(default))
    }

    /// An option that has no default.
    pub fn optional<T: OptionValue>(
        &mut self,
        name: &'static str,
        about: &str,
    ) -> Result<Option<T>, OptionError> {
        self.declare(name, about, Value::Null, T::EXPECTED, |_| true)
    }

    /// Like [`within`](Self::within), but tells whether the user gave the option. `usual` is listed
    /// as its default.
    pub fn optional_within<T: OptionValue + PartialOrd + Display>(
        &mut self,
        name: &'static str,
        about: &str,
        usual: &T,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, OptionError> {
        let expected = format!("{} from {} to {}", T::EXPECTED, range.start(), range.end());
        self.declare(name, about, usual.json(), &expected, |value| range.contains(value))
    }

    /// An option that changes only how a game looks. Bots aren't told of it, and runs that differ
    /// in it have the same rules.
    pub fn cosmetic<T: OptionValue>(
        &mut self,
        name: &'static str,
        about: &str,
        default: T,
    ) -> Result<T, OptionError> {
        let value = self.get(name, about, default)?;
        if let Some(declared) = self.declared.last_mut() {
            declared.cosmetic = true;
        }
        Ok(value)
    }

    /// An option that names a file, such as trained weights or a map. In a config the path is
    /// relative to the config, and a run isn't resumed once the file has changed.
    pub fn file(
        &mut self,
        name: &'static str,
        about: &str,
    ) -> Result<Option<PathBuf>, OptionError> {
        let path = self.optional::<String>(name, about)?.map(|path| self.folder.join(path));
        self.declared.last_mut().into_iter().for_each(|declared| declared.is_file = true);
        match path {
            Some(path) if !path.is_file() => {
                let message = format!("there is no file {}; check `{name}`", path.display());
                Err(OptionError::new(name, message))
            }
            path => Ok(path),
        }
    }

    /// Fails if the user gave a key that was never read. A registry calls it after each
    /// constructor.
    pub fn finish(&self) -> Result<(), OptionError> {
        let known: Vec<_> = self.declared.iter().map(|option| option.name).collect();
        let Some((key, _)) = self.given.iter().find(|(key, _)| !known.contains(&key.as_str()))
        else {
            return Ok(());
        };
        let fix =
            if known.is_empty() { "it takes no options".into() } else { suggest(key, &known) };
        Err(OptionError::new(key, format!("unknown option `{key}`; {fix}")))
    }

    #[doc(hidden)]
    pub fn written_in(self, folder: PathBuf) -> Self {
        Self { folder, ..self }
    }

    #[doc(hidden)]
    pub fn with_evaluators(self, evaluators: Vec<AddedEvaluator>) -> Self {
        Self { evaluators, ..self }
    }

    #[doc(hidden)]
    pub fn evaluators(&self) -> &[AddedEvaluator] {
        &self.evaluators
    }

    #[doc(hidden)]
    pub fn with_teams(self, teams: Vec<Vec<usize>>) -> Self {
        Self { teams, ..self }
    }

    #[doc(hidden)]
    pub fn teams(&self) -> &[Vec<usize>] {
        &self.teams
    }

    #[doc(hidden)]
    pub fn given(&self) -> &[(String, String)] {
        &self.given
    }

    #[doc(hidden)]
    pub fn declared(&self) -> &[DeclaredOption] {
        &self.declared
    }

    fn declare<T: OptionValue>(
        &mut self,
        name: &'static str,
        about: &str,
        default: Value,
        expected: &str,
        allowed: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, OptionError> {
        let read = |(_, text): &(String, String)| {
            T::read(text).filter(&allowed).ok_or_else(|| {
                OptionError::new(name, format!("`{name}` can't be `{text}`; use {expected}"))
            })
        };
        let given = self.given.iter().find(|(key, _)| key == name).map(read).transpose()?;
        let value = given.as_ref().map_or_else(|| default.clone(), T::json);
        let (about, cosmetic, is_file) = (about.into(), false, false);
        self.declared.push(DeclaredOption { name, about, default, value, cosmetic, is_file });
        Ok(given)
    }
}

/// Advice for an unknown name: the most similar known name, and the list of them all.
#[doc(hidden)]
pub fn suggest(unknown: &str, known: &[impl AsRef<str>]) -> String {
    const MOST_LISTED: usize = 24;
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let typed: String = unknown.to_lowercase().chars().take(200).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&typed, &name);
        if typed.len() > 2 && name.starts_with(&typed) { edits.max(0.6) } else { edits }
    };
    let mut list = known[..known.len().min(MOST_LISTED)].join(", ");
    if known.len() > MOST_LISTED {
        list += ", ...";
    }
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) >= 0.5) {
        Some(name) => format!("did you mean `{name}`? Use one of: {list}"),
        None => format!("use one of: {list}"),
    }
}
