"""One app for each library, on a port of this computer's own."""

import errno
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from counterplay.errors import InputError
from counterplay.files import write_atomically, writing

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
"""Always the same where it is free, so that a bookmark and a caster's browser source keep working."""
_PATIENCE_SECONDS = 10


class AlreadyRunning(Exception):
    def __init__(self, address: str) -> None:
        self.address = address


def address_of(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/"


@contextmanager
def claim(library: Path, port: int | None) -> Iterator[socket.socket]:
    """Listen for a library's app, or raise `AlreadyRunning`. The system frees the claim of a killed one."""
    note = library / ".app-address"
    with ExitStack() as stack:
        with writing(library):
            library.mkdir(parents=True, exist_ok=True)
            try:
                # Whoever starts holds the first lock until the note is true, so that no stale one is read.
                with FileLock(library / ".app-starting", timeout=_PATIENCE_SECONDS):
                    try:
                        stack.enter_context(FileLock(library / ".app-running", timeout=0))
                    except Timeout:
                        raise AlreadyRunning(note.read_text("utf-8")) from None
                    listener = stack.enter_context(_listen(port))
                    # asyncio does this only for sockets of its own making. Without it, answers wait 40 ms.
                    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    write_atomically(note, address_of(listener))
            except Timeout:
                raise InputError(f"{library}: another app is stuck in starting on it") from None
        yield listener


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        why = "is taken by another program" if error.errno == errno.EADDRINUSE else "may not be used"
        raise InputError(f"port {port} {why}: give --port another, or leave it out") from error
