//! The recorded games that `report.html` shows: which ones, and how many moves of each fit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use topseed_games::tokens::Shot;

use super::Report;
use super::reel::Reel;
use crate::base::format::{number, short};
use crate::base::names::{self, clip};
use crate::model::{AgentId, End, GameResult};

const MOST_GAMES: usize = 200;
const MOST_FORFEITS: usize = 30;
/// Ordinary games are added up to this many in all, while the page is light.
const ENOUGH_GAMES: usize = 24;
const LIGHT_BYTES: usize = 400_000;
const MOST_BYTES_A_GAME: usize = 600_000;

/// Replays a game shot by shot, until the callback returns false.
pub type Film<'a> = dyn Fn(&GameResult, &mut dyn FnMut(Shot) -> bool) + 'a;

/// The games whose moves were kept.
#[derive(Default)]
pub struct Recordings<'a> {
    pub games: Vec<Recording>,
    pub film: Option<&'a Film<'a>>,
}

/// One game whose moves were kept.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub row: GameResult,
    /// A forfeit's cause and the bot's last words.
    pub note: Option<String>,
}

/// A game as the viewer reads it.
#[derive(Serialize)]
struct Replay<'a> {
    group: &'static str,
    label: String,
    seats: Vec<&'a str>,
    moves: Option<u32>,
    note: Option<String>,
    command: Option<String>,
    #[serde(flatten)]
    reel: Reel,
}

/// A game worth showing: under which heading, and as whose best or worst.
struct Choice<'a> {
    game: &'a Recording,
    group: &'static str,
    reason: String,
}

/// The chosen games, each as JSON that is safe inside a `<script>`; about `budget` bytes at most.
pub fn replays(report: &Report, recorded: &Recordings, budget: usize) -> Vec<String> {
    let Some(film) = recorded.film else { return Vec::new() };
    let (wanted, others) = choose(report, &recorded.games);
    let mut left = budget;
    let mut shoot = |choice: &Choice, sharing: usize| {
        let mut reel = Reel::new((left / sharing).min(MOST_BYTES_A_GAME));
        film(&choice.game.row, &mut |shot| reel.add(&shot));
        let spent = reel.spent();
        let json =
            serde_json::to_string(&describe(report, choice, reel)).ok()?.replace('<', "\\u003c");
        left = left.checked_sub(json.len().max(spent))?;
        Some((json, budget - left))
    };
    // Short games go first, and leave what they don't need to the long ones.
    let mut by_length: Vec<_> = wanted.iter().enumerate().collect();
    by_length.sort_by_key(|(_, choice)| choice.game.row.moves);
    let (mut shown, mut used) = (BTreeMap::new(), 0);
    for (done, (place, choice)) in by_length.into_iter().enumerate() {
        if let Some((json, total)) = shoot(choice, wanted.len() - done + 1) {
            shown.insert(place, json);
            used = total;
        }
    }
    let mut shown: Vec<_> = shown.into_values().collect();
    for choice in &others {
        let Some((json, total)) = (used < LIGHT_BYTES).then(|| shoot(choice, 2)).flatten() else {
            break;
        };
        shown.push(json);
        used = total;
    }
    shown
}

