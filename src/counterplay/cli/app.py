"""`counterplay app`."""

import signal
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

from cyclopts import Parameter, validators

from counterplay.app.desk import Desk
from counterplay.app.instance import AlreadyRunning, address_of, claim
from counterplay.app.server import serve
from counterplay.cli.library_options import LibraryFolder
from counterplay.cli.terminal import complain
from counterplay.companion.following import follow


def app(
    *folders: Path,
    library: LibraryFolder = None,
    port: Annotated[int | None, Parameter(validator=validators.Number(gte=0, lte=65535))] = None,
    no_browser: bool = False,
) -> None:
    """Open the app in your browser: your games, your opponents, a scout pad, a drill and an overlay.

    Parameters
    ----------
    folders
        Replay folders to follow, from now on. By default, the game's own.
    port
        By default 8642, or a free one if that is taken. 0 is any free one.
    no_browser
        Only print the address.
    """

    def announce(address: str) -> Thread:
        print(address, flush=True)
        # Some browsers return only when they are closed.
        opening = Thread(target=None if no_browser else webbrowser.open, args=[address], daemon=True)
        opening.start()
        return opening

    desk = Desk(library)
    if folders:
        follow(desk.own, folders)
    try:
        with claim(desk.own.path, port) as listener:
            # Uvicorn stops and then raises the signal again, which would leave our temporary files behind.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            announce(address_of(listener))
            serve(desk, listener)
    except AlreadyRunning as running:
        announce(running.address).join()
        complain("the app was already running on this library, so that one is opened")
