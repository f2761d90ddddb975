//! `topseed._native`: the command line, and the rules of the built-in games.
//!
//! `topseed/_native.pyi` has the types and the documentation that Python's users see.

mod game;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the command line, and returns its exit code. The process must end afterwards.
#[pyfunction(name = "main")]
#[pyo3(signature = (arguments, is_call = false))]
fn run_command(python: Python<'_>, arguments: Vec<OsString>, is_call: bool) -> u8 {
    python.detach(|| topseed::embed::main(arguments, is_call))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_class::<game::Game>()?;
    module.add_class::<game::State>()
}
