//! For a table whose headings don't say enough: what is missing, and the columns that could hold it.

use super::*;

pub const STANDINGS: &str = "these are standings: the opponent is missing, and totals need \
                             opponents; write a row for each game, or for each pair under the \
                             headings first,second,wins,draws,losses";
const TOTALS: &str = "totals need two agents' names in each row, and counts of games, not rates; \
                      write them under the headings first,second,wins,draws,losses";
const SHARED_CELL: &str = "two agents share a cell; give each a column, headed first and second";

/// The columns that are tried for one role.
const TRIED: usize = 4;
const OUTCOMES: &str =
    "result outcome win won victor score reward return point pts mean value cost success";
const COSTS: &str = "cost loss error penalty regret time length distance gap";

/// The answers that give each of the first columns a role.
fn each(role: Role, columns: Columns) -> Vec<Answer> {
    columns.iter().take(TRIED).map(|column| column.flag(role)).collect()
}

impl<'a> Reading<'a> {
    /// Each answer supplies one missing part. Those that lead to no reading are dropped later.
    pub(super) fn ask_for_missing(&self) -> Question {
        let mut unused = self.unused();
        unused.retain(|column| column.values().next().is_some());
        unused.sort_by_key(|column| (!column.varies(), column.is_measure()));
        let (numbers, texts): (Columns, Columns) = unused.iter().partition(|own| own.is_numeric());
        // Where some headings speak of an outcome, the other columns are not offered as one.
        let hinted = those(&unused, |column| column.mentions(OUTCOMES));
        let outcomes = |all| if hinted.is_empty() { all } else { &hinted };
        let are_totals = those(&numbers, |column| column.mentions("win")).len() > 1;
        let pairs = self.pairs_of_names(&texts);
        let (missing, answers) = if self.is_seated() {
            let answers = self.possible_results(outcomes(&unused), &numbers);
            ("the result is missing; name it with --column result=HEADING", answers)
        } else if !self.has(Agent) && !self.is_given(Agent) {
            let is_one = self.has(Score) || !hinted.is_empty() && !are_totals;
            let answers = if pairs.is_empty() {
                self.possible_agents(&texts, &numbers, is_one)
            } else {
                pairs
            };
            ("the agents are missing; name them with --column agent=HEADING", answers)
        } else if self.keyed("wins").is_some() {
            (STANDINGS, pairs)
        } else {
            let answers = [pairs, self.possible_scores(outcomes(&numbers))].concat();
            ("the score is missing; name it with --column score=HEADING", answers)
        };
        let is_pairing = |cell: &str| cell.split([' ', '_', '.']).any(|word| word == "vs");
        let has_both = |own: &&TextColumn| own.values().all(is_pairing);
        let missing = match () {
            () if !self.is_seated() && texts.iter().any(has_both) => SHARED_CELL,
            () if are_totals && self[Agent].len() != 1 => TOTALS,
            () => missing,
        };
        let headings = listed(&Vec::from_iter(&self.table.columns));
        question!("can't find results under the headings {headings}: {missing}").or(answers)
    }

    fn possible_results(&self, outcomes: &Columns<'a>, numbers: &Columns<'a>) -> Vec<Answer> {
        let totals = [(Wins, "w won"), (Losses, "l lost"), (Draws, "d drew")];
        let totals = totals.map(|(role, keys)| Some(self.keyed(keys)?.flag(role)));
        if totals[..2].iter().all(Option::is_some) {
            return vec![Answer::all(totals.into_iter().flatten())];
        }
        // Sets of columns with a number for each seat, such as `candidate_total` beside `candidate`.
        let mut sets = self.sets(|_, _| true);
        let own =
            |name: &&TextColumn| numbers.iter().copied().find(|own| own.key.starts_with(&name.key));
        sets.extend(self[Agent].iter().map(own).collect::<Option<Vec<_>>>());
        sets.extend(sets.is_empty().then(|| self.open(|column| numbers.contains(&column))));
        sets.retain(|set| {
            set.len() == self[Agent].len() && set.iter().all(|own| numbers.contains(own))
        });
        sets.sort_by_key(|set| !set[0].mentions(OUTCOMES));
        sets.dedup();
        let answer = |set: &Columns| {
            let roles = [(Wins, "win won"), (Rank, "rank place pos")];
            let role = roles.into_iter().find(|(_, words)| set[0].mentions(words));
            Answer::columns(role.map_or(Score, |own| own.0), set)
        };
        // A share of the games says nothing without their count.
        let results = those(outcomes, |own| self.has(Games) || !own.mentions("rate pct percent"));
        let results = each(if self.is_duel() { Result } else { Winner }, results);
        sets.iter().take(TRIED).map(answer).chain(results).collect()
    }

