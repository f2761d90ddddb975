//! Tests of a reading against the rows. Each asks where another reading would fit them as well, and
//! give other results.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::columns::{Columns, Layout};
use super::noise::GAME_IDS;
use super::reader::RowGame;
use super::row::Row;
use super::sample::{Sample, group};
use crate::import::question::{Asked, Flag, Question};
use crate::import::role::{Role, is_among, mentions};
use crate::import::words;
use crate::model::{GameResult, Seating};

/// Headings of columns that split an agent's games into runs, versions or tasks.
const RUNS: &str = "trial trials rep repeat repetition replicate replica fold experiment runname";
const VERSIONS: &str = "version variant config configuration checkpoint ckpt commit build";
const KINDS: &str =
    "difficulty scenario benchmark problem dataset opponent opponents mode split phase";
/// Headings of columns that number the games, and split nothing.
const EPISODES: &str = "episode ep episodeid episodeidx evalepisode game round index idx i id no";

/// The rows that are studied, and the games that they were read as.
pub struct Evidence<'a, 'b> {
    pub columns: &'a Columns,
    pub sample: Sample<'a>,
    pub games: &'a [(&'b Row, RowGame<'b>)],
    /// The columns that have no role, and are no slice.
    pub unused: Vec<usize>,
}

/// Whether a column's heading says that it tells agents, runs, tasks or steps apart.
pub fn may_split(columns: &Columns, column: usize) -> bool {
    let key = &columns.headings.keys[column];
    let has_role = |roles: &[Role]| roles.iter().any(|role| is_among(key, role.keys()));
    match columns.seats() {
        Some(seats) => {
            is_among(key, VERSIONS)
                || is_among(key, KINDS)
                || seats.seat_beside(key, VERSIONS).is_some()
        }
        None => {
            [RUNS, VERSIONS, KINDS].iter().any(|words| is_among(key, words))
                || key.ends_with("seed") && key != "seed"
                || has_role(&[Role::Agent, Role::Run, Role::Step])
        }
    }
}

/// The question about a column that tells apart games which would be pooled.
pub fn ask_split(columns: &Columns, column: usize) -> Question {
    let headings = &columns.headings;
    let name = headings.shown(column);
    let mut question =
        Question::new(format!("{name} tells apart games that would be pooled, and has no role"));
    let key = &headings.keys[column];
    let mut roles = vec![
        (Role::Run, "training runs"),
        (Role::Agent, "agents"),
        (Role::Task, "tasks"),
        (Role::Step, "training steps"),
    ];
    roles.sort_by_key(|&(role, _)| {
        !is_among(
            key,
            if role == Role::Agent {
                VERSIONS
            } else if role == Role::Task {
                KINDS
            } else {
                role.keys()
            },
        )
    });
    for (role, meaning) in roles {
        let is_possible = match role {
            Role::Agent => matches!(columns.layout, Layout::Solo),
            Role::Run => columns.seats().is_none(),
            Role::Step => columns[role].is_none() && !is_among(key, RUNS) && !is_among(key, KINDS),
            _ => true,
        };
        let heading =
            columns[role].map(|own| format!("{}+", headings.names[own])).unwrap_or_default()
                + &headings.names[column];
        if is_possible {
            question =
                question.or(format!("its values are {meaning}"), [Flag::column(role, &heading)]);
        }
    }
    if let Some(seats) = columns.seats()
        && let Some(versions) = (0..2)
            .map(|seat| headings.open(|key| seats.seat_beside(key, VERSIONS) == Some(seat)).next())
            .collect::<Option<Vec<_>>>()
    {
        let joined = |seat: usize| {
            format!("{}+{}", headings.names[seats.names[seat]], headings.names[versions[seat]])
        };
        question.answers.clear();
        question = question.or(
            "each version is an agent",
            [Flag::column("first", &joined(0)), Flag::column("second", &joined(1))],
        );
    }
    question.or("it changes nothing", [headings.ignore(column)])
}

