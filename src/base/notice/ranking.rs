//! Notices about a ranking, each with its fix. There is one notice for each cause, however many
//! agents it affects.

use std::fmt::{self, Display};

use strum::IntoStaticStr;
use topseed_agents::Notes;

use super::check::ForfeitPrice;
use crate::base::format::{count, list, plural};

/// A notice about a ranking. `own_loop` is set if topseed ran the game loop itself, so that flags
/// such as `--openings` apply.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum RankingNotice {
    Incomplete {
        missing: u64,
        finish: HowToFinish,
    },
    /// Bots that could not play at all.
    Unranked {
        agents: Vec<String>,
    },
    /// `times_out` says that a higher move limit could help.
    Forfeits {
        agents: Vec<AgentForfeits>,
        price: ForfeitPrice,
        folder: Option<String>,
        times_out: bool,
    },
    FewDistinctGames {
        cases: Vec<RepeatedDeals>,
        own_loop: bool,
    },
    /// Several pairings share only so many deals.
    FewDeals {
        deals: u64,
    },
    /// Agents with too few observations to be placed beside the others.
    FewGames {
        agents: Vec<String>,
    },
    /// Agents that are not placed, since their means rest on what many forfeits are guessed to cost.
    UnknownScores {
        agents: Vec<String>,
    },
    /// The seats of every game had one score, though it varied.
    SharedScores,
    /// Pairs whose strength can't be told from their seats.
    SeatsConfounded {
        pairs: Vec<[String; 2]>,
    },
    HeavyTail {
        agents: Vec<String>,
    },
    NoSpread {
        agents: Vec<String>,
    },
    /// The first agent is above the second in the ranking that is shown, and below it in the other.
    RankingsDisagree {
        agents: [String; 2],
        by_wins: bool,
    },
    NotConnected {
        pools: usize,
    },
    /// Some of `all` the rings in which each agent beats the next.
    NonTransitive {
        rings: Vec<[String; 3]>,
        all: u64,
    },
    /// `price` is what such a game counts as; none for a draw.
    Capped {
        capped: u64,
        games: u64,
        price: Option<ForfeitPrice>,
        own_loop: bool,
    },
    NoShare {
        cases: Vec<ZeroScores>,
    },
    ZeroScore {
        cases: Vec<ZeroScores>,
    },
    /// Agents on time budgets.
    NotReproducible {
        agents: Vec<String>,
    },
    /// Games of an agent against itself.
    #[strum(serialize = "skipped-rows")]
    SelfPlay {
        games: u64,
    },
    /// Games that two run folders hold.
    #[strum(serialize = "skipped-rows")]
    HeldTwice {
        games: u64,
    },
    /// Run folders give each of these names to different agents.
    SameName {
        names: Vec<String>,
    },
    /// Each run's folder, with the shards that it lacks.
    MissingShards {
        gaps: Vec<(String, Vec<String>)>,
    },
    /// Ratings stand in for the Nash averages that were asked for, for this `cause`.
    NotByNash {
        cause: String,
    },
    ShortBook {
        openings: u64,
        deals: u64,
    },
    /// Agents whose counts have more names than the limit.
    TooManyCounts {
        agents: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct AgentForfeits {
    pub agent: String,
    pub games: u64,
    pub by_cause: Vec<(&'static str, u64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RepeatedDeals {
    pub agent: String,
    pub opponent: Option<String>,
    pub distinct: u64,
    pub deals: u64,
    pub games: u64,
}

/// One agent's scores that may mark a wrong answer.
#[derive(Clone, Debug, PartialEq)]
pub struct ZeroScores {
    pub agent: String,
    pub games: u64,
    /// The first few.
    pub deals: Vec<u32>,
    pub has_zero: bool,
    pub has_minus_one: bool,
}

impl RankingNotice {
    pub fn code(&self) -> &'static str {
        self.into()
    }
}

/// The advice for an incomplete run.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum HowToFinish {
    #[default]
    ResumeOrMerge,
    Command(String),
    /// Its folder is a temporary one.
    NeedsFolder,
}

