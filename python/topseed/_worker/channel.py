"""A worker's pipes to topseed."""

import json
import os
import sys
from collections import deque
from typing import Any

Message = dict[str, Any]
# Stands between replies while they are encoded. No reply has such a list.
LINE_END: list[Any] = [[[[]]], ""]


def take_pipes() -> tuple[int, int]:
    """This process's input and output, which prints and `input` can then no longer reach."""
    pipes = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


class Channel:
    """JSON lines, read and written many at a time."""

    bytes_read = 0
    """The bytes of all the requests so far. A process has one channel."""

    def __init__(self) -> None:
        self._input, output = take_pipes()
        self._output = os.fdopen(output, "wb")
        self._encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        self.requests: deque[Message] = deque()
        """Requests that have been read, and not yet taken."""
        self.replies: list[Message] = []
        """Replies that `flush` will send."""
        self.partial_line = b""

    def read(self) -> bool:
        """Waits for more input. False if it has closed."""
        data = os.read(self._input, 1 << 16)
        Channel.bytes_read += len(data)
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
            # One call to the encoder takes half the time of one for each reply.
            spaced = [part for reply in self.replies for part in (reply, LINE_END)]
            text = self._encode(spaced)[1:-1] + ","
            self._output.write(text.replace(f",{self._encode(LINE_END)},", "\n").encode())
            self._output.flush()
            self.replies.clear()
