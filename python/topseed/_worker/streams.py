"""The global generators of `random`, NumPy and PyTorch, for code that doesn't draw from its `rng`."""

import _random
import math
import random
import sys
from types import CodeType, FunctionType
from typing import Any

from .._agents import random as random_agent
from .._fingerprint import MOST_VALUES, held_values
from .._modules import is_installed, read_code

# The C methods, which take and give the bare state.
GENERATOR: Any = random._inst
NEW = _random.Random.__new__
SEED, GET, SET = _random.Random.seed, _random.Random.getstate, _random.Random.setstate
# Added to the deal's seed, so that the global generators don't repeat the deal's luck.
GLOBAL_STREAM = 1 << 31
DATA = {bool, bytes, dict, float, frozenset, int, list, range, set, str, tuple, type(None)}
# Built-in functions through which code can reach what it doesn't name.
INDIRECT = {"breakpoint", "eval", "exec", "getattr", "globals", "help", "locals", "open", "vars"}


def may_draw(agent: Any) -> bool:
    """False only for plain functions and data that use no module, and so no global generator.

    Seeding takes as long as a whole move of such an agent.
    """
    values = [] if agent is random_agent else held_values(agent)
    return len(values) >= MOST_VALUES or not all(map(_is_self_contained, values))


def _is_self_contained(value: Any) -> bool:
    if type(value) is FunctionType:
        return not vars(value) and not is_installed(value.__module__)
    if type(value) is CodeType:
        is_indirect = any(name in INDIRECT or name.startswith("__") for name in value.co_names)
        return not is_indirect and not read_code(value, None)[2]
    return type(value) in DATA or value is math


def seed_libraries(seed: int) -> None:
    SEED(GENERATOR, seed)
    GENERATOR.gauss_next = None
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def new_rng(seed: int) -> Any:
    """The same as `Random(seed)`, without its two layers of Python."""
    rng: Any = NEW(random.Random)
    SEED(rng, seed)
    rng.gauss_next = None
    return rng


class Streams:
    """One game's own states of those generators, while games take turns in a process.

    Reading and writing a state is slow, and most games never draw from it. So `save` draws one
    word to see if a generator has moved, and until it has, `restore` only seeds it again.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._numpy: Any = getattr(sys.modules.get("numpy"), "random", None)
        self._torch: Any = sys.modules.get("torch")
        self._state: Any = None
        self._gauss: float | None = None
        self._numpy_state: Any = None
        seed_libraries(seed)
        self._torch_state: Any = self._torch and self._torch.get_rng_state()
        self._first_torch_state = self._torch_state
        self._next_word = GENERATOR.getrandbits(32)
        if self._numpy:
            self._draw_numpy_word = self._numpy.get_bit_generator().random_raw
            self._next_numpy_word = self._draw_numpy_word()

    def has_moved(self) -> bool:
        has_torch_moved = self._torch and not self._torch_state.equal(self._first_torch_state)
        return bool(self._state or self._numpy_state or has_torch_moved)

    def save(self) -> None:
        word = GENERATOR.getrandbits(32)
        if word != self._next_word:
            *words, position = GET(GENERATOR)
            self._state, self._next_word = (*words, position - 1), word
        self._gauss = GENERATOR.gauss_next
        if self._numpy:
            word = self._draw_numpy_word()
            # A normal value that is left from a pair is used without moving the generator.
            if word != self._next_numpy_word or self._numpy_state and self._numpy_state[3]:
                kind, words, position, *spare_normal = self._numpy.get_state()
                self._numpy_state = kind, words.tolist(), position - 1, *spare_normal
                self._next_numpy_word = word
        if self._torch:
            self._torch_state = self._torch.get_rng_state()

    def restore(self) -> None:
        if self._state:
            SET(GENERATOR, self._state)
        else:
            SEED(GENERATOR, self._seed)
        GENERATOR.gauss_next = self._gauss
        if self._numpy_state:
            self._numpy.set_state(self._numpy_state)
        elif self._numpy:
            self._numpy.seed(self._seed % 2**32)
        if self._torch:
            self._torch.set_rng_state(self._torch_state)


class Tripwire:
    """Notices whether some code draws from a global generator."""

    def __init__(self) -> None:
        self._numpy: Any = sys.modules.get("numpy")
        self._torch: Any = sys.modules.get("torch")
        self.set()
        self._expected = self._draw()

    def set(self) -> None:
        seed_libraries(0)

    def is_tripped(self) -> bool:
        return self._draw() != self._expected

    def _draw(self) -> list[Any]:
        numpy, torch = self._numpy, self._torch
        return [random.random(), numpy and numpy.random.random(), torch and torch.rand(1).item()]
