//! Faults in a row: a `status` or `error` column, or `end` and `fault` in topseed's own files.

use super::outcome::Victor;
use super::*;

impl Reading<'_> {
    /// The fault that a cell names, with the help of its heading: `TIMEOUT`, or `true` under
    /// `crashed`. The error is a word that may or may not be one.
    pub(super) fn fault(&self, column: &TextColumn, cell: &str) -> Asked<Option<Cause>> {
        let yes = words::truth(cell).or(words::number(cell).map(|count| count != 0.0));
        if yes.is_none() && words::is_fine(cell) || self.is_capped(column, cell) {
            return Ok(None);
        }
        match (yes, words::fault(&column.key)) {
            (Some(yes), Some(cause)) => Ok(yes.then_some(cause)),
            (Some(yes), _) if words::is_validity(&column.key) => {
                Ok((!yes).then_some(Cause::Illegal))
            }
            (Some(false), _) => Ok(None),
            (_, headed) => words::fault(cell).or(headed).map(Some).ok_or_else(|| {
                let (cell, fix) = (shown(cell), "write OK, ERROR, TIMEOUT or INVALID");
                question!("can't tell whether the status {cell} is a fault; {fix}")
                    .or([column.ignore()])
            }),
        }
    }

    /// Whether a cell says that a limit stopped the game, so that its cost is short of the true one.
    pub(super) fn is_capped(&self, column: &TextColumn, cell: &str) -> bool {
        self.measure() == Measure::Cost
            && (words::is_cap(cell) || words::is_cap(&column.key) && words::is_yes(cell))
    }

    /// The fault in a status or a result that names no seat, which is the loser's.
    pub(super) fn shared_fault(
        &self,
        row: usize,
        victor: Option<Victor>,
        seats: usize,
    ) -> Asked<Option<Cause>> {
        // A site's `Termination` may be a sentence that names the winner.
        let status = self.one(Status).filter(|own| !own.cell(row).contains(" won "));
        let is_stated = !self.has(Winner) || !words::is_missing(self.cell(Winner, row));
        match (status.and_then(|own| Some((own, self.fault(own, own.cell(row)).ok()??))), victor) {
            (None, _) => {
                Ok(matches!(self.cell(Result, row), "+/-" | "-/+").then_some(Cause::Crash))
            }
            (Some((_, cause)), Some(Victor::Seat(_))) if seats == 2 => Ok(Some(cause)),
            // A draw after a flag fell is nobody's loss.
            (Some((_, Cause::Timeout)), Some(Victor::Nobody)) if is_stated => Ok(None),
            _ if self.is_pgn() => Ok(None),
            (Some((status, _)), _) => {
                let (cell, answers) =
                    (shown(status.cell(row)), [status.leave_out(row), status.ignore()]);
                Err(question!("can't tell whose fault {cell} is; give each seat a status")
                    .or(answers))
            }
        }
    }

    /// How a game in one of topseed's own files ended. With three seats or more, `fault` names
    /// them, as in `seat1:crash seat3:illegal`, and they get their `faults`.
    pub(super) fn own_end(&self, row: usize, faults: &mut [Option<Cause>]) -> Asked<End> {
        let [end, mut fault] = [Ending, Fault].map(|role| self.cell(role, row));
        if end == "over" || end.is_empty() && fault.is_empty() {
            return Ok(End::Over);
        }
        for own in fault.to_ascii_lowercase().split_whitespace().filter(|_| self[Agent].len() > 2) {
            let (seat, cause) = own.trim_start_matches("seat").split_once(':').unwrap_or_default();
            let seat = seat.parse().ok().and_then(|n: usize| faults.get_mut(n.checked_sub(1)?));
            let Some((seat, cause)) = seat.zip(Cause::named(cause.as_bytes())) else {
                return Err(question!(
                    "can't read the fault {}; name its seat, as in seat2:timeout",
                    shown(own)
                ));
            };
            (*seat, fault) = (Some(cause), cause.name());
        }
        let read = End::from_cells(end.to_lowercase().as_bytes(), fault.to_lowercase().as_bytes());
        let causes = Cause::ALL.map(Cause::name).join(", ");
        read.ok_or_else(|| match end.eq_ignore_ascii_case("forfeit") {
            true => question!("this forfeit's `fault` is {}; use one of: {causes}", shown(fault)),
            false => question!("unknown `end` {}; use one of: over, cap, forfeit", shown(end)),
        })
    }
}
