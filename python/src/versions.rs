//! Agents from git, for `ts.version`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use topseed::embed;

use crate::game;

/// The files at a revision. They stay in the cache while this lives.
#[pyclass(frozen, module = "topseed._native")]
pub struct Checkout(embed::Checkout);

#[pymethods]
impl Checkout {
    #[new]
    fn new(python: Python<'_>, folder: PathBuf, revision: &str) -> PyResult<Self> {
        let checkout = python.detach(|| embed::checkout(&folder, revision));
        checkout.map(Self).map_err(|error| game::Error::new_err(error.to_string()))
    }

    #[getter]
    fn commit(&self) -> &str {
        &self.0.commit
    }

    #[getter]
    fn base(&self) -> PathBuf {
        self.0.base.clone()
    }
}

/// Decides whether an agent from git has kept to the files of its commit.
#[pyclass(frozen, module = "topseed._native")]
pub struct Watch {
    trace: Arc<embed::FileTrace>,
    watch: Mutex<embed::Watch>,
}

#[pymethods]
impl Watch {
    #[new]
    fn new(python: Python<'_>, folder: PathBuf, commit: &str) -> PyResult<Self> {
        let checkout = Arc::new(Checkout::new(python, folder, commit)?.0);
        Ok(Self { trace: checkout.trace.clone(), watch: Mutex::new(embed::Watch::new(checkout)) })
    }

    fn start(&self, python: Python<'_>, start: Py<PyAny>) -> PyResult<Py<PyAny>> {
        let start = || Python::attach(|python| start.call0(python));
        python.detach(|| embed::traced(std::slice::from_ref(&self.trace), start))?
    }

    #[getter]
    fn is_traced(&self) -> bool {
        self.trace.is_live()
    }

    fn refusal(&self, paths: Vec<PathBuf>, has_played: bool) -> Option<String> {
        paths.into_iter().for_each(|path| self.trace.add(embed::Access::Read(path)));
        let mut watch = self.watch.lock().unwrap_or_else(PoisonError::into_inner);
        watch.check(has_played, &|_| false).err().map(|refusal| refusal.to_string())
    }
}
