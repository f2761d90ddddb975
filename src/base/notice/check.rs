//! Notices about a check: those that qualify or overrule its test, and what an inconclusive check
//! still needs.

use std::fmt::{self, Display};

use strum::IntoStaticStr;

use super::Effect;
use crate::base::format::{count, decimals_for, list, plural, signed};

#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum CheckNotice {
    /// An agent on trial forfeited, and forfeits are not counted as lost games.
    CandidateForfeit { agent: String, games: u64 },
    /// The same of the baseline or an opponent.
    OpponentForfeit { agent: String, games: u64 },
    /// The same in the stored run.
    StoredForfeit { game: u64 },
    /// Forfeits were counted at this `price`.
    Forfeits { all: u64, by_candidate: u64, candidate: String, price: ForfeitPrice },
    /// The candidate forfeited where the price of a forfeit is only a guess.
    UnknownScores { candidate: String, are_costs: bool },
    /// Without the deals on which the baseline forfeited, the candidate would not pass.
    PassedByForfeits { candidate: String },
    /// The start of a bisection forfeited many games.
    UnsoundBaseline { baseline: String, forfeits: u64 },
    /// The candidate fails on the deals that it did not forfeit or cut short.
    FailedOnFinishedDeals,
    /// The referee or host gave no result for these many games.
    FailedGames { games: u64, first: Option<String> },
    /// The candidate has no score on solo deals that the baseline has.
    MissingScores { candidate: String, baseline: String, deals: u64 },
    /// Many of the candidate's games in a file have no result.
    UnfinishedGames { candidate: String, games: u64 },
    /// The candidate has no result on a task that the baseline has.
    MissingTask { candidate: String, baseline: String },
    /// The move cap stopped some games.
    Capped { games: u64 },
    /// The move cap made draws of most games.
    MostlyCapped { capped: u64, games: u64 },
    /// Most games ended within their random opening.
    AllOpening { ended: u64, games: u64 },
    /// Seats were shared unevenly, and their advantage was fitted and taken out.
    UnevenSeats { games: u64, worth: u64 },
    /// The agents never changed seats.
    SeatsConfounded,
    /// The two had the same score in every game of a file, though the scores vary.
    SharedScores,
    /// These many games had no partner on their deal.
    Unpaired { games: u64 },
    /// The two have no deal in common, so their scores were compared as independent samples.
    NoCommonDeals,
    /// With the other agents' games, a report gives the candidate this lead, in Elo or else in score.
    OtherGames { lead: f64, interval: Option<[f64; 2]>, is_in_elo: bool },
    /// That report has the candidate clearly behind, and by more than a pass allows.
    BehindInStandings { baseline: String },
    /// Several games make one observation.
    Averaged { games: u64, observations: u64 },
    /// The two agents made the same moves, or got the same results, in every game.
    PlayedAlike { candidate: String, baseline: String },
    /// These agents' moves depend on a clock.
    Timed { agents: Vec<String> },
    /// A pass on these many deals leaves rarer failures open.
    RareFailures { deals: u64 },
    /// Too few deals differ. `llr` counts each of them once.
    RepeatedGames { distinct: u64, deals: u64, llr: Option<f64> },
    /// Only the allowance for rare failures holds back a pass.
    RareFailuresOpen { observations: u64, unit: ObservationUnit },
    /// There are fewer observations than the `least` that a test needs.
    TooFew { observations: u64, least: u64, unit: ObservationUnit },
    /// Every score is 0, so nothing shows how large scores can be.
    OnlyZeros,
    /// More deals like these would move the test neither way.
    NoProgress,
    /// A verdict would take about so many `more` than the test `has`.
    NeedsMore { has: u64, more: u64, supply: EvidenceSource },
    /// The budget ended a check in which no game had changed yet.
    StoredGamesLeft { stored: u64 },
}

/// What a forfeit counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForfeitPrice {
    Loss,
    NoShare,
    ScoreSoFar,
    WorstCost,
    WorstScore,
}

/// What one independent observation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObservationUnit {
    Deal,
    Input,
    Run,
}

/// What an inconclusive check needs more of, such as games, inputs or training runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EvidenceSource {
    /// Games, up to a comparison's budget.
    #[default]
    Budget,
    /// Games, as many as the config has.
    Config,
    /// Games of the stored run.
    Stored,
    /// Games that are played elsewhere.
    File,
    /// A referee's input files, all of which were played.
    Inputs,
    /// Training runs.
    Runs,
}

impl EvidenceSource {
    pub fn unit(self) -> ObservationUnit {
        match self {
            Self::Inputs => ObservationUnit::Input,
            Self::Runs => ObservationUnit::Run,
            _ => ObservationUnit::Deal,
        }
    }

