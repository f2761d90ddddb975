//! Tests of a reading against the rows. Each asks where another reading would fit them as well, and
//! give other results.

use rustc_hash::{FxHashMap, FxHashSet};
use statrs::statistics::Statistics;

use super::columns::GAME_IDS;
use super::suggestions::STANDINGS;
use super::{Columns, RowGame, RowReader, SampleRows, TableRow, seats};
use crate::import::Role::{self, *};
use crate::import::spellings::plain_form;
use crate::import::{Answer, Asked, Question, question, words};
use crate::model::Measure;

/// Headings of columns that split an agent's games into runs, versions or tasks.
const RUNS: &str = "trial trials rep repeat repetition replicate replica fold experiment runname";
const VERSIONS: &str = "version variant config configuration checkpoint ckpt commit build";
const KINDS: &str = "difficulty scenario benchmark problem dataset opponent mode split phase \
                     handicap iseval istrain istraining istest";
/// Headings of columns that number the games, of those that count them, and of those that may.
const EPISODES: &str = "episode ep episodeid episodeidx evalepisode game round index idx i id no";
const TOTALS: &str = "games numgames ngames gamesplayed episodes nepisodes numepisodes played";
const COUNTS: &str = "n num number weight freq frequency times total totalmatches count repeats";
const VOID: &str = "void voided discarded excluded aborted cancelled unfinished incomplete";
const RATINGS: &str = "elo rating trueskill sigma glicko rank place position wins";

/// A reading, and the rows that it is tested against.
#[derive(Clone, Copy)]
struct SampleCheck<'a> {
    reader: &'a RowReader,
    columns: &'a Columns,
    sample: SampleRows<'a>,
    unused: &'a [usize],
}

pub fn check(reader: &RowReader, sample: SampleRows) -> Asked<()> {
    let (columns, unused) = (&reader.columns, &reader.columns.unused());
    if columns.is_own() || sample.len() == 0 {
        return Ok(());
    }
    SampleCheck { reader, columns, sample, unused }.first_doubt().map_or(Ok(()), Err)
}

/// Whether two spellings of a name played each other, or one solo deal.
pub fn spellings_meet(columns: &Columns, sample: SampleRows) -> bool {
    let names = sample.values(&columns[Agent]).into_iter();
    let forms = FxHashMap::from_iter(names.map(|name| (name, plain_form(name))));
    let has_deals = !columns.is_seated() && !columns.of(&[Deal, Run, Match]).is_empty();
    let (labels, mut met) = (columns.of(&[Deal, Run, Match, Task, Step]), FxHashMap::default());
    FxHashSet::from_iter(forms.values()).len() < forms.len()
        && sample.rows().any(|row| {
            let place = if has_deals { row.group(&labels) } else { row.place };
            let mut names = columns[Agent].iter().map(|&name| row.cell(name));
            names.any(|name| *met.entry((place, &forms[name])).or_insert(name) != name)
        })
}

impl<'a> SampleCheck<'a> {
    fn first_doubt(self) -> Option<Question> {
        let of_rows = [Self::totals, Self::moves, Self::steps, Self::learning, Self::opponents];
        let of_results = [Self::match_points, Self::numbered_result, Self::wide_winner];
        let of_columns = [Self::count, Self::failures, Self::role, Self::setting, Self::split];
        let of_unused = |check: fn(_, _) -> _| self.unused.iter().find_map(|&at| check(self, at));
        let doubt = of_rows.iter().chain(&of_results).find_map(|check| check(self));
        let doubt = doubt.or_else(|| self.count(self.columns.one(Games)?));
        doubt.or_else(|| of_columns.into_iter().find_map(of_unused))
    }

    fn games(self) -> impl Iterator<Item = (&'a TableRow, RowGame<'a>)> {
        let games = move |row| self.reader.games(row).into_iter().map(move |game| (row, game));
        self.sample.rows().flat_map(games)
    }

