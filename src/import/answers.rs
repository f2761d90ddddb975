//! Trying a question's answers, by reading the files again with each. So a question may guess
//! freely, and every command that is printed works.

use std::path::Path;

use super::{Answer, Asked, Condition, Importer, InputFile, Question};
use crate::model::Roster;

const MOST_ANSWERS: usize = 7;
/// The flags that one answer may gather from further questions.
const MOST_FLAGS: usize = 24;
const MOST_TRIES: u64 = 300;
/// The rows that may be read in all. Large files get fewer tries.
const ROWS_TRIED: u64 = 3_000_000;

impl Importer {
    /// The question, with only the answers that lead to a reading.
    pub(super) fn try_answers(&self, mut question: Question) -> Question {
        if self.files.iter().all(|file| file.rest.is_none()) {
            let mut tries = (ROWS_TRIED / self.rows.max(1)).clamp(20, MOST_TRIES);
            let (answers, mut dead_end) = (question.answers, None);
            question.answers = self.workable(answers, &mut tries, &mut dead_end);
            if let Some(cause) = dead_end.filter(|_| question.answers.is_empty()) {
                question.doubt += &format!("\nThe likeliest flags stop at {}", cause.error(&[]));
            }
        }
        question
    }

    /// The answers that work, each joined to the answers to any further question. `dead_end` takes
    /// the first further question that may need a change in the file.
    fn workable(
        &self,
        answers: Vec<Answer>,
        tries: &mut u64,
        dead_end: &mut Option<Question>,
    ) -> Vec<Answer> {
        let leaves_rows_out = |answer: &Answer| answer.flags.iter().any(|own| own.1.contains("!="));
        let mut found = Vec::new();
        for answer in answers.into_iter().filter(|answer| answer.flags.len() <= MOST_FLAGS) {
            let Some(mut importer) = self.with(&answer).filter(|_| *tries > 0) else { continue };
            *tries -= 1;
            match importer.rehearse() {
                Ok(has_games) => found.extend(has_games.then_some((0, answer))),
                Err(mut further) => {
                    let mut more = std::mem::take(&mut further.answers);
                    if further.lines.len() < 2 && (more.is_empty() || further.lines.is_empty()) {
                        dead_end.get_or_insert(further);
                    }
                    // A role that fits only once rows are left out is the wrong one.
                    more.retain(|more| !leaves_rows_out(more) || leaves_rows_out(&answer));
                    let joined = more.into_iter().map(|more| answer.clone().and(more)).collect();
                    // One answer may take only half of the tries.
                    let kept = *tries / 2;
                    *tries -= kept;
                    found.extend(self.workable(joined, tries, dead_end).into_iter().enumerate());
                    *tries += kept;
                }
            }
        }
        // Every answer is shown before any is shown twice.
        found.sort_by_key(|(turn, _)| *turn);
        found.into_iter().take(MOST_ANSWERS).map(|(_, answer)| answer).collect()
    }

    /// A new importer of the same files with more flags, unless it has one of them already.
    pub(super) fn with(&self, answer: &Answer) -> Option<Self> {
        let (mut reading, mut files) = (self.reading.clone(), self.files.clone());
        for (flag, value) in answer.flags.iter().cloned() {
            match flag {
                "--column" => reading.mapping.add(&value).ok()?,
                "--where" => reading.conditions.push(Condition::parse(&value).ok()?),
                "--ignore" if !reading.ignored.contains(&value) => reading.ignored.push(value),
                "--records" if reading.records.is_none() => reading.records = Some(value),
                "--at" if reading.at.is_none() => reading.at = value.parse().ok(),
                "--lower-is-better" if !reading.lower_is_better => reading.lower_is_better = true,
                "" => files = InputFile::all(&[Path::new(&value)]).ok()?,
                _ => return None,
            }
        }
        reading.announce = None;
        let is_same = files.len() == self.files.len();
        is_same.then(|| Self { files, pair_games: self.pair_games, ..Self::new(reading) })
    }

    /// Reads the files and keeps nothing. Says whether they have any game.
    pub(super) fn rehearse(&mut self) -> Asked<bool> {
        let mut has_games = false;
        self.read_files(&mut Roster::default(), &mut |_, _| has_games = true)?;
        Ok(has_games)
    }
}
