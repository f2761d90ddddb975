"""OpenSpiel's own policies and bots, as agents."""

import copyreg
from collections.abc import Iterable
from random import Random
from typing import Any

import pyspiel

from .._agents import BotMaker, seat

USE_TS_BOT = "write ts.bot(lambda game, seat, seed: ...) to build it for each game"


def is_hidden(game: Any) -> bool:
    return bool(game.get_type().information != pyspiel.GameType.Information.PERFECT_INFORMATION)


def draw(outcomes: Iterable[tuple[int, float]], left: float) -> int:
    """The outcome that a uniform number in [0, 1) stands for."""
    last = None
    for outcome, probability in outcomes:
        if probability > 0:
            last = outcome
            left -= probability
            if left < 0:
                return outcome
    if last is None or left > 1e-3:
        raise ValueError("the probabilities don't add up to 1")
    return last


class StateAgent:
    """An agent that is given the true state, with all that it hides."""

    def __call__(self, state: Any, legal: list[int], rng: Random) -> Any:
        raise NotImplementedError


class PolicyAgent(StateAgent):
    def __init__(self, policy: Any) -> None:
        self.policy = policy

    def __call__(self, state: Any, legal: list[int], rng: Random) -> int:
        if not isinstance(self.policy, pyspiel.Policy):
            return draw(self.policy.action_probabilities(state, seat()).items(), rng.random())
        # A subclass may hide the forms of this method that take a state.
        whose = [seat()] if state.is_simultaneous_node() else []
        return draw(pyspiel.Policy.get_state_policy(self.policy, state, *whose), rng.random())


class BotAgent(StateAgent):
    """Builds a bot for each game and seat, since `restart` neither reseeds nor moves one."""

    def __init__(self, maker: BotMaker, game: Any) -> None:
        self.make = maker.make
        # A one-shot game's state holds no secret.
        secret = pyspiel.GameType.Information.IMPERFECT_INFORMATION
        self.redeals = game.get_type().information == secret and not maker.sees_all
        self.bots: dict[int, Any] = {}
        self.just_moved: set[int] = set()
        if self.redeals:
            _require_redealing(game)

    def begin(self, game: Any, seat: int, rng: Random) -> None:
        self.bots[seat] = self.make(game, seat, rng.getrandbits(31))
        self.just_moved.discard(seat)

    def __call__(self, state: Any, legal: list[int], rng: Random) -> Any:
        own = seat()
        self.just_moved.add(own)
        if self.redeals:
            state = state.resample_from_infostate(own, rng.random)
        return self.bots[own].step(state)

    def inform(self, seat: int, state: Any, action: Any) -> None:
        """Tells a bot of a move that it didn't choose, unless moves may be secret."""
        chose_it = seat in self.just_moved
        self.just_moved.discard(seat)
        if self.redeals:
            return
        if isinstance(action, list):
            self.bots[seat].inform_actions(state.clone(), action)
        elif not chose_it:
            self.bots[seat].inform_action(state.clone(), state.current_player(), action)


def state_agent(agent: Any, game: Any) -> StateAgent | None:
    """The agent for a policy or a bot, or None for anything else."""
    if hasattr(agent, "action_probabilities"):
        return PolicyAgent(agent)
    if isinstance(agent, BotMaker):
        return BotAgent(agent, game)
    if not isinstance(agent, pyspiel.Bot):
        return None
    if not _is_python(agent):
        raise TypeError(f"a C++ bot can't be reseeded or change seats; {USE_TS_BOT}")
    return BotAgent(BotMaker(lambda _, seat, seed: _reseat(agent, seat, seed), False), game)


def _require_redealing(game: Any) -> None:
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[0][0])
    try:
        state.resample_from_infostate(max(state.current_player(), 0), Random(0).random)
    except RuntimeError:
        raise ValueError(
            f"a bot would see what {game} hides, since OpenSpiel can't deal that again; "
            "if the bot doesn't look, write ts.bot(make, sees_all=True)"
        ) from None


def _is_python(bot: Any) -> bool:
    return not type(bot).__module__.startswith("pyspiel")


def _copy_of(kind: Any, fields: dict[str, Any]) -> Any:
    bot = kind.__new__(kind)
    pyspiel.Bot.__init__(bot)
    vars(bot).update(fields)
    return bot


def _reseat(original: Any, seat: int, seed: int) -> Any:
    """A copy of a Python bot, with the seat and the generators that OpenSpiel's bots keep."""
    import numpy as np

    bot = _copy_of(type(original), vars(original))
    if hasattr(bot, "_player_id"):
        bot._player_id = seat
    helpers = [value for value in vars(bot).values() if hasattr(value, "__dict__")]
    generator = np.random.RandomState(seed)
    for owner in [bot, *helpers]:
        for name, value in vars(owner).items():
            if isinstance(value, np.random.RandomState):
                setattr(owner, name, generator)
            elif isinstance(value, np.random.Generator):
                setattr(owner, name, np.random.default_rng(generator.randint(2**31)))
    bot.restart()
    return bot


def make_picklable(agent: Any) -> None:
    """Teaches pickle the kinds of agent that OpenSpiel doesn't."""
    if isinstance(agent, pyspiel.Bot):
        if not _is_python(agent):
            raise TypeError(f"a C++ bot can't be sent to a worker; {USE_TS_BOT}")
        copyreg.pickle(type(agent), lambda bot: (_copy_of, (type(bot), vars(bot))))
    elif isinstance(agent, pyspiel.TabularPolicy):
        copyreg.pickle(
            type(agent), lambda policy: (pyspiel.TabularPolicy, (policy.policy_table(),))
        )
