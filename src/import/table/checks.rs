//! Tests of a reading against the rows. Each asks where another reading would fit them as well, and
//! give other results.

use std::fmt::Display;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::columns::Columns;
use super::noise::GAME_IDS;
use super::reader::RowGame;
use super::row::Row;
use super::sample::{Sample, group};
use super::status;
use super::suggestions::STANDINGS;
use crate::import::question::{Asked, Flag, Question};
use crate::import::role::Role::{self, Agent, Deal, Games, Match, Run, Step, Task};
use crate::import::words;
use crate::model::{Measure, Seating};

/// Headings of columns that split an agent's games into runs, versions or tasks.
const RUNS: &str = "trial trials rep repeat repetition replicate replica fold experiment runname";
const VERSIONS: &str = "version variant config configuration checkpoint ckpt commit build";
const KINDS: &str = "difficulty scenario benchmark problem dataset opponent mode split phase";
/// Headings of columns that number the games, and of those that count them.
const EPISODES: &str = "episode ep episodeid episodeidx evalepisode game round index idx i id no";
const COUNTS: &str =
    "n num number weight freq frequency times total played totalmatches games count";

/// The rows that are studied, and the games that they were read as.
pub struct Evidence<'a, 'b> {
    pub columns: &'a Columns,
    pub sample: Sample<'a>,
    pub games: &'a [(&'b Row, RowGame<'b>)],
    /// The columns that have no role, and are no slice.
    pub unused: &'a [usize],
}

/// Whether a column's heading says that it tells agents, runs, tasks or steps apart.
pub fn may_split(columns: &Columns, column: usize) -> bool {
    let is_any = |lists: &[&str]| lists.iter().any(|keys| columns.is(column, keys));
    let is_seed = columns.keys[column].ends_with("seed") && !columns.is(column, "seed");
    is_any(&[VERSIONS, KINDS])
        || columns.seats.is_none() && (is_seed || is_any(&[RUNS, Agent.keys(), Run.keys()]))
}

/// The flag that gives a role to some columns together.
fn join(columns: &Columns, role: impl Display, parts: [Option<usize>; 2]) -> Flag {
    let names = parts.into_iter().flatten().map(|at| columns.names[at].as_str());
    Flag::column(role, &Vec::from_iter(names).join("+"))
}

/// The question about a column that tells apart games which would be pooled.
pub fn ask_split(columns: &Columns, column: usize) -> Question {
    let mut roles = vec![Run, Agent, Task, Step];
    roles.retain(|&role| match role {
        Run => columns.seats.is_none(),
        Agent => columns.is_long(),
        Step => columns[Step].is_none() && !columns.is(column, RUNS),
        _ => true,
    });
    let hints = [(Agent, VERSIONS), (Task, KINDS), (Step, "step iter epoch gen")];
    roles.sort_by_key(|&role| {
        !hints.iter().any(|hint| hint.0 == role && columns.mentions(column, hint.1))
    });
    let flags = roles.into_iter().map(|role| join(columns, role, [columns[role], Some(column)]));
    let question =
        Question::new(columns.shown(&[column]) + " tells apart games that would be pooled");
    question.or(flags).or([columns.ignore(column)])
}

impl Evidence<'_, '_> {
    pub fn check(&self) -> Asked<()> {
        let checks = [
            Self::standings,
            Self::blank_tasks,
            Self::moves,
            Self::steps,
            Self::opponents,
            Self::running_totals,
            Self::counts,
            Self::colours,
            Self::faults,
            Self::other_outcomes,
            Self::seat_numbers,
            Self::settings,
            Self::contrary_scores,
            Self::splits,
            Self::mirrors,
        ];
        let is_settled = self.columns.is_own() || self.sample.len() == 0;
        checks.iter().filter(|_| !is_settled).find_map(|check| check(self)).map_or(Ok(()), Err)
    }

    /// The columns of the agents' names, and those of these roles.
    fn players_and(&self, roles: &[Role]) -> Vec<usize> {
        [self.columns.players(), &self.columns.of(roles)].concat()
    }

    fn has_unused(&self, keys: &str) -> bool {
        self.unused.iter().any(|&column| self.columns.is(column, keys))
    }

