"""An exception as a forfeit's note."""

import os
import traceback

from .._secrets import publishable

NOTE_CHARACTERS = 3600
PACKAGE = os.path.dirname(os.path.dirname(__file__))


def explain(error: BaseException) -> str:
    """A traceback that starts in the user's code, below a line that can stand for it."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(PACKAGE):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).strip()
    text = publishable(text)
    if len(text) > NOTE_CHARACTERS:
        text = f"{text[: NOTE_CHARACTERS // 2]}\n...\n{text[-NOTE_CHARACTERS // 2 :]}"
    if frames:
        headline = traceback.format_exception_only(error)[-1].strip().splitlines()[0]
        text = f"{publishable(headline)[:200]}\n{text}"
    return text
