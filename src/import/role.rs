//! What a column can hold, and the headings that say so.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use strum::{Display, EnumCount, EnumIter, IntoEnumIterator};

use super::words::key;
use crate::base::limits::SEATS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumCount, EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    // These five may have a column for each seat.
    Agent,
    Score,
    Rank,
    Wins,
    Status,
    Result,
    /// A result that is the first column's, whoever moved first.
    FirstResult,
    /// A result that is for whoever moved first.
    StarterResult,
    /// The player or side that each row's result is for.
    Perspective,
    Winner,
    #[strum(serialize = "winner_from_0")]
    WinnerFrom0,
    #[strum(serialize = "winner_from_1")]
    WinnerFrom1,
    /// Who moved first, or which colour a player had.
    Starter,
    Games,
    Draws,
    Losses,
    /// Rows that share it are the seats of one game.
    Match,
    Deal,
    Task,
    Run,
    Step,
    Id,
    Moves,
    // These are topseed's own, and `--column` doesn't know them.
    Ending,
    Fault,
    Trace,
}

/// A role, and the seat that it is for, if any.
pub type RoleAndSeat = (Role, Option<usize>);

impl Role {
    /// The [keys](key) of the headings that stand for it.
    pub fn keys(self) -> &'static str {
        match self {
            Self::Agent => {
                "agent player bot engine name agentname playername botname model algorithm solver \
                 strategy algo policy method"
            }
            Self::Score => "score points finalscore reward return result",
            Self::Rank => "rank place placement",
            Self::Result => "result outcome gameresult movetext",
            Self::Winner => "winner wonby winnername winneragent winningplayer",
            Self::Games => "games numgames ngames gamesplayed totalgames matches count",
            Self::Wins => "wins nwins numwins",
            Self::Draws => "draws ties drawn tied ndraws numdraws draw tie isdraw winnertie",
            Self::Losses => "losses nlosses numlosses",
            Self::Status => "status error errormessage",
            Self::Deal => {
                "deal seed dealid gameseed pair pairid case testcase instance testdataseed \
                 evalseed"
            }
            Self::Task => {
                "task env environment game level map taskname taskid envname envid gamename \
                 environmentname environmentid levelname levelid mapname mapid"
            }
            Self::Run => "run runid trainingseed trainseed",
            Self::Step => {
                "step timesteps timestep numtimesteps totaltimesteps timetotaltimesteps totalsteps \
                 globalstep envstep envsteps trainstep trainingstep trainingsteps frames frame \
                 epoch iteration generation update xs"
            }
            Self::Id => "id",
            Self::Moves => "moves plies plycount",
            Self::Ending => "end",
            Self::Fault => "fault",
            Self::Trace => "trace movehash",
            _ => "",
        }
    }

    /// The words that stand for it in a heading, beside a seat.
    pub fn nouns(self) -> &'static str {
        match self {
            Self::Agent => {
                "name player agent bot engine team model algo algorithm strategy ai seat p id"
            }
            Self::Score => "score points goals reward return finalscore",
            Self::Rank => "rank place",
            Self::Wins => "wins winner",
            Self::Status => "status error crashed",
            _ => "",
        }
    }

    /// Its name in `--column`, such as `second` or `score2` for seat 1.
    pub fn name(self, seat: Option<usize>) -> String {
        match (self, seat) {
            (_, None) => self.to_string(),
            (Self::Agent, Some(seat @ ..2)) => ["first", "second"][seat].into(),
            (Self::Agent, Some(seat)) => format!("seat{}", seat + 1),
            (_, Some(seat)) => format!("{self}{}", seat + 1),
        }
    }

    /// Undoes [`name`](Self::name).
    pub fn named(name: &str) -> Option<RoleAndSeat> {
        let seats = |role: Self| (0..SEATS).filter(move |_| role <= Self::Status).map(Some);
        let slots = |role| seats(role).chain([None]).map(move |seat| (role, seat));
        Self::public().flat_map(slots).find(|&(role, seat)| role.name(seat) == name)
    }

    /// The first role that a heading stands for.
    pub fn headed(heading: &str) -> Option<Self> {
        static ROLES: LazyLock<FxHashMap<&str, Role>> = LazyLock::new(|| {
            let keys = |role: Role| role.keys().split_whitespace().map(move |key| (key, role));
            Role::public().rev().flat_map(keys).collect()
        });
        ROLES.get(&*key(heading)).copied()
    }

    pub fn public() -> impl DoubleEndedIterator<Item = Self> {
        Self::iter().filter(|&role| role < Self::Ending)
    }
}
