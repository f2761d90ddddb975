"""The event loop of async agents. It lives as long as its process, as their connections may."""

import sys
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio


@cache
def event_loop() -> "asyncio.AbstractEventLoop":
    import asyncio

    return asyncio.new_event_loop()


def complete(coroutine: Any) -> Any:
    if "asyncio" in sys.modules and sys.modules["asyncio"]._get_running_loop():
        # Under `debug` in a notebook, this thread has a loop of its own running.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(event_loop().run_until_complete, coroutine).result()
    return event_loop().run_until_complete(coroutine)
