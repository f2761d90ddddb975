use super::{Imported, assert_refused, import};

const OAK: &str = r#"{"agent": "oak", "seed": 1, "score": 1.234}"#;
const ELM: &str = r#"{"score": 12, "agent": "elm", "seed": 1}"#;

#[test]
fn records_read_like_the_table_with_their_keys_as_headings() {
    let table = import("agent,seed,score\noak,1,1.234\nelm,1,12\n");
    for file in [
        format!("{OAK}\n{ELM}\n"),
        format!("# a remark\n{OAK}\n\n{ELM}"),
        format!("[{OAK}, {ELM}]"),
        format!("[\n{OAK},\n{ELM}\n]\n"),
        format!(r#"{{"games": 2, "results": [{OAK}, {ELM}], "by": {{}}}}"#),
        format!("{OAK}{ELM}").replace(", ", ",\n"),
    ] {
        assert_eq!(import(&file).rows, table.rows, "{file}");
    }
}

#[test]
fn lists_are_seats_and_nested_keys_have_dots() {
    let imported = import(r#"{"agents": ["a", "b", "c"], "scores": [1, 3, 2]}"#);
    assert_eq!(imported.games(), ["a/b/c 0"]);
    let nested = Imported::mapping("score=eval.mean").read(r#"{"agent":"a","eval":{"mean":4}}"#);
    assert_eq!(nested.unwrap().games(), ["a 4"]);
}

#[test]
fn the_last_of_many_records_is_read_too() {
    let imported =
        import(format!("{OAK}\n").repeat(50_500) + "{\"agent\":\"oak\",\"score\": NaN}\n");
    assert_eq!(imported.rows.len(), 50_501);
    assert!(imported.rows[50_500].is_forfeit());
}

#[test]
fn a_mistake_in_a_record_names_its_line() {
    assert_refused(&format!("[\n{OAK},\n{}\n]", ELM.replace("12", "\"x\"")), "f:3: `x` is not a");
    assert_refused(&format!("[\n{OAK},\n{}\n]", ELM.replace(',', "")), "f:3: expected `,` or `}`");
    assert_refused(r#"{"who": "a", "score": 1}"#, "f:1: can't find results under the headings");
}
