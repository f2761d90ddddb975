//! A table's headings, and which of them a user has given a role.

use strum::{EnumCount, IntoEnumIterator};
use topseed_games::suggest;

use super::{SeatColumns, TableRow};
use crate::base::format::list;
use crate::import::words::{is_among, key, mentions, shown};
use crate::import::{
    Answer, Asked, ColumnMapping, Condition, ImportOptions, InputFile, Role, question,
};

/// Words, and parts of words, for what is measured in a game or says when it was played.
const MEASURES: &str = "len std sd se sem var min max mean avg elo ms sec secs done won win loss \
                        steps cost date host hour note notes error";
const MEASURE_PARTS: &str = "time length duration second elapsed move plies turns node memory \
                             rating score reward return success solved truncated terminated stdev \
                             stderr comment remark description unnamed";
/// The tags of PGN that have a role without a flag.
const PGN_ROLES: &str = "white black result movetext deal plycount termination variant";

/// What is known of a table, apart from its rows.
#[derive(Clone, Default)]
pub struct TableHeader {
    pub file: InputFile,
    pub row: TableRow,
    /// The rows above the headings.
    pub above: Vec<TableRow>,
    pub is_pgn: bool,
    /// The environment, if the file is a log of Stable-Baselines3's `Monitor`.
    pub monitor: Option<String>,
}

/// Makes a row's cell in a column that the file doesn't have.
type AddedCell = Box<dyn Fn(&TableRow) -> String>;

#[derive(Default)]
pub struct Columns {
    pub names: Vec<String>,
    /// The headings as they are compared.
    pub keys: Vec<String>,
    /// The count of the file's own columns. Those after them are added.
    pub width: usize,
    pub mapping: ColumnMapping,
    /// The columns of each role: none, one, or one for each seat. A wide table has a score for each
    /// agent.
    pub roles: [Vec<usize>; Role::COUNT],
    pub seats: SeatColumns,
    /// Each `--where` with its columns, and the column of `--by`.
    pub conditions: Vec<(Condition, Vec<Option<usize>>)>,
    pub by: Option<usize>,
    pub is_pgn: bool,
    /// Whether a role could have gone to another column, which agrees so far.
    pub has_rivals: bool,
    /// Whether each of the file's columns may still take a role.
    is_open: Vec<bool>,
    added: Vec<AddedCell>,
}

impl Columns {
    /// With no roles yet.
    pub fn new(head: &TableHeader, reading: &ImportOptions) -> Self {
        let (width, mapping, is_pgn) = (head.row.len(), reading.mapping.clone(), head.is_pgn);
        let mut this = Self { width, mapping, is_pgn, ..Self::default() };
        // `--column task=` settles the columns that are headed as tasks.
        let emptied = Vec::from_iter(Role::iter().filter(|&role| this.heading(role) == Some("")));
        for (cell, number) in head.row.cells().zip(1..) {
            let key = key(cell);
            let is_settled = emptied.iter().any(|role| is_among(&key, role.keys()));
            this.is_open
                .push(!key.is_empty() && !is_settled && (!is_pgn || is_among(&key, PGN_ROLES)));
            this.names.push(if cell.is_empty() { format!("column{number}") } else { cell.into() });
            this.keys.push(key);
        }
        for (name, text) in head.file.fields.clone() {
            let heading = format!("{{{name}}}");
            let slot = Role::named(&name).or(Role::headed(&name).map(|role| (role, None)));
            slot.map(|slot| this.mapping.0.entry(slot).or_insert(heading.clone()));
            this.add(&heading, Box::new(move |_| text.clone()));
        }
        if let Some(environment) = head.monitor.clone() {
            this.mapping.0.entry((Role::Task, None)).or_insert("env_id".into());
            this.add("env_id", Box::new(move |_| environment.clone()));
            this.mapping.0.entry((Role::Agent, None)).or_default();
            this.mapping.0.entry((Role::Score, None)).or_insert("r".into());
        }
        for heading in this.mapping.clone().given().map(|given| given.1).chain(&reading.ignored) {
            this.provide(heading, &head.file, true);
        }
        this.by = reading.by.as_ref().and_then(|by| this.provide(by, &head.file, false));
        for condition in &reading.conditions {
            let own =
                condition.columns().map(|name| this.provide(name, &head.file, false)).collect();
            this.conditions.push((condition.clone(), own));
        }
        // In topseed's own files, the metrics follow the trace, and may have any name.
        let own_end = this.keys.windows(3).position(|keys| keys == ["end", "fault", "trace"]);
        for column in own_end.filter(|&end| end >= 4).map_or(0..0, |end| end + 3..width) {
            this.is_open[column] &= this.is(column, "score1 score2");
        }
        this
    }

    /// The column that a user means by `heading`, which is added if it can be: `row`, `file`,
    /// `algo+lr`, or `players` for the length of that JSON list. One that is `taken` gets no other role.
    fn provide(&mut self, heading: &str, file: &InputFile, taken: bool) -> Option<usize> {
        if let Some(column) = self.headed(heading) {
            self.is_open.get_mut(column).into_iter().for_each(|is_open| *is_open &= !taken);
            return Some(column);
        }
        let path = file.path.display().to_string();
        let cell: AddedCell = match heading {
            "row" => Box::new(|row| row.place.to_string()),
            "file" => Box::new(move |_| path.clone()),
            _ if heading.contains('+') => {
                let parts = heading.split('+').map(|part| self.provide(part.trim(), file, taken));
                let parts: Vec<_> = parts.collect::<Option<_>>()?;
                Box::new(move |row| {
                    Vec::from_iter(parts.iter().map(|&at| row.cell(at))).join(" ").trim().into()
                })
            }
            _ => {
                let stem = heading.strip_suffix('s')?;
                let items = Vec::from_iter((1..).map_while(|n| self.headed(&format!("{stem}{n}"))));
                items.first()?;
                Box::new(move |row| {
                    items.iter().filter(|&&at| !row.cell(at).is_empty()).count().to_string()
                })
            }
        };
        Some(self.add(heading, cell))
    }

