//! A check's criteria, such as its tolerance and error rates. Flags, `[[check]]` tables and code
//! all go through one setter.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::schema::{self, TableKey};
use super::values::choice;
use super::{Margin, Node, Place, value, whole_number};
use crate::base::error::{Result, bail};
use crate::base::limits::GAMES_IN_A_RUN;

const LEAST_RISK: f64 = 1e-9;
const MOST_RISK: f64 = 0.4;

/// The criteria that a user has set. The others have defaults.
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum EloModel {
    #[default]
    Logistic,
    Normalized,
}

impl EloModel {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum ForfeitRule {
    /// The candidate's forfeit fails it, and another's leaves it unjudged.
    Fail,
    /// A forfeit is a lost game like any other.
    Count,
}

type ReadCriterion = fn(&Node, &mut Criteria) -> Result<()>;

pub(super) const KEYS: &[TableKey<ReadCriterion>] = &[
    TableKey::new(
        "tolerance",
        r#"The drop that must not pass: Elo, points, or a share such as "5%""#,
        schema::scalar,
        |node, to| Margin::tolerance(node.text()?, node.place.clone()).map(|it| to.margin = it),
    ),
    TableKey::new(
        "bounds",
        "The difference that should fail, and the one that should pass",
        || schema::one_or_list(schema::scalar()),
        |node, to| {
            Margin::bounds(&node.texts()?.join(","), node.place.clone()).map(|it| to.margin = it)
        },
    ),
    TableKey::new(
        "elo_model",
        "The Elo scale of `tolerance` and `bounds`, with two seats",
        schema::choice::<EloModel>,
        |node, to| node.parse(choice).map(|model| to.elo_model = Some(model)),
    ),
    TableKey::new(
        "alpha",
        "The rate of false passes. By default 0.05",
        schema::number,
        |node, to| node.parse(risk).map(|rate| to.alpha = Some(rate)),
    ),
    TableKey::new(
        "beta",
        "The rate of false fails. By default 0.05",
        schema::number,
        |node, to| node.parse(risk).map(|rate| to.beta = Some(rate)),
    ),
    TableKey::new(
        "forfeits",
        "With `count`, a forfeit is a lost game like any other",
        schema::choice::<ForfeitRule>,
        |node, to| node.parse(choice).map(|rule| to.forfeits = Some(rule)),
    ),
    TableKey::new(
        "max_games",
        "The games after which it is inconclusive",
        schema::count,
        |node, to| {
            let games = node.parse(|key, text| whole_number(key, text, 2, GAMES_IN_A_RUN));
            games.map(|games| to.max_games = Some(games))
        },
    ),
];

impl Criteria {
    pub fn has_key(name: &str) -> bool {
        KEYS.iter().any(|key| key.name == name)
    }

    /// Sets a key, written as on the command line.
    pub fn set(&mut self, key: &str, text: &str, place: Place) -> Result<()> {
        self.take(&Node::of_text(key, text, place))
    }

    pub(super) fn take(&mut self, node: &Node) -> Result<()> {
        (node.key_among(KEYS, |key| key.name)?.read)(node, self)
    }

    /// These criteria, with unset ones taken from `other`.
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
