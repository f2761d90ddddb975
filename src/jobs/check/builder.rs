//! [`Check`]: running a check from Rust code.

use std::path::{Path, PathBuf};

use super::{CheckRequest, SaveOptions, Verdict};
use crate::base::error::{Result, bail};
use crate::config::{AgentReference, Criteria, Place};
use crate::jobs::Tournament;
use crate::play::registry::Registry;
use crate::store::IfFolderExists;

/// `topseed check` as a call, for use in a test. Mistakes are reported by [`run`](Self::run), and
/// no file is written unless [`out`](Self::out) asks for it.
///
/// ```
/// topseed::Check::new("tictactoe")
///     .compare("new=mcts:simulations=200", "old=mcts:simulations=20")
///     .tolerance(30)
///     .run()?
///     .assert_passed();
/// # Ok::<(), topseed::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Check {
    tournament: Tournament,
    request: Result<CheckRequest>,
}

/// A check of a tournament's agents, by name or against a stored run. It leaves the tournament's
/// `out` folder alone.
impl From<Tournament> for Check {
    fn from(tournament: Tournament) -> Self {
        Self { tournament, request: Ok(CheckRequest::default()) }
    }
}

impl Check {
    /// A check on the game with this spec, such as `2048:size=5`.
    pub fn new(game: &str) -> Self {
        Tournament::new(game).into()
    }

    /// The checks of a config file: its `[[check]]` tables.
    pub fn load(path: impl AsRef<Path>) -> Self {
        Tournament::load(path).into()
    }

    fn change(self, change: impl FnOnce(CheckRequest) -> Result<CheckRequest>) -> Self {
        Self { request: self.request.and_then(change), ..self }
    }

    /// Asks only whether `candidate` is no weaker than `baseline`. Each is a spec, or the name of
    /// one of the config's agents.
    pub fn compare(self, candidate: &str, baseline: &str) -> Self {
        let named = |text: &str| AgentReference { text: text.into(), place: Place::named(text) };
        self.change(|request| {
            Ok(CheckRequest { agents: Some([candidate, baseline].map(named)), ..request })
        })
    }

    /// Asks whether each agent is no weaker than in the run that `check --update` stored here.
    pub fn against(self, folder: impl Into<PathBuf>) -> Self {
        self.change(|request| Ok(CheckRequest { against: Some(folder.into()), ..request }))
    }

    /// The drop that must not pass: Elo in a ranking by wins (20 unless set), and otherwise points
    /// or a share of the baseline's scores (`"5%"` unless set).
    pub fn tolerance(self, tolerance: impl ToString) -> Self {
        self.set("tolerance", tolerance)
    }

    /// Tests for a gain, in place of a tolerance: `fails` Elo or points should fail, and `passes`
    /// should pass.
    pub fn bounds(self, fails: f64, passes: f64) -> Self {
        self.set("bounds", format!("{fails},{passes}"))
    }

    /// The games after which a check is inconclusive. A comparison has 20,000 unless this is set.
    pub fn max_games(self, games: u64) -> Self {
        self.set("max_games", games)
    }

    /// Saves the games and the chart of the test in this folder, in place of any run that is there.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        let saving = SaveOptions::In(folder.into(), IfFolderExists::Overwrite);
        self.change(|request| Ok(CheckRequest { saving, ..request }))
    }

    /// Sets any key of a config file that takes one value, such as `seed` or `openings`, or of a
    /// comparison's `[[check]]` table, such as `alpha`, `beta`, `elo_model` or `forfeits`.
    pub fn set(self, key: &str, value: impl ToString) -> Self {
        if !Criteria::has_key(key) {
            return Self { tournament: self.tournament.set(key, value), ..self };
        }
        self.change(|mut request| {
            request.criteria.set(key, &value.to_string(), Place::Unknown)?;
            Ok(request)
        })
    }

    /// Looks games and agents up in this registry, in place of the built-in one.
    pub fn registry(self, registry: Registry) -> Self {
        Self { tournament: self.tournament.registry(registry), ..self }
    }

    /// Plays on this many threads, in place of one for each core. The verdict is the same.
    pub fn threads(self, threads: usize) -> Self {
        Self { tournament: self.tournament.threads(threads), ..self }
    }

    /// Plays until every check is decided or has spent its games.
    pub fn run(self) -> Result<Verdict> {
        let Tournament { config, registry, threads, .. } = self.tournament;
        let request = CheckRequest { threads, ..self.request? };
        if request.agents.is_some() && request.against.is_some() {
            bail!("`compare` and `against` each name a baseline; keep one");
        }
        request.run(&registry, config?, &mut ())
    }
}