    /// Asks whether a column has a role, or changes nothing.
    fn ask(&self, column: usize, doubt: &str, role: Role, meaning: &str) -> Question {
        let flags = [self.columns.flag(role, column).means(meaning), self.columns.ignore(column)];
        let question = Question::new(format!("{} {doubt}", self.columns.shown(&[column])));
        question.or(flags).on(self.sample.contrast(&[], column))
    }

    /// Is each row an agent's totals against all its opponents?
    fn standings(&self) -> Option<Question> {
        let score = self.columns[Role::Score].filter(|_| !self.columns.is_given(Role::Score))?;
        let has_totals =
            self.has_unused("wins won w") && self.has_unused("losses lost l draws games played");
        let has_several = self.sample.distinct(self.columns.players()) < self.sample.len();
        has_totals.then(|| {
            Question::new(STANDINGS).or(has_several.then(|| self.columns.flag("score", score)))
        })
    }

    /// Is the task named only at the top of its rows, as a spreadsheet's merged cells are saved?
    fn blank_tasks(&self) -> Option<Question> {
        let task = self.columns[Task].filter(|&task| self.sample.varies(task))?;
        let blank = self.sample.rows().find(|row| row.cell(task).is_empty())?;
        let doubt = self.columns.shown(&[task]) + " is empty in some rows; name the task in each";
        Some(Question::new(doubt).on([blank.line]))
    }

    /// Is a row one move of a game, and no game?
    fn moves(&self) -> Option<Question> {
        let Self { columns, sample, .. } = *self;
        let id = columns.keyed("game gameid episode episodeid").filter(|&id| sample.varies(id))?;
        let game = [&self.players_and(&[Task, Run, Deal])[..], &[id]].concat();
        let pairs =
            sample.0.windows(2).filter(|pair| group(pair[0], &game) == group(pair[1], &game));
        let clock = columns.keyed("move ply turn t tick step timestep frame").filter(|&at| {
            let number = |row: &Row| words::number(row.cell(at));
            let counts =
                pairs.clone().filter(|pair| number(pair[0]).map(|n| n + 1.0) == number(pair[1]));
            2 * counts.count() >= sample.len() && sample.is_numeric(at)
        })?;
        let question =
            Question::new("each row seems to be one move of a game; write a row for each game");
        let first = format!("{} = {}", columns.names[clock], sample.0[0].cell(clock));
        let first = Flag::new("--where", first, "the first move's row has the game's result");
        Some(question.or(columns.seats.as_ref().map(|_| first)).or([columns.ignore(clock)]))
    }

    /// Is the step a game's length, or a count of the games?
    fn steps(&self) -> Option<Question> {
        let Self { columns, sample, .. } = *self;
        let step = columns[Step].filter(|_| !columns.is_given(Step))?;
        let (points, series) =
            (self.players_and(&[Task, Step]), self.players_and(&[Task, Run, Deal]));
        let mut latest = FxHashMap::default();
        let falls = sample.rows().filter(|row| {
            let step = words::number(row.cell(step));
            latest.insert(group(row, &series), step).is_some_and(|before| before > step)
        });
        let rises = (falls.count() == 0 || columns.is(step, "step")) && latest.len() < sample.len();
        let is_single = 2 * sample.distinct(&points) > sample.len();
        let may_count = sample.distinct(&points) == sample.len()
            && (columns.is(step, "iteration") || columns.seats.is_some());
        let is_log =
            if is_single { rises && !may_count } else { rises || sample.is_balanced(&points) };
        let is_fixed = sample.distinct(&points) == sample.distinct(&self.players_and(&[Task]));
        let doubt = "could be the training step, or only a game's number or length";
        (!is_log && !is_fixed).then(|| self.ask(step, doubt, Step, "it is the training step"))
    }

    /// Are scores that seem solo those of agents who played each other?
    fn opponents(&self) -> Option<Question> {
        let columns = self.columns;
        (columns.seats.is_none() && !columns.is_given(Match)).then_some(())?;
        let ids = [self.unused, &columns.of(&[Deal, Role::Id, Task])].concat();
        let ids =
            ids.into_iter().filter(|&at| !columns.is_measure(at) && columns.is_long()).map(Some);
        let id =
            ids.chain((!columns.is_long()).then_some(None)).find(|&id| self.may_be_match(id))?;
        let heading = id.map_or("row", |id| &columns.names[id]);
        let deal = (columns[Deal].is_none() && (id.is_none() || id != columns[Task]))
            .then(|| Flag::column(Deal, heading));
        let question = Question::new(format!(
            "the agents that share a `{heading}` may have played each other"
        ));
        let question = question.or([Flag::column(Match, heading).means("they played each other")]);
        Some(
            question.or_all(
                deal.into_iter().chain([Flag::column(Match, "").means("each played alone")]),
            ),
        )
    }

