"""A worker's line to topseed."""

import json
import os
import sys
from collections import deque
from typing import Any

Message = dict[str, Any]


def take_pipes() -> tuple[int, int]:
    """This process's input and output, which prints and `input` can then no longer reach."""
    pipes = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


class Channel:
    """JSON lines, read and written many at a time."""

    def __init__(self) -> None:
        self._input, output = take_pipes()
        self._output = os.fdopen(output, "wb")
        self._encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        self.requests: deque[Message] = deque()
        """Those that have been read, and not yet taken."""
        self.replies: list[Message] = []
        """Those that `flush` will send."""
        self.partial_line = b""

    def read(self) -> bool:
        """Waits for more input. False if it has closed."""
        data = os.read(self._input, 1 << 16)
        *lines, self.partial_line = (self.partial_line + data).split(b"\n")
        self.requests += json.loads(b"[%b]" % b",".join(lines))
        return bool(data)

    def has_input(self) -> bool:
        """Whether `read` would return at once."""
        if sys.platform == "win32":
            import _winapi
            import msvcrt

            try:
                return _winapi.PeekNamedPipe(msvcrt.get_osfhandle(self._input))[0] > 0
            except BrokenPipeError:
                return True
        import select

        return bool(select.select([self._input], [], [], 0)[0])

    def flush(self) -> None:
        if self.replies:
            self._output.write("\n".join(map(self._encode, self.replies)).encode() + b"\n")
            self._output.flush()
            self.replies.clear()
