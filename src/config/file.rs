//! Reading a config file.

use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;

use super::keys::RULES_KEYS;
use super::place::ConfigFile;
use super::{Config, Node, Place, Places};
use crate::base::error::Result;
use crate::base::limits::CONFIG_BYTES;
use crate::base::text;

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(text::read(path, CONFIG_BYTES, "a config")?, path)
    }

    /// Reads the text of the config file at `path`.
    pub fn parse(text: String, path: &Path) -> Result<Self> {
        let source = Arc::new(ConfigFile { name: path.display().to_string(), text });
        let table = DeTable::parse(&source.text).map_err(|error| {
            let place = Place::Line(source.clone(), error.span().map_or(0, |span| span.start));
            place.error(format!(
                "{}; {}",
                error.message().trim(),
                syntax_fix(error.message(), place.line().1)
            ))
        })?;
        let mut config = Self {
            base: path.parent().unwrap_or(Path::new("")).to_owned(),
            file: Some(path.into()),
            places: Places::new(Place::named(&source.name)),
            ..Self::default()
        };
        for node in Node::entries(table.get_ref(), &source) {
            if RULES_KEYS.contains(&node.key.as_str()) && config.rules().is_some() {
                let message = "a `host` or a `referee` replaces `game`; keep one";
                return Err(node.place.error(message));
            }
            config.take(&node)?;
        }
        Ok(config)
    }
}

fn syntax_fix(cause: &str, line: &str) -> &'static str {
    if cause.contains("duplicate") {
        "rename or remove one of the two"
    } else if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes (\") in place of curly ones"
    } else if line.contains('\u{a0}') {
        "replace the no-break space with a plain one"
    } else if cause.contains("escape") {
        "put a path with backslashes in single quotes"
    } else {
        "a config is TOML: write key = value, with text and times in double quotes"
    }
}
