//! Tests of single columns. Each finds one that could change the results, if it had another role.

use statrs::statistics::Statistics;

use super::*;

/// Headings of columns that split an agent's games into runs, versions or tasks.
const RUNS: &str = "trial trials rep repeat repetition replicate replica fold experiment runname";
pub const VERSIONS: &str = "version variant config configuration checkpoint ckpt commit build";
const KINDS: &str = "difficulty scenario benchmark problem dataset opponent mode split phase \
                     handicap iseval istrain istraining istest";
/// Headings of columns that count games, and of those that may.
const TOTALS: &str = "games numgames ngames gamesplayed episodes nepisodes numepisodes played";
const COUNTS: &str = "n num number weight freq frequency times total totalmatches count repeats";
const VOID: &str = "void voided discarded excluded aborted cancelled unfinished incomplete";
const WINNERS: &str = "win won los victor";
const MAY_COUNT: &str = "may or may not say how many games a row stands for";

/// The role that a column was given for its heading, if any; a test of its cells; the doubt; and the
/// roles that it may have instead.
type Suspicion = (Option<Role>, fn(&Reading, &TextColumn) -> bool, &'static str, &'static [Role]);

const SUSPICIONS: &[Suspicion] = &[
    (Some(Step), is_no_log, "could be the training step, or a game's number or length", &[Step]),
    (Some(Games), counts_up, MAY_COUNT, &[Games]),
    (None, shows_learning, "may count training, as the scores change with it", &[Step]),
    (None, sums_up, "says that a row sums up many games; write a row for each game", &[]),
    (None, may_count, MAY_COUNT, &[Games]),
    (None, has_caps, "seems to say that games were cut short, which lowers their cost", &[Status]),
    (None, names_seats, "names a player, a side or a colour", &[Starter, Perspective, Status]),
    (None, has_draws, "seems to say that games were drawn", &[Result]),
    (None, splits, "tells apart games that would be pooled", &[Run, Agent, Task, Step]),
];

impl<'a> Reading<'a> {
    pub(super) fn doubt_of_columns(&self) -> Option<Question> {
        let unused = self.unused();
        let of_kind = |&(role, test, doubt, roles): &Suspicion| {
            let mut columns = role.map_or(&unused, |role| &self[role]).iter();
            let column = columns.find(|own| self.open.contains(own) && test(self, own))?;
            Some(self.ask(column, doubt, roles))
        };
        let failure = unused.iter().find_map(|column| self.failure(column));
        failure.or_else(|| SUSPICIONS.iter().find_map(of_kind))
    }

    /// Asks whether a column has one of these roles, the likeliest first, or changes nothing.
    pub(super) fn ask(&self, column: &TextColumn, doubt: &str, roles: &[Role]) -> Question {
        let mut roles = Vec::from(roles);
        roles.retain(|&role| !self.is_seated() || role != Run);
        let hints = [(Agent, VERSIONS), (Task, KINDS), (Step, "step iter gen")];
        roles.sort_by_key(|&role| !hints.iter().any(|own| own.0 == role && column.mentions(own.1)));
        let contrast = |roles| self.groups(roles).contrast(column);
        let rows = contrast(&[Agent, Task, Run, Step, Deal]).or_else(|| contrast(&[]));
        let answers = roles.into_iter().filter_map(|role| self.offer(role, column));
        question!("{column} {doubt}")
            .on(rows.into_iter().flatten())
            .or(answers)
            .or([column.ignore()])
    }

    /// The answer that gives a column a role, and its like to the other seats.
    fn offer(&self, role: Role, column: &TextColumn) -> Option<Answer> {
        let set = self.sets(|_, _| true).into_iter().find(|set| set.contains(&column));
        match (role, set.filter(|_| self.is_seated())) {
            (Status, Some(set)) => Some(Answer::columns(Status, &set)),
            (Agent, set) if !self.is_long() => {
                let mut parts = Vec::from_iter(self[Agent].iter().map(|&name| vec![name]));
                for own in set.unwrap_or(vec![column]) {
                    parts[self.seats.owner(own)?].push(own);
                }
                let flag = |(own, seat): (&Columns, _)| {
                    Answer::column(Agent.name(Some(seat)), &joined(own, "+"))
                };
                Some(Answer::all(parts.iter().zip(0..).map(flag)))
            }
            (Agent | Task | Run, _) => Some(self.join(role, &column.name)),
            (Step | Starter, _) if self.one(role).is_some_and(|own| own != column) => None,
            _ => Some(column.flag(role)),
        }
    }