    /// Whether the scores that share a column's value, or else a row, look like those of one game.
    fn may_be_match(&self, id: Option<usize>) -> bool {
        let Self { columns, games, .. } = *self;
        let shared = [id.as_slice(), &columns.of(&[Task, Step])].concat();
        let (mut tables, mut scores) =
            (FxHashMap::<u64, (Vec<&str>, f64)>::default(), FxHashSet::default());
        for (row, game) in games {
            let score = game.result.as_ref().map_or(0.0, |result| result.seats[0].score);
            let table = tables.entry(id.map_or(row.number, |_| group(row, &shared))).or_default();
            table.0.extend(&game.names);
            table.1 += score;
            scores.insert((game.names.first(), score.to_bits()));
        }
        let agents = FxHashSet::from_iter(scores.iter().map(|score| score.0)).len();
        let tables = Vec::from_iter(tables.into_values());
        let mixed = tables
            .iter()
            .filter(|(names, _)| names.len() <= 16 && names.iter().any(|name| *name != names[0]));
        let all = |fits: &dyn Fn(usize, f64) -> bool| {
            tables.len() > 3 && tables.iter().all(|own| fits(own.0.len(), own.1))
        };
        let is_zero_sum = all(&|_, sum| (sum - tables[0].1).abs() < 1e-9) && scores.len() > agents;
        let is_partial = all(&|seats, _| seats < agents && seats <= 4);
        let has_places = self.has_unused("rank place placement winner won outcome result");
        // Where all agents are on every deal, their solo scores compare them rightly either way.
        let is_suspect = match id {
            None => {
                is_partial && all(&|seats, _| seats == 2)
                    || is_zero_sum && (is_partial || columns[Deal].is_none())
            }
            Some(_) if id == columns[Deal] || id == columns[Task] => is_zero_sum && is_partial,
            Some(id) => {
                is_zero_sum
                    || columns.is(id, GAME_IDS)
                    || columns.is(id, EPISODES) && (has_places || is_partial)
            }
        };
        is_suspect && tables.len() > 1 && 5 * mixed.count() >= 4 * tables.len()
    }

    /// Does each row of a match's totals include the rows before it?
    fn running_totals(&self) -> Option<Question> {
        let Self { columns, sample, games, .. } = *self;
        let wins = &columns.seats.as_ref().filter(|_| columns[Match].is_none())?.wins;
        let (mut last, pairing) =
            (FxHashMap::default(), self.players_and(&[Task, Deal, Run, Step]));
        let grows = sample.rows().all(|row| {
            let now = Vec::from_iter(wins.iter().map(|&at| words::number(row.cell(at))));
            last.insert(group(row, &pairing), now.clone())
                .is_none_or(|old| old.iter().zip(&now).all(|(a, b)| a <= b))
        });
        let has_many = sample.distinct(wins) > 3 && games.iter().any(|(_, game)| game.times > 1);
        let doubt =
            "each row's totals seem to include those before it; keep only the last row of a match";
        (grows && has_many && sample.len() > last.len() + 2)
            .then(|| Question::new(doubt).or([Flag::row_is_game()]))
    }