impl Evidence<'_, '_> {
    pub fn check(&self) -> Asked<()> {
        if self.columns.is_own() || self.sample.len() == 0 {
            return Ok(());
        }
        self.standings()?;
        self.steps()?;
        self.opponents()?;
        self.counts()?;
        self.colours()?;
        self.faults()?;
        self.contrary_scores()?;
        self.splits()?;
        self.mirrors()
    }

    /// The columns of the agents' names, and of those of these roles that the table has.
    fn named_and(&self, roles: &[Role]) -> Vec<usize> {
        self.columns
            .names()
            .iter()
            .copied()
            .chain(roles.iter().filter_map(|&role| self.columns[role]))
            .collect()
    }

    fn key(&self, column: usize) -> &str {
        &self.columns.headings.keys[column]
    }

    /// Asks whether an unused column has a role, or changes nothing.
    fn role_or_nothing(&self, doubt: &str, column: usize, role: Role, meaning: &str) -> Question {
        let headings = &self.columns.headings;
        Question::new(format!("{} {doubt}", headings.shown(column)))
            .or(meaning, [headings.flag(role, column)])
            .or("it changes nothing", [headings.ignore(column)])
    }

    /// Is each row an agent's totals against all its opponents?
    fn standings(&self) -> Asked<()> {
        let headings = &self.columns.headings;
        let has = |keys| self.unused.iter().any(|&column| is_among(self.key(column), keys));
        let Some(score) = self.columns[Role::Score].filter(|_| !headings.is_given(Role::Score))
        else {
            return Ok(());
        };
        if !(has("wins won w") && has("losses lost l draws games played")) {
            return Ok(());
        }
        let question = Question::new(super::suggestions::STANDINGS).on(self.sample.lines());
        Err(match self.sample.distinct(self.columns.names()) < self.sample.len() {
            true => question.or(
                format!("{} is a solo score", headings.shown(score)),
                [headings.flag(Role::Score, score)],
            ),
            false => question,
        })
    }

    /// Is the step a game's length, or a count of the games?
    fn steps(&self) -> Asked<()> {
        let Self { columns, sample, .. } = *self;
        let Some(step) = columns[Role::Step].filter(|_| !columns.headings.is_given(Role::Step))
        else {
            return Ok(());
        };
        let agents = self.named_and(&[Role::Task]);
        let points = sample.distinct(&[&agents[..], &[step]].concat());
        if points == sample.distinct(&agents) {
            return Ok(());
        }
        let series = self.named_and(&[Role::Task, Role::Run, Role::Deal]);
        let mut latest = FxHashMap::default();
        let rises = sample.0.iter().all(|row| {
            let step = words::number(row.cell(step));
            latest.insert(group(row, &series), step).is_none_or(|before| before <= step)
        });
        let is_log = rises && latest.len() < sample.len()
            || is_balanced(sample, &[&agents[..], &[step]].concat()) && points < sample.len()
            || self.key(step) == "step" && latest.len() < sample.len();
        let may_count = points == sample.len()
            && (self.key(step) == "iteration" || columns.seats().is_some())
            && columns.headings.given(Role::Run).is_none();
        if is_log && !may_count {
            return Ok(());
        }
        let doubt = "could be the training step, or only a game's number or length";
        Err(self
            .role_or_nothing(doubt, step, Role::Step, "it is the training step")
            .on(sample.contrast(&agents, step)))
    }

