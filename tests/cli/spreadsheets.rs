//! Topseed's files after a person has edited and saved them.

use std::io::{Read, Write};

use crate::support::Scratch;

const RUN: &str = "run --game 2048 --agent random --formats none --resume";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_column_of_notes_stays_with_its_games_however_the_file_is_saved() {
    let ways: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| text.trim_end().into(),
        |text| text.replace(",\n", "\n").into(),
        |text| text.trim_end().replace('\n', "\r").into(),
        |text| format!("\u{feff}{text},,,\n").replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r\n").chars().map(|letter| letter as u8).collect(),
        utf16,
    ];
    let scratch = Scratch::new();
    scratch.topseed(&format!("{RUN} --games 5 --out whole")).exits(0);
    for (way, save) in ways.into_iter().enumerate() {
        scratch.topseed(&format!("{RUN} --games 3 --out {way}")).exits(0);
        let file = format!("{way}/results.csv");
        let (text, notes) = (scratch.read(&file), ["comment", "007", "", "\"café, late\""]);
        let lines = text.lines().zip(notes).map(|(line, note)| format!("{line},{note}\n"));
        scratch.write(&file, save(&String::from_iter(lines)));
        scratch.topseed(&format!("{RUN} --games 5 --out {way}")).exits(0).says("3 of 5");
        assert_eq!(scratch.column(&file, "comment"), ["007", "", "café, late", "", ""], "{way}");
        let mut rows = scratch.rows(&file);
        rows.iter_mut().for_each(|row| drop(row.remove("comment")));
        assert_eq!(rows, scratch.rows("whole/results.csv"));
        let standing =
            |run: &str| scratch.json(&format!("{run}/summary.json"))["standings"][0].clone();
        assert_eq!(standing(&way.to_string())["tiles"], standing("whole")["tiles"]);
    }
}

#[test]
fn a_file_that_cannot_be_kept_whole_is_refused_untouched() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{RUN} --games 3 --out out")).exits(0);
    let text = scratch.read("out/results.csv");
    for edited in [text.replace(',', ";"), text.replace('\n', ",note,note\n")] {
        scratch.write("out/results.csv", &edited);
        scratch.topseed(&format!("{RUN} --games 5 --out out")).exits(2).says("results.csv:1:");
        assert_eq!(scratch.read("out/results.csv"), edited);
    }
}

#[test]
fn a_history_takes_more_lines_in_any_encoding_and_after_a_torn_one() {
    let scratch = Scratch::new();
    let add = |label: &str| {
        scratch
            .topseed(&format!("{RUN} --games 4 --out out --history h.csv --label {label}"))
            .exits(0)
    };
    add("é1");
    let first = scratch.read("h.csv");
    let torn = format!("{first}{}", &first.lines().last().unwrap()[..30]);
    for saved in [utf16(&first), first.chars().map(|letter| letter as u8).collect(), torn.into()] {
        scratch.write("h.csv", saved);
        add("é2");
        assert_eq!(scratch.column("h.csv", "label"), ["é1", "é2"]);
    }
    scratch.write("h.csv", &first[..20]);
    add("é2");
    assert_eq!(scratch.column("h.csv", "label"), ["é2"]);

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(first.as_bytes()).unwrap();
    scratch.write("h.csv", gzip.finish().unwrap());
    add("é2");
    let mut text = String::new();
    let file = std::fs::File::open(scratch.path("h.csv")).unwrap();
    flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    assert!(text.starts_with(&first) && text.lines().count() == 3 && text.contains("é2"));
}
