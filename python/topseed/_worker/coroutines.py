"""The event loop of async agents. It lives as long as its process, as their connections may."""

import sys
from functools import cache
from typing import TYPE_CHECKING, Any

from .._limits import MOST_IN_FLIGHT

if TYPE_CHECKING:
    import asyncio


@cache
def event_loop() -> "asyncio.AbstractEventLoop":
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    loop = asyncio.new_event_loop()
    # With the usual few threads, a move in `asyncio.to_thread` would lose its time in their queue.
    loop.set_default_executor(ThreadPoolExecutor(MOST_IN_FLIGHT))
    return loop


def complete(coroutine: Any) -> Any:
    if "asyncio" in sys.modules and sys.modules["asyncio"]._get_running_loop():
        # Under `debug` in a notebook, this thread has a loop of its own running.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(event_loop().run_until_complete, coroutine).result()
    return event_loop().run_until_complete(coroutine)
