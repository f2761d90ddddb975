"""The processes in which commands and agents run.

`command` runs `topseed` for a caller, and starts the others in the session's folder. A Python game
is played by a `host`, under a `supervisor`. In a built-in game, each agent is a `bot`. An agent from
git is a `version`, and under `debug=True` a `relay` hands the work back to the caller.
"""
