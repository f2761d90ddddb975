//! `report.html`: one file that needs no network, and can be read without JavaScript.
//!
//! The page is at most 5 MB. Each part has a size limit, and the recorded games get the rest.

use std::collections::BTreeSet;
use std::path::Path;

use askama::Template;
use serde::Serialize;
use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::format::clip;
use crate::report::charts::{self, Chart, Format, Style};
use crate::report::document::{
    CellLink, Column, ColumnKind, Document, Importance, Table, TableCell, shown_of,
};
use crate::store::suite::SuiteIndex;

const MOST_ROWS: usize = 1000;
/// Links at the top to the sections below the charts.
const MOST_LINKS: usize = 12;
/// Across a sheet of A4, more would make the type smaller than 5 points.
const MOST_PRINTED_CHARACTERS: usize = 160;
const MOST_WARNINGS: usize = 100;
const MOST_TABLE_BYTES: usize = 1_800_000;
/// The tables and the charts together.
const MOST_STATIC_BYTES: usize = 4_200_000;
const MOST_CSV_BYTES: usize = 300_000;
const MOST_RECORD_BYTES: usize = 800_000;
const MOST_REPLAY_BYTES: usize = 3_000_000;
const PAGE_BYTES: usize = 4_880_000;

/// Gives the recorded games that fit in so many bytes.
pub type Replays<'a> = &'a dyn Fn(usize) -> Vec<ShownGame>;

/// A game in the viewer.
pub struct ShownGame {
    pub id: u64,
    pub forfeiters: Vec<String>,
    pub json: String,
}

#[derive(Template)]
#[template(path = "page.html", config = "src/report/render/html/askama.toml")]
struct Page<'a> {
    document: &'a Document,
    folder: &'a Path,
    /// Whether a suite's page is two folders up.
    is_task: bool,
    main: Vec<PageSection>,
    details: Vec<PageSection>,
    figures: Vec<Figure>,
    games: Vec<ShownGame>,
}

/// As much of a section as the page has room for.
struct PageSection {
    anchor: String,
    table: Table,
    /// Each agent's record, as JSON.
    records: Vec<String>,
    /// The agents that have a record, whether or not it is among these.
    agents: usize,
    is_first_of_pairs: bool,
}

struct Figure {
    name: String,
    wide: String,
    narrow: String,
    csv: Option<String>,
}

/// The page for `folder`, which its links start from.
pub fn page(document: &Document, folder: &Path, replays: Replays) -> Result<String> {
    let (main, details) = sections(document);
    let mut page = Page {
        document,
        folder,
        is_task: is_task(folder),
        main,
        details,
        figures: Vec::new(),
        games: Vec::new(),
    };
    let room = MOST_STATIC_BYTES.saturating_sub(page.text()?.len());
    page.figures = figures(document.drawn_charts(), &document.style, room)?;
    let text = page.text()?;
    page.games = replays(PAGE_BYTES.saturating_sub(text.len()).min(MOST_REPLAY_BYTES));
    if page.games.is_empty() { Ok(text) } else { page.text() }
}

impl Page<'_> {
    fn text(&self) -> Result<String> {
        self.render().map_err(|error| Error::new(format!("can't make report.html: {error}")))
    }

    /// The main section that the findings follow: a game's standings, or else the first.
    fn place_of_findings(&self) -> usize {
        self.main.iter().position(|section| section.table.title.is_empty()).unwrap_or(0)
    }

    /// The sections below the charts that no table's cell leads to.
    fn unlinked_details(&self) -> impl Iterator<Item = &PageSection> {
        let columns = self.main.iter().chain(&self.details).flat_map(|own| &own.table.columns);
        let links = columns.flat_map(|column| &column.cells).flat_map(|cell| &cell.links);
        let titles = links.filter_map(|link| match link {
            CellLink::Section(title) => Some(title),
            _ => None,
        });
        let titles: BTreeSet<_> = titles.collect();
        self.details.iter().filter(move |section| !titles.contains(&section.table.title))
    }

    fn address_of_own_page(&self, table: &Table) -> Option<String> {
        address_of_run(table.run.as_ref()?, self.folder)
    }

    fn address(&self, cell: &TableCell) -> Option<String> {
        cell.links.iter().find_map(|link| match link {
            CellLink::Run(run) => address_of_run(run, self.folder),
            CellLink::ForfeitOf(agent) => {
                let game = self.games.iter().find(|game| game.forfeiters.contains(agent))?;
                Some(format!("#game={}&move=end", game.id))
            }
            CellLink::Section(title) => {
                let mut sections = self.main.iter().chain(&self.details);
                let section = sections.find(|section| section.table.title == *title)?;
                Some(format!("#{}", section.anchor))
            }
        })
    }
}

fn is_task(folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    let tasks = folder.parent().filter(|parent| parent.ends_with("tasks"));
    tasks.and_then(Path::parent).is_some_and(SuiteIndex::exists)
}