/// Each agent's best and worst game and the forfeits; and then some others.
fn choose<'a>(report: &Report, games: &'a [Recording]) -> (Vec<Choice<'a>>, Vec<Choice<'a>>) {
    let standings = &report.summary.standings;
    let mut row_of = vec![None; report.roster.agents().len()];
    for (row, standing) in standings.iter().enumerate() {
        if let Some(agent) = report.roster.find(&standing.agent) {
            row_of[usize::from(agent)] = Some(row);
        }
    }
    let row_of = |agent: AgentId| row_of.get(usize::from(agent)).copied().flatten();
    let mut games: Vec<_> = games
        .iter()
        .filter(|game| game.row.agents().all(|agent| row_of(agent).is_some()))
        .collect();
    games.sort_by_key(|game| game.row.id);

    // A win over a strong opponent is the better one, and a loss to a weak one the worse.
    let sign = if report.summary.lower_is_better { -1.0 } else { 1.0 };
    let merit = |game: &Recording, agent: AgentId| {
        let opponent = game.row.agents().find(|&other| other != agent);
        (sign * game.row.value_of(agent), Reverse(opponent.and_then(row_of)))
    };
    let mut extremes = BTreeMap::new();
    let mut forfeits = Vec::new();
    let mut alike = BTreeMap::new();
    for (index, &game) in games.iter().enumerate() {
        for agent in game.row.agents() {
            let [best, worst] = extremes.entry((row_of(agent), agent)).or_insert([index; 2]);
            if merit(game, agent) > merit(games[*best], agent) {
                *best = index;
            } else if merit(game, agent) < merit(games[*worst], agent) {
                *worst = index;
            }
        }
        if let End::Forfeit(cause) = game.row.end() {
            let culprit = game.row.agents().find(|&agent| game.row.forfeited_by(agent));
            let earlier = alike.entry((culprit, cause)).and_modify(|n| *n += 1).or_insert(0_u64);
            forfeits.push((*earlier, index));
        }
    }
    // One of each agent and cause comes before a second of any.
    forfeits.sort_unstable();
    forfeits.truncate(MOST_FORFEITS);

    let (mut wanted, mut taken) = (Vec::new(), BTreeSet::new());
    for (&(_, agent), &[best, worst]) in extremes.iter().take((MOST_GAMES - MOST_FORFEITS) / 2) {
        for (index, which) in
            [(best, "Best"), (worst, "Worst")].into_iter().take(1 + usize::from(best != worst))
        {
            let reason = format!("{which} of {}: ", clip(report.roster.name(agent), 40));
            wanted.push(Choice {
                game: games[index],
                group: "Best and worst recorded games",
                reason,
            });
            taken.insert(index);
        }
    }
    let plain = |index: usize, group| Choice { game: games[index], group, reason: String::new() };
    wanted.extend(forfeits.iter().map(|&(_, index)| plain(index, "Forfeits")));
    taken.extend(forfeits.iter().map(|&(_, index)| index));
    let others = (0..games.len()).filter(|index| !taken.contains(index));
    let others = others.take(ENOUGH_GAMES.saturating_sub(wanted.len()));
    (wanted, others.map(|index| plain(index, "Other games")).collect())
}

fn describe<'a>(report: &'a Report, choice: &Choice, reel: Reel) -> Replay<'a> {
    let Recording { row, note } = choice.game;
    let seats: Vec<_> = row.agents().map(|agent| report.roster.name(agent)).collect();
    let first = clip(seats[0], 40);
    let value = row.value(0);
    let outcome = match seats.get(1).map(|second| clip(second, 40)) {
        _ if seats.len() > 2 => finishing_order(row, &seats),
        Some(second) if value == 0.5 => format!("{first} drew with {second}"),
        Some(second) if value > 0.5 => format!("{first} beat {second}"),
        Some(second) => format!("{first} lost to {second}"),
        None => {
            let score = if value.fract() == 0.0 { number(value, 0) } else { short(value) };
            if choice.reason.is_empty() { format!("{first} scored {score}") } else { score }
        }
    };
    let end = match row.end() {
        End::Over => String::new(),
        End::Cap => ", capped".into(),
        End::Forfeit(cause) => format!(", forfeit: {}", cause.name()),
    };
    let id = row.id.to_string();
    let command = |folder: &String| names::command_line(["topseed", "replay", folder, &id]);
    Replay {
        group: choice.group,
        label: format!("{}{outcome} (game {id}{end})", choice.reason),
        seats,
        moves: row.moves,
        note: note.as_deref().map(|note| clip(note, 1500)),
        command: report.about.folder.as_ref().map(command),
        reel,
    }
}

/// The agents from first to last, as in `a > b = c`.
fn finishing_order(game: &GameResult, names: &[&str]) -> String {
    let mut seats: Vec<_> = (0..names.len()).collect();
    seats.sort_by(|&a, &b| game.value(b).total_cmp(&game.value(a)));
    let places = seats.chunk_by(|&a, &b| game.value(a) == game.value(b)).map(|level| {
        level.iter().map(|&seat| clip(names[seat], 20)).collect::<Vec<_>>().join(" = ")
    });
    places.collect::<Vec<_>>().join(" > ")
}
