"""The processes in which agents run. The `topseed` command starts them, in a job's folder.

A Python game is played by a `host`, under a `supervisor`. In a built-in game, each agent is a `bot`.
"""