    /// Does a row stand for several games, or for fewer than it seems to?
    fn counts(&self) -> Option<Question> {
        let Self { columns, sample, .. } = *self;
        let has_totals = columns.seats.as_ref().is_some_and(|seats| !seats.wins.is_empty());
        (!has_totals && !columns.is_given(Games) && columns[Match].is_none()).then_some(())?;
        let counts_up = |at| {
            sample.len() > 2 && sample.numbers(at).windows(2).all(|pair| pair[1] == pair[0] + 1.0)
        };
        // A table of counts has each result of a pairing once.
        let used = Vec::from_iter(columns.roles().into_iter().map(|(_, column)| column));
        let is_tally = columns.seats.as_ref().is_some_and(|seats| seats.scores.is_empty())
            && sample.distinct(&used) == sample.len().max(4)
            && sample.distinct(columns.players()) < sample.len();
        let may_count = |&&at: &&usize| {
            let is_named = columns.is(at, COUNTS) && (columns.seats.is_some() || sample.varies(at));
            let is_odd =
                !columns.is_measure(at) && !columns.is(at, EPISODES) && !columns.is(at, GAME_IDS);
            (is_named || is_tally && is_odd) && !counts_up(at) && {
                let counts = sample.numbers(at);
                counts.iter().all(|n| *n >= 0.0 && n.fract() == 0.0)
                    && counts.iter().any(|&n| n > 1.0)
            }
        };
        let column = match columns[Games] {
            Some(games) => counts_up(games).then_some(games)?,
            None => *self
                .unused
                .iter()
                .find(may_count)
                .filter(|_| columns.of(&[Deal, Run, Role::Id]).is_empty())?,
        };
        Some(self.ask(
            column,
            "may or may not say how many games a row stands for",
            Games,
            "it does",
        ))
    }

    /// Does an unused column say who had which colour?
    fn colours(&self) -> Option<Question> {
        let Self { columns, sample, .. } = *self;
        let seats = columns.seats.as_ref().filter(|_| columns[Role::Starter].is_none())?;
        (seats.names.len() == 2 && !seats.has_side("white x winner")).then_some(())?;
        let has_colours =
            |at| sample.varies(at) && sample.cells(at).all(|cell| words::colour(cell).is_some());
        let column = self
            .unused
            .iter()
            .find(|&&at| has_colours(at) && !columns.mentions(at, "win won los"))?;
        let meaning = format!("it is the colour of {}", columns.shown(&seats.names[..1]));
        Some(self.ask(*column, "holds colours, and has no role", Role::Starter, &meaning))
    }

    /// Does an unused column say that a solo game failed?
    fn faults(&self) -> Option<Question> {
        let Self { columns, sample, games, .. } = *self;
        (columns.is_long() && !columns.is_given(Role::Status)).then_some(())?;
        let column = self.unused.iter().find(|&&at| {
            let is_fault = |row| matches!(status::fault(columns, row, at), Ok(Some(_)));
            let counted = games
                .iter()
                .filter(|(_, game)| game.result.as_ref().is_some_and(|own| !own.is_forfeit()));
            let is_flag =
                !sample.is_numeric(at) || sample.numbers(at).iter().all(|n| [0.0, 1.0].contains(n));
            (2..=20).contains(&sample.distinct(&[at]))
                && is_flag
                && counted.take(5_000).any(|(row, _)| is_fault(row))
        })?;
        Some(self.ask(
            *column,
            "seems to say that games failed",
            Role::Status,
            "those games are forfeits",
        ))
    }

    /// Does an unused column call a game drawn, or name a player now and then, as for a forfeit?
    fn other_outcomes(&self) -> Option<Question> {
        let Self { columns, sample, .. } = *self;
        let seats = columns.seats.as_ref()?;
        self.unused.iter().find_map(|&at| {
            let is_player =
                |row: &&Row| seats.names.iter().any(|&name| row.cell(name) == row.cell(at));
            let named = sample.rows().filter(is_player).count();
            let is_odd = named < sample.len() || words::fault(&columns.keys[at]).is_some();
            if named > 0
                && named == sample.cells(at).count()
                && is_odd
                && !columns.mentions(at, "win")
            {
                return Some(self.ask(at, "names a player", Role::Status, "that player forfeited"));
            }
            let has_draws = seats.has_side("winner") && sample.cells(at).any(words::is_draw);
            has_draws.then(|| {
                self.ask(at, "seems to say that games were drawn", Role::Result, "it does")
            })
        })
    }

    /// Where the seats are `0` and `1`, is a result of `1` the winner's seat?
    fn seat_numbers(&self) -> Option<Question> {
        let columns = self.columns;
        let result = columns[Role::Result].filter(|_| columns.winner().is_none())?;
        let seats = columns
            .seats
            .as_ref()
            .filter(|seats| seats.has_side("0") && seats.scores.is_empty())?;
        let first = columns.shown(&seats.names[..1]);
        let flags = [(Role::FirstResult, 1), (Role::WinnerFrom0, 0)].map(|(role, number)| {
            columns.flag(role, result).means(format!("{number} means that {first} won"))
        });
        let is_unclear = self.sample.cells(result).all(|cell| matches!(cell, "0" | "1"));
        is_unclear
            .then(|| Question::new("the result could be points, or the winner's seat").or(flags))
    }

