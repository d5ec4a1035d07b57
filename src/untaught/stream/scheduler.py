"""Joining the caller's Dask cluster. We start none, and listen on no port."""

from __future__ import annotations

import asyncio
import warnings
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from untaught.core.errors import InputError
from untaught.core.extras import require_extra
from untaught.core.messages import option
from untaught.core.wording import clipped

if TYPE_CHECKING:
    from distributed import Client

SECONDS_TO_ANSWER = 3.0

_SECONDS_TO_RECONNECT = 10.0


@contextmanager
def connect(address: str) -> Generator[Client]:
    """A client of the scheduler at `address`, whose workers all have this version of untaught."""
    require_extra("dask", option("scheduler"))
    from untaught.stream.workers import require_workers

    with _client(address) as client:
        require_workers(client, SECONDS_TO_ANSWER)
        _require_same_version(client)
        yield client


def _client(address: str) -> Client:
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    example = "Pass the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    if not address.rpartition(":")[2].isdigit():  # given none, Dask would start a cluster of its own
        raise InputError(f'"{clipped(address)}" is not the address of a scheduler. {example}')
    try:
        with ThreadPoolExecutor(1) as aside:  # in a notebook, this thread already runs an event loop
            aside.submit(asyncio.run, asyncio.wait_for(_greet(address), SECONDS_TO_ANSWER)).result()
    except Exception as error:  # whatever else listens there may answer anything
        raise InputError(f"No Dask scheduler answers at {clipped(address)}. {example}") from error
    with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
        return Client(address, timeout=_SECONDS_TO_RECONNECT, set_as_default=False)


async def _greet(address: str) -> None:
    """A client would wait for ever on a port that accepts it and says nothing, as a dashboard's does."""
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as server:
        if (await server.identity())["type"] != "Scheduler":
            raise ConnectionError(f"{address} is a worker")


def _require_same_version(client: Client) -> None:
    def installed() -> dict[str, str]:  # a local function travels whole, so it runs where untaught is missing
        from hashlib import sha256
        from importlib.util import find_spec
        from pathlib import Path

        import distributed

        versions = {"Dask": distributed.__version__}
        if (package := find_spec("untaught")) and package.origin:  # its source, as a checkout's version says little
            sources = sorted(path.read_text("utf-8") for path in Path(package.origin).parent.rglob("*.py"))
            versions["untaught"] = sha256("".join(sources).encode()).hexdigest()
        return versions

    ours = installed()
    for worker, theirs in client.run(installed).items():
        for name in ours:
            if theirs.get(name) != ours[name]:
                has = "has another version of" if name in theirs else "does not have"
                raise InputError(f"The worker at {worker} {has} {name}. Install this machine's on every worker.")
