//! Escaping users' text in a CSV file, so that a spreadsheet never runs it as a formula.

use std::borrow::Cow;

fn looks_like_a_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@'])
}

/// Text as a CSV cell: behind an apostrophe if a spreadsheet would take it for a formula.
pub fn to_cell(text: &str) -> Cow<'_, str> {
    if looks_like_a_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`to_cell`].
pub fn from_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| looks_like_a_formula(text)).unwrap_or(cell)
}

#[test]
fn a_cell_is_never_a_formula_and_reads_back_unchanged() {
    for name in super::names::AWKWARD {
        let cell = to_cell(name);
        assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']), "{cell}");
        assert_eq!(from_cell(&cell), name);
    }
}
