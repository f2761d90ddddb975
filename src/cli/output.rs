//! Printing: results to standard output, and everything else to standard error. A closed pipe is
//! not an error.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::events;
use crate::base::error::{Error, Result};
use crate::base::invocation;
use crate::base::secrets;
use crate::report::{CombinedReport, Report};

fn write(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write", Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

/// Prints text that ends with one newline.
pub fn print(text: impl AsRef<str>) -> Result<()> {
    write(|out| writeln!(out, "{}", text.as_ref().trim_end_matches('\n')))
}

/// Prints each of the `parts` as it comes, between a heading and an ending, until one fails.
pub fn print_between(
    heading: &str,
    parts: impl Iterator<Item = Result<String>>,
    ending: &str,
) -> Result<()> {
    let mut outcome = Ok(());
    write(|out| {
        writeln!(out, "{heading}\n")?;
        for part in parts {
            match part {
                Ok(text) => writeln!(out, "{text}")?,
                Err(error) => {
                    outcome = Err(error);
                    return Ok(());
                }
            }
        }
        writeln!(out, "{ending}")
    })?;
    outcome
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    write(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// Prints a ranking, and its warnings.
pub fn print_report(report: &Report, json: bool) -> Result<()> {
    if json {
        print_json(report.summary())?
    } else {
        print(report.text())?
    }
    report.summary().warnings.iter().for_each(|warning| warn(&warning.message));
    Ok(())
}

pub fn print_combined(report: &CombinedReport, json: bool) -> Result<()> {
    if json {
        print_json(&report.summary)?
    } else {
        print(report.text())?
    }
    report.warnings().iter().for_each(|warning| warn(&warning.message));
    Ok(())
}

/// Prints a line to standard error. Control characters are removed, since it may hold users' text.
pub fn note(text: impl Display) {
    labelled("note", "", &text);
}

pub fn warn(text: impl Display) {
    labelled("warning", "1;33", &text);
}

pub fn error(text: impl Display) {
    labelled("error", "1;31", &text);
}

pub fn allows_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The lines without control characters that a terminal would act on.
pub fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

fn labelled(label: &str, style: &str, text: &dyn Display) {
    let text = harmless(&secrets::scrub(&text.to_string()));
    if invocation::is_call() {
        return events::send(&json!({ label: text }));
    }
    let label = if label == "note" {
        String::new()
    } else if io::stderr().is_terminal() && allows_colour() {
        format!("\x1b[{style}m{label}: \x1b[0m")
    } else {
        format!("{label}: ")
    };
    let _ = writeln!(io::stderr(), "{label}{text}");
}