    fn add(&mut self, heading: &str, cell: AddedCell) -> usize {
        self.names.push(heading.into());
        self.keys.push(key(heading));
        self.added.push(cell);
        self.names.len() - 1
    }

    /// Gives a row its cells of the added columns.
    #[inline]
    pub fn complete(&self, row: &mut TableRow) {
        row.added.clear();
        (self.width..).zip(&self.added).for_each(|(at, cell)| row.added.push((at, cell(row))));
    }

    /// The column that a user means by `heading`. `size` will do for `test_data.size`.
    pub fn headed(&self, heading: &str) -> Option<usize> {
        self.names.iter().position(|name| name == heading).or_else(|| {
            let wanted =
                Some(key(heading)).filter(|key| !key.is_empty() && !heading.contains('+'))?;
            let is_nested =
                |name: &String| name.rsplit('.').next().is_some_and(|end| key(end) == wanted);
            self.keys
                .iter()
                .position(|key| *key == wanted)
                .or(self.names.iter().position(is_nested))
        })
    }

    /// Refuses a heading that a user has named, and that the table doesn't have.
    pub fn check_headed<'a>(&self, mut names: impl Iterator<Item = &'a String>) -> Asked<()> {
        let Some(name) = names.find(|name| self.headed(name).is_none()) else { return Ok(()) };
        Err(question!("no column is headed {}; {}", shown(name), suggest(name, &self.names)))
    }

    /// What `--column` or the path says a role's heading is. An empty one means no column.
    #[inline]
    fn heading(&self, role: Role) -> Option<&str> {
        self.mapping.0.get(&(role, None)).map(String::as_str)
    }

    #[inline]
    pub fn is_given(&self, role: Role) -> bool {
        self.heading(role).is_some()
    }

    /// Whether the first seat's column of a role is given, as by `first=` or `score1=`.
    pub fn are_given(&self, role: Role) -> bool {
        self.mapping.0.contains_key(&(role, Some(0)))
    }

    pub fn given(&self, role: Role, seat: Option<usize>) -> Option<usize> {
        self.headed(self.mapping.0.get(&(role, seat)).filter(|heading| !heading.is_empty())?)
    }

    /// The columns that may still take a role, and whose key `fits`.
    pub fn open(&self, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.width).filter(|&at| self.is_open[at] && fits(&self.keys[at])).collect()
    }

    /// The first such column whose key is one of these.
    pub fn keyed(&self, keys: &str) -> Option<usize> {
        (0..self.width).find(|&at| self.is_open[at] && self.is(at, keys))
    }

    /// Every column that could have a role, the likeliest first.
    pub fn candidates(&self, role: Role) -> Vec<usize> {
        if self.is_given(role) {
            return Vec::from_iter(self.given(role, None));
        }
        role.keys().split_ascii_whitespace().flat_map(|own| self.open(|key| key == own)).collect()
    }

    pub fn is(&self, column: usize, keys: &str) -> bool {
        is_among(&self.keys[column], keys)
    }

    pub fn mentions(&self, column: usize, words: &str) -> bool {
        mentions(&self.keys[column], words)
    }

    pub fn is_measure(&self, column: usize) -> bool {
        let mut words = self.names[column].split(|c: char| !c.is_alphanumeric());
        words.any(|word| is_among(&key(word), MEASURES))
            || self.is(column, "l t")
            || self.mentions(column, MEASURE_PARTS)
    }

    /// These columns' headings, for a message.
    pub fn shown(&self, columns: &[usize]) -> String {
        list(columns.iter().map(|&column| shown(&self.names[column])))
    }

    /// These columns' headings, with a `separator` between them.
    pub fn headings(&self, columns: &[usize], separator: &str) -> String {
        Vec::from_iter(columns.iter().map(|&column| &*self.names[column])).join(separator)
    }

    /// The answer that gives a column a role.
    pub fn flag(&self, role: Role, column: usize) -> Answer {
        Answer::column(role, &self.names[column])
    }

    /// The same, with a column for each seat.
    pub fn flags(&self, role: Role, columns: &[usize]) -> Answer {
        let flag =
            |(seat, &at): (_, &usize)| Answer::column(role.name(Some(seat)), &self.names[at]);
        let meaning = format!("{} are each seat's {role}", self.shown(columns));
        Answer::all(columns.iter().enumerate().map(flag)).means(meaning)
    }

    /// The answer that adds a heading to the column that a role has.
    pub fn join(&self, role: Role, heading: &str) -> Answer {
        let own = self.one(role).map(|at| self.names[at].clone() + "+");
        Answer::column(role, &(own.unwrap_or_default() + heading))
    }

    pub fn ignore(&self, column: usize) -> Answer {
        Answer::new("--ignore", &self.names[column], self.shown(&[column]) + " changes nothing")
    }

    /// The answer that leaves out the rows with this cell.
    pub fn leave_out(&self, row: &TableRow, column: usize) -> Answer {
        let condition = format!("{} != {}", self.names[column], row.cell(column));
        Answer::new("--where", condition.trim_end(), "such rows don't count")
    }
}
