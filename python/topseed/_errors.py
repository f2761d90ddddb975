"""The package's exceptions."""


class Error(Exception):
    """A job could not be done. The message says why, and what to do."""


class VersionError(Error):
    """An agent from git would not play as it did at its commit, so its game can't count."""