    pub fn is_of_games(self) -> bool {
        self.unit() == ObservationUnit::Deal
    }
}

impl ObservationUnit {
    fn noun(self) -> &'static str {
        match self {
            Self::Deal => "deal",
            Self::Input => "input",
            Self::Run => "training run",
        }
    }
}

impl CheckNotice {
    pub fn code(&self) -> &'static str {
        self.into()
    }

    pub fn effect(&self) -> Effect {
        match self {
            Self::CandidateForfeit { .. } => Effect::Fails,
            Self::OpponentForfeit { .. }
            | Self::StoredForfeit { .. }
            | Self::MissingTask { .. }
            | Self::AllOpening { .. }
            | Self::SharedScores
            | Self::SeatsConfounded => Effect::Voids,
            Self::UnknownScores { .. }
            | Self::PassedByForfeits { .. }
            | Self::UnsoundBaseline { .. }
            | Self::BehindInStandings { .. }
            | Self::FailedGames { .. }
            | Self::MissingScores { .. }
            | Self::UnfinishedGames { .. }
            | Self::MostlyCapped { .. } => Effect::WithholdsPass,
            Self::RepeatedGames { .. }
            | Self::RareFailuresOpen { .. }
            | Self::TooFew { .. }
            | Self::OnlyZeros
            | Self::NoProgress
            | Self::NeedsMore { .. }
            | Self::StoredGamesLeft { .. } => Effect::Advice,
            _ => Effect::Remark,
        }
    }
}

