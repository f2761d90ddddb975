//! Which games are worth showing: each agent's best and worst, the forfeits, and a few others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::model::{AgentId, End, GameResult};
use crate::report::charts::short_names;
use crate::report::{Recording, Recordings, Report};

const MOST_AGENTS: usize = 85;
const MOST_FORFEITS: usize = 30;
/// Ordinary games are added up to this many in all.
const ENOUGH_GAMES: usize = 24;

/// A game worth showing: under which heading, and as whose best or worst.
pub struct Highlight<'a> {
    pub game: &'a Recording,
    pub group: &'static str,
    pub reason: String,
}

#[derive(Clone, Copy)]
enum Extreme {
    Best,
    Worst,
}

/// The ranked agents, each with its row of the standings.
struct RankedAgents<'a> {
    report: &'a Report,
    rows: BTreeMap<AgentId, usize>,
    /// Those of the first rows.
    short_names: Vec<String>,
}

/// The games to show whatever their length, and then those to show if there is room.
pub fn highlights<'a>(
    report: &Report,
    recordings: &'a Recordings,
) -> (Vec<Highlight<'a>>, Vec<Highlight<'a>>) {
    let field = RankedAgents::of(report);
    let mut games: Vec<_> = recordings.games.iter().filter(|game| field.holds(&game.row)).collect();
    games.sort_by_key(|game| game.row.id);

    let is_shown = |game: &&Recording| recordings.play_again.is_some_and(|play| play(&game.row));
    let exhibits = report.options.exhibits.iter().filter_map(|&id| {
        let has_id = |game: &&Recording| game.row.id == id;
        recordings
            .games
            .iter()
            .find(has_id)
            .or_else(|| recordings.unrecorded.iter().find(has_id).filter(is_shown))
    });
    let mut wanted: Vec<_> =
        exhibits.map(|game| Highlight::plain(game, "The check's worst games")).collect();
    let leaders = report.summary.standings.iter().take(MOST_AGENTS);
    for agent in leaders.filter_map(|standing| report.roster.find(&standing.agent)) {
        let extremes = [Extreme::Best, Extreme::Worst].into_iter();
        let extremes = extremes.filter_map(|which| field.extreme(agent, which, &games, recordings));
        let mut extremes: Vec<_> = extremes.collect();
        extremes.dedup_by_key(|highlight| highlight.game.row.id);
        wanted.extend(extremes);
    }
    wanted.extend(forfeits(&games).map(|game| Highlight::plain(game, "Forfeits")));

    let taken: BTreeSet<_> = wanted.iter().map(|highlight| highlight.game.row.id).collect();
    let others = games.into_iter().filter(|game| !taken.contains(&game.row.id));
    let others = others.take(ENOUGH_GAMES.saturating_sub(wanted.len()));
    (wanted, others.map(|game| Highlight::plain(game, "Other games")).collect())
}

impl<'a> Highlight<'a> {
    fn plain(game: &'a Recording, group: &'static str) -> Self {
        Self { game, group, reason: String::new() }
    }
}

impl<'r> RankedAgents<'r> {
    fn of(report: &'r Report) -> Self {
        let agents = report.summary.standings.iter().map(|s| report.roster.find(&s.agent));
        let rows = agents.enumerate().filter_map(|(row, agent)| Some((agent?, row)));
        let leaders = report.summary.standings.iter().take(MOST_AGENTS);
        let short_names = short_names(leaders.map(|standing| &standing.agent), 40);
        Self { report, rows: rows.collect(), short_names }
    }

    fn holds(&self, game: &GameResult) -> bool {
        game.agents().all(|agent| self.rows.contains_key(&agent))
    }

    /// An agent's true best or worst game if its moves can be had, and else that of the `recorded`.
    fn extreme<'a>(
        &self,
        agent: AgentId,
        which: Extreme,
        recorded: &[&'a Recording],
        recordings: &'a Recordings,
    ) -> Option<Highlight<'a>> {
        let kept = self.pick(agent, which, recorded.iter().copied());
        let rival = self.pick(agent, which, &recordings.unrecorded).filter(|rival| {
            kept.is_none_or(|kept| self.key(agent, which, rival).0 > self.key(agent, which, kept).0)
        });
        let (game, is_of_all) = match (rival, recordings.play_again) {
            (None, _) => (kept?, true),
            (Some(rival), Some(play)) if self.holds(&rival.row) && play(&rival.row) => {
                (rival, true)
            }
            _ => (kept?, false),
        };
        let which = match which {
            Extreme::Best => "Best",
            Extreme::Worst => "Worst",
        };
        let among = if is_of_all { "" } else { " recorded game" };
        let name = &self.short_names[self.rows[&agent]];
        let reason = format!("{which}{among} of {name}: ");
        Some(Highlight { game, group: "Best and worst games", reason })
    }

    /// The first of an agent's `games` with the highest key.
    fn pick<'a>(
        &self,
        agent: AgentId,
        which: Extreme,
        games: impl IntoIterator<Item = &'a Recording>,
    ) -> Option<&'a Recording> {
        let own = games.into_iter().filter(|game| game.row.seat_of(agent).is_some());
        let keyed = own.map(|game| (self.key(agent, which, game), game));
        keyed.reduce(|top, next| if next.0 > top.0 { next } else { top }).map(|(_, game)| game)
    }

    /// How good or bad a game was. A win over a strong opponent is the better one, and a loss to a
    /// weak one the worse.
    fn key(&self, agent: AgentId, which: Extreme, game: &Recording) -> (f64, Reverse<isize>) {
        let summary = &self.report.summary;
        let game = &game.row;
        let seat = game.seat_of(agent).unwrap_or_default();
        let merit = match summary.lower_is_better {
            _ if summary.is_rated() => game.value(seat),
            true => -game.seats[seat].score,
            false => game.seats[seat].score,
        };
        let opponents = game.agents().filter(|&other| other != agent);
        let row = opponents.filter_map(|other| self.rows.get(&other)).sum::<usize>() as isize;
        match which {
            Extreme::Best => (merit, Reverse(row)),
            Extreme::Worst => (-merit, Reverse(-row)),
        }
    }
}

/// One forfeit of each agent and cause comes before a second of any.
fn forfeits<'a>(games: &[&'a Recording]) -> impl Iterator<Item = &'a Recording> + use<'a> {
    let mut alike = BTreeMap::new();
    let mut forfeits = Vec::new();
    for &game in games {
        if let End::Forfeit(cause) = game.row.end() {
            let culprit = game.row.faults().next().map(|(agent, _)| agent);
            let earlier = alike.entry((culprit, cause)).and_modify(|n| *n += 1).or_insert(0_u64);
            forfeits.push((*earlier, game));
        }
    }
    forfeits.sort_by_key(|&(earlier, _)| earlier);
    forfeits.into_iter().take(MOST_FORFEITS).map(|(_, game)| game)
}
