"""The package's one exception."""


class Error(Exception):
    """A job could not be done. The message says why, and what to do."""
