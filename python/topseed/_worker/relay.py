"""Under `debug=True`, a worker only passes topseed's requests to the caller, and its replies back."""

import sys

ADDRESS = "debug.txt"


def serve(role: str, name: str) -> None:
    from multiprocessing.connection import Client

    with open(ADDRESS, encoding="utf-8") as file:
        address, key = file.read().splitlines()
    with Client(address, authkey=key.encode()) as caller:
        caller.send((role, name))
        for line in sys.stdin.buffer:
            caller.send_bytes(line)
            sys.stdout.buffer.write(caller.recv_bytes())
            sys.stdout.buffer.flush()
