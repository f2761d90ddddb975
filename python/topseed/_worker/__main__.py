"""Starts the process that the first argument names. Each imports only what it needs."""

import os
import sys

from . import relay

match sys.argv[1:]:
    case ["bot" | "host" as role, name, *_] if os.path.exists(relay.ADDRESS):
        relay.serve(role, name)
    case ["bot", agent]:
        from . import bot

        bot.serve(agent)
    case ["host", game, *_]:
        from . import supervisor

        sys.exit(supervisor.supervise(game))
    case ["supervised", game, status]:
        from . import host

        host.serve(game, status)
    case _:
        sys.exit("topseed starts its workers itself; call topseed.run")
