//! Faults in a row: a `status` or `error` column, or `end` and `fault` in topseed's own files.

use super::outcome::Winner;
use super::{RowReader, TableRow};
use crate::import::words::{self, shown};
use crate::import::{Asked, Role, question};
use crate::model::{Cause, End, Measure};

impl RowReader {
    /// The fault that a cell names, with the help of its heading: `TIMEOUT`, or `true` under
    /// `crashed`. The error is a word that may or may not be one.
    pub fn fault(&self, row: &TableRow, column: usize) -> Asked<Option<Cause>> {
        let (columns, key, cell) = (&self.columns, &self.columns.keys[column], row.cell(column));
        let yes = words::truth(cell).or(words::number(cell).map(|count| count != 0.0));
        if yes.is_none() && words::is_fine(cell) || self.is_capped(row, column) {
            return Ok(None);
        }
        match (yes, words::fault(key)) {
            (Some(yes), Some(cause)) => Ok(yes.then_some(cause)),
            (Some(yes), _) if words::is_validity(key) => Ok((!yes).then_some(Cause::Illegal)),
            (Some(false), _) => Ok(None),
            (_, headed) => words::fault(cell).or(headed).map(Some).ok_or_else(|| {
                let fix = "write OK, ERROR, TIMEOUT or INVALID";
                let question =
                    question!("can't tell whether the status {} is a fault; {fix}", shown(cell));
                question.or([columns.ignore(column)])
            }),
        }
    }

    /// Whether a cell says that a limit stopped the game, so that its cost is short of the true one.
    pub fn is_capped(&self, row: &TableRow, column: usize) -> bool {
        let cell = row.cell(column);
        self.measure == Measure::Cost
            && (words::is_cap(cell)
                || words::is_cap(&self.columns.keys[column]) && words::is_yes(cell))
    }

    /// The fault in a status or a result that names no seat, which is the loser's.
    #[inline]
    pub fn shared_fault(
        &self,
        row: &TableRow,
        winner: &Asked<Option<Winner>>,
        seats: usize,
    ) -> Asked<Option<Cause>> {
        let columns = &self.columns;
        // A site's `Termination` may be a sentence that names the winner.
        let status = columns.one(Role::Status).filter(|&at| !row.cell(at).contains(" won "));
        match (status.and_then(|at| Some((at, self.fault(row, at).ok()??))), winner) {
            (None, _) => {
                Ok(matches!(row.of(&columns[Role::Result]), "+/-" | "-/+").then_some(Cause::Crash))
            }
            (Some((_, cause)), Ok(Some(Winner::Seat(_)))) if seats == 2 => Ok(Some(cause)),
            // A draw after a flag fell is nobody's loss.
            (Some((_, Cause::Timeout)), Ok(Some(Winner::Nobody))) => Ok(None),
            _ if columns.is_pgn => Ok(None),
            (Some((at, _)), _) => {
                let status = shown(row.cell(at));
                let question =
                    question!("can't tell whose fault {status} is; give each seat a status");
                Err(question.or([columns.leave_out(row, at), columns.ignore(at)]))
            }
        }
    }

    /// How a game in one of topseed's own files ended. With three seats or more, `fault` names
    /// them, as in `seat1:crash seat3:illegal`, and they get their `faults`.
    #[inline]
    pub fn own_end(&self, row: &TableRow, faults: &mut [Option<Cause>]) -> Asked<End> {
        let [end, mut fault] = [Role::Ending, Role::Fault].map(|role| row.of(&self.columns[role]));
        if end == "over" || end.is_empty() && fault.is_empty() {
            return Ok(End::Over);
        }
        let has_many = self.columns[Role::Agent].len() > 2;
        for own in fault.to_ascii_lowercase().split_whitespace().filter(|_| has_many) {
            let (seat, cause) = own.trim_start_matches("seat").split_once(':').unwrap_or_default();
            let seat =
                seat.parse().ok().and_then(|seat: usize| faults.get_mut(seat.checked_sub(1)?));
            let question = || {
                question!("can't read the fault {}; name its seat, as in seat2:timeout", shown(own))
            };
            let (seat, cause) = seat.zip(Cause::named(cause.as_bytes())).ok_or_else(question)?;
            (*seat, fault) = (Some(cause), cause.name());
        }
        let read = End::from_cells(end.to_lowercase().as_bytes(), fault.to_lowercase().as_bytes());
        let causes = || Cause::ALL.map(Cause::name).join(", ");
        read.ok_or_else(|| match end.eq_ignore_ascii_case("forfeit") {
            true => {
                question!("this forfeit's `fault` is {}; use one of: {}", shown(fault), causes())
            }
            false => question!("unknown `end` {}; use one of: over, cap, forfeit", shown(end)),
        })
    }
}