    /// Are scores that seem solo those of agents who played each other?
    fn opponents(&self) -> Asked<()> {
        let Self { columns, sample, games, .. } = *self;
        let headings = &columns.headings;
        if columns.seats().is_some() || headings.is_given(Role::Match) {
            return Ok(());
        }
        let agents =
            FxHashSet::from_iter(games.iter().filter_map(|(_, game)| game.names.first())).len();
        let has_places = self.unused.iter().any(|&column| {
            is_among(self.key(column), "rank place placement winner won outcome result")
        });
        let labels =
            [Role::Deal, Role::Id, Role::Task].into_iter().filter_map(|role| columns[role]);
        let candidates = self
            .unused
            .iter()
            .copied()
            .chain(labels)
            .filter(|&column| !headings.is_measure(column));
        let candidates = if matches!(columns.layout, Layout::Wide(_)) {
            vec![None]
        } else {
            candidates.map(Some).collect()
        };
        for column in candidates {
            let shared = Vec::from_iter(
                column.into_iter().chain(columns[Role::Task]).chain(columns[Role::Step]),
            );
            let mut tables = FxHashMap::<u64, (Vec<&str>, f64)>::default();
            for (row, game) in games {
                let table = tables
                    .entry(if column.is_some() { group(row, &shared) } else { row.number })
                    .or_default();
                table.0.extend(&game.names);
                table.1 += game.result.as_ref().map_or(0.0, |result| result.seats[0].score);
            }
            let is_table = |(names, _): &&(Vec<&str>, f64)| {
                (2..=16).contains(&names.len()) && names.iter().any(|name| *name != names[0])
            };
            if tables.len() < 2 || 5 * tables.values().filter(is_table).count() < 4 * tables.len() {
                continue;
            }
            let sum = tables.values().next().map_or(0.0, |table| table.1);
            let score = |game: &RowGame| game.result.as_ref().map(|result| result.seats[0].score);
            let is_zero_sum = tables.len() >= 4
                && tables.values().all(|table| (table.1 - sum).abs() < 1e-9)
                && FxHashSet::from_iter(
                    games
                        .iter()
                        .map(|(_, game)| (game.names.first(), score(game).map(f64::to_bits))),
                )
                .len()
                    > agents;
            let is_partial = tables.len() >= 4
                && tables.values().all(|table| table.0.len() < agents && table.0.len() <= 4);
            let key = column.map_or("", |column| self.key(column));
            let is_suspect = match column {
                None => {
                    is_partial && tables.values().all(|table| table.0.len() == 2)
                        || is_zero_sum && (is_partial || columns[Role::Deal].is_none())
                }
                Some(_) if column == columns[Role::Deal] || column == columns[Role::Task] => {
                    is_zero_sum && is_partial
                }
                Some(_) => {
                    is_zero_sum
                        || is_among(key, GAME_IDS)
                        || is_among(key, EPISODES) && (has_places || is_partial)
                }
            };
            if is_suspect {
                let heading = column.map_or("row", |column| &headings.names[column]);
                let is_deal = columns[Role::Deal].is_none()
                    && column != columns[Role::Task].or(Some(usize::MAX));
                let deal = is_deal.then(|| Flag::column(Role::Deal, heading));
                return Err(Question::new(format!(
                    "the agents that share a `{heading}` may have played each other"
                ))
                .on(sample.lines())
                .or("they played each other", [Flag::column(Role::Match, heading)])
                .or("each played alone", deal.into_iter().chain([Flag::column(Role::Match, "")])));
            }
        }
        Ok(())
    }

