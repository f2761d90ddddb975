"""Starts the process that the first argument names."""

import sys

from . import bot, host, supervisor

match sys.argv[1:]:
    case ["bot", agent]:
        bot.serve(agent)
    case ["host", *_]:
        sys.exit(supervisor.supervise())
    case ["supervised", status]:
        host.serve(status)
    case _:
        sys.exit("topseed starts its workers itself; call topseed.run")
