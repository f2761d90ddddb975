"""The global generators of `random`, NumPy and PyTorch, for code that doesn't draw from its `rng`."""

import _random
import random
import sys
from typing import Any

# The C methods, which take and give the bare state.
GENERATOR: Any = random._inst
SEED, GET, SET = _random.Random.seed, _random.Random.getstate, _random.Random.setstate


def seed_libraries(seed: int) -> None:
    SEED(GENERATOR, seed)
    GENERATOR.gauss_next = None
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class Streams:
    """One game's own states of those generators, while games take turns in a process."""

    def __init__(self) -> None:
        self._numpy: Any = sys.modules.get("numpy")
        self._torch: Any = sys.modules.get("torch")
        self._bits = self._numpy and self._numpy.random.MT19937(0)
        self._state: Any = None
        self._next_word = -1
        self._gauss: float | None = None
        self._torch_state: Any = None

    def begin(self) -> None:
        """Before a game seeds the generators."""
        self._next_word = -1
        if self._numpy:
            self._numpy.random.set_bit_generator(self._bits)

    def save(self) -> None:
        """Reading Python's state is slow, so one word is drawn to see if it has moved at all."""
        word = GENERATOR.getrandbits(32)
        if word != self._next_word:
            *words, position = GET(GENERATOR)
            self._state, self._next_word = (*words, position - 1), word
        self._gauss = GENERATOR.gauss_next
        if self._torch:
            self._torch_state = self._torch.get_rng_state()

    def restore(self) -> None:
        SET(GENERATOR, self._state)
        GENERATOR.gauss_next = self._gauss
        if self._numpy:
            self._numpy.random.set_bit_generator(self._bits)
        if self._torch:
            self._torch.set_rng_state(self._torch_state)


class Tripwire:
    """Notices whether some code draws from a global generator."""

    def __init__(self) -> None:
        self._streams = Streams()
        self._expected = self._seed_and_draw()

    def set(self) -> None:
        self._streams.begin()
        seed_libraries(0)

    def is_tripped(self) -> bool:
        return self._draw() != self._expected

    def _seed_and_draw(self) -> list[Any]:
        self.set()
        return self._draw()

    def _draw(self) -> list[Any]:
        numpy, torch = self._streams._numpy, self._streams._torch
        return [random.random(), numpy and numpy.random.random(), torch and torch.rand(1).item()]