    /// Does a row stand for several games, or for fewer than it seems to?
    fn counts(&self) -> Asked<()> {
        const COUNTS: &str = "n num number weight freq frequency times total occurrences played totalmatches matchesplayed";
        let Self { columns, sample, games, .. } = *self;
        let headings = &columns.headings;
        let numbers = |column| {
            Vec::from_iter(sample.cells(column).map(|cell| words::number(cell).unwrap_or(f64::NAN)))
        };
        let is_sequence = |column| {
            sample.len() > 2 && numbers(column).windows(2).all(|pair| pair[1] == pair[0] + 1.0)
        };
        if headings.is_given(Role::Games) || columns[Role::Match].is_some() {
            return Ok(());
        }
        if let Some(seats) = columns.seats().filter(|seats| !seats.wins.is_empty()) {
            let mut last = FxHashMap::default();
            let pairing = self.named_and(&[Role::Task, Role::Deal, Role::Run, Role::Step]);
            let grows = sample.0.iter().all(|row| {
                let now =
                    [0, 1].map(|seat| words::number(row.cell(seats.wins[seat])).unwrap_or(0.0));
                last.insert(group(row, &pairing), now)
                    .is_none_or(|before| before[0] <= now[0] && before[1] <= now[1])
            });
            let is_constant =
                games.iter().all(|(_, game)| game.times <= 1) || sample.distinct(&seats.wins) < 4;
            if grows && !is_constant && sample.len() >= last.len() + 3 {
                return Err(Question::new("each row's totals seem to include those of the row before; keep only the last row of each match")
                    .on(sample.lines())
                    .or("each row is a match of its own", [Flag::column(Role::Match, "row")]));
            }
            return Ok(());
        }
        if let Some(games) = columns[Role::Games] {
            let doubt = "counts up by one, so it may number the games";
            return if is_sequence(games) {
                Err(self
                    .role_or_nothing(doubt, games, Role::Games, "it is a row's count of games")
                    .on(sample.lines()))
            } else {
                Ok(())
            };
        }
        // A table of counts has each result of a pairing once.
        let outcomes = Vec::from_iter(columns.roles().into_iter().map(|(_, column)| column));
        let is_tally = columns.seats().is_some_and(|seats| seats.scores.is_empty())
            && sample.len() > 3
            && sample.distinct(&outcomes) == sample.len()
            && sample.distinct(columns.names()) < sample.len();
        for &column in &self.unused {
            let key = self.key(column);
            let is_named = (is_among(key, COUNTS) || is_among(key, Role::Games.keys()))
                && (columns.seats().is_some() || sample.varies(column));
            let is_odd = is_tally
                && !headings.is_measure(column)
                && !is_among(key, EPISODES)
                && !is_among(key, GAME_IDS);
            let counts = numbers(column);
            let is_count = counts.iter().all(|count| *count >= 0.0 && count.fract() == 0.0)
                && counts.iter().any(|&count| count > 1.0);
            if (is_named || is_odd)
                && is_count
                && !is_sequence(column)
                && columns[Role::Deal].or(columns[Role::Run]).or(columns[Role::Id]).is_none()
            {
                let doubt = "may say how many games a row stands for";
                return Err(self
                    .role_or_nothing(doubt, column, Role::Games, "it is a row's count of games")
                    .on(sample.lines()));
            }
        }
        Ok(())
    }

    /// Does an unused column say who had which colour?
    fn colours(&self) -> Asked<()> {
        let Self { columns, sample, .. } = *self;
        let is_open = columns
            .seats()
            .is_some_and(|seats| seats.names.len() == 2 && !seats.has_side("white x winner"));
        let is_colours = |&&column: &&usize| {
            sample.varies(column)
                && !mentions(self.key(column), "win won los")
                && sample.cells(column).all(|cell| words::colour(cell).is_some())
        };
        let Some(&column) = self
            .unused
            .iter()
            .find(is_colours)
            .filter(|_| is_open && columns[Role::Starter].is_none())
        else {
            return Ok(());
        };
        let meaning = format!("it is the colour of {}", columns.headings.shown(columns.names()[0]));
        Err(self
            .role_or_nothing("holds colours, and has no role", column, Role::Starter, &meaning)
            .on(sample.contrast(&[], column)))
    }

    /// Does an unused column say that a solo game failed?
    fn faults(&self) -> Asked<()> {
        let Self { columns, sample, .. } = *self;
        if !matches!(columns.layout, Layout::Solo) || columns.headings.is_given(Role::Status) {
            return Ok(());
        }
        let counted = self
            .games
            .iter()
            .filter(|(_, game)| game.result.as_ref().is_some_and(|result| !result.is_forfeit()));
        for &column in &self.unused {
            let key = self.key(column);
            let flags = sample
                .cells(column)
                .all(|cell| words::truth(cell).is_some() || matches!(cell, "0" | "1"));
            let is_fault = |row: &Row| match flags {
                true if is_among(key, "valid ok legal accepted") => !row.is_set(Some(column)),
                true => words::fault(key).is_some() && row.is_set(Some(column)),
                false => row.cell(column).len() < 24 && words::fault(row.cell(column)).is_some(),
            };
            let lines = Vec::from_iter(
                counted
                    .clone()
                    .take(5_000)
                    .filter(|(row, _)| is_fault(row))
                    .map(|(row, _)| row.line),
            );
            if !lines.is_empty() && sample.varies(column) && sample.distinct(&[column]) <= 20 {
                let doubt = "seems to say that games failed, and has no role";
                return Err(self
                    .role_or_nothing(doubt, column, Role::Status, "those games are forfeits")
                    .on(lines));
            }
        }
        Ok(())
    }

