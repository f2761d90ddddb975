//! How a comparison is judged. Flags, `[[check]]` tables and code all go through one setter.

use super::{Margin, Place, value, whole_number};
use crate::base::error::{Result, bail};
use crate::base::limits::GAMES_IN_A_RUN;

const LEAST_RISK: f64 = 1e-9;
const MOST_RISK: f64 = 0.4;

/// What a user has said; the rest is left to the defaults.
#[derive(Clone, Debug, Default)]
pub struct Criteria {
    pub margin: Margin,
    pub elo_model: Option<EloModel>,
    /// The rate of false passes.
    pub alpha: Option<f64>,
    /// The rate of false fails.
    pub beta: Option<f64>,
    pub forfeits: Option<ForfeitRule>,
    pub max_games: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EloModel {
    #[default]
    Logistic,
    Normalized,
}

impl EloModel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Logistic => "logistic",
            Self::Normalized => "normalized",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForfeitRule {
    /// The candidate's forfeit fails it, and another's leaves it unjudged.
    Fail,
    /// A forfeit is a lost game like any other.
    Count,
}

impl Criteria {
    pub const KEYS: [&str; 7] =
        ["tolerance", "bounds", "elo_model", "alpha", "beta", "forfeits", "max_games"];

    /// Sets one of the [`KEYS`](Self::KEYS), written as on the command line.
    pub fn set(&mut self, key: &str, text: &str, place: Place) -> Result<()> {
        match key {
            "tolerance" => self.margin = Margin::tolerance(text, place)?,
            "bounds" => self.margin = Margin::bounds(text, place)?,
            _ => self.assign(key, text.trim()).map_err(|error| place.blame(error))?,
        }
        Ok(())
    }

    fn assign(&mut self, key: &str, text: &str) -> Result<()> {
        match (key, text) {
            ("elo_model", "logistic") => self.elo_model = Some(EloModel::Logistic),
            ("elo_model", "normalized") => self.elo_model = Some(EloModel::Normalized),
            ("elo_model", _) => {
                bail!("`elo_model` can't be `{text}`; use `logistic` or `normalized`")
            }
            ("forfeits", "fail") => self.forfeits = Some(ForfeitRule::Fail),
            ("forfeits", "count") => self.forfeits = Some(ForfeitRule::Count),
            ("forfeits", _) => bail!("`forfeits` can't be `{text}`; use `fail` or `count`"),
            ("alpha", _) => self.alpha = Some(risk(key, text)?),
            ("beta", _) => self.beta = Some(risk(key, text)?),
            _ => self.max_games = Some(whole_number(key, text, 2, GAMES_IN_A_RUN)?),
        }
        Ok(())
    }

    /// These criteria, and the `other` ones where these say nothing.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            margin: self.margin.or(&other.margin).clone(),
            elo_model: self.elo_model.or(other.elo_model),
            alpha: self.alpha.or(other.alpha),
            beta: self.beta.or(other.beta),
            forfeits: self.forfeits.or(other.forfeits),
            max_games: self.max_games.or(other.max_games),
        }
    }

    pub fn counts_forfeits(&self) -> bool {
        self.forfeits == Some(ForfeitRule::Count)
    }
}

fn risk(key: &str, text: &str) -> Result<f64> {
    match value(key, text) {
        Ok(risk) if (LEAST_RISK..=MOST_RISK).contains(&risk) => Ok(risk),
        _ => bail!("`{key}` can't be `{text}`; use a rate from 1e-9 to {MOST_RISK}, such as 0.05"),
    }
}
