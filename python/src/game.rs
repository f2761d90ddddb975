//! `ts.Game` and its states, for agents that look ahead.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;
use topseed::embed::AnyState;
use topseed::{Turn, serde_json};

pyo3::import_exception!(topseed, Error);

/// A built-in game, from a spec such as `connect4` or `2048:size=3`.
#[pyclass(frozen, module = "topseed")]
pub struct Game {
    #[pyo3(get)]
    spec: String,
    start: AnyState,
}

/// A position of a built-in game. It never changes.
#[pyclass(frozen, module = "topseed")]
pub struct State {
    game: Py<Game>,
    position: AnyState,
}

#[pymethods]
impl Game {
    #[new]
    fn new(spec: String) -> PyResult<Self> {
        let start = AnyState::start(&spec).map_err(|error| Error::new_err(error.to_string()))?;
        Ok(Self { spec, start })
    }

    #[getter]
    fn seats(&self) -> usize {
        self.start.scores().len()
    }

    fn start(game: Py<Self>) -> State {
        State { position: game.get().start.clone(), game }
    }

    #[pyo3(signature = (json, seat = None, seed = 0))]
    fn state(
        game: Py<Self>,
        json: &Bound<'_, PyAny>,
        seat: Option<usize>,
        seed: u64,
    ) -> PyResult<State> {
        if seat.is_some_and(|seat| seat >= game.get().seats()) {
            return Err(PyValueError::new_err("the game has no such seat; count from 0"));
        }
        let text: String = json.py().import("json")?.call_method1("dumps", (json,))?.extract()?;
        let json = serde_json::from_str(&text)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        let position = game.get().start.read(&json, seat, seed).map_err(PyValueError::new_err)?;
        Ok(State { game, position })
    }

    fn __repr__(&self) -> String {
        format!("Game({:?})", self.spec)
    }

    fn __reduce__<'py>(&self, python: Python<'py>) -> (Bound<'py, PyType>, (&str,)) {
        (python.get_type::<Self>(), (&self.spec,))
    }
}

#[pymethods]
impl State {
    #[getter]
    fn turn(&self, python: Python<'_>) -> PyResult<Py<PyAny>> {
        match self.position.turn() {
            Turn::Seat(seat) => seat.into_py_any(python),
            Turn::Chance => "chance".into_py_any(python),
            Turn::Over => "over".into_py_any(python),
        }
    }

    #[getter]
    fn legal(&self) -> Vec<String> {
        self.position.legal()
    }

    #[getter]
    fn chances(&self) -> Vec<(String, f64)> {
        self.position.chances()
    }

    #[getter]
    fn scores(&self) -> Vec<f64> {
        self.position.scores()
    }

    #[getter]
    fn json<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        python.import("json")?.call_method1("loads", (self.text(),))
    }

    fn child(&self, token: &Bound<'_, PyAny>) -> PyResult<Self> {
        let text = token.str()?;
        let position = self.position.child(text.to_str()?).map_err(PyValueError::new_err)?;
        Ok(Self { game: self.game.clone_ref(token.py()), position })
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.game.get().spec == other.game.get().spec && self.text() == other.text()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.text().hash(&mut hasher);
        hasher.finish()
    }

    fn __repr__(&self) -> String {
        format!("{}.state({})", self.game.get().__repr__(), self.text())
    }

    fn __reduce__<'py>(
        &self,
        python: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyAny>,))> {
        Ok((self.game.bind(python).getattr("state")?, (self.json(python)?,)))
    }
}

impl State {
    fn text(&self) -> String {
        self.position.json().to_string()
    }
}