impl Display for CheckNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CandidateForfeit { agent, games } | Self::OpponentForfeit { agent, games } => {
                write!(
                    f,
                    "{agent} forfeited within {}. To count a forfeit as a lost game, add --forfeits count.",
                    plural(*games, "game")
                )
            }
            Self::StoredForfeit { game } => write!(
                f,
                "Stored game {game} was forfeited. Store a run without forfeits, with --update."
            ),
            Self::Forfeits { all, by_candidate, candidate, price } => write!(
                f,
                "Counted {}: {}, {} of them by {candidate}.",
                match price {
                    ForfeitPrice::Loss => "as lost",
                    ForfeitPrice::NoShare => "with no share",
                    ForfeitPrice::ScoreSoFar => "as scored",
                    ForfeitPrice::WorstCost => "at the worst cost of any game",
                    ForfeitPrice::WorstScore => "at the worst score of any game",
                },
                plural(*all, "forfeit"),
                count(*by_candidate)
            ),
            Self::UnknownScores { candidate, are_costs } => {
                let scores = if *are_costs { "costs" } else { "scores" };
                write!(f, "{candidate} forfeited games, whose true {scores} are unknown.")
            }
            Self::PassedByForfeits { candidate } => write!(
                f,
                "{candidate} would pass only thanks to forfeits. To accept that, add --forfeits count."
            ),
            Self::UnsoundBaseline { baseline, forfeits } => write!(
                f,
                "{baseline} forfeited {}, which could hide a drop. Start the range at a commit that \
                 finishes its games.",
                plural(*forfeits, "game")
            ),
            Self::FailedOnFinishedDeals => {
                f.write_str("The deals that it played to the end are enough to fail it.")
            }
            Self::FailedGames { games, first } => write!(
                f,
                "There is no result for {}, which could hide a fault of the candidate. \
                 Those deals were left out.{}",
                plural(*games, "game"),
                first.as_ref().map(|first| format!(" First: {first}")).unwrap_or_default()
            ),
            Self::MissingScores { candidate, baseline, deals } => write!(
                f,
                "{candidate} has no score on {} that {baseline} played, which could hide a fault. \
                 Play them, or leave them out of the results.",
                plural(*deals, "deal")
            ),
            Self::UnfinishedGames { candidate, games } => write!(
                f,
                "{candidate} has no result in {}, which could hide a fault. Play them again, or \
                 leave them out of the results.",
                plural(*games, "game")
            ),
            Self::MissingTask { candidate, baseline } => write!(
                f,
                "{candidate} has no result, though {baseline} has. Play the task, or leave it out \
                 with --where."
            ),
            Self::Capped { games } => write!(
                f,
                "`max_moves` stopped {}, so later play was not tested.",
                plural(*games, "game")
            ),
            Self::MostlyCapped { capped, games } => write!(
                f,
                "`max_moves` made draws of {} of {}, which hides any loss of strength; raise it.",
                count(*capped),
                plural(*games, "game")
            ),
            Self::AllOpening { ended, games } => write!(
                f,
                "{} of {} ended before any agent had moved; lower `openings`.",
                count(*ended),
                plural(*games, "game")
            ),
            Self::UnevenSeats { games, worth } => write!(
                f,
                "The seats were shared unevenly, so their advantage was taken out. That leaves the \
                 {} worth about {} with even seats.",
                plural(*games, "game"),
                count(*worth)
            ),
            Self::SeatsConfounded => f.write_str(
                "The two never changed seats, so strength is mixed up with the seat's advantage. \
                 Play games with the seats swapped, or add --seats-alike if no seat has one.",
            ),
            Self::SharedScores => f.write_str(
                "The two sat in seats that share every score, so they seem to play together. Give each \
                 a whole team, or compare each one's games with the same partners, as solo scores.",
            ),
            Self::Unpaired { games } => {
                write!(f, "Left out, as the other games of their deals are missing: {}.", plural(*games, "game"))
            }
            Self::NoCommonDeals => f.write_str(
                "The two were not measured on the same deals or runs, so their scores are compared \
                 as independent samples.",
            ),
            Self::OtherGames { lead, interval, is_in_elo } => {
                let decimals = decimals_for(interval.map_or(*lead, |[low, high]| (high - low) / 2.0));
                let show = |value| signed(value, decimals);
                let range = interval.map(|[low, high]| format!(" (95% interval {} to {})", show(low), show(high)));
                write!(
                    f,
                    "This compares the two directly. Counting the other agents' games too, the \
                     standings of `report` have it at {}{}{}.",
                    show(*lead),
                    if *is_in_elo { " Elo" } else { "" },
                    range.unwrap_or_default()
                )
            }
            Self::BehindInStandings { baseline } => write!(
                f,
                "Against the whole field it is clearly weaker than {baseline}. To judge only the two \
                 against each other, leave out the others' games with --where."
            ),
            Self::Averaged { games, observations } => write!(
                f,
                "Replays of a deal or a run are averaged, so {} count as {}.",
                plural(*games, "game"),
                plural(*observations, "observation")
            ),
            Self::PlayedAlike { candidate, baseline } => write!(
                f,
                "{candidate} and {baseline} played every game alike: either nothing that matters \
                 has changed, or the change was not built."
            ),
            Self::Timed { agents } => {
                write!(f, "The games of {} depend on the clock, and so on the machine.", list(agents))
            }
            Self::RareFailures { deals } => write!(
                f,
                "This does not rule out a failure on fewer than 1 deal in {}.",
                count(deals / 3)
            ),
            Self::RepeatedGames { distinct, deals, llr } => write!(
                f,
                "The games repeat: {} in {}. {} Start them from more positions, as with --openings 6.",
                plural(*distinct, "distinct deal"),
                count(*deals),
                match llr {
                    Some(llr) => format!("Counting each once, the LLR is {}.", signed(*llr, 2)),
                    None => "Each counts once.".into(),
                }
            ),
            Self::RareFailuresOpen { observations, unit } => write!(
                f,
                "The scores alone would pass, but {} can't rule out rare failures that add up to \
                 the tolerance.",
                plural(*observations, unit.noun())
            ),
            Self::TooFew { observations, least, unit } => write!(
                f,
                "A pass takes {} or more, and there are {observations}.",
                plural(*least, unit.noun())
            ),
            Self::OnlyZeros => {
                f.write_str("Every score is 0, so nothing shows what the candidate could have lost.")
            }
            Self::NoProgress => f.write_str(
                "Every deal has had the same result, which doesn't move the LLR, so more of them would \
                 decide nothing.",
            ),
            Self::NeedsMore { has, more, supply } => {
                let noun = if supply.is_of_games() { "game" } else { supply.unit().noun() };
                let total = has + more;
                write!(f, "A verdict would take about {}", plural(*more, &format!("more {noun}")))?;
                match supply {
                    EvidenceSource::Budget => write!(f, "; raise --max-games to {total} or more."),
                    EvidenceSource::Config => write!(f, "; raise `games`."),
                    EvidenceSource::Stored => write!(
                        f,
                        ". The stored deals are the budget. Raise `games` and --update with the old \
                         code, or accept the change with --update."
                    ),
                    EvidenceSource::File => write!(f, "."),
                    EvidenceSource::Inputs => write!(f, ", {} in all.", count(total)),
                    EvidenceSource::Runs => write!(f, " of each agent. More episodes don't help."),
                }
            }
            Self::StoredGamesLeft { stored } => write!(
                f,
                "All {} stored games could show that it is unchanged; raise --max-games to {stored}.",
                count(*stored)
            ),
        }
    }
}