    /// Does a seat have a version or a setting, such as `p1_depth`, that tells its agents apart?
    fn settings(&self) -> Option<Question> {
        let Self { columns, sample, .. } = *self;
        let seats = columns.seats.as_ref().filter(|seats| seats.names.len() == 2)?;
        let owner = |at: usize| {
            let words = Vec::from_iter(columns.names[at].split(['_', ' ', '.', '-']));
            let ends =
                (1..words.len()).flat_map(|cut| [words[..cut].concat(), words[cut..].concat()]);
            { ends }
                .find_map(|end| seats.seat_called(&end))
                .or(seats.seat_beside(&columns.keys[at], VERSIONS))
        };
        let splits = |&at: &usize| {
            let Some(name) = owner(at).map(|seat| seats.names[seat]) else { return false };
            let (agents, parts) = (sample.distinct(&[name]), sample.distinct(&[name, at]));
            let is_planned =
                columns.mentions(at, "version depth config") || sample.is_balanced(&[name, at]);
            !columns.is_measure(at) && is_planned && parts > agents && 2 * parts <= sample.len()
        };
        let column = self.unused.iter().copied().find(splits)?;
        let noun =
            |at: usize| columns.keys[at].replacen(&seats.sides[owner(at).unwrap_or(0)], "", 1);
        let own = |seat| {
            self.unused
                .iter()
                .copied()
                .find(|&at| owner(at) == Some(seat) && noun(at) == noun(column))
        };
        let joined = |seat: usize| {
            join(columns, ["first", "second"][seat], [Some(seats.names[seat]), own(seat)])
        };
        let question = Question::new(columns.shown(&[column]) + " tells apart agents of one name");
        Some(
            question
                .or_all([0, 1].map(joined))
                .or_all((0..2).filter_map(own).map(|at| columns.ignore(at))),
        )
    }

    /// Do a bare number for a result, or one winner of many seats, mostly go to a worse score?
    fn contrary_scores(&self) -> Option<Question> {
        let Self { columns, sample, games, .. } = *self;
        let seats = columns
            .seats
            .as_ref()
            .filter(|seats| seats.scores.first().is_some_and(|&at| sample.is_numeric(at)))?;
        let role = if seats.names.len() == 2 { Role::Result } else { Role::Winner };
        let stated = columns[role].filter(|&at| role == Role::Winner || sample.is_numeric(at))?;
        let results =
            games.iter().filter_map(|(_, game)| game.result.as_ref().filter(|_| game.times == 1));
        let decided = results.filter(|result| result.seats.len() > 2 || result.value(0) != 0.5);
        let contrary = decided.clone().filter(|result| result.measure == Measure::Order).count();
        (2 * contrary > decided.count() && !columns.is_given(role) && columns[Games].is_none())
            .then(|| {
                let costs = Flag::new("--lower-is-better", "", "the lowest score wins");
                self.ask(stated, "and the scores disagree", role, "it is right").or([costs])
            })
    }

