"""The `topseed` command."""

import os
import signal
import sys
import sysconfig

from . import _native


def main() -> None:
    # The command handles Ctrl-C itself, and Python would add a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # `submit` starts the program again, which `python -m topseed` can't be by one path.
    script = os.path.join(sysconfig.get_path("scripts"), "topseed")
    program = script if __name__ == "__main__" else sys.argv[0]
    sys.exit(_native.main([program, *sys.argv[1:]]))


if __name__ == "__main__":
    main()