/// A run's page, if it is in or beside `folder`. A longer way would give away the machine's paths.
fn address_of_run(run: &Path, folder: &Path) -> Option<String> {
    let page = run.join("report.html").canonicalize().ok()?;
    let way = pathdiff::diff_paths(page, folder.canonicalize().ok()?)?;
    let steps: Vec<_> = way.iter().map(|step| step.to_str()).collect::<Option<_>>()?;
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_./".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    (!steps.starts_with(&["..", ".."])).then(|| steps.join("/").bytes().map(escape).collect())
}

/// The main sections and the others. Each may take half of the room that is left.
fn sections(document: &Document) -> (Vec<PageSection>, Vec<PageSection>) {
    let (mut main, mut details) = (Vec::new(), Vec::new());
    let mut anchors = BTreeSet::new();
    let mut room = MOST_TABLE_BYTES;
    let mut room_for_records = MOST_RECORD_BYTES;
    let first_of_pairs = document.sections.iter().position(|section| !section.records.is_empty());
    for (place, section) in document.sections.iter().enumerate() {
        let table = &section.table;
        let sizes = (0..table.rows().min(MOST_ROWS)).map(|row| row_bytes(table, row));
        let mut share = if place == 0 { room * 9 / 10 } else { room / 2 };
        let taken: Vec<_> = sizes.take_while(|&bytes| spend(&mut share, bytes)).collect();
        room -= taken.iter().sum::<usize>();
        let records = section.records.iter().map(|(agent, table)| record(agent, table));
        let records = records.take_while(|json| spend(&mut room_for_records, json.len()));
        let mut anchor = anchor(table.heading());
        if !anchors.insert(anchor.clone()) {
            anchor = format!("{anchor}_{place}");
        }
        if section.level == Importance::Main { &mut main } else { &mut details }.push(
            PageSection {
                anchor,
                table: table.first(taken.len()),
                records: records.collect(),
                agents: section.agents,
                is_first_of_pairs: first_of_pairs == Some(place),
            },
        );
    }
    (main, details)
}

/// Takes `bytes` from `room`, if it has them.
fn spend(room: &mut usize, bytes: usize) -> bool {
    room.checked_sub(bytes).map(|left| *room = left).is_some()
}

/// At most about so many bytes of the page.
fn row_bytes(table: &Table, row: usize) -> usize {
    let cells =
        table.row(row).map(|(_, cell)| 42 + escaped_bytes(&cell.in_full()) + 40 * cell.links.len());
    cells.sum()
}

fn escaped_bytes(text: &str) -> usize {
    text.len() + 4 * text.matches(['"', '\'', '<', '>', '&']).count()
}

fn figures(charts: &[Chart], style: &Style, mut room: usize) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    let natural = Style { size: None, ..style.clone() };
    for chart in charts {
        let figure = Figure {
            name: chart.name.clone(),
            wide: String::from_utf8_lossy(&chart.encode(Format::Svg, &natural)?).into(),
            narrow: chart.narrow_svg(style.theme)?,
            csv: Some(chart.csv()).filter(|csv| csv.len() <= MOST_CSV_BYTES),
        };
        let csv = figure.csv.as_deref().map_or(0, escaped_bytes);
        if spend(&mut room, figure.wide.len() + figure.narrow.len() + csv) {
            figures.push(figure);
        }
    }
    Ok(figures)
}

/// An agent's record: each column's heading, and its cells' texts and sort keys. The first column,
/// which is the agent, is given once.
fn record(agent: &str, table: &Table) -> String {
    let columns = table.columns.iter().skip(1).map(|column| {
        let cells: Vec<_> = column.cells.iter().map(|cell| (cell.in_full(), cell.key)).collect();
        (&column.heading, cells)
    });
    let columns: Vec<_> = columns.collect();
    script_json(&json!({ "agent": agent, "columns": columns, "note": table.note() }))
}

/// JSON that is safe inside a `<script>`.
pub fn script_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}

/// A heading as the id that links to it. The prefix keeps it apart from the viewer's ids.
fn anchor(heading: &str) -> String {
    let words = heading.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "-");
    format!("table-{words}")
}

/// About how many characters wide a column is on paper, where its heading and long names wrap.
fn printed_width(column: &Column) -> usize {
    let words = column.heading.split(' ').map(|word| word.chars().count());
    2 + words.max().unwrap_or(0).max(column.longest().min(40))
}

/// The groups of columns that a table is printed in, as JSON, and the characters across each,
/// which decide its type size.
fn printed(table: &Table) -> (Option<String>, usize) {
    let characters = table.columns.iter().map(printed_width).sum();
    if characters <= MOST_PRINTED_CHARACTERS {
        return (None, characters);
    }
    let room = MOST_PRINTED_CHARACTERS * 4 / 5;
    let groups = table.column_groups(room, printed_width);
    let width =
        |group: &Vec<usize>| group.iter().map(|&at| printed_width(&table.columns[at])).sum();
    (Some(script_json(&groups)), groups.iter().map(width).max().unwrap_or(room))
}
