//! `standings.tex`: the standings as booktabs tables, to `\input` into a paper.

use crate::base::format::one_line;
use crate::report::document::{Column, Document, Table, TableCell};

/// The points across and the rows that fit on a page of 18 cm by 23, in type of 10 points.
const PAGE_WIDTH: usize = 500;
const PAGE_ROWS: usize = 50;

pub fn tables(document: &Document) -> String {
    let preamble = format!("% {}\n% Needs \\usepackage{{booktabs}}.\n", document.title);
    document.main_tables().map(tabulars).fold(preamble, |text, table| text + &table)
}

/// A table in as many pieces as it takes for each to fit on a page.
fn tabulars(table: &Table) -> String {
    let rows = Vec::from_iter(0..table.rows());
    let height = rows.len().div_ceil(rows.len().div_ceil(PAGE_ROWS).max(1)).max(1);
    let mut pieces = Vec::new();
    for group in table.column_groups(PAGE_WIDTH, width) {
        let columns: Vec<_> = group.into_iter().map(|place| &table.columns[place]).collect();
        pieces.extend(rows.chunks(height).map(|rows| tabular(&columns, rows)));
    }
    let note = table.note();
    let note = if note.is_empty() { note } else { format!("% {}\n", one_line(&note)) };
    format!("\n% {}\n{}{note}", one_line(table.heading()), pieces.concat())
}

/// About how many points wide a column is set. A minor one is left out.
fn width(column: &Column) -> usize {
    let character = |character: char| match character {
        _ if " .,:-_()fijlrt".contains(character) => 3.5,
        _ if character.is_uppercase() || "=+<>±%…mw".contains(character) => 8.0,
        _ if is_in_every_encoding(character) || character == 'µ' => 5.2,
        // It may be set as its code point.
        _ => 45.0,
    };
    let texts = column.cells.iter().map(TableCell::in_full).chain([column.heading.clone()]);
    let widest = texts.map(|text| text.chars().map(character).sum()).fold(0.0, f64::max);
    if column.is_minor { 0 } else { 12 + widest as usize }
}

fn tabular(columns: &[&Column], rows: &[usize]) -> String {
    let alignment: String =
        columns.iter().map(|column| if column.is_text() { 'l' } else { 'r' }).collect();
    let mut text = format!("\\begin{{tabular}}{{{alignment}}}\n\\toprule\n");
    text += &line(columns.iter().map(|column| escape(&column.heading)));
    text += "\\midrule\n";
    for &row in rows {
        text += &line(columns.iter().map(|column| cell(column, row)));
    }
    text + "\\bottomrule\n\\end{tabular}\\par\\medskip\n"
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

fn cell(column: &Column, row: usize) -> String {
    let text = &column.cells[row].in_full();
    if column.is_text() {
        return escape(text);
    }
    let signs = [
        ("-", "$-$"),
        ("+", "$+$"),
        ("<", "$<$"),
        (">", "$>$"),
        ("µ", r"$\mu$"),
        ("±", r"$\pm$"),
        ("%", r"\%"),
    ];
    signs.iter().fold(text.clone(), |text, (sign, command)| text.replace(sign, command))
}

/// Text that stays text, in any font encoding. What pdfLaTeX can't set is given as its code point,
/// which an engine that reads Unicode replaces with the character.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += r"\textbackslash{}",
            '^' => escaped += r"\textasciicircum{}",
            '~' => escaped += r"\textasciitilde{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            '`' => escaped += r"\textasciigrave{}",
            '\'' => escaped += r"\textquotesingle{}",
            '…' => escaped += r"\ldots{}",
            '"' => escaped += r"\texttt{\char34}",
            // After a line's end, `[` and `*` would be read as its options.
            '[' | '*' => escaped.extend(['{', character, '}']),
            '-' | ',' if escaped.ends_with(character) => escaped.extend(['{', '}', character]),
            _ if is_in_every_encoding(character) => escaped.push(character),
            _ => {
                let code = u32::from(character);
                escaped +=
                    &format!(r"\ifdefined\Umathcode {character}\else{{[U+{code:04X}]}}\fi{{}}");
            }
        }
    }
    escaped
}

fn is_in_every_encoding(character: char) -> bool {
    let is_accented =
        ('À'..='ž').contains(&character) && !"ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(character);
    character.is_ascii() || is_accented
}