    /// Asks if a column says that a game failed, which was read as if it had not.
    fn failure(&self, column: &TextColumn) -> Option<Question> {
        // What is the same in every row is a setting, unless its heading leaves no room for that.
        let (is_void, is_validity) = (column.is(VOID), words::is_validity(&column.key));
        let is_telling = is_void || is_validity || column.is("timedout crashed failed");
        ((is_telling || column.varies()) && !self.is_given(Status)).then_some(())?;
        let is_flag =
            column.numbers().all(|n| n == 0.0 || n == 1.0) || column.is("exitcode returncode");
        let has_failed = column.parsed(|cell| {
            let may_tell = match () {
                () if is_void => return words::is_yes(cell),
                () if !is_flag && words::number(cell).is_some() => false,
                () if is_validity => true,
                () if self.is_long() => column.texts().len() <= 20 || words::is_word(cell),
                // A stated result has taken account of a fault.
                () => words::is_yes(cell) && !self.has_any(&[Result, Winner]),
            };
            may_tell && matches!(self.fault(column, cell), Ok(Some(_)))
        });
        let is_counted = |game: &RowGame| game.result.iter().any(|own| !own.is_forfeit());
        let row = self
            .table
            .rows()
            .find(|&row| has_failed(row) && self.games(row).iter().any(is_counted))?;
        let question = question!("{column} seems to say that games failed").on([row]);
        let status = self.offer(Status, column).filter(|_| !is_void);
        Some(question.or(status).or([column.leave_out(row), column.ignore()]))
    }
}

/// A log's steps rise within each run, or are the same few for all.
fn is_no_log(reading: &Reading, step: &TextColumn) -> bool {
    let (points, series) =
        (reading.groups(&[Agent, Task, Step]), reading.groups(&[Agent, Task, Run, Deal]));
    let (rows, count) = (reading.table.len(), points.count());
    let falls = series.successions().any(|[row, before]| step.number(before) > step.number(row));
    let rises = (!falls || step.is("step")) && series.count() < rows;
    let may_count = count == rows && (step.is("iteration") || reading.is_seated());
    let is_log = rises && !may_count || 2 * count <= rows && points.are_balanced();
    !is_log && count > reading.groups(&[Agent, Task]).count()
}

/// Scores rise or fall with the episode's number in training, and not in a test.
fn shows_learning(reading: &Reading, episode: &TextColumn) -> bool {
    let has_trend = |rows: &Vec<usize>| {
        let point = |&row: &usize| episode.number(row).zip(reading.one(Score)?.number(row));
        let (x, y): (Vec<_>, Vec<_>) = rows.iter().filter_map(point).unzip();
        x.len() >= 50 && (&x).covariance(&y).abs() > 0.5 * (&x).std_dev() * (&y).std_dev() + 1e-9
    };
    (episode.is("episode ep") && !reading.has(Step))
        && reading.groups(&[Agent, Task]).lists(reading.table.rows()).iter().any(has_trend)
}

fn counts_up(reading: &Reading, column: &TextColumn) -> bool {
    let counts = reading.table.rows().filter_map(|row| column.number(row));
    reading.table.len() > 2
        && !reading.has(Wins)
        && counts.is_sorted_by(|one, next| one + 1.0 == *next)
}

/// Whether it holds whole numbers, and nothing has said how many games a row stands for.
fn has_counts(reading: &Reading, column: &TextColumn) -> bool {
    !(reading.is_given(Games) || reading.has_any(&[Games, Wins, Match]))
        && column.numbers().all(|n| n >= 0.0 && n.fract() == 0.0)
        && column.numbers().any(|n| n > 1.0)
        && !counts_up(reading, column)
}

/// A mean doesn't say how its games were spread, so no interval can come of it.
fn sums_up(reading: &Reading, column: &TextColumn) -> bool {
    let is_fixed = column.is("n count") && !column.varies() && !reading.has_any(&[Deal, Run, Id]);
    let is_total = column.is(TOTALS) && !reading.has_any(&[Run, Step]);
    !reading.is_seated() && (is_fixed || is_total) && has_counts(reading, column)
}