    /// Does a result that is only a number mostly go to the lower score?
    fn contrary_scores(&self) -> Asked<()> {
        let Self { columns, games, .. } = *self;
        let headings = &columns.headings;
        let Some((seats, result)) = columns.seats().zip(columns[Role::Result]) else {
            return Ok(());
        };
        if seats.scores.len() != 2
            || headings.is_given(Role::Result)
            || !self.sample.is_numeric(result)
            || columns[Role::Games].is_some()
        {
            return Ok(());
        }
        let decided = Vec::from_iter(games.iter().filter_map(|(row, game)| {
            Some((row.line, game.result.as_ref().filter(|result| result.value(0) != 0.5)?))
        }));
        let contrary = Vec::from_iter(
            decided
                .iter()
                .filter(|(_, result)| result.measure == crate::model::Measure::Order)
                .map(|&(line, _)| line),
        );
        if 2 * contrary.len() <= decided.len()
            || seats.scores.iter().any(|&score| !self.sample.is_numeric(score))
        {
            return Ok(());
        }
        let name = headings.shown(result);
        Err(Question::new(format!("{name} and the scores disagree"))
            .on(contrary)
            .or("the higher score wins", [headings.ignore(result)])
            .or(
                format!("{name} is for {}", headings.shown(seats.names[0])),
                [headings.flag(Role::Result, result)],
            ))
    }

    /// Does an unused column tell apart games that would be pooled as one agent's, or as one deal's?
    fn splits(&self) -> Asked<()> {
        let Self { columns, sample, .. } = *self;
        let agents = self.named_and(&[Role::Task]);
        let cells = self.named_and(&[Role::Task, Role::Run, Role::Step, Role::Deal, Role::Match]);
        let (rows, agent_count, cell_sizes) =
            (sample.len(), sample.distinct(&agents), sample.groups(&cells));
        for &column in self.unused.iter().filter(|&&column| sample.varies(column)) {
            let with = |others: &[usize]| [others, &[column]].concat();
            let is_named = may_split(columns, column);
            let is_other = columns.seats().is_some()
                || columns.headings.is_measure(column)
                || [EPISODES, GAME_IDS].iter().any(|words| is_among(self.key(column), words));
            if !is_named && is_other {
                continue;
            }
            let (values, parts) = (sample.distinct(&with(&agents)), sample.distinct(&with(&cells)));
            let recurs = values > agent_count && 2 * values <= rows;
            let splits_cells = parts > cell_sizes.len();
            let is_split = if is_named {
                // What is a property of the deal is the same for all agents.
                let of_deal = columns[Role::Deal].is_some_and(|deal| {
                    sample.distinct(&[deal, column]) == sample.distinct(&[deal])
                });
                recurs && !(of_deal && is_among(self.key(column), KINDS))
                    || splits_cells && cells.len() > agents.len() && columns.seats().is_none()
            } else if cells.len() == agents.len() {
                let blocks = sample
                    .0
                    .chunk_by(|a, b| group(a, &with(&agents)) == group(b, &with(&agents)))
                    .count();
                recurs
                    && (is_balanced(sample, &with(&agents))
                        || blocks == values && 3 * values <= rows)
            } else if splits_cells {
                let most = cell_sizes.values().copied().max().unwrap_or(0);
                let is_few = values <= 2 * most * agent_count
                    && sample.distinct(&[column]) <= (rows / 2).max(2);
                is_few && (parts == rows || recurs && is_balanced(sample, &with(&cells)))
            } else {
                // A setting that several of an agent's runs share.
                columns[Role::Run].is_some()
                    && values > agent_count
                    && 2 * values <= sample.distinct(&self.named_and(&[Role::Task, Role::Run]))
                    && sample.distinct(&with(&self.named_and(&[Role::Task, Role::Run])))
                        == sample.distinct(&self.named_and(&[Role::Task, Role::Run]))
            };
            if is_split {
                return Err(ask_split(columns, column)
                    .on(sample.contrast(if splits_cells { &cells } else { &agents }, column)));
            }
        }
        Ok(())
    }