impl Display for RankingNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete { missing, finish } => {
                let missing = plural(*missing, "game");
                write!(
                    f,
                    "The run is incomplete, with {missing} missing, so the ranking may change. "
                )?;
                match finish {
                    HowToFinish::Command(command) => write!(f, "Finish it with: {command}"),
                    HowToFinish::ResumeOrMerge => f.write_str("Finish it with --resume, or merge its other shards."),
HowToFinish::NeedsFolder => f.write_str("Only a run with --out can be resumed."),
                }
            }
            Self::Unranked { agents } => write!(
                f,
                "{} could not play; topseed probe says what a bot gets wrong. Once it is fixed, add \
                 it with --resume and the config or --agent that names it.",
                list(agents)
            ),
            Self::Forfeits { agents, price, folder, times_out } => write!(
                f,
                "{}. A forfeit {}. Fix the cause{}{}.",
                describe(agents),
                worth(*price),
                folder
                    .as_ref()
                    .map(|folder| format!(" (see forfeits.csv in {folder})"))
                    .unwrap_or_default(),
                if *times_out { ", or raise --move-limit" } else { "" }
            ),
            Self::FewDistinctGames { cases, own_loop } => write!(
                f,
                "The same games keep repeating for {}. A repeat says nothing new about other \
                 positions, so the intervals count it once. {}.",
                describe(cases),
                match own_loop {
                    true => "Vary them with more random openings, such as --openings 4",
                    false => "Start the games from more positions",
                }
            ),
            Self::FewDeals { deals } => write!(
                f,
                "The pairings share only {}, and games on one deal are not independent, so {}. \
                 Play 10 deals or more.",
                plural(*deals, "deal"),
                if *deals == 1 { "there are no intervals" } else { "the intervals are wide" }
            ),
            Self::FewGames { agents } => write!(
                f,
                "{} played too little to be ranked with the others. A rank takes at least 5 deals or runs.",
                list(agents)
            ),
            Self::UnknownScores { agents } => write!(
                f,
                "{} forfeited too often to be ranked above the others: the true scores of those games \
                 are unknown, and may be worse than any finished game's.",
                list(agents)
            ),
            Self::SharedScores => f.write_str(
                "Some seats share every score, so they seem to play together, and wins can't rank their agents. Report \
                 the run's folder if it has `teams`, or each agent's games with itself as solo scores.",
            ),
            Self::SeatsConfounded { pairs } => write!(
                f,
                "Strength can't be told from the advantage of a seat for {}, so there is no test. \
                 Swap the seats in some games, or if no seat has an advantage, report with --seats-alike.",
                list(pairs.iter().map(|[a, b]| format!("{a} against {b}")))
            ),
            Self::HeavyTail { agents } => write!(
                f,
                "The scores of {} have a heavy tail: a few extreme deals dominate the mean, so a precise \
                 one takes many more deals.",
                list(agents)
            ),
            Self::NoSpread { agents } => write!(
                f,
                "{} scored the same on every deal. Other scores may be too rare to have come up yet, \
                 and the interval allows for that.",
                list(agents)
            ),
            Self::RankingsDisagree { agents: [upper, lower], by_wins } => {
                let [shown, other] = if *by_wins { ["wins", "score"] } else { ["score", "wins"] };
                write!(
                    f,
                    "The two rankings disagree: {upper} is above {lower} by {shown}, but below it by \
                     {other}. Winning more games is not scoring more; see the other ranking with \
                     report --rank-by {other}."
                )
            }
            Self::NotConnected { pools } => write!(
                f,
                "The agents form {pools} pools with no games between them, and compare only within \
                 one. Play some games across the pools."
            ),
            Self::NonTransitive { rings, all } => {
                let ring = |[a, b, c]: &[String; 3]| {
                    format!("{a} beats {b}, which beats {c}, which beats {a}")
                };
                f.write_str(&rings.iter().map(ring).collect::<Vec<_>>().join("; "))?;
                if *all > rings.len() as u64 {
                    write!(f, " ({} such cycles in all)", count(*all))?;
                }
                f.write_str(". One rating can't describe that; Nash averages can, as with report --rank-by nash.")
            }
            Self::Capped { capped, games, price, own_loop } => write!(
                f,
                "{} of {} reached the move cap. Such a game {}. Raise {} to play them out.",
                count(*capped),
                plural(*games, "game"),
                price.map_or("counts as a draw, which pulls ratings together", worth),
                if *own_loop { "--max-moves" } else { "the cap" }
            ),
            Self::NoShare { cases } => write!(
                f,
                "{}, which earns no share in a relative ranking. If such scores are valid, rank \
                 without relative.",
                describe(cases)
            ),
            Self::ZeroScore { cases } => {
                let score = if cases.iter().any(|case| case.has_zero) { 0 } else { -1 };
                write!(
                    f,
                    "{}. Some programs give that score for a wrong answer or a failed game. Add \
                     --failure-score={score} to count such games as forfeits, or --zero-is-real if \
                     it is a true score.",
                    describe(cases)
                )
            }
            Self::NotReproducible { agents } => write!(
                f,
                "{} played on a time budget, so the same seed gives other games on another run. \
                 A fixed budget, such as simulations, playouts or depth, repeats exactly.",
                list(agents)
            ),
            Self::SelfPlay { games } => write!(
                f,
                "Left out {} of an agent against itself. To rate both sides, name them apart.",
                plural(*games, "game")
            ),
            Self::HeldTwice { games } => write!(
                f,
                "Left out {} that another of these runs holds too. For more games, use another \
                 seed, or other `input` files.",
                plural(*games, "game")
            ),
            Self::SameName { names } => write!(
                f,
                "These runs give one name to different agents ({}), so each is ranked apart, with \
                 its folder after its name. Their options, commands or files differ.",
                list(names)
            ),
            Self::MissingShards { gaps } => {
                let gaps =
                    gaps.iter().map(|(folder, shards)| format!("{} of the run in {folder}", list(shards)));
                write!(
                    f,
                    "A shard is missing or unfinished: {}. Add its folder, or finish it with --resume.",
                    Vec::from_iter(gaps).join("; ")
                )
            }
            Self::NotByNash { cause } => write!(f, "These standings are by wins, since {cause}."),
            Self::ShortBook { openings, deals } => write!(
                f,
                "The book has only {} for {}, so they are played again, and deterministic agents repeat \
                 their games. Use a longer book, or add random moves to each \
                 opening with --openings.",
                plural(*openings, "opening"),
                plural(*deals, "deal")
            ),
            Self::TooManyCounts { agents } => write!(
                f,
                "The counts of {} have more names than the limit of {}, so the rest are added up \
                 as `{}`, and any count may be too low. Use fewer names.",
                list(agents),
                Notes::MOST_COUNTS,
                Notes::OTHER_COUNTS
            ),
        }
    }
}