    /// Does an unused column tell apart games that would be pooled as one agent's, or as one deal's?
    fn splits(&self) -> Option<Question> {
        let Self { columns, sample, .. } = *self;
        let (agents, runs) = (self.players_and(&[Task]), self.players_and(&[Task, Run]));
        let cells = self.players_and(&[Task, Run, Step, Deal, Match]);
        let (rows, agent_count, sizes) =
            (sample.len(), sample.distinct(&agents), sample.sizes(&cells));
        let splits = |&&at: &&usize| {
            let with = |others: &[usize]| [others, &[at]].concat();
            // What is measured in a game doesn't come out the same for every deal.
            let is_measure = columns.is_measure(at)
                && (cells == agents || 2 * sample.distinct(&[at]) > sizes[sizes.len() - 1] * 3);
            let is_other = is_measure || columns.is(at, EPISODES) || columns.is(at, GAME_IDS);
            if !sample.varies(at)
                || (is_other || columns.seats.is_some()) && !may_split(columns, at)
            {
                return false;
            }
            let (values, parts) = (sample.distinct(&with(&agents)), sample.distinct(&with(&cells)));
            let recurs = values > agent_count && 2 * values <= rows;
            let is_of =
                |others: &[usize]| !others.is_empty() && sample.contrast(others, at).is_empty();
            if may_split(columns, at) {
                // What is a property of the deal is the same for all agents.
                let is_of_deal = columns.is(at, KINDS) && is_of(&columns.of(&[Deal]));
                recurs && !is_of_deal
                    || parts > sizes.len() && cells != agents && columns.seats.is_none()
            } else if cells == agents {
                let blocks =
                    sample.0.chunk_by(|a, b| group(a, &with(&agents)) == group(b, &with(&agents)));
                recurs
                    && (sample.is_balanced(&with(&agents))
                        || blocks.count() == values && 3 * values <= rows)
            } else if parts > sizes.len() || columns.is_measure(at) {
                let is_few = values <= 2 * sizes[sizes.len() - 1] * agent_count
                    && sample.distinct(&[at]) <= 2.max(rows / 2);
                let is_crossed = recurs && sample.is_balanced(&with(&cells)) && parts > sizes.len();
                is_few && (parts == rows && !columns.is_measure(at) || is_crossed)
            } else {
                // A setting that several of an agent's runs share.
                runs != agents
                    && values > agent_count
                    && 2 * values <= sample.distinct(&runs)
                    && is_of(&runs)
            }
        };
        let &column = self.unused.iter().find(splits)?;
        let lines = [&cells, &agents].map(|same| sample.contrast(same, column)).concat();
        Some(ask_split(columns, column).on(lines.into_iter().take(2)))
    }

    /// Does every game appear again from the other side?
    fn mirrors(&self) -> Option<Question> {
        let Self { columns, sample, games, .. } = *self;
        let seats = columns
            .seats
            .as_ref()
            .filter(|seats| seats.names.len() == 2 && columns[Match].is_none())?;
        let id = columns.keyed(GAME_IDS).or(columns.keyed("id game episode"));
        let id = id.filter(|&id| Some(id) != columns[Task] && sample.varies(id));
        let labels = [id.as_slice(), &columns.of(&[Deal, Task, Run, Step, Role::Moves])].concat();
        // For each order of the names: a hash of each game's pairing, and one of all that it says.
        let mut sides: [Vec<(u64, u64)>; 2] = Default::default();
        let mut unmatched = FxHashMap::<u64, i64>::default();
        for (row, game) in games.iter().filter(|(_, game)| game.times > 0) {
            let (&[one, other], Some(result)) = (&game.names[..], &game.result) else { continue };
            let (low, pairing) = (
                usize::from(one > other),
                FxBuildHasher.hash_one((one.min(other), one.max(other))),
            );
            let scores = [low, 1 - low].map(|seat| result.score(seat).to_bits());
            let all = (
                pairing,
                scores,
                game.times,
                group(row, &labels),
                columns[Role::Starter].map(|_| low),
            );
            let (side, all) = (low ^ usize::from(game.is_swapped), FxBuildHasher.hash_one(all));
            sides[side].extend((one != other).then_some((pairing, all)));
            *unmatched.entry(all).or_default() += i64::from(one != other) * [1, -1][side];
        }
        let odd = unmatched.values().map(|count| count.unsigned_abs() as usize).sum::<usize>();
        (!sides[0].is_empty() && odd <= sides[0].len() / id.map_or(10, |_| 3)).then_some(())?;
        // The stronger of two may well win from either seat, so a likeness has to be beyond chance.
        sides.iter_mut().for_each(|side| side.sort_by_key(|game| game.0));
        let outcomes = if sides[0] == sides[1] {
            sides[0].chunk_by(PartialEq::eq).count()
        } else {
            unmatched.len()
        };
        let surprises = outcomes.saturating_sub(sides[0].chunk_by(|a, b| a.0 == b.0).count());
        let is_paired = seats.seating() == Seating::InOrder && columns[Deal].is_some();
        let is_odd = !is_paired && surprises >= if seats.scores.is_empty() { 6 } else { 3 };
        (is_odd || seats.is_opposed() || games.iter().any(|(_, game)| game.times > 1)).then(|| {
            let names = [0, 1].map(|seat| columns.names[seats.names[seat]].as_str());
            Question::of_both_sides(names)
        })
    }
}
