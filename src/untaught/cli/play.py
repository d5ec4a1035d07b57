"""`untaught play`."""

from dataclasses import dataclass
from typing import Annotated, Any

from untaught.cli.flags import as_typed
from untaught.commands.options.declaration import Options, count, switch

LAST_PORT = 65535


@dataclass(frozen=True, kw_only=True)
class PlayOptions(Options):
    """Try it out in your browser, on this machine."""

    port: Annotated[int | None, count("Where to listen. Default: 8765, or any free port.", 0, LAST_PORT)] = None
    no_browser: Annotated[bool, switch("Only print the address.")] = False


def play(values: dict[str, Any]) -> None:
    """Serve the playground until Ctrl-C."""
    from untaught.playground.serve import serve

    options = PlayOptions(**values)
    serve(options.port, as_typed, open_browser=not options.no_browser)
