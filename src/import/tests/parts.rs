//! The parts that are simplest to test by themselves.

use std::path::Path;

use crate::import::{Condition, InputFile, LabelId, LabelTexts};

#[test]
fn a_condition_compares_numbers_by_value_and_text_by_spelling() {
    for (condition, cell, holds) in [
        ("size >= 9", "10", true),
        ("size>9", "9.0", false),
        ("size <= 9", "8,5", true),
        ("size < 9", "", false),
        ("map = Maze", "maze", true),
        ("map == 'a b'", "a b", true),
        ("map != maze", "cave", true),
        ("map != maze", "maze", false),
    ] {
        assert_eq!(Condition::parse(condition).unwrap().admits([cell]), holds, "{condition}");
    }
    for wrong in ["size", "= 3", "size ! 3"] {
        assert!(Condition::parse(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn an_agent_is_named_for_its_file_unless_that_says_nothing() {
    for path in ["a/ppo.csv.gz", "a/ppo.monitor.csv", "ppo/monitor.csv", "ppo/3.monitor.csv"] {
        assert_eq!(InputFile::new(Path::new(path)).agent, "ppo", "{path}");
    }
}

#[test]
fn each_of_many_texts_keeps_one_label() {
    let mut texts = LabelTexts::default();
    for _ in 0..2 {
        for number in 1..=1_000 {
            let text = format!("{number}é");
            assert_eq!(
                (texts.label(&text), texts.text(LabelId(number))),
                (LabelId(number), &*text)
            );
        }
    }
    assert_eq!((texts.label(""), texts.text(LabelId::default())), (LabelId::default(), ""));
}
