//! Whole files in, rows and warnings out.

mod any_input;
mod layouts;
mod long_files;
mod pairs;
mod parts;
mod pgn;
mod psyleague;
mod random_layouts;
mod records;
mod table;

use std::path::Path;

use super::{ColumnMapping, GameLabels, ImportOptions, Importer};
use crate::base::error::Result;
use crate::model::{GameResult, Roster};

#[derive(Default)]
struct Imported {
    importer: Importer,
    roster: Roster,
    rows: Vec<GameResult>,
    labels: Vec<GameLabels>,
}

impl Imported {
    fn read(mut self, file: impl AsRef<[u8]>) -> Result<Self> {
        let sink = &mut |row: &GameResult, labels| {
            self.rows.push(row.clone());
            self.labels.push(labels);
        };
        self.importer.read_from(Path::new("f"), file.as_ref(), &mut self.roster, sink)?;
        Ok(self)
    }

    fn pairing() -> Self {
        let mut imported = Self::default();
        imported.importer.pair_games = true;
        imported
    }

    /// With `--column` for each of these words.
    fn mapping(columns: &str) -> Self {
        let flags: Vec<_> = columns.split(' ').map(String::from).collect();
        Self::reading(ImportOptions {
            mapping: ColumnMapping::parse(&flags).unwrap(),
            ..ImportOptions::default()
        })
    }

    fn reading(reading: ImportOptions) -> Self {
        Self { importer: Importer::new(reading), ..Self::default() }
    }

    fn tasks(&self) -> Vec<&str> {
        self.labels.iter().map(|labels| self.importer.labels.text(labels.task)).collect()
    }

    fn scores(&self) -> Vec<Vec<f64>> {
        self.each(|row| row.seats.iter().map(|seat| seat.score).collect())
    }

    /// Each game as `first/second 0.5` or `agent 12`.
    fn games(&self) -> Vec<String> {
        let game = |row: &GameResult| {
            let names: Vec<_> = row.agents().map(|agent| self.roster.name(agent)).collect();
            format!("{} {}", names.join("/"), row.value(0))
        };
        self.rows.iter().map(game).collect()
    }

    fn each<T>(&self, field: impl Fn(&GameResult) -> T) -> Vec<T> {
        self.rows.iter().map(field).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.importer.skipped()
    }
}

#[track_caller]
fn import(file: impl AsRef<[u8]>) -> Imported {
    Imported::default().read(file).unwrap()
}

#[track_caller]
fn assert_refused(file: &str, message: &str) {
    match Imported::default().read(file) {
        Ok(imported) => panic!("{file:?} was read as {:?}", imported.games()),
        Err(error) => assert!(error.to_string().starts_with(message), "{error}"),
    }
}

#[track_caller]
fn assert_refused_with(file: &str, words: &[&str]) {
    let error = Imported::default().read(file).err().expect(file).to_string();
    assert!(words.iter().all(|words| error.contains(words)), "{error}");
}

#[test]
fn files_of_different_formats_share_their_agents_and_deals() {
    let imported = import("first,second,result,seed\na,b,1,99999999999\n")
        .read(r#"{"players":["b","a"],"ranks":[0,0],"test_data":{"seed":99999999999}}"#)
        .unwrap();
    assert_eq!(imported.games(), ["a/b 1", "b/a 0.5"]);
    assert_eq!(imported.roster.agents(), ["a", "b"]);
    assert_eq!(imported.each(|row| row.deal), [Some(1 << 31); 2]);
}

#[test]
fn solo_and_two_seat_files_do_not_mix() {
    let error = import("agent,score\na,1\n").read("first,second,result\na,b,1\n").err().unwrap();
    assert!(error.to_string().starts_with("f:2: these games have opponents, but f holds solo"));
}

#[test]
fn a_file_with_no_usable_game_is_refused_with_the_reason() {
    assert_refused("\n \n", "f: the file is empty");
    assert_refused("agent,score\n", "f: there is no game to rank");
    assert_refused("a,b,1\n", "f:1: can't find results under the headings `a`, `b`");
    assert_refused(
        "first,second,result\na,b,*\n",
        "f: there is no game to rank; give a file with finished games\n  f: skipped 1 unfinished game",
    );
}

#[test]
fn skipped_games_are_counted_and_leave_no_agent_behind() {
    let imported = import("first,second,result\nx,x,1\nx,y,\nx,y,*\nx,y,n/a\nx,y,?\na,b,1\n");
    assert_eq!(imported.roster.agents(), ["a", "b"]);
    assert_eq!(imported.each(|row| row.id), [5]);
    assert_eq!(
        imported.warnings(),
        [
            "f: skipped 4 unfinished games, with no result (lines 3, 4, 5, ...)",
            "f: skipped 1 game of an agent against itself (line 2)"
        ]
    );
}

#[test]
fn a_solo_game_with_no_score_has_failed() {
    let imported = import("agent,seed,score\na,1,5\na,2,NaN\nA,3,\nb,2,7\n");
    assert_eq!(imported.each(GameResult::is_forfeit), [false, true, true, false]);
}

#[test]
fn a_name_in_another_encoding_than_its_file_is_refused() {
    let error = Imported::default().read(b"agent,score\ncaf\xc3\xa9,1\ncaf\xe9,2\n").err().unwrap();
    assert!(error.to_string().contains("save the whole file as UTF-8"), "{error}");
}

#[test]
fn small_deals_keep_their_numbers_and_others_follow_in_order() {
    let deals =
        ["7", "18446744073709551615", "x", "7.0", "7.0E+00", "", "18446744073709551614", "x"];
    let rows: String = deals.iter().map(|deal| format!("a,1,{deal}\n")).collect();
    let other = |place: u32| Some((1 << 31) + place);
    assert_eq!(
        import(format!("agent,score,seed\n{rows}")).each(|row| row.deal),
        [Some(7), other(0), other(1), Some(7), Some(7), None, other(2), other(1)]
    );
    assert_refused("agent,score,seed\na,1,1.84467E+19\n", "f:2: the deal `1.84467E+19` has been");
}

#[test]
fn spellings_of_one_name_are_one_agent() {
    let imported = import("agent,score\nElm,1\nelm,2\nelm,3\ncafe\u{301},4\ncafé,5\n");
    assert_eq!(imported.games(), ["Elm 1", "Elm 2", "Elm 3", "café 4", "café 5"]);
    assert_eq!(
        imported.warnings(),
        ["f: read `elm` (line 3) and `Elm` as one agent; if they are two, rename one"]
    );
}

#[test]
fn only_the_first_few_spellings_get_a_warning_each() {
    let rows: String = (0..8).map(|agent| format!("a{agent},1\nA{agent},1\n")).collect();
    let warnings = import(format!("agent,score\n{rows}")).warnings();
    assert_eq!(warnings[5..], ["f: found 3 more names spelt much like another (lines 13, 15, 17)"]);
}

#[test]
fn names_that_play_each_other_are_never_one_agent() {
    assert_eq!(import("first,second,result\na,A,1\nA,a,0\n").games(), ["a/A 1", "A/a 0"]);
    assert_eq!(
        import("first,second,result\na,b,1\nA,b,1\na,A,1\n").roster.agents(),
        ["a", "b", "A"]
    );
}

#[test]
fn the_limit_on_agents_names_the_line() {
    let rows: String = (0..5_001).map(|agent| format!("a{agent},1\n")).collect();
    assert_refused(&format!("agent,score\n{rows}"), "f:5002: there are more agents than the limit");
}