/// Under any heading, a table of counts has each result of a pairing once.
fn may_count(reading: &Reading, column: &TextColumn) -> bool {
    let (table, is_seated) = (reading.table, reading.is_seated());
    let is_tally = || {
        (is_seated && !reading.has(Score) && !column.is_measure() && !is_id(column))
            && table.groups(&reading.roles.concat()).count() == table.len().max(4)
            && reading.groups(&[Agent]).count() < table.len()
    };
    let is_named = (column.is(COUNTS) || column.is(TOTALS)) && (is_seated || column.varies());
    !reading.has_any(&[Deal, Run, Id]) && has_counts(reading, column) && (is_named || is_tally())
}

fn has_caps(reading: &Reading, column: &TextColumn) -> bool {
    reading.is_long() && column.texts().any(|cell| reading.is_capped(column, cell))
}

/// Whether it picks one seat in some rows and not in others, and is not the starter over again.
fn names_seats(reading: &Reading, column: &TextColumn) -> bool {
    let is_fault = words::fault(&column.key).is_some();
    let may_pick = is_fault || column.is("perspective pov") || column.varies();
    if !reading.is_seated() || !may_pick || column.is_numeric() || column.mentions(WINNERS) {
        return false;
    }
    let side =
        |row| reading.seat_named(row, column.cell(row)).or_else(|| reading.side(column, row));
    let is_plain = column.parsed(|cell| words::is_missing(cell) || words::colour(cell).is_some());
    let is_starter = || column.is("black") || reading.groups(&[Starter]).contrast(column).is_none();
    reading.table.rows().all(|row| is_plain(row) || side(row).is_some())
        && column.values().next().is_some()
        && (is_fault || reading.table.rows().any(|row| side(row) != Some(0)))
        && !(reading.has(Starter) && is_starter())
}

fn has_draws(reading: &Reading, column: &TextColumn) -> bool {
    reading.seats.has_side("winner") && column.texts().any(words::is_draw)
}

/// Whether it sorts an agent's games into kinds by plan, as a setting does and a measurement doesn't.
fn splits(reading: &Reading, column: &TextColumn) -> bool {
    let (rows, is_solo) = (reading.table.len(), !reading.is_seated());
    let is_any = |lists: &[&str]| lists.iter().any(|keys| column.is(keys));
    let is_run = column.key.ends_with("seed") && !column.is("seed")
        || is_any(&[RUNS, Agent.keys(), Run.keys()]);
    let (owner, is_measure) = (reading.seats.owner(column), column.is_measure());
    let is_setting = owner.is_some() && column.mentions("version depth config");
    let is_named = is_any(&[VERSIONS, KINDS]) || is_solo && is_run || is_setting;
    let may_split =
        (is_solo || owner.is_some()) && !is_id(column) && column.texts().len() <= 2.max(rows / 2);
    if !column.varies() || !(is_named || may_split) {
        return false;
    }
    let players = owner.map_or(reading.of(&[Agent, Task]), |seat| vec![reading[Agent][seat]]);
    let agents = reading.table.groups(&players);
    let kinds = agents.clone().by(column);
    let (agents, count) = (agents.count(), kinds.count());
    let recurs = count > agents && 2 * count <= rows;
    let are_blocks = kinds.0.chunk_by(u64::eq).count() == count && 3 * count <= rows;
    let is_planned = is_named || !is_measure && (are_blocks || kinds.are_balanced());
    // What is a property of a deal or a step, all the agents that share those have alike.
    let is_of = |role| {
        let groups = reading.groups(&[role, Task]);
        let is_shared = reading.has(role) && (!are_blocks || groups.count() < rows);
        is_shared && groups.contrast(column).is_none()
    };
    let may_be_shared = column.is(KINDS) || !is_named;
    if recurs && is_planned && !(may_be_shared && [Deal, Step, Match].into_iter().any(is_of)) {
        return true;
    } else if !is_solo || !reading.has_any(&[Run, Step, Deal, Match]) {
        return false;
    }
    // Or it tells apart the rows that repeat an agent and a deal, in the same way for each.
    let cells = reading.groups(&[Agent, Task, Run, Step, Deal, Match]);
    let (sizes, parts) = (cells.sizes(), cells.by(column));
    let (repeats, values) = (sizes[sizes.len() - 1], column.texts().len());
    let is_few = if is_measure {
        recurs && 2 * values <= 3 * repeats
    } else {
        count <= 2 * repeats * agents
    };
    parts.count() > sizes.len() && (is_named || is_few && parts.are_balanced())
}
