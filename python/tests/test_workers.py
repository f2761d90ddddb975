"""`ts.workers` keeps processes and models, and never a stale one."""

import os
import sqlite3
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from players import constant, first, highest_number

import topseed as ts

SOLO = ts.game(lambda agents, seed: agents[0](None, range(10)), seats=1)


def load(stem):
    """Like Stable-Baselines3, it opens a file that its argument only hints at."""
    with open("builds", "a") as builds:
        print(stem, os.getpid(), file=builds)
    index = int(Path(f"{stem}.zip").read_text())
    return lambda observation, legal, rng: legal[index]


def builds():
    return [line.split() for line in Path("builds").read_text().splitlines()]


@pytest.mark.parametrize("game", [ts.game(highest_number), "connect4"])
def test_only_a_changed_model_is_loaded_again_and_the_games_are_the_same(game):
    def play():
        agents = {"new": ts.lazy(load, "new"), "best": ts.lazy(load, "best")}
        return ts.run(game, agents, games=4, max_moves=4, formats="none").games

    Path("best.zip").write_text("0")
    with ts.workers(1):
        for index in "112":
            if not Path("new.zip").exists() or Path("new.zip").read_text() != index:
                Path("new.zip").write_text(index)
            warm = play()
    assert sorted(name for name, _ in builds()) == ["best", "new", "new"]
    assert len({process for name, process in builds() if name == "new"}) == 1
    assert warm.equals(play())


def test_a_worker_is_replaced_when_a_module_that_it_imported_has_changed(tmp_path, monkeypatch):
    def agent(*_):
        import late

        return late.move

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with ts.workers(1):
        for move in (3, 4):
            Path("late.py").write_text(f"{move=}")
            assert set(ts.run(SOLO, [agent], games=2, formats="none").games.score) == {move}
    assert "late" not in sys.modules


def test_calls_go_on_after_a_mistake_a_verdict_and_a_change_of_environment(monkeypatch):
    game = ts.game(highest_number)
    with ts.workers(2):
        with pytest.raises(ts.Error, match="can't be built"):
            ts.run(game, {"a": ts.lazy(open, "missing"), "b": first})
        for candidate, verdict in [(9, "pass"), (0, "fail"), (9, "pass")]:
            batched = ts.batched(lambda seen, *_, move=candidate: [move] * len(seen))
            assert ts.check(game, candidate=batched, baseline=constant(5)).verdict == verdict
        for move in "12":
            monkeypatch.setenv("MOVE", move)
            result = ts.run(SOLO, {"a": lambda *_: int(os.environ["MOVE"])}, games=2)
            assert set(result.games.score) == {int(move)}


# C code opens a file unheard, and so does another process.
RUNTIME = """
import subprocess
def read(path): return int(subprocess.check_output(["cat", path]))
"""


def from_a_library(name):
    import runtime

    move = runtime.read(f"{name}.onnx")
    return lambda *_: move


def from_a_constant(_):
    return constant(int(subprocess.check_output(["cat", "net.onnx"])))


@pytest.mark.parametrize("build", [from_a_library, from_a_constant])
def test_a_model_that_python_does_not_open_is_loaded_again_too(build, tmp_path, monkeypatch):
    Path("site-packages").mkdir()
    Path("site-packages/runtime.py").write_text(RUNTIME)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    with ts.workers(1):
        for move in (3, 4):
            Path("net.onnx").write_text(str(move))
            result = ts.run(SOLO, {"a": ts.lazy(build, "net")}, games=2, formats="none")
            assert set(result.games.score) == {move}


# `read` leaves no trace: it raises no audit event, and maps the file only for a moment.
EXTENSION = """
#include <Python.h>
#include <fcntl.h>
#include <sys/mman.h>

static PyObject *mapped(PyObject *self, PyObject *path) {
    int file = open(PyUnicode_AsUTF8(path), O_RDONLY);
    char *text = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 0);
    long digit = *text - '0';
    munmap(text, 1);
    close(file);
    return PyLong_FromLong(digit);
}

static PyObject *once(PyObject *self, PyObject *path) {
    static PyObject *first;
    return Py_NewRef(first = first ? first : mapped(self, path));
}

static PyObject *stream(PyObject *self, PyObject *path) {
    FILE *file = fopen(PyUnicode_AsUTF8(path), "r");
    long digit = fgetc(file) - '0';
    fclose(file);
    return PyLong_FromLong(digit);
}

static PyMethodDef functions[] = {
    {"read", mapped, METH_O}, {"read_once", once, METH_O}, {"stream", stream, METH_O}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "engine", NULL, -1, functions};
PyMODINIT_FUNC PyInit_engine(void) { return PyModule_Create(&module); }
"""
# A library in pure Python that finds its model by itself, at the first move.
WRAPPER = """
class Net:
    move = None

    def __call__(self, *_):
        if self.move is None:
            import engine
            self.move = engine.stream("net" + ".bin")
        return self.move
"""
# Each is the module `brain`, whose `build` returns an agent.
BRAINS = {
    "built": "def build(): return constant(engine.read(path()))",
    "renamed": "from engine import read\ndef build(): return constant(read(path()))",
    "threaded": "def build(): return constant(Pool().submit(later).result())\n"
    "def later(): return engine.read(path())",
    "imported": "MOVE = engine.read(path())\ndef build(): return constant(MOVE)",
    "imported by a function": "def read(): return engine.read(path())\nMOVE = read()\n"
    "def build(): return constant(MOVE)",
    "played": "def build():\n held = []\n"
    " return lambda *_: (held or held.append(engine.read(path())) or held)[0]",
    "cached": "@cache\ndef read(): return engine.read(path())\ndef build(): return lambda *_: read()",
    "cached from Python": "@cache\ndef build(): return constant(int(open(path()).read()))",
    "kept in the module": "KEPT = {}\n"
    "def build(): return lambda *_: KEPT.setdefault(path(), engine.read(path()))",
    "by a library": "import wrapper\ndef build(): return wrapper.Net()",
    "by ctypes": "import ctypes\ndef build():\n c, text = ctypes.CDLL(None), ctypes.c_byte()\n"
    " c.read(c.open(path().encode(), 0), ctypes.byref(text), 1)\n return constant(text.value - 48)",
    "opened to write too": "def build(): return constant(int(open(path(), 'r+').read()))",
}
BRAIN = """
from concurrent.futures import ThreadPoolExecutor as Pool
from functools import cache
import engine
from players import constant
def path(): return ".".join(["net", "bin"])
"""


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "site-packages"
    folder.mkdir()
    (folder / "engine.c").write_text(EXTENSION)
    (folder / "wrapper.py").write_text(WRAPPER)
    flags = ["-shared", "-fPIC", "-I", sysconfig.get_path("include")]
    subprocess.run(["cc", *flags, "engine.c", "-o", "engine.so"], cwd=folder, check=True)
    return folder


