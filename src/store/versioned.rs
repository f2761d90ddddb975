//! Reading a JSON file that has a `format` number, such as `run.json`.

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::error::{Error, Result, bail};
use crate::base::limits::MEGABYTE;
use crate::base::paths::restore_home;
use crate::base::text;

/// One kind of such file.
pub struct VersionedFile {
    pub name: &'static str,
    pub newest_format: u64,
}

impl VersionedFile {
    pub fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        let text = restore_home(text::read(path, 64 * MEGABYTE, self.name)?);
        let json: Value = serde_json::from_str(&text).map_err(|error| self.damaged(path, error))?;
        let known = self.newest_format;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > known) {
            bail!(
                "{}: it has format {format}, which is newer than the format {known} that this topseed knows; upgrade topseed",
                path.display()
            );
        }
        T::deserialize(json).map_err(|error| self.damaged(path, error))
    }

    pub fn damaged(&self, path: &Path, cause: impl Display) -> Error {
        let (path, name) = (path.display(), self.name);
        Error::new(format!(
            "{path}: this is not topseed's {name}: {cause}; restore it, or use another folder"
        ))
    }
}
