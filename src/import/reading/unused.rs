//! Tests of the columns that a reading leaves unused. Each asks where one could change the results.

use super::*;

/// Headings of columns that split an agent's games into runs, versions or tasks.
const RUNS: &str = "trial trials rep repeat repetition replicate replica fold experiment runname";
const VERSIONS: &str = "version variant config configuration checkpoint ckpt commit build";
const KINDS: &str = "difficulty scenario benchmark problem dataset opponent mode split phase \
                     handicap iseval istrain istraining istest";
/// Headings of columns that number the games, of those that count them, and of those that may.
pub const EPISODES: &str =
    "episode ep episodeid episodeidx evalepisode game round index idx i id no";
const TOTALS: &str = "games numgames ngames gamesplayed episodes nepisodes numepisodes played";
const COUNTS: &str = "n num number weight freq frequency times total totalmatches count repeats";
const VOID: &str = "void voided discarded excluded aborted cancelled unfinished incomplete";

impl Reading<'_> {
    pub(super) fn doubt_of_unused(&self) -> Option<Question> {
        let checks = [Self::count, Self::failures, Self::role, Self::setting, Self::split];
        let (doubt, unused) = (self.one(Games).and_then(|games| self.count(games)), self.unused());
        doubt.or_else(|| {
            checks.iter().find_map(|check| unused.iter().find_map(|own| check(self, own)))
        })
    }

    /// Does a row stand for several games, or for fewer than it seems to?
    fn count(&self, column: &TextColumn) -> Option<Question> {
        (!self.is_given(Games) && !self.has_any(&[Wins, Match])).then_some(())?;
        let doubt = "may or may not say how many games a row stands for";
        let (ask, rows) = (|| self.ask(column, doubt, Games, "it does"), self.table.len());
        let counts = self.table.rows().filter_map(|row| column.number(row));
        let counts_up = || rows > 2 && counts.clone().is_sorted_by(|one, next| one + 1.0 == *next);
        if self.has(Games) {
            return (self[Games] == [column] && counts_up()).then(ask);
        }
        let are_counts = column.numbers().all(|n| n >= 0.0 && n.fract() == 0.0);
        (are_counts && column.numbers().any(|n| n > 1.0) && !counts_up()).then_some(())?;
        let is_bare = !self.has_any(&[Deal, Run, Id]);
        let is_fixed = is_bare && !column.varies() && column.is("n count");
        if !self.is_seated() && (is_fixed || column.is(TOTALS) && !self.has_any(&[Run, Step])) {
            // A mean doesn't say how its games were spread, so no interval can come of it.
            let question =
                question!("{column} says that a row sums up many games; write a row for each game");
            return Some(question.or([column.ignore().means("each row may count as one game")]));
        }
        // A table of counts has each result of a pairing once.
        let is_tally = || {
            let is_odd = !column.is_measure() && !column.is(EPISODES) && !column.is(GAME_IDS);
            (self.is_seated() && !self.has(Score) && is_odd)
                && self.table.groups(&self.roles.concat()).count() == rows.max(4)
                && self.groups(&[Agent]).count() < rows
        };
        let is_named =
            (column.is(COUNTS) || column.is(TOTALS)) && (self.is_seated() || column.varies());
        (is_bare && (is_named || is_tally())).then(ask)
    }

    /// Does it say that games failed, which were read as if they had not?
    fn failures(&self, column: &TextColumn) -> Option<Question> {
        let is_flag = column.numbers().all(|n| n == 0.0 || n == 1.0) || !column.is_numeric();
        (is_flag || column.is("exitcode returncode")).then_some(())?;
        if self.is_long() && column.texts().any(|cell| self.is_capped(column, cell)) {
            let doubt = "seems to say that games were cut short, which lowers their cost";
            return Some(self.ask(column, doubt, Status, "they were"));
        }
        // What is the same in every row is a setting, unless its heading leaves no room for that.
        let (is_void, is_validity) = (column.is(VOID), words::is_validity(&column.key));
        let may_tell =
            is_void || is_validity || column.is("timedout crashed failed") || column.varies();
        (may_tell && !self.is_given(Status)).then_some(())?;
        let has_failed = column.parsed(|cell| {
            let is_telling = match () {
                () if is_void => return words::is_yes(cell),
                () if is_validity => true,
                () if self.is_long() => column.texts().len() <= 20 || words::is_word(cell),
                // A stated result has taken account of a fault.
                () => words::is_yes(cell) && !self.has_any(&[Result, Winner]),
            };
            is_telling && matches!(self.fault(column, cell), Ok(Some(_)))
        });
        let is_counted = |game: &RowGame| game.result.iter().any(|own| !own.is_forfeit());
        let row = self
            .table
            .rows()
            .find(|&row| has_failed(row) && self.games(row).iter().any(is_counted))?;
        let by_seat = self.sets(|_, _| true).into_iter().find(|set| set.contains(&column));
        let status = by_seat.map_or(column.flag(Status), |set| Answer::columns(Status, &set));
        let doubt = "seems to say that games failed; put faults, and nothing else, under `status`";
        let question = question!("{column} {doubt}").on([row]);
        let question = question.or((!is_void).then(|| status.means("those games are forfeits")));
        Some(question.or([column.leave_out(row), column.ignore()]))
    }

    /// Does it hold colours or draws, name a player, or say whose result it is?
    fn role(&self, column: &TextColumn) -> Option<Question> {
        let (seats, rows) = (self.is_seated().then_some(&self.seats)?, self.table.len());
        let is_of_winner = column.mentions("win won los victor");
        let has_colours =
            column.varies() && column.values().all(|own| words::colour(own).is_some());
        let lacks_colours =
            self.is_duel() && !self.has(Starter) && !seats.has_side("white x winner");
        if has_colours && lacks_colours && !is_of_winner {
            let meaning = format!("it is the colour of {}", seats.names[0]);
            return Some(self.ask(column, "holds colours, and has no role", Starter, &meaning));
        }
        let named = self.table.rows().filter(|&row| self.is_player(column, row)).count();
        let sides = || self.table.rows().map(|row| self.side(column, row));
        let has_pairs = || self[Result][0].texts().any(|cell| words::goals(cell).is_some());
        let is_sided = || {
            !(is_of_winner || has_pairs() || column.is_numeric())
                && sides().all(|side| side.is_some())
                && (named < rows || sides().any(|side| side == Some(0)))
        };
        let is_open =
            self.has(Result) && !self.has_any(&[Winner, Perspective, FirstResult, StarterResult]);
        if is_open
            && (column.is("perspective pov") || is_sided())
            && sides().any(|own| own != Some(0))
        {
            return Some(self.ask(
                column,
                "may say whose result each row has",
                Perspective,
                "it does",
            ));
        }
        let filled = column.counts().filter(|own| !words::is_missing(own.0)).map(|own| own.1);
        let is_odd = named < rows || words::fault(&column.key).is_some();
        if named > 0 && named == filled.sum::<usize>() && is_odd && !column.mentions("win") {
            return Some(self.ask(column, "names a player", Status, "that player forfeited"));
        }
        let has_draws = seats.has_side("winner") && column.texts().any(words::is_draw);
        has_draws.then(|| self.ask(column, "seems to say that games were drawn", Result, "it does"))
    }

    /// Is it a seat's version or setting, such as `p1_depth`, that tells agents apart?
    fn setting(&self, column: &TextColumn) -> Option<Question> {
        let seats = (self.is_duel() && !column.is_measure()).then_some(&self.seats)?;
        let owner = |column: &TextColumn| {
            let words = Vec::from_iter(column.name.split(['_', ' ', '.', '-']));
            let mut ends =
                (1..words.len()).flat_map(|at| [words[..at].concat(), words[at..].concat()]);
            ends.find_map(|end| seats.seat_called(&end))
                .or(seats.seat_beside(&column.key, VERSIONS))
        };
        let name = seats.names[owner(column)?];
        let parts = self.table.groups(&[name, column]);
        let is_planned = column.mentions("version depth config") || parts.are_balanced();
        (is_planned && (name.texts().len() + 1..=self.table.len() / 2).contains(&parts.count()))
            .then_some(())?;
        let noun = |own: &TextColumn| own.key.replacen(seats.sides[owner(own).unwrap_or(0)], "", 1);
        let own = |seat| {
            those(&self.unused(), |own| owner(own) == Some(seat) && noun(own) == noun(column)).pop()
        };
        let join = |seat: usize| {
            let parts = [&[seats.names[seat]], own(seat).as_slice()].concat();
            Answer::column(Agent.name(Some(seat)), &joined(&parts, "+"))
        };
        let ignored = Answer::all((0..2).filter_map(own).map(TextColumn::ignore));
        Some(
            question!("{column} tells apart agents of one name")
                .or([join(0).and(join(1)), ignored]),
        )
    }

    /// Does it tell apart games that would be pooled as one agent's, or as one deal's?
    fn split(&self, column: &TextColumn) -> Option<Question> {
        let is_any = |lists: &[&str]| lists.iter().any(|keys| column.is(keys));
        let is_run = column.key.ends_with("seed") && !column.is("seed")
            || is_any(&[RUNS, Agent.keys(), Run.keys()]);
        let is_named = is_any(&[VERSIONS, KINDS]) || !self.is_seated() && is_run;
        let (rows, distinct) = (self.table.len(), column.counts().filter(|own| own.1 > 0).count());
        let may_split =
            !self.is_seated() && !is_any(&[EPISODES, GAME_IDS]) && distinct <= 2.max(rows / 2);
        (distinct > 1 && (is_named || may_split)).then_some(())?;
        // The rows by agent, and by all their roles; and then split by this column too.
        let (agents, cells) =
            (self.groups(&[Agent, Task]), self.groups(&[Agent, Task, Run, Step, Deal, Match]));
        let (is_bare, is_measure) = (!self.has_any(&[Run, Step, Deal, Match]), column.is_measure());
        (is_named || !(is_measure && is_bare)).then_some(())?;
        let [own_agents, own_cells] = [&agents, &cells].map(|own| own.clone().by(column));
        let ([agent_count, values, parts], sizes) =
            ([&agents, &own_agents, &own_cells].map(Groups::count), cells.sizes());
        let (largest, splits_cells) = (sizes[sizes.len() - 1], parts > sizes.len());
        let recurs = values > agent_count && 2 * values <= rows;
        let is_of =
            |roles: &[Role]| self.has(roles[0]) && self.groups(roles).contrast(column).is_none();
        let splits = if is_named {
            // What is a property of the deal is the same for all agents.
            recurs && !(column.is(KINDS) && is_of(&[Deal]))
                || splits_cells && !is_bare && !self.is_seated()
        } else if is_bare {
            let are_blocks = own_agents.0.chunk_by(u64::eq).count() == values && 3 * values <= rows;
            recurs && (are_blocks || own_agents.are_balanced())
        } else if splits_cells || is_measure {
            // What is measured in a game doesn't come out the same for every deal.
            let is_few =
                values <= 2 * largest * agent_count && (!is_measure || 2 * distinct <= 3 * largest);
            is_few
                && (parts == rows && !is_measure
                    || recurs && splits_cells && own_cells.are_balanced())
        } else {
            // A setting that several of an agent's runs share.
            let runs = [Run, Agent, Task];
            values > agent_count && is_of(&runs) && 2 * values <= self.groups(&runs).count()
        };
        splits.then_some(())?;
        let mut roles = vec![(Run, ""), (Agent, VERSIONS), (Task, KINDS), (Step, "step iter gen")];
        roles.sort_by_key(|(_, words)| !column.mentions(words));
        roles.retain(|(role, _)| match role {
            Run => !self.is_seated(),
            Agent => self.is_long(),
            Step => !self.has(Step) && !column.is(RUNS),
            _ => true,
        });
        let answers = roles.iter().map(|&(role, _)| self.join(role, &column.name));
        let rows = cells.contrast(column).or(agents.contrast(column)).into_iter().flatten();
        let question = question!("{column} tells apart games that would be pooled").on(rows);
        Some(question.or(answers).or([column.ignore()]))
    }
}