def build_from_brain():
    import brain

    return brain.build()


def played(factory, *arguments):
    result = ts.run(SOLO, {"a": ts.lazy(factory, *arguments)}, games=2, formats="none")
    (score,) = set(result.games.score)
    return score


def assert_follows_its_file(brain, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("brain.py").write_text(BRAIN + brain)
    with ts.workers(1):
        for move in (3, 4, 5):
            Path("net.bin").write_text(str(move))
            assert played(build_from_brain) == move


@pytest.mark.parametrize("brain", BRAINS.values(), ids=BRAINS)
def test_a_file_that_native_code_reads_is_never_stale(brain, libraries, monkeypatch):
    monkeypatch.syspath_prepend(libraries)
    assert_follows_its_file(brain, monkeypatch)


def test_a_file_that_the_users_own_extension_remembers_is_never_stale(libraries, monkeypatch):
    Path("engine.so").write_bytes((libraries / "engine.so").read_bytes())
    assert_follows_its_file("def build(): return constant(engine.read_once(path()))", monkeypatch)


def test_a_model_follows_a_database_and_a_file_that_it_only_looks_for():
    def from_a_database():
        (move,) = sqlite3.connect("moves" + os.extsep).execute("select move from moves").fetchone()
        return constant(move)

    with ts.workers(1):
        for move in (3, 4):
            with sqlite3.connect("moves" + os.extsep) as moves:
                moves.executescript(
                    f"drop table if exists moves; create table moves as select {move} move"
                )
            assert played(from_a_database) == move
        for exists in (0, 1):
            assert played(lambda: constant(int(Path("net").with_suffix(".pt").exists()))) == exists
            Path("net.pt").touch()


@pytest.mark.parametrize(
    "line",
    [
        "ROOT = Path(__file__).parent.resolve()",
        "if not os.path.exists('logs'): os.makedirs('logs')",
        "import pandas\nLEVELS = pandas.read_csv('levels.csv')",
    ],
)
def test_new_checkpoints_in_a_folder_that_a_module_looked_for_restart_nothing(line, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    build = "def build(): return lambda *_: os.getpid()"
    Path("brain.py").write_text(f"import os\nfrom pathlib import Path\n{line}\n{build}")
    Path("levels.csv").write_text("level\n1\n")
    Path("logs").mkdir()
    game = ts.game(lambda agents, seed: agents[0](None, None), seats=1)
    processes = set()
    with ts.workers(1):
        for step in range(3):
            Path(f"{step}.zip").touch()
            Path(f"logs/{step}.zip").touch()
            result = ts.run(game, {"a": ts.lazy(build_from_brain)}, games=2, formats="none")
            processes |= set(result.games.score)
    assert len(processes) == 1


def test_a_model_follows_a_folder_that_it_only_looks_for():
    def build():
        folder = Path("latest").with_suffix(".run")
        return constant(int(folder.resolve().name) if folder.exists() else 0)

    with ts.workers(1):
        for move in (1, 2):
            Path(str(move)).mkdir()
            Path("latest.run").symlink_to(str(move))
            assert played(build) == move
            Path("latest.run").unlink()
        assert played(build) == 0


def test_a_model_that_changed_as_it_played_starts_each_call_anew():
    def build():
        moves = []
        return lambda *_: moves.append(0) or int(len(moves) > 3)

    with ts.workers(1):
        assert [played(build) for _ in range(3)] == [0, 0, 0]


def from_numpy(stem):
    with open("builds", "a") as builds:
        print(stem, os.getpid(), file=builds)
    weights = np.load(f"{stem}.npz")["weights"] + np.load(f"{stem}.npy")
    return lambda observations, *_: [int(weights.argmax())] * len(observations)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what the games read")
def test_a_numpy_model_is_kept_until_its_file_changes():
    np.savez("net.npz", weights=np.zeros(5000))
    agents = {"a": ts.batched(ts.lazy(from_numpy, "net"))}
    with ts.workers(1):
        for move in (3, 4):
            np.save("net.npy", np.arange(5000) == move)
            for _ in range(3):
                result = ts.run(ts.gymnasium("Taxi-v4"), agents, games=2, formats="none")
                assert set(result.games.score) == {-200 if move == 3 else -2000}
    assert len(builds()) == 2
