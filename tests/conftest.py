import os
import shutil
import signal
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import untaught
from tests import databases
from tests.clusters import PATIENCE, running_cluster
from untaught.cli.main import main
from untaught.cli.progress import COMPILING

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with Ctrl-C ignored


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets."""
    if not (folder := os.getenv("UNTAUGHT_DATA")):
        pytest.skip("UNTAUGHT_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def penguins():
    """The bundled file."""
    return Path(untaught.__file__).parent / "data" / "penguins.csv"


@pytest.fixture
def streaming(monkeypatch):
    """`with streaming():` makes any file of more than `sample` rows a large one, in pieces of `piece` bytes."""

    @contextmanager
    def lowered(sample=1500, piece=40_000):
        with monkeypatch.context() as patch:
            for name, value in {"LARGE_BYTES": 1, "SAMPLE_ROWS": sample, "PIECE_BYTES": piece}.items():
                patch.setattr(f"untaught.tables.limits.{name}", value)
            patch.setattr("untaught.tables.limits.TOP_BYTES", 8000)
            yield

    return lowered


@dataclass
class Ran:
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `untaught ...` in an empty folder. The status must be `expect`."""
    monkeypatch.chdir(tmp_path)

    def run(*words, expect=0):
        with pytest.raises(SystemExit) as exit_:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert exit_.value.code == expect, err
        return Ran(out, err.replace(COMPILING + "\n", ""))

    return run


@pytest.fixture(scope="session")
def servers():
    """By dialect, a PostgreSQL and a MariaDB on loopback, each started when it is first asked for."""
    with ExitStack() as stack:
        yield cache(lambda dialect: stack.enter_context(databases.server(dialect)))


@pytest.fixture(params=databases.DIALECTS)
def database(request, servers, tmp_path):
    """An empty database of each kind."""
    return databases.empty(request.param, servers, tmp_path)


@pytest.fixture(scope="session")
def shared_cluster():
    pytest.importorskip("distributed")
    with running_cluster() as running:
        yield running


@pytest.fixture
def cluster(shared_cluster, monkeypatch):
    """A Dask scheduler and two worker processes. Its `client` is not Dask's default."""
    monkeypatch.setattr("untaught.stream.scheduler.SECONDS_TO_ANSWER", PATIENCE)
    return shared_cluster


@pytest.fixture(scope="session")
def chromium():
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(chromium):
    """Opens a report once it is drawn. The test fails on a console error, a dialog, or a request for anything else."""
    page, faults = chromium.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_(path, width=1200):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(Path(path).resolve().as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_
    page.close()
    assert faults == []


def pytest_collection_modifyitems(items):
    """One of scikit-learn's checks is for the array API, which we do not claim. It would only skip."""
    items[:] = [item for item in items if "check_array_api_input" not in item.name]