fn describe(cases: &[impl Display]) -> String {
    list(cases.iter().map(ToString::to_string))
}

fn worth(price: ForfeitPrice) -> &'static str {
    match price {
        ForfeitPrice::Loss => "counts as a loss",
        ForfeitPrice::NoShare => "earns no share",
        ForfeitPrice::ScoreSoFar => "counts at its score so far",
        ForfeitPrice::WorstCost => "counts as the worst cost of any game",
        ForfeitPrice::WorstScore => "counts as the worst score of any game",
    }
}

impl Display for AgentForfeits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let causes =
            self.by_cause.iter().map(|(cause, games)| format!("{cause}: {}", count(*games)));
        write!(
            f,
            "{} forfeited {} of {} ({})",
            self.agent,
            count(self.by_cause.iter().map(|(_, games)| games).sum()),
            plural(self.games, "game"),
            causes.collect::<Vec<_>>().join(", ")
        )
    }
}

impl Display for RepeatedDeals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let against =
            self.opponent.as_ref().map(|name| format!(" against {name}")).unwrap_or_default();
        let unit = if self.deals == self.games { "distinct game" } else { "distinct deal" };
        write!(
            f,
            "{}{against} ({} in {})",
            self.agent,
            plural(self.distinct, unit),
            count(self.deals)
        )
    }
}

/// As in `new scored 0 in 2 games (deals 3 and 8)`.
impl Display for ZeroScores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let score = match (self.has_zero, self.has_minus_one) {
            (true, false) => "0",
            (false, true) => "-1",
            _ => "0 or less",
        };
        write!(f, "{} scored {score} in {}", self.agent, plural(self.games, "game"))?;
        let deals = list(self.deals.iter().map(u32::to_string));
        match self.deals.len() as u64 {
            0 => Ok(()),
            1 => write!(f, " (deal {deals})"),
            named if named < self.games => write!(f, " (first on deals {deals})"),
            _ => write!(f, " (deals {deals})"),
        }
    }
}
