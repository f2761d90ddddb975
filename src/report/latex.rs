//! `standings.tex`: the standings as booktabs tables, to `\input` into a paper.

use super::tables::{Column, Table};
use crate::base::names::one_line;

/// A paper's page has no room for these columns.
const LEFT_OUT: [&str; 4] = ["IQM", "Min", "Max", "Work/move"];

pub fn latex(title: &str, tables: &[Table]) -> String {
    let mut text = format!("% {title}\n% Needs \\usepackage{{booktabs}}.\n");
    for table in tables {
        text += &tabular(table);
    }
    text
}

fn tabular(table: &Table) -> String {
    let columns: Vec<_> =
        table.columns.iter().filter(|column| !LEFT_OUT.contains(&&*column.heading)).collect();
    let alignment: String =
        columns.iter().map(|column| if column.numeric { 'r' } else { 'l' }).collect();
    let mut text =
        format!("\n% {}\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n", one_line(&table.title));
    text += &line(columns.iter().map(|column| escape(&column.heading)));
    text += "\\midrule\n";
    for row in 0..table.rows() {
        text += &line(columns.iter().map(|column| cell(column, row)));
    }
    text += "\\bottomrule\n\\end{tabular}\n";
    if table.note.is_empty() { text } else { format!("{text}% {}\n", one_line(table.note.trim())) }
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

fn cell(column: &Column, row: usize) -> String {
    let text = &column.cells[row].text;
    if !column.numeric {
        return escape(text);
    }
    let signs =
        [("-", "$-$"), ("+", "$+$"), ("<", "$<$"), (">", "$>$"), ("µ", r"$\mu$"), ("%", r"\%")];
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
