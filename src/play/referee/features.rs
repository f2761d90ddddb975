//! A deal's features: the first numbers of its input, such as the size of the problem.

use std::io::Read;
use std::path::Path;

use crate::base::error::{Error, Result, bail};
use crate::base::text;

/// They are looked for only so far into a file.
const HEAD_BYTES: u64 = 4096;

/// A value for each of these names.
pub fn read(path: &Path, names: &[String]) -> Result<Vec<f64>> {
    let mut head = String::new();
    let mut text = text::decode(path, text::open(path)?.take(HEAD_BYTES))?;
    text.read_to_string(&mut head).map_err(|error| Error::io("read", path, &error))?;
    let words = head.split(|c: char| c.is_whitespace() || ",;:=[]{}()".contains(c));
    let numbers =
        words.filter_map(|word| word.parse().ok().filter(|number: &f64| number.is_finite()));
    let values: Vec<_> = numbers.take(names.len()).collect();
    if let Some(name) = names.get(values.len()) {
        bail!(
            "{} has no number for `{name}`; name only the numbers that each input begins with",
            path.display()
        );
    }
    Ok(values)
}
