//! A streaming reader of the objects in a JSON file: those at the top level, in a top-level list,
//! or in a chosen list of a top-level object.
//!
//! It follows only brackets and quotes, to find where each object ends; serde parses it. So it can
//! tolerate text between objects, Python's `NaN`, and a truncated last line.

use std::io::{BufRead, BufReader, Read};
use std::mem;
use std::path::Path;

use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::format::{clip, one_line};
use crate::base::limits::MEGABYTE;

const DEEPEST: usize = 100;

pub type Object = Map<String, Value>;

pub enum Found {
    /// An object at the top, without the items of a chosen list.
    Top(Object),
    /// An item of a list.
    Item(Object),
    /// The start of a chosen list: its key, and what its object has before it.
    List(String, Object),
    /// A last line that ends within its object.
    Torn,
}

/// An object whose end has not come yet.
#[derive(Default)]
struct UnclosedObject {
    text: Vec<u8>,
    line: u64,
    /// The brackets that are open around it.
    depth: usize,
    /// The keys so far, at any depth.
    keys: usize,
}

/// The keys in a value, at any depth.
fn count_keys(value: &Value) -> usize {
    match value {
        Value::Object(fields) => fields.values().map(|own| 1 + count_keys(own)).sum(),
        Value::Array(items) => items.iter().map(count_keys).sum(),
        _ => 0,
    }
}

/// The first key of an object's `text` that is out of place in what serde `kept` of it.
fn repeated_key(text: &[u8], kept: &Object) -> String {
    let texts = [String::from_utf8_lossy(text), Value::from(kept.clone()).to_string().into()];
    let [all, mut kept] =
        texts.each_ref().map(|text| text.split("\":").filter_map(|own| own.rsplit('"').next()));
    { all }
        .find(|&key| kept.next() != Some(key))
        .map(|key| one_line(&clip(key, 60)))
        .unwrap_or_default()
}

/// Hands `take` each thing that is found, with its line. `is_chosen` takes a list's key.
pub fn read<E: From<Error>>(
    path: &Path,
    text: impl Read,
    is_chosen: impl Fn(&str) -> bool,
    mut take: impl FnMut(Found, u64) -> Result<(), E>,
) -> Result<(), E> {
    let malformed = |line: u64, cause: &str| {
        let fix = "write an object for each game, a line each or in a list";
        E::from(Error::new(format!("{}:{line}: {cause}; {fix}", path.display())))
    };
    let parse = |open: &UnclosedObject| {
        let object = serde_json::from_slice::<Object>(&open.text).map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            malformed(open.line + error.line() as u64 - 1, &error.to_string().replace(&place, ""))
        })?;
        if object.len() + object.values().map(count_keys).sum::<usize>() < open.keys {
            let cause = format!("the key `{}` is repeated", repeated_key(&open.text, &object));
            return Err(malformed(open.line, &cause));
        }
        Ok(object)
    };
    // The innermost last. There are two within a chosen list.
    let mut open: Vec<UnclosedObject> = Vec::new();
    let (mut line, mut depth, mut in_list) = (1, 0, false);
    let (mut in_string, mut is_escaped, mut in_word, mut in_remark) = (false, false, false, false);
    let mut text = BufReader::new(text);
    loop {
        let bytes = text.fill_buf().map_err(|error| Error::io("read", path, &error))?;
        for &byte in bytes {
            line += u64::from(byte == b'\n');
            let is_code = !in_string && !in_remark;
            in_remark =
                (in_remark || open.is_empty() && !b"[]{, \t".contains(&byte)) && byte != b'\n';
            in_string ^= byte == b'"' && !is_escaped && !in_remark;
            is_escaped = byte == b'\\' && !is_escaped && in_string;
            let is_between_items = in_list && open.len() == 1;
            if is_code
                && byte == b'{'
                && (open.is_empty() || is_between_items && depth == open[0].depth + 2)
            {
                open.push(UnclosedObject { text: Vec::new(), line, depth, keys: 0 });
            }
            let is_item = open.len() > 1;
            let Some(object) = open.last_mut() else {
                depth = (depth + usize::from(is_code && byte == b'['))
                    .saturating_sub(usize::from(is_code && byte == b']'));
                continue;
            };
            // `NaN` and `-Infinity` get quotes.
            let starts_word = is_code && !in_word && b"NI".contains(&byte);
            if starts_word || in_word && !byte.is_ascii_alphabetic() {
                let at =
                    object.text.len() - usize::from(starts_word && object.text.ends_with(b"-"));
                object.text.insert(at, b'"');
                in_word = starts_word;
            }
            let follows_item =
                in_list && !is_item && byte == b',' && object.text.trim_ascii_end().ends_with(b"[");
            if !(follows_item || is_code && byte == b' ') {
                object.text.push(byte);
            }
            if object.text.len() > 16 * MEGABYTE {
                return Err(malformed(object.line, "this object is past the limit of 16 MB"));
            }
            match byte {
                b'[' if is_code && object.depth == 0 && depth == 1 => {
                    depth += 1;
                    let key = object.text.rsplit(|&byte| byte == b'"').nth(1).unwrap_or_default();
                    let key = String::from_utf8_lossy(key).into_owned();
                    in_list = is_chosen(&key);
                    if in_list {
                        let before =
                            UnclosedObject { text: [&object.text[..], b"]}"].concat(), ..*object };
                        take(Found::List(key, parse(&before)?), line)?;
                    }
                }
                b'[' | b'{' if is_code && depth >= DEEPEST => {
                    let cause = "lists and objects are nested deeper than the limit of 100";
                    return Err(malformed(line, cause));
                }
                b'[' | b'{' if is_code => depth += 1,
                b':' if is_code => object.keys += 1,
                b']' | b'}' if is_code => {
                    depth -= 1;
                    in_list &= depth > 1;
                    if depth == object.depth {
                        let (found, line) = (parse(object)?, object.line);
                        open.pop();
                        take(
                            if depth == 0 { Found::Top(found) } else { Found::Item(found) },
                            line,
                        )?;
                    }
                }
                _ => {}
            }
        }
        let length = bytes.len();
        if length == 0 {
            break;
        }
        text.consume(length);
    }
    match mem::take(&mut open).pop() {
        Some(last) if last.line == line && last.depth == 0 => take(Found::Torn, line),
        Some(last) => parse(&last).map(drop),
        None if depth > 0 => Err(malformed(line, "the file ends within a list")),
        None => Ok(()),
    }
}