    /// Does every game appear again from the other side?
    fn mirrors(&self) -> Asked<()> {
        let Self { columns, games, .. } = *self;
        let headings = &columns.headings;
        let Some(seats) = columns
            .seats()
            .filter(|seats| seats.names.len() == 2 && columns[Role::Match].is_none())
        else {
            return Ok(());
        };
        let id = headings
            .open(|key| is_among(key, GAME_IDS) || is_among(key, "id game episode"))
            .find(|&id| Some(id) != columns[Role::Task] && self.sample.varies(id));
        let labels =
            [Role::Deal, Role::Task, Role::Run, Role::Step, Role::Moves].map(|role| columns[role]);
        let labels = Vec::from_iter(labels.into_iter().chain([id]).flatten());
        // For each of the two orders of the names: each game's pairing, its outcome and its line.
        let mut sides: [Vec<(u64, u64, u64)>; 2] = Default::default();
        for (row, game) in games.iter().filter(|(_, game)| game.times > 0) {
            let (&[one, other], Some(result)) = (&game.names[..], &game.result) else { continue };
            let low = usize::from(one > other);
            let pairing = FxBuildHasher.hash_one((one.min(other), one.max(other)));
            let scores = [low, 1 - low].map(|seat| GameResult::score(result, seat).to_bits());
            let outcome = FxBuildHasher.hash_one((
                pairing,
                scores,
                game.times,
                group(row, &labels),
                columns[Role::Starter].map(|_| low),
            ));
            sides[low ^ usize::from(game.is_swapped)]
                .extend((one != other).then_some((pairing, outcome, row.line)));
        }
        sides.iter_mut().for_each(|side| side.sort_by_key(|game| game.0));
        let mut unmatched = FxHashMap::<u64, i64>::default();
        for (side, step) in sides.iter().zip([1, -1]) {
            side.iter().for_each(|game| *unmatched.entry(game.1).or_default() += step);
        }
        let total = sides[0].len() + sides[1].len();
        let odd: u64 = unmatched.values().map(|count| count.unsigned_abs()).sum();
        if total == 0 || odd > if id.is_some() { total as u64 / 5 } else { 0 } {
            return Ok(());
        }
        // The stronger of two may well win from either seat, so a likeness has to be beyond chance.
        let pairings = sides[0].chunk_by(|a, b| a.0 == b.0).count();
        let is_in_step = sides[0].iter().map(|game| game.1).eq(sides[1].iter().map(|game| game.1));
        let changes =
            if is_in_step { sides[0].chunk_by(|a, b| a.1 == b.1).count() } else { unmatched.len() }
                .saturating_sub(pairings);
        let is_one_sided = seats.is_opposed() || games.iter().any(|(_, game)| game.times > 1);
        let is_paired = seats.seating() == Seating::InOrder && columns[Role::Deal].is_some();
        let has_scores = !seats.scores.is_empty() && changes >= 3;
        if !is_one_sided && (is_paired || changes < 6 && !has_scores) {
            return Ok(());
        }
        let twin = sides[0].first().and_then(|first| {
            sides[1]
                .iter()
                .find(|game| game.1 == first.1)
                .map(|twin| [first.2.min(twin.2), first.2.max(twin.2)])
        });
        let [first, second] = [0, 1].map(|seat| &headings.names[seats.names[seat]]);
        Err(Question::new("every game seems to be listed twice, once from each side")
            .on(twin.into_iter().flatten())
            .or("each game is listed twice", [Flag::Where(format!("{first} < {second}"))])
            .or("each row is a game or match of its own", [Flag::column(Role::Match, "row")]))
    }
}

/// Whether nearly all groups are of one size, as in a planned experiment and not by chance.
fn is_balanced(sample: Sample, columns: &[usize]) -> bool {
    let mut sizes = Vec::from_iter(sample.groups(columns).into_values());
    sizes.sort_unstable();
    sizes.chunk_by(usize::eq).any(|same| 5 * same.len() >= 4 * sizes.len())
}
