//! Wide tables, which have a column for each agent. A column for each thing that was measured in one
//! agent's games looks the same, so both the headings and the numbers have to be those of agents.

use super::words::is_summary;
use super::*;

const AGENTS: &str = "ours theirs yours mine old new baseline candidate reference champion random \
                      greedy heuristic human agent bot mcts ismcts minimax ppo dqn sac";
const QUANTITIES: &str = "n best diff delta gain change gap margin ratio rate trial index combo \
                          damage speed energy health hp mana xp gold food fuel ammo money profit \
                          kill death hit miss life survival progress coverage area weight value \
                          regret penalty recall entropy kl epsilon lr fps nps cpu ram throughput \
                          optimum bound budget limit target train test val eval attack defense defence \
                          armor armour loot power strength stamina skill luck wealth income \
                          angle altitude density volume mass heat risk auc";
const QUANTITY_ENDINGS: [&str; 9] =
    ["ness", "ity", "acy", "tion", "sion", "ance", "ence", "ency", "ment"];
/// With fewer rows, agents' scores may well look unlike by chance.
const ROWS_COMPARED: usize = 8;

impl Reading<'_> {
    /// Reads a table with no column of agents or scores as a wide one, or asks.
    pub(super) fn widen(&mut self) -> Asked<()> {
        let counter = self.keyed("game").filter(|game| game.is_counter());
        let roles = [Deal, Task, Run, Step, Match];
        let labels = [self.of(&roles), Vec::from_iter(counter)].concat();
        let is_long = self.one(Agent).or(self.one(Score)).is_some() || self.is_given(Agent);
        if is_long || labels.is_empty() || self.given(Agent, Some(0)).is_some() {
            return Ok(());
        }
        let is_index = |own: &TextColumn| own.key.starts_with("unnamed") || own.is("id");
        let others =
            self.open(|own| !(is_summary(&own.key) || is_index(own) || labels.contains(&own)));
        let has_only_nulls = |own: &TextColumn| {
            self.table.nulls.contains(&own.name) && own.texts().len() == 0 && !is_quantity(own)
        };
        let (agents, texts): (Columns, Columns) =
            others.iter().partition(|own| own.is_numeric() || has_only_nulls(own));
        let (odd, likely): (Columns, Columns) = agents.iter().partition(|own| is_quantity(own));
        let has_names = texts.iter().any(|own| own.varies() && !is_quantity(own));
        let are_agents = likely.iter().any(|own| is_agent(own)) || self.are_alike(&likely);
        let is_told = roles
            .iter()
            .flat_map(|&role| self.given(role, None))
            .any(|own| !own.name.starts_with('{'));
        if !(is_told && agents.len() > 1 || !has_names && likely.len() > 1 && are_agents) {
            return Ok(());
        } else if !odd.is_empty() && !is_told {
            let role = roles.into_iter().find(|&role| self.has(role)).unwrap_or(Deal);
            let ignored = Answer::all(odd.iter().map(|own| own.ignore()));
            let question =
                question!("each column of numbers is an agent, except perhaps {}", listed(&odd));
            return Err(question.or([ignored, labels[0].flag(role).means("all are agents")]));
        }
        self.unseat();
        self.clear(&[Agent, Moves]);
        self.set(Status, self.given(Status, None));
        self.set(Deal, self.one(Deal).or(counter));
        self[Score] = agents;
        Ok(())
    }

    /// An empty cell was not played, but JSON's `null` is just as often the score of a crash.
    pub(super) fn nulls(&self) -> Option<Question> {
        let is_told = self.has(Step) || self.is_given(Score) || self.is_given(Status);
        (!self.is_seated() && !self.is_long() && !is_told).then_some(())?;
        let column = self[Score].iter().find(|own| self.table.nulls.contains(&own.name))?;
        let row = self.table.rows().find(|&row| column.code(row) == 0)?;
        Some(question!("{column} has `null` for a score").on([row]).or([
            Answer::column(Status, "").means("each missing score is a forfeit"),
            Answer::column(Score, "").means("those deals were not played"),
        ]))
    }

    /// Whether columns could be scores of one game: all whole numbers or none, and of about one size.
    fn are_alike(&self, columns: &[&TextColumn]) -> bool {
        let format =
            NumberFormat::new(self.table.format, columns.iter().flat_map(|own| own.texts()));
        let shape = |column: &&TextColumn| {
            let scores = column.texts().filter_map(|cell| format.read(cell).ok().flatten());
            // Points may come in halves and quarters.
            let is_whole = scores.clone().all(|score| (4.0 * score).fract() == 0.0);
            (is_whole, scores.map(f64::abs).fold(0.0, f64::max))
        };
        let shapes = Vec::from_iter(columns.iter().filter(|own| own.texts().len() > 0).map(shape));
        let is_like =
            |one: (bool, f64), other: (bool, f64)| one.0 == other.0 && one.1 <= 10.0 * other.1;
        let is_like_first = |&own: &_| is_like(own, shapes[0]) && is_like(shapes[0], own);
        self.table.len() < ROWS_COMPARED || shapes.iter().all(is_like_first)
    }
}

/// Whether a heading is a usual name for an agent, or has a version.
fn is_agent(column: &TextColumn) -> bool {
    column.has_word(|word| is_among(word, AGENTS) || word.contains(char::is_numeric))
}

/// Whether a heading names what is measured or counted, as `fitness` and `holes` do.
fn is_quantity(column: &TextColumn) -> bool {
    let fits = |word: &str| {
        let stem = word.strip_suffix('s').filter(|stem| stem.len() > 3);
        stem.is_some_and(|stem| !stem.ends_with(['a', 'i', 'o', 'u', 's']))
            || QUANTITY_ENDINGS.iter().any(|end| word.ends_with(end) && word.len() > 6)
            || is_among(word, QUANTITIES)
    };
    // Under `scores.oak`, only the name tells.
    let column = &TextColumn::new(column.name.trim_start_matches("scores."), None);
    column.has_word(fits) && !is_agent(column)
        || column.mentions("size width height tile count")
        || column.is("episode depth")
        || column.is_measure()
        || Role::headed(&column.name).is_some()
}
