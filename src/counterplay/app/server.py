"""Running the app, until he quits it or presses Ctrl+C."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import uvicorn

from counterplay.app.desk import Desk
from counterplay.app.site import SCREENS, screen_called, site
from counterplay.broodwar.forecasting import load_model

_SETTLING_SECONDS = 1.5


def serve(desk: Desk, listener: socket.socket) -> None:
    with closing(desk), ThreadPoolExecutor(1, "screens") as worker, suppress(KeyboardInterrupt):
        app = site(desk, listener.getsockname()[1], worker)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        server = uvicorn.Server(config)
        desk.quit = lambda: setattr(server, "should_exit", True)
        desk.follower.start()
        warming = threading.Timer(_SETTLING_SECONDS, warm_up)
        warming.daemon = True
        warming.start()
        server.run([listener])


def warm_up() -> None:
    """While he reads the first screen, load what the others need. In a game he cannot wait for it."""
    for screen in SCREENS.values():
        screen_called(screen)
    model = load_model()
    for faction in model.factions:
        model.forecaster(faction).compile()
