"""For tests that start a server: its program, a port on loopback, and waiting for it."""

import os
import shutil
import socket
import time

from tests.conftest import skip_unless

PATIENCE = 120
HOST = "127.0.0.1"


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


def program(name):
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    skip_unless(path, f"needs {name}, which ./run test installs")
    return path


def reserve_port():
    """A socket that never listens. Its port refuses connections while the server is down, and no
    other program is given it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, 0))
    return holder
