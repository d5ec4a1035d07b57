"""Starting the server, and leaving nothing behind when it stops."""

import logging
import os
import signal
import socket
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from untaught.core.errors import OptionError
from untaught.playground.app import Playground
from untaught.playground.guard import Guard
from untaught.playground.workbench.results import AsTyped

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765
STOPPING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def serve(port: int | None, as_typed: AsTyped, *, open_browser: bool) -> None:
    """Serve until Ctrl-C, SIGTERM or the terminal closes."""
    with (
        listen(port) as listener,
        TemporaryDirectory(prefix="untaught-play-") as folder,
        closing(Playground(Path(folder), as_typed, is_stopping=lambda: server.should_exit)) as playground,
    ):
        guard = Guard(playground.app, port := listener.getsockname()[1])
        server = uvicorn.Server(
            uvicorn.Config(
                guard, lifespan="off", ws="none", proxy_headers=False, log_level="critical", timeout_graceful_shutdown=1
            )
        )
        logging.getLogger("asyncio").setLevel(logging.ERROR)  # it warns of each line sent after a page has hung up
        # uvicorn raises the signal again once it has stopped, which would end the process before the folder is deleted.
        for each in STOPPING_SIGNALS:
            signal.signal(each, server.handle_exit)
        address = f"http://{LOOPBACK}:{port}/"
        print(f"The playground is at {address}#key={guard.key}\nPress Ctrl-C to stop it.", flush=True)
        playground.warm_up()
        if open_browser:
            # Other users can read a browser's arguments, so these hold a ticket that works once, and not the key.
            Thread(target=webbrowser.open, args=[f"{address}#ticket={guard.issue_ticket()}"], daemon=True).start()
        server.run([listener])


def listen(port: int | None) -> socket.socket:
    """A socket on loopback. A port that was asked for must be free; otherwise any will do."""
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise OptionError(
            "Cannot listen on port {n}: {why}. Pass another {port}, or none.", n=port or 0, why=reason
        ) from None
