"""Running the app, until he quits it or presses Ctrl+C."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import uvicorn

from counterplay.app.desk import Desk
from counterplay.app.pages import load_templates
from counterplay.app.site import SCREENS, screen_called, site
from counterplay.companion.following import Follower

_SETTLING_SECONDS = 1
_QUITTING_SECONDS = 5
"""Left to itself, Uvicorn would wait for ever for a request that is only half sent."""


def serve(desk: Desk, listener: socket.socket) -> None:
    with closing(desk), ThreadPoolExecutor(1, "screens") as worker, suppress(KeyboardInterrupt):
        app = site(desk, listener.getsockname()[1], worker)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=_QUITTING_SECONDS,
        )
        server = uvicorn.Server(config)
        desk.quit = lambda: setattr(server, "should_exit", True)
        desk.follower.start()
        threading.Thread(target=_warm_up, args=[desk.follower], daemon=True).start()
        server.run([listener])


def _warm_up(follower: Follower) -> None:
    """While he reads the first screen, load what the others need. In a game he cannot wait for it."""
    time.sleep(_SETTLING_SECONDS)
    while follower.is_alive() and not follower.has_looked:
        time.sleep(_SETTLING_SECONDS)
    if follower.is_alive():
        for screen in SCREENS.values():
            screen_called(screen)
        load_templates()
        from counterplay.companion.rehearsal import rehearse  # It brings Arrow and Numba.

        rehearse()
