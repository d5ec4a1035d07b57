"""A stock Firefox, driven through WebDriver BiDi. Playwright drives only a build of its own."""

import json
import shutil
import subprocess
from contextlib import closing, contextmanager
from itertools import count

import pytest

from tests.clusters import PATIENCE

LISTENING = "WebDriver BiDi listening on "
ONCE_DRAWN = "new Promise((done) => setInterval(() => document.body.dataset.ready && done(), 20))"


@contextmanager
def opened_in_firefox(path, profile):
    """Gives a function from JavaScript to its plain value. An error in the page fails the test."""
    websocket = pytest.importorskip("websocket")
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("Firefox is not installed")
    words = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line for line in firefox.stderr if line.startswith(LISTENING)).split()[-1]
            with closing(websocket.create_connection(f"{address}/session", PATIENCE, suppress_origin=True)) as socket:
                yield _opened(socket, path)
        finally:
            firefox.terminate()


def _opened(socket, path):
    numbers = count()

    def call(method, **params):
        socket.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
        while (answer := json.loads(socket.recv()))["type"] == "event":
            assert answer["params"]["level"] != "error", answer
        assert answer["type"] == "success", answer
        return answer["result"]

    def evaluate(expression):
        result = call("script.evaluate", expression=expression, target={"context": context}, awaitPromise=True)
        assert result["type"] == "success", result
        return result["result"].get("value")

    call("session.new", capabilities={})
    context = call("browsingContext.create", type="tab")["context"]
    call("session.subscribe", events=["log.entryAdded"], contexts=[context])
    call("browsingContext.navigate", context=context, url=path.as_uri(), wait="complete")
    evaluate(ONCE_DRAWN)
    return evaluate
