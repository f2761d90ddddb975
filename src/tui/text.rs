//! Users' text, as the terminal can show it.

use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::base::format::one_line;

/// Users' text can't steer the terminal.
pub fn printable(text: &str) -> Span<'static> {
    narrowed(&one_line(text)).into()
}

/// Text without the emoji selectors that don't change its width, on which terminals disagree.
fn narrowed(text: &str) -> String {
    let bare = text.replace('\u{fe0f}', "");
    if bare.width() == text.width() { bare } else { text.into() }
}