    fn has_unused(self, keys: &str) -> bool {
        self.unused.iter().any(|&column| self.columns.is(column, keys))
    }

    /// Asks whether a column has a role, or changes nothing.
    fn ask(self, column: usize, doubt: &str, role: Role, meaning: &str) -> Question {
        let answers = [self.columns.flag(role, column).means(meaning), self.columns.ignore(column)];
        let question = question!("{} {doubt}", self.columns.shown(&[column]));
        question.or(answers).on(self.sample.contrast(&[], column))
    }

    /// Is a row an agent's totals against all its opponents, or a match's totals so far?
    fn totals(self) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        if let Some(score) = columns.one(Score).filter(|_| !columns.is_given(Score)) {
            let has_several = sample.distinct(&columns[Agent]) < sample.len();
            let is_rated = self.unused.iter().any(|&at| columns.mentions(at, RATINGS));
            let has_record = self.has_unused("wins won w")
                && self.has_unused("losses lost l draws games played");
            return (has_record || is_rated && !has_several && !columns.has(Deal)).then(|| {
                Question::new(STANDINGS).or(has_several.then(|| columns.flag(Score, score)))
            });
        }
        let is_stated = !columns.of(&[Result, Winner, Rank]).is_empty();
        let totals = if columns.has(Wins) || is_stated { &columns[Wins] } else { &columns[Score] };
        (columns.is_seated() && !totals.is_empty() && !columns.has(Match)).then_some(())?;
        let (mut last, mut rises) = (FxHashMap::default(), 0);
        let pairing = columns.of(&[Agent, Task, Deal, Run, Step]);
        let grows = sample.rows().all(|row| {
            let now = [0, 1].map(|seat| row.number(totals[seat]));
            let old = last.insert(row.group(&pairing), now).unwrap_or(now);
            rises += usize::from(old != now);
            old[0] <= now[0] && old[1] <= now[1]
        });
        let doubt =
            "each row's totals seem to include those before it; keep only the last row of a match";
        (grows && rises > 2).then(|| Question::new(doubt).or([Answer::row_is_game()]))
    }

    /// Are a row's scores, such as `6.5-3.5`, the points of a match and not of one game?
    fn match_points(self) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        let is_open = columns[Agent].len() == 2 && columns.of(&[Games, Wins, Match]).is_empty();
        let own = &columns[if columns.has(Result) { Result } else { Score }];
        (is_open && !columns.has(Winner) && !columns.seats.has_side("winner")).then_some(())?;
        let scores = |row: &TableRow| match own[..] {
            [one, other] => Some([row.number(one)?, row.number(other)?]),
            _ => words::goals(row.of(own)),
        };
        let scores = Vec::from_iter(sample.rows().filter_map(scores));
        let sums = Vec::from_iter(scores.iter().map(|[one, other]| one + other));
        let has_halves = scores.iter().any(|own| own[0].fract() == 0.5 && own[0] + own[1] > 1.0);
        let is_even = sums.iter().all(|&sum| sum == sums[0]);
        let is_round = is_even && sums.len() > 1 && sums[0] > 0.0 && sums[0] % 10.0 == 0.0;
        let is_suspect =
            if own.len() == 1 { has_halves || is_round } else { has_halves && is_even };
        (is_suspect && sums.iter().all(|sum| sum.fract() == 0.0)).then_some(())?;
        let kept =
            if let [at] = own[..] { columns.flag(Result, at) } else { columns.flags(Score, own) };
        let games = Answer::column(Games, &columns.headings(own, "+"));
        let totals = kept.and(games).means("each game gave one point");
        let question = question!("the scores may be a whole match's points").on(sample.rows());
        Some(question.or([totals, Answer::row_is_game().means("each row is one game")]))
    }

    /// Is a row one move of a game, and no game?
    fn moves(self) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        let id = columns.keyed("game gameid episode episodeid").filter(|&id| sample.varies(id))?;
        let clock = columns.keyed("move ply turn t tick step timestep frame")?;
        let game = [columns.of(&[Agent, Task, Run, Deal]), vec![id]].concat();
        let ticks = sample.0.array_windows().filter(|[one, next]| {
            one.group(&game) == next.group(&game)
                && one.number(clock).is_some_and(|n| Some(n + 1.0) == next.number(clock))
        });
        let first = format!("{} = {}", columns.names[clock], sample.0[0].cell(clock));
        let first = Answer::new("--where", first, "the first move's row has the game's result");
        let question =
            question!("each row seems to be one move of a game; write a row for each game");
        let question =
            question.or(columns.is_seated().then_some(first)).or([columns.ignore(clock)]);
        (2 * ticks.count() >= sample.len()).then_some(question)
    }

    /// Is the step a game's length, or a count of the games?
    fn steps(self) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        let step = columns.one(Step).filter(|_| !columns.is_given(Step))?;
        let (point, series) =
            (columns.of(&[Agent, Task, Step]), columns.of(&[Agent, Task, Run, Deal]));
        let (points, mut latest) = (sample.distinct(&point), FxHashMap::default());
        let falls = sample.rows().filter(|row| {
            let step = row.number(step);
            latest.insert(row.group(&series), step).is_some_and(|before| before > step)
        });
        let rises = (falls.count() == 0 || columns.is(step, "step")) && latest.len() < sample.len();
        let may_count =
            points == sample.len() && (columns.is(step, "iteration") || columns.is_seated());
        let is_log =
            rises && !may_count || 2 * points <= sample.len() && sample.is_balanced(&point);
        let is_fixed = points == sample.distinct(&columns.of(&[Agent, Task]));
        let doubt = "could be the training step, or only a game's number or length";
        (!is_log && !is_fixed).then(|| self.ask(step, doubt, Step, "it is the training step"))
    }

    /// Do scores rise or fall with the episode's number, as they do in training and not in a test?
    fn learning(self) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        let episode = columns.keyed("episode ep").filter(|at| self.unused.contains(at))?;
        let score = columns.one(Score).filter(|_| !columns.has(Step))?;
        let (agent, mut series) = (columns.of(&[Agent, Task]), FxHashMap::<_, Vec<_>>::default());
        for row in sample.rows() {
            let point = row.number(episode).zip(row.number(score));
            series.entry(row.group(&agent)).or_default().extend(point);
        }
        let has_trend = |points: Vec<(f64, f64)>| {
            let (x, y): (Vec<_>, Vec<_>) = points.into_iter().unzip();
            x.len() >= 50
                && (&x).covariance(&y).abs() > 0.5 * (&x).std_dev() * (&y).std_dev() + 1e-9
        };
        let doubt = "may count training, as the scores change with it";
        let ask = || self.ask(episode, doubt, Step, "it is the training step");
        series.into_values().any(has_trend).then(ask)
    }

    /// Are scores that seem solo those of agents who played each other?
    fn opponents(self) -> Option<Question> {
        let columns = self.columns;
        (!columns.is_seated() && !columns.is_given(Match)).then_some(())?;
        let mut ids = [self.unused, &columns.of(&[Deal, Id, Task])].concat().into_iter();
        let id = match columns.is_long() {
            true => Some(ids.find(|&at| !columns.is_measure(at) && self.may_be_match(Some(at)))?),
            false => self.may_be_match(None).then_some(None)?,
        };
        let heading = id.map_or("row", |id| &columns.names[id]);
        let needs_deal = !columns.has(Deal) && (id.is_none() || id != columns.one(Task));
        let deal = if needs_deal { Answer::column(Deal, heading) } else { Answer::default() };
        let alone = deal.and(Answer::column(Match, "").means("each played alone"));
        let question = question!("the agents that share a `{heading}` may have played each other");
        Some(question.or([Answer::column(Match, heading).means("they played each other"), alone]))
    }

    /// Whether the scores that share a column's value, or else a row, look like those of one game.
    fn may_be_match(self, id: Option<usize>) -> bool {
        let columns = self.columns;
        let shared = [id.as_slice(), &columns.of(&[Task, Step])].concat();
        let (mut tables, mut scores) =
            (FxHashMap::<_, (Vec<_>, f64)>::default(), FxHashSet::default());
        for (row, game) in self.games() {
            let score = game.result.as_ref().map_or(0.0, |result| result.seats[0].score);
            let (names, sum) =
                tables.entry(id.map_or(row.place, |_| row.group(&shared))).or_default();
            names.push(game.names[0]);
            *sum += score;
            scores.insert((game.names[0], score.to_bits()));
        }
        let agents = FxHashSet::from_iter(scores.iter().map(|score| score.0)).len();
        let tables = Vec::from_iter(tables.into_values());
        let is_mixed = |own: &[&str]| own.len() <= 16 && own.iter().any(|name| *name != own[0]);
        let mixed = tables.iter().filter(|(names, _)| is_mixed(names));
        let all = |fits: &dyn Fn(usize, f64) -> bool| {
            tables.len() > 3 && tables.iter().all(|own| fits(own.0.len(), own.1))
        };
        let is_zero_sum = all(&|_, sum| (sum - tables[0].1).abs() < 1e-9) && scores.len() > agents;
        let is_partial = all(&|seats, _| seats < agents && seats <= 4);
        let has_places = self.has_unused("rank place placement winner won outcome result");
        // Where all agents are on every deal, their solo scores compare them rightly either way.
        let is_suspect = match id {
            None if is_zero_sum => is_partial || !columns.has(Deal),
            None => is_partial && all(&|seats, _| seats == 2),
            Some(id) if columns.of(&[Deal, Task]).contains(&id) => is_zero_sum && is_partial,
            Some(id) if columns.is(id, EPISODES) => is_zero_sum || has_places || is_partial,
            Some(id) => is_zero_sum || columns.is(id, GAME_IDS),
        };
        is_suspect && tables.len() > 1 && 5 * mixed.count() >= 4 * tables.len()
    }

    /// Do numbers that were taken for a result or a winner mean something else?
    fn numbered_result(self) -> Option<Question> {
        let Self { columns, sample, reader, .. } = self;
        let role = if columns[Agent].len() == 2 { Result } else { Winner };
        let stated =
            columns.one(role).filter(|_| !columns.is_given(role) && !columns.has(FirstResult))?;
        if !columns.has(Score) {
            let is_unclear = columns.seats.has_side("0")
                && role == Result
                && !columns.has(Winner)
                && sample.cells(stated).all(|cell| matches!(cell, "0" | "1"));
            let question = question!("the result could be points, or the winner's seat");
            return is_unclear.then(|| question.or(reader.seat_numbers(FirstResult, stated)));
        }
        // A bare number, or one winner of many seats, should mostly go to the better score.
        let is_bare = role == Winner || sample.is_numeric(stated);
        (is_bare && sample.is_numeric(columns[Score][0]) && !columns.has(Games)).then_some(())?;
        let results = self.games().filter_map(|(_, game)| game.result);
        let decided = results.filter(|own| role == Winner || own.value(0) != 0.5);
        let contrary: i64 =
            decided.map(|own| if own.measure == Measure::Order { 1 } else { -1 }).sum();
        let question = self.ask(stated, "and the scores disagree", role, "it is right");
        (contrary > 0).then(|| question.or([Answer::lowest_wins()]))
    }

    /// Does a wide table name as its winners the agents that others outscored?
    fn wide_winner(self) -> Option<Question> {
        let Self { columns, sample, reader, .. } = self;
        let winner = columns.keyed("winner best").filter(|_| !columns.has(Agent))?;
        let sign = if reader.measure == Measure::Cost { -1.0 } else { 1.0 };
        let is_outscored = |row: &TableRow| {
            let own = sign * row.number(columns.headed(row.cell(winner))?)?;
            columns[Score].iter().filter_map(|&at| row.number(at)).find(|other| sign * other > own)
        };
        let question = question!("{} and the scores disagree", columns.shown(&[winner]));
        (2 * sample.rows().filter_map(is_outscored).count() > sample.len())
            .then(|| question.or([Answer::lowest_wins(), columns.ignore(winner)]))
    }

    /// Does a row stand for several games, or for fewer than it seems to?
    fn count(self, at: usize) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        (!columns.is_given(Games) && columns.of(&[Wins, Match]).is_empty()).then_some(())?;
        let doubt = "may or may not say how many games a row stands for";
        let (counts, ask) = (sample.numbers(at), || self.ask(at, doubt, Games, "it does"));
        let counts_up = sample.len() > 2 && counts.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
        if columns.has(Games) {
            return (counts_up && columns[Games] == [at]).then(ask);
        }
        let are_counts = counts.iter().all(|n| *n >= 0.0 && n.fract() == 0.0);
        (are_counts && counts.iter().any(|&n| n > 1.0) && !counts_up).then_some(())?;
        let is_bare = columns.of(&[Deal, Run, Id]).is_empty();
        let is_fixed = is_bare && !sample.varies(at) && columns.is(at, "n count");
        let is_total = columns.of(&[Run, Step]).is_empty() && columns.is(at, TOTALS);
        if !columns.is_seated() && (is_fixed || is_total) {
            // A mean doesn't say how its games were spread, so no interval can come of it.
            let doubt = "says that a row sums up many games; write a row for each game";
            let question = question!("{} {doubt}", columns.shown(&[at]));
            return Some(question.or([columns.ignore(at).means("each row may count as one game")]));
        }
        // A table of counts has each result of a pairing once.
        let is_odd =
            !columns.is_measure(at) && !columns.is(at, EPISODES) && !columns.is(at, GAME_IDS);
        let is_tally = columns.is_seated()
            && !columns.has(Score)
            && is_odd
            && sample.distinct(&columns.roles.concat()) == sample.len().max(4)
            && sample.distinct(&columns[Agent]) < sample.len();
        let is_named = (columns.is(at, COUNTS) || columns.is(at, TOTALS))
            && (columns.is_seated() || sample.varies(at));
        (is_bare && (is_named || is_tally)).then(ask)
    }

    /// Does an unused column say that games failed, which were read as if they had not?
    fn failures(self, at: usize) -> Option<Question> {
        let Self { columns, sample, reader, .. } = self;
        let is_flag =
            !sample.is_numeric(at) || sample.numbers(at).iter().all(|n| [0.0, 1.0].contains(n));
        let is_flag = is_flag || columns.is(at, "exitcode returncode");
        if is_flag && columns.is_long() && sample.rows().any(|row| reader.is_capped(row, at)) {
            let doubt = "seems to say that games were cut short, which lowers their cost";
            return Some(self.ask(at, doubt, Status, "they were"));
        }
        (is_flag && sample.varies(at) && !columns.is_given(Status)).then_some(())?;
        let is_few = sample.distinct(&[at]) <= 20;
        let has_failed = |row: &&TableRow| match (row.cell(at), reader.fault(row, at)) {
            (cell, _) if columns.is(at, VOID) => words::is_yes(cell),
            (_, Err(_) | Ok(None)) => false,
            _ if words::is_validity(&columns.keys[at]) => true,
            (cell, _) if columns.is_long() => is_few || words::is_word(cell),
            // A stated result has taken account of a fault.
            (cell, _) => words::is_yes(cell) && columns.of(&[Result, Winner]).is_empty(),
        };
        let is_counted = |game: &RowGame| game.result.iter().any(|own| !own.is_forfeit());
        let mut failed = sample.rows().filter(has_failed);
        let row = failed.find(|row| reader.games(row).iter().any(is_counted))?;
        let by_seat = seats::sets(columns, |_, _| true).into_iter().find(|set| set.contains(&at));
        let status = by_seat.map_or(columns.flag(Status, at), |set| columns.flags(Status, &set));
        let forfeits = (!columns.is(at, VOID)).then(|| status.means("those games are forfeits"));
        let doubt = "seems to say that games failed; put faults, and nothing else, under `status`";
        let question = question!("{} {doubt}", columns.shown(&[at])).on([row]).or(forfeits);
        Some(question.or([columns.leave_out(row, at), columns.ignore(at)]))
    }

    /// Does an unused column hold colours or draws, name a player, or say whose result it is?
    fn role(self, at: usize) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        let (seats, is_of_winner) = (&columns.seats, columns.mentions(at, "win won los victor"));
        let is_player =
            |row: &&TableRow| seats.names.iter().any(|&name| row.cell(name) == row.cell(at));
        let named = sample.rows().filter(is_player).count();
        let is_odd = named < sample.len() || words::fault(&columns.keys[at]).is_some();
        let has_no_colours =
            seats.names.len() == 2 && !columns.has(Starter) && !seats.has_side("white x winner");
        let sides = || sample.rows().map(|row| self.reader.side(row, at));
        let has_pairs = sample.rows().any(|row| words::goals(row.of(&columns[Result])).is_some());
        let is_sided = !(is_of_winner || has_pairs || sample.is_numeric(at))
            && sides().all(|side| side.is_some())
            && (named < sample.len() || sides().any(|side| side == Some(0)));
        if has_no_colours
            && !is_of_winner
            && sample.varies(at)
            && sample.cells(at).all(|cell| words::colour(cell).is_some())
        {
            let meaning = format!("it is the colour of {}", columns.shown(&seats.names[..1]));
            Some(self.ask(at, "holds colours, and has no role", Starter, &meaning))
        } else if columns.has(Result)
            && columns.of(&[Winner, Perspective, FirstResult, StarterResult]).is_empty()
            && (is_sided || columns.is(at, "perspective pov"))
            && sides().any(|side| side != Some(0))
        {
            Some(self.ask(at, "may say whose result each row has", Perspective, "it does"))
        } else if named > 0
            && named == sample.cells(at).count()
            && is_odd
            && !columns.mentions(at, "win")
        {
            Some(self.ask(at, "names a player", Status, "that player forfeited"))
        } else {
            let has_draws = seats.has_side("winner") && sample.cells(at).any(words::is_draw);
            has_draws.then(|| self.ask(at, "seems to say that games were drawn", Result, "it does"))
        }
    }

    /// Is an unused column a seat's version or setting, such as `p1_depth`, that tells agents apart?
    fn setting(self, at: usize) -> Option<Question> {
        let (Self { columns, sample, .. }, seats) = (self, &self.columns.seats);
        let owner = |at: usize| {
            let words = Vec::from_iter(columns.names[at].split(['_', ' ', '.', '-']));
            let mut ends =
                (1..words.len()).flat_map(|cut| [words[..cut].concat(), words[cut..].concat()]);
            ends.find_map(|end| seats.seat_called(&end))
                .or(seats.seat_beside(&columns.keys[at], VERSIONS))
        };
        let name =
            seats.names[owner(at).filter(|_| seats.names.len() == 2 && !columns.is_measure(at))?];
        let (agents, parts) = (sample.distinct(&[name]), sample.distinct(&[name, at]));
        let is_planned =
            columns.mentions(at, "version depth config") || sample.is_balanced(&[name, at]);
        (is_planned && parts > agents && 2 * parts <= sample.len()).then_some(())?;
        let noun =
            |at: usize| columns.keys[at].replacen(&seats.sides[owner(at).unwrap_or(0)], "", 1);
        let is_own = |own: usize, seat| owner(own) == Some(seat) && noun(own) == noun(at);
        let own = |seat| self.unused.iter().copied().find(|&own| is_own(own, seat));
        let joined = |seat: usize| {
            let parts = [&[seats.names[seat]], own(seat).as_slice()].concat();
            Answer::column(Agent.name(Some(seat)), &columns.headings(&parts, "+"))
        };
        let ignored = Answer::all((0..2).filter_map(own).map(|at| columns.ignore(at)));
        let question = question!("{} tells apart agents of one name", columns.shown(&[at]));
        Some(question.or([joined(0).and(joined(1)), ignored]))
    }

    /// Does an unused column tell apart games that would be pooled as one agent's, or as one deal's?
    fn split(self, at: usize) -> Option<Question> {
        let Self { columns, sample, .. } = self;
        let is_any = |lists: &[&str]| lists.iter().any(|keys| columns.is(at, keys));
        let is_seed = columns.keys[at].ends_with("seed") && !columns.is(at, "seed");
        let is_named = is_any(&[VERSIONS, KINDS])
            || !columns.is_seated() && (is_seed || is_any(&[RUNS, Agent.keys(), Run.keys()]));
        (sample.varies(at) && (is_named || !columns.is_seated() && !is_any(&[EPISODES, GAME_IDS])))
            .then_some(())?;
        // The rows by agent, by run, and by all their roles; and then split by this column too.
        let groups =
            [&[Agent, Task][..], &[Agent, Task, Run], &[Agent, Task, Run, Step, Deal, Match]];
        let [agents, runs, cells] = groups.map(|roles| columns.of(roles));
        let [own_agents, own_cells] = [&agents, &cells].map(|others| [others, &[at][..]].concat());
        let (rows, sizes, is_measure) =
            (sample.len(), sample.sizes(&cells), columns.is_measure(at));
        let [agent_count, values, parts, distinct] =
            [&agents, &own_agents, &own_cells, &vec![at]].map(|own| sample.distinct(own));
        let (largest, splits_cells) = (sizes[sizes.len() - 1], parts > sizes.len());
        let recurs = values > agent_count && 2 * values <= rows;
        let is_of = |others: &[usize]| !others.is_empty() && sample.contrast(others, at).is_empty();
        let splits = if is_named {
            // What is a property of the deal is the same for all agents.
            recurs && !(columns.is(at, KINDS) && is_of(&columns[Deal]))
                || splits_cells && cells != agents && !columns.is_seated()
        } else if is_measure && (cells == agents || 2 * distinct > 3 * largest) {
            // What is measured in a game doesn't come out the same for every deal.
            false
        } else if cells == agents {
            let blocks = sample.0.chunk_by(|a, b| a.group(&own_agents) == b.group(&own_agents));
            recurs
                && (sample.is_balanced(&own_agents)
                    || blocks.count() == values && 3 * values <= rows)
        } else if splits_cells || is_measure {
            let is_few = values <= 2 * largest * agent_count && distinct <= 2.max(rows / 2);
            is_few
                && (parts == rows && !is_measure
                    || recurs && splits_cells && sample.is_balanced(&own_cells))
        } else {
            // A setting that several of an agent's runs share.
            runs != agents
                && values > agent_count
                && 2 * values <= sample.distinct(&runs)
                && is_of(&runs)
        };
        splits.then_some(())?;
        let mut roles = vec![(Run, ""), (Agent, VERSIONS), (Task, KINDS), (Step, "step iter gen")];
        roles.sort_by_key(|(_, words)| !columns.mentions(at, words));
        roles.retain(|(role, _)| match role {
            Run => !columns.is_seated(),
            Agent => columns.is_long(),
            Step => !columns.has(Step) && !columns.is(at, RUNS),
            _ => true,
        });
        let answers = roles.iter().map(|&(role, _)| columns.join(role, &columns.names[at]));
        let question = question!("{} tells apart games that would be pooled", columns.shown(&[at]));
        let question = question.on(sample.contrast(&cells, at)).on(sample.contrast(&agents, at));
        Some(question.or(answers).or([columns.ignore(at)]))
    }
}