    fn possible_scores(&self, outcomes: &Columns) -> Vec<Answer> {
        let id = self.keyed(GAME_IDS).or(self.keyed("game round id episode seed"));
        let id = id.filter(|_| !self.candidates(Rank).is_empty());
        let scores = those(outcomes, |own| {
            !own.is("episode game rank place round index") && Some(own) != id
        });
        let costs = each(Score, those(&scores, |own| own.mentions(COSTS))).into_iter();
        let costs = costs.map(|answer| answer.and(Answer::lowest_wins()));
        id.map(|id| id.flag(Match)).into_iter().chain(costs).chain(each(Score, scores)).collect()
    }

    /// The agents are in a column of text, or are the columns of numbers, or the file has one.
    fn possible_agents(&self, texts: &Columns, numbers: &Columns, is_one: bool) -> Vec<Answer> {
        let names = those(texts, |own| !own.is_measure() && (own.varies() || texts.len() == 1));
        // A wide table is read once a flag says what its rows are. It may have other numbers too.
        let scores = those(numbers, |own| {
            own.mentions("score reward return") && !own.mentions("min max std")
        });
        let is_hinted = self.has(Score) || numbers.iter().any(|own| own.mentions(OUTCOMES));
        let agents = if is_hinted { scores } else { those(numbers, |own| !own.is_measure()) };
        let others =
            those(numbers, |own| !agents.contains(&own)).into_iter().map(TextColumn::ignore);
        let wide = Answer::all(others).means("each other column of numbers is an agent");
        let Some(first) = self.table.columns.first() else { return Vec::new() };
        let (is_text, is_blank) = (!first.is_numeric(), first.key.is_empty());
        let mut labels = Vec::from_iter(
            [Deal, Task, Run, Step].iter().find_map(|&role| Some(self.one(role)?.flag(role))),
        );
        if labels.is_empty() && !is_hinted {
            labels.extend((is_text || is_blank || agents.len() > 2).then(|| first.flag(Deal)));
            labels.extend(is_text.then(|| first.flag(Task)));
            labels.extend((!is_text && !is_blank).then(|| Answer::column(Deal, "row")));
        }
        let wides =
            labels.into_iter().filter(|_| agents.len() > 1).map(|own| own.and(wide.clone()));
        let is_one = is_one || texts.is_empty() && (numbers.len() == 1 || self.has(Deal));
        let one = Answer::column(Agent, "").means("the file holds one agent");
        let by_file = self.table.file.clash.as_ref().map_or(vec![one], |own| own.answers.clone());
        let by_file = by_file.into_iter().filter(|_| is_one);
        each(Agent, names).into_iter().chain(wides).chain(by_file).collect()
    }

    /// Columns of text that could name opponents: their headings match, or a name is in both.
    fn pairs_of_names(&self, texts: &Columns<'a>) -> Vec<Answer> {
        let is_text = |own: &&TextColumn| texts.contains(own) || self[Agent] == [*own];
        let all = self.table.columns.iter().filter(|own| is_text(own) && !own.mentions(OUTCOMES));
        let (all, mut pairs) = (Vec::from_iter(all.take(20)), self.sets(|_, _| true));
        let has_result =
            self.table.columns.iter().any(|own| own.mentions("win won result outcome"));
        // Players may go by numbers, such as their depths.
        let is_name =
            |own: &&TextColumn| has_result && !own.mentions(OUTCOMES) && !own.is_measure();
        pairs.retain(|set| set.iter().all(|own| is_text(own) || is_name(own)));
        let is_only = all.len() == 2 && !self.has(Agent) && has_result;
        for (place, &one) in all.iter().enumerate() {
            let names = FxHashSet::from_iter(one.texts());
            let is_pair =
                |other: &&&TextColumn| is_only || other.texts().any(|own| names.contains(own));
            let other = all[place + 1..].iter().find(is_pair);
            let other = other.filter(|_| !pairs.iter().any(|set| set.contains(&one)));
            pairs.extend(other.map(|&other| vec![one, other]));
        }
        pairs.iter().take(TRIED).map(|pair| Answer::columns(Agent, pair)).collect()
    }
}
