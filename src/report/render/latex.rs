//! `standings.tex`: the standings as booktabs tables, to `\input` into a paper.

use crate::base::format::one_line;
use crate::report::document::{Column, Document, Table};

pub fn tables(document: &Document) -> String {
    let preamble = format!("% {}\n% Needs \\usepackage{{booktabs}}.\n", document.title);
    document.main_tables().map(tabular).fold(preamble, |text, table| text + &table)
}

fn tabular(table: &Table) -> String {
    let columns: Vec<_> = table.columns.iter().filter(|column| !column.is_minor).collect();
    let alignment: String =
        columns.iter().map(|column| if column.is_text() { 'l' } else { 'r' }).collect();
    let mut text = format!(
        "\n% {}\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n",
        one_line(table.heading())
    );
    text += &line(columns.iter().map(|column| escape(&column.heading)));
    text += "\\midrule\n";
    for row in 0..table.rows() {
        text += &line(columns.iter().map(|column| cell(column, row)));
    }
    text += "\\bottomrule\n\\end{tabular}\n";
    let note = table.note();
    if note.is_empty() { text } else { format!("{text}% {}\n", one_line(&note)) }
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
