"""Telling a list of checkpoints from a list of training runs."""

import os
import re
from collections.abc import Sequence
from typing import Any

from ._agents import Lazy

# What may stand before the number, or after it.
RUN_LABEL = re.compile(r"(seed|run|trial|rep|replicate|fold|(?<![a-z])s)[^a-z]*$")
STEP_LABEL = re.compile(r"step|epoch|iter|gen|episode|frame|update|ckpt|checkpoint|version|\bv$")


def number(agents: Sequence[Any]) -> tuple[str | None, dict[int, Any]]:
    """The axis along which the agents lie, if they form a curve, and each by its number."""
    found = _varying_number(agents)
    if found is None:
        return "checkpoint", dict(enumerate(agents, 1))
    before, numbers, after = found
    by_number = dict(sorted(zip(numbers, agents, strict=True)))
    # Runs are counted one by one, and steps seldom are.
    is_a_count = min(numbers) <= 1 and max(numbers) - min(numbers) == len(numbers) - 1
    is_step = STEP_LABEL.search(re.split(r"[/\\ ]", before)[-1]) or "step" in after[:10]
    is_run = RUN_LABEL.search(before) or (is_a_count and not is_step)
    return None if is_run else "step", by_number


def _varying_number(agents: Sequence[Any]) -> tuple[str, list[int], str] | None:
    """The one whole number in which lazy agents' arguments differ, and the text on either side."""
    if not all(isinstance(agent, Lazy) for agent in agents):
        return None
    pieces = [re.split(r"(\d+)", _plain_arguments(agent)) for agent in agents]
    if len({len(parts) for parts in pieces}) != 1:
        return None
    columns = list(zip(*pieces, strict=True))
    varying = [index for index, column in enumerate(columns) if len(set(column)) > 1]
    if not varying or not all(text.isdecimal() for index in varying for text in columns[index]):
        return None
    index = varying[0]
    numbers = [int(text) for text in columns[index]]
    before, after = pieces[0][index - 1].lower(), pieces[0][index + 1].lower()
    if len(varying) > 1 or len(set(numbers)) != len(numbers):
        # Seeds among other things that vary are no curve either.
        is_run = any(RUN_LABEL.search(pieces[0][index - 1].lower()) for index in varying)
        return ("seed", list(range(1, len(agents) + 1)), "") if is_run else None
    return before, numbers, after


def _plain_arguments(agent: Lazy) -> str:
    labelled = [*(("", value) for value in agent.args), *agent.kwargs.items()]
    plain = (str, int, os.PathLike)
    return " ".join(f"{label}={value}" for label, value in labelled if isinstance(value, plain))
