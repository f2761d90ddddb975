//! `topseed._native`: the command line, and the rules of the built-in games.
//!
//! `topseed/_native.pyi` has the types and the documentation that Python's users see.

mod game;
mod versions;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use topseed::embed;

#[pyfunction(name = "main")]
fn run_command(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
    python.detach(|| embed::main(arguments))
}

#[pyfunction]
fn call(python: Python<'_>, arguments: Vec<OsString>, scratch: PathBuf) -> u8 {
    python.detach(|| embed::call(arguments, scratch))
}

#[pyfunction]
fn interrupt() -> bool {
    embed::interrupt()
}

#[pyfunction]
fn end_programs(python: Python<'_>) {
    python.detach(embed::end_programs);
}

#[pyfunction]
fn keywords(command: &str) -> HashMap<String, String> {
    embed::keywords(command).into_iter().collect()
}

#[pyfunction]
fn with_keywords(message: &str) -> String {
    embed::with_keywords(message)
}

#[pyfunction]
fn config_text(json: &str) -> PyResult<String> {
    embed::config_text(json).map_err(PyValueError::new_err)
}

#[pyfunction]
fn own_files(folder: PathBuf) -> PyResult<Vec<String>> {
    embed::own_files(&folder).map_err(|error| game::Error::new_err(error.to_string()))
}

#[pyfunction]
fn is_secret_name(name: &str) -> bool {
    embed::is_secret_name(name)
}

#[pyfunction]
fn mask(text: &str) -> String {
    embed::mask(text).to_string()
}

#[pyfunction]
fn keep_processes(mark: String) {
    embed::keep_processes(mark);
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(call, module)?)?;
    module.add_function(wrap_pyfunction!(interrupt, module)?)?;
    module.add_function(wrap_pyfunction!(end_programs, module)?)?;
    module.add_function(wrap_pyfunction!(keywords, module)?)?;
    module.add_function(wrap_pyfunction!(with_keywords, module)?)?;
    module.add_function(wrap_pyfunction!(config_text, module)?)?;
    module.add_function(wrap_pyfunction!(own_files, module)?)?;
    module.add_function(wrap_pyfunction!(is_secret_name, module)?)?;
    module.add_function(wrap_pyfunction!(mask, module)?)?;
    module.add_function(wrap_pyfunction!(keep_processes, module)?)?;
    module.add_class::<versions::Checkout>()?;
    module.add_class::<versions::Watch>()?;
    module.add_class::<game::Game>()?;
    module.add_class::<game::State>()
}
