//! Faults in a row: a `status` or `error` column, or `end` and `fault` in topseed's own files.

use super::columns::Columns;
use super::row::Row;
use crate::import::question::{Asked, Question};
use crate::import::words::{self, shown};
use crate::model::{Cause, End};

/// The fault that a cell names, with the help of its heading: `TIMEOUT`, or `true` under `crashed`.
/// The error is a word that may or may not be one.
pub fn fault(columns: &Columns, row: &Row, column: usize) -> Asked<Option<Cause>> {
    let cell = row.cell(column);
    let yes = words::truth(cell).or(words::number(cell).map(|count| count != 0.0));
    match (yes, words::fault(&columns.keys[column])) {
        (Some(yes), Some(cause)) => Ok(yes.then_some(cause)),
        (Some(yes), _) if columns.is(column, "valid ok legal") => {
            Ok((!yes).then_some(Cause::Illegal))
        }
        _ if words::is_fine(cell) && yes != Some(true) => Ok(None),
        (_, headed) => words::fault(cell).or(headed).map(Some).ok_or_else(|| {
            let fix = "write OK, ERROR, TIMEOUT or INVALID";
            let doubt = format!("can't tell whether the status {} is a fault; {fix}", shown(cell));
            Question::new(doubt).or([columns.ignore(column)])
        }),
    }
}

/// How a game in one of topseed's own files ended. With three seats or more, `fault` names them, as
/// in `seat1:crash seat3:illegal`, and they get their `faults`.
#[inline]
pub fn own_end(columns: &Columns, row: &Row, faults: &mut [Option<Cause>]) -> Asked<End> {
    let (end, mut fault) = (row.optional(columns.end), row.optional(columns.fault));
    if end == "over" || !columns.is_own() || end.is_empty() && fault.is_empty() {
        return Ok(End::Over);
    }
    if columns.players().len() > 2 && !fault.is_empty() {
        for own in fault.to_ascii_lowercase().split_whitespace() {
            let (seat, cause) = own.trim_start_matches("seat").split_once(':').unwrap_or_default();
            let seat =
                seat.parse::<usize>().ok().and_then(|seat| faults.get_mut(seat.checked_sub(1)?));
            let Some((seat, cause)) = seat.zip(Cause::named(cause.as_bytes())) else {
                let fix = "name its seat, as in seat2:timeout";
                return Err(Question::new(format!("can't read the fault {}; {fix}", shown(own))));
            };
            *seat = Some(cause);
        }
        fault = Cause::Crash.name();
    }
    End::from_cells(end.to_lowercase().as_bytes(), fault.to_lowercase().as_bytes()).ok_or_else(
        || {
            let causes = Cause::ALL.map(Cause::name).join(", ");
            Question::new(match end.eq_ignore_ascii_case("forfeit") {
                true => format!("this forfeit's `fault` is {}; use one of: {causes}", shown(fault)),
                false => format!("unknown `end` {}; use one of: over, cap, forfeit", shown(end)),
            })
        },
    )
}
