//! Tests of what a reading takes a row to be. Each asks where another reading would fit the rows as
//! well, and give other results.

use statrs::statistics::Statistics;

use super::suggestions::STANDINGS;
use super::*;

const RATINGS: &str = "elo rating trueskill sigma glicko rank place position wins";
/// Scores that add up to more are seldom a count of games, unless the sum is round.
const GAMES_IN_A_MATCH: f64 = 12.0;

impl Reading<'_> {
    pub(super) fn doubt_of_rows(&self) -> Option<Question> {
        let checks = [Self::standings, Self::running_totals, Self::moves, Self::opponents];
        let of_results =
            [Self::match_points, Self::doubt_of_notation, Self::outscored, Self::nulls];
        checks.iter().chain(&of_results).find_map(|check| check(self))
    }

    fn has_unused(&self, keys: &str) -> bool {
        self.unused().iter().any(|column| column.is(keys))
    }

    /// Is a row an agent's totals against all its opponents?
    fn standings(&self) -> Option<Question> {
        let score = self.one(Score).filter(|_| !self.is_given(Score))?;
        let has_several = self.one(Agent).map_or(1, |own| own.texts().len()) < self.table.len();
        let is_round = |column: &TextColumn| column.is("1 r1 rd1 round1");
        let is_rated = self.unused().iter().any(|own| own.mentions(RATINGS) || is_round(own));
        let has_record =
            self.has_unused("wins won w") && self.has_unused("losses lost l draws games played");
        (has_record || is_rated && !has_several && !self.has(Deal))
            .then(|| Question::new(STANDINGS).or(has_several.then(|| score.flag(Score))))
    }

    /// Is a row a match's totals so far?
    fn running_totals(&self) -> Option<Question> {
        let totals = &self[if self.has_any(&[Wins, Result, Winner, Rank]) { Wins } else { Score }];
        (self.is_seated() && !totals.is_empty() && !self.has(Match)).then_some(())?;
        let mut rises = 0;
        for rows in self.groups(&[Agent, Task, Deal, Run, Step]).successions() {
            let [now, old] = rows.map(|row| [0, 1].map(|seat| totals[seat].number(row)));
            (old[0] <= now[0] && old[1] <= now[1]).then_some(())?;
            rises += usize::from(old != now);
        }
        let doubt =
            "each row's totals seem to include those before it; keep only the last row of a match";
        (rises > 2).then(|| Question::new(doubt).or([Answer::row_is_game()]))
    }

    /// Is a row one move of a game, and no game?
    fn moves(&self) -> Option<Question> {
        let id = self.keyed("game gameid episode episodeid").filter(|id| id.varies())?;
        let clock = self.keyed("move ply turn t tick step timestep frame")?;
        let games = self.groups(&[Agent, Task, Run, Deal]).by(id);
        let ticks = games.successions().filter(|&[row, before]| {
            row == before + 1
                && clock.number(before).is_some_and(|n| Some(n + 1.0) == clock.number(row))
        });
        let first = format!("{} = {}", clock.name, clock.cell(0));
        let first = Answer::new("--where", first, "the first move's row has the game's result");
        let question =
            question!("each row seems to be one move of a game; write a row for each game");
        let question = question.or(self.is_seated().then_some(first)).or([clock.ignore()]);
        (2 * ticks.count() >= self.table.len()).then_some(question)
    }

    /// Are scores that seem solo those of agents who played each other?
    fn opponents(&self) -> Option<Question> {
        (!self.is_seated() && !self.is_given(Match)).then_some(())?;
        let mut ids = [self.unused(), self.of(&[Deal, Id, Task])].concat().into_iter();
        let id = match self.is_long() {
            true => Some(ids.find(|id| !id.is_measure() && self.may_be_match(Some(id)))?),
            false => self.may_be_match(None).then_some(None)?,
        };
        let heading = id.map_or("row", |id| &id.name);
        let needs_deal = !self.has(Deal) && (id.is_none() || id != self.one(Task));
        let deal = if needs_deal { Answer::column(Deal, heading) } else { Answer::default() };
        let alone = deal.and(Answer::column(Match, "").means("each played alone"));
        let question = question!("the agents that share a `{heading}` may have played each other");
        Some(question.or([Answer::column(Match, heading).means("they played each other"), alone]))
    }

    /// Whether the scores that share a column's value, or else a row, look like those of one game.
    fn may_be_match(&self, id: Option<&TextColumn>) -> bool {
        let stride = 1 + self.table.len() / ROWS_TESTED;
        let groups = id.map(|id| self.groups(&[Task, Step]).by(id));
        let groups = groups
            .unwrap_or_else(|| Groups(self.table.rows().map(|row| (row as u64) << 32).collect()));
        let rows = self
            .table
            .rows()
            .filter(|&row| ((groups.0[row] >> 32) as usize).is_multiple_of(stride));
        let seat = |game: RowGame| {
            (self.name(game.seats[0]), game.result.map_or(0.0, |own| own.seats[0].score))
        };
        let seats = |rows: Vec<usize>| {
            Vec::from_iter(
                rows.into_iter().take(SEATS + 1).flat_map(|row| self.games(row)).map(seat),
            )
        };
        let matches =
            Vec::from_iter(groups.lists(rows).into_iter().map(seats).filter(|own| !own.is_empty()));
        let agents = FxHashSet::from_iter(matches.iter().flatten().map(|seat| seat.0)).len();
        let all =
            |fits: &dyn Fn(&[_]) -> bool| matches.len() > 3 && matches.iter().all(|own| fits(own));
        let is_partial = all(&|seats| seats.len() < agents && seats.len() <= 4);
        let has_places = self.has_unused("rank place placement winner won outcome result");
        let tells_seats = |own: &&TextColumn| match id {
            Some(_) => {
                own.is("seat side color colour position")
                    && groups.clone().by(own).count() == self.table.len()
            }
            None => own.is("winner"),
        };
        let has_seats = matches.len() > 3 && self.unused().iter().any(tells_seats);
        let are_games = self.one(Deal).is_some_and(is_id) || all(&|seats| seats.len() == 2);
        let is_suspect = match id {
            _ if are_opposed(&matches) => true,
            None => has_seats || is_partial && are_games,
            Some(id) if self[Task] == [id] => false,
            // Agents that play alone may miss some deals, but not just so many of them in each.
            Some(id) if self[Deal] == [id] => {
                let (size, count) =
                    (matches.first().map_or(0, Vec::len), |roles| self.groups(roles).count());
                has_seats
                    || is_partial
                        && all(&|seats| seats.len() == size)
                        && count(&[Agent, Task, Step]) > size * count(&[Task, Step])
            }
            Some(id) => id.is(GAME_IDS) || is_id(id) && (has_places || is_partial),
        };
        let is_mixed = |own: &&Vec<(&str, f64)>| {
            own.len() <= SEATS && own.iter().any(|seat| seat.0 != own[0].0)
        };
        is_suspect
            && matches.len() > 1
            && 5 * matches.iter().filter(is_mixed).count() >= 4 * matches.len()
    }

    /// Are a row's scores, such as `6.5-3.5` or `3-1`, the points of a match and not of one game?
    fn match_points(&self) -> Option<Question> {
        let is_open = !self.has_any(&[Games, Wins, Match]) && !self.names_winner();
        (self.is_duel() && is_open && !self.is_pgn()).then_some(())?;
        let (columns, rows) =
            (&self[if self.has(Result) { Result } else { Score }], self.table.rows());
        let both = |row| Some([columns[0].number(row)?, columns.get(1)?.number(row)?]);
        let scores = match self.one(Result) {
            Some(result) => Vec::from_iter(result.texts().filter_map(words::goals)),
            None => rows.filter(|_| self.has(Score)).filter_map(both).collect(),
        };
        let sums = || scores.iter().map(|[one, other]| one + other);
        let (most, first) = (sums().fold(0.0, f64::max), scores.first()?);
        (most > 1.0 && sums().all(|sum| sum.fract() == 0.0)).then_some(())?;
        let has_halves = scores.iter().any(|own| own[0].fract() == 0.5 && own[0] + own[1] > 1.0);
        let (is_even, rows) = (sums().all(|sum| sum == most), self.table.len());
        // A match has so many games or goes to so many wins, and two players seldom have several.
        let is_like_match = is_even
            || scores.iter().all(|own| own[0].max(own[1]) == first[0].max(first[1]))
            || self.seats.has_side("white")
            || self.groups(&[Agent]).count() == rows;
        let is_short = most <= GAMES_IN_A_MATCH && !self.seats.has_side("home");
        let is_round = is_even && rows > 1 && most % 10.0 == 0.0;
        let kept = match columns[..] {
            [result] if has_halves || is_round || is_short && is_like_match => result.flag(Result),
            [_, _] if has_halves && is_even => Answer::columns(Score, columns),
            _ => return None,
        };
        let totals = kept.and(Answer::column(Games, &joined(columns, "+")));
        let question = question!("the scores may be a whole match's points");
        Some(question.or([totals.means("each game gave one point"), Answer::row_is_game()]))
    }

    /// A bare number as the result, or one winner of many, should mostly go to the better score.
    fn outscored(&self) -> Option<Question> {
        let (role, rows) = (if self.is_duel() { Result } else { Winner }, self.table.rows());
        let (stated, is_odd) = if self.is_seated() {
            let stated = self.one(role).filter(|own| role == Winner || own.is_numeric())?;
            let is_told = self.is_given(role) || self.has_any(&[FirstResult, Games]);
            (!is_told && self[Score].first()?.is_numeric()).then_some(())?;
            let results = rows.flat_map(|row| self.games(row)).filter_map(|game| game.result);
            let decided = results.filter(|own| role == Winner || own.value(0) != 0.5);
            (
                stated,
                decided.map(|own| if own.measure == Measure::Order { 1 } else { -1 }).sum::<i64>()
                    > 0,
            )
        } else {
            let winner = self.keyed("winner best").filter(|_| !self.has(Agent))?;
            let sign = if self.measure() == Measure::Cost { -1.0 } else { 1.0 };
            let rival = |row| {
                let own = sign * self.table.headed(winner.cell(row))?.number(row)?;
                self[Score].iter().filter_map(|other| other.number(row)).find(|n| sign * n > own)
            };
            (winner, 2 * rows.filter_map(rival).count() > self.table.len())
        };
        is_odd.then(|| {
            self.ask(stated, "and the scores disagree", &[role]).or([Answer::lowest_wins()])
        })
    }
}

/// Whether one agent gains what the others lose. Luck that they share would move all scores one way.
fn are_opposed(matches: &[Vec<(&str, f64)>]) -> bool {
    let mut scores = FxHashMap::<_, Vec<f64>>::default();
    matches.iter().flatten().for_each(|&(name, score)| scores.entry(name).or_default().push(score));
    let spread = |scores: &Vec<f64>| scores.population_variance() * scores.len() as f64;
    let sums = Vec::from_iter(matches.iter().map(|seats| seats.iter().map(|seat| seat.1).sum()));
    // Many sums may vary a little, unless an agent has several rows in one.
    let are_many = matches.len() >= 30 && matches.iter().all(|seats| seats.len() <= scores.len());
    let share = if are_many { 0.3 } else { 1e-9 };
    matches.len() > 3 && spread(&sums) < share * scores.values().map(spread).sum::<f64>()
}
