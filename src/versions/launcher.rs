//! The small files beside a checkout that start a version among its own files.

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Repository, TREE};
use crate::base::error::{Error, Result};
use crate::base::shell::command_line;

const LAUNCHER: &str = if cfg!(windows) { "launch.cmd" } else { "launch.sh" };
const PYTHON_HOOK: &str = include_str!("sitecustomize.py");

/// Writes them into a cache entry, and returns the launcher and the folder for PYTHONPATH.
/// Several working trees may share the entry, and each has its own.
pub fn write(entry: &Path, repository: &Repository) -> Result<(PathBuf, PathBuf)> {
    let hash =
        BuildHasherDefault::<DefaultHasher>::default().hash_one((&repository.root, PYTHON_HOOK));
    let folder = entry.join(format!("{hash:016x}"));
    let write = || {
        let draft = tempfile::tempdir_in(entry)?;
        fs::write(draft.path().join("sitecustomize.py"), PYTHON_HOOK)?;
        let root = repository.root.as_os_str().as_encoded_bytes();
        fs::write(draft.path().join("working-tree.txt"), root)?;
        write_script(&draft.path().join(LAUNCHER), &repository.prefix)?;
        fs::rename(draft.path(), &folder)
    };
    // Another command may be quicker.
    if !folder.is_dir()
        && let Err(error) = write()
        && !folder.is_dir()
    {
        return Err(Error::io("write", &folder, &error));
    }
    Ok((folder.join(LAUNCHER), folder))
}

/// A referee starts every agent in today's folder, so it is given this script before the command. It sets
/// the variables that `Program::of` does.
fn write_script(path: &Path, prefix: &Path) -> io::Result<()> {
    let way = Path::new("..").join(TREE).join(prefix).display().to_string();
    let script = match cfg!(windows) {
        true => {
            format!(
                "@set \"PYTHONPATH=%~dp0;%PYTHONPATH%\"\r\n\
             @if defined CARGO_TARGET_DIR set \"CARGO_TARGET_DIR=%~dp0..\\{TREE}\\target\"\r\n\
             @cd /d \"%~dp0{way}\" && %*\r\n"
            )
        }
        false => format!(
            "#!/bin/sh\nexport PYTHONPATH=\"${{0%/*}}${{PYTHONPATH:+:$PYTHONPATH}}\"\n\
             [ -z \"$CARGO_TARGET_DIR\" ] || CARGO_TARGET_DIR=\"${{0%/*/*}}/{TREE}/target\"\n\
             cd \"${{0%/*}}\"/{} && exec \"$@\"\n",
            command_line([way])
        ),
    };
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
    options.write(true).create_new(true).open(path)?.write_all(script.as_bytes())
}
