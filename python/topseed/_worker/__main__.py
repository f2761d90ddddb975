"""Starts the process that the first argument names."""

import sys

from . import bot, host, supervisor

match sys.argv[1:]:
    case ["bot", agent]:
        bot.serve(agent)
    case ["host", game, *_]:
        sys.exit(supervisor.supervise(game))
    case ["supervised", game, status]:
        host.serve(game, status)
    case _:
        sys.exit("topseed starts its workers itself; call topseed.run")
