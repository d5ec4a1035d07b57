"""`untaught play` as a process of its own, for tests, benchmarks and the docs' picture."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.tether import tethered


@dataclass
class Running:
    process: subprocess.Popen
    address: str  # as printed, with the key
    origin: str
    client: httpx.Client
    temporary: Path

    def ask(self, path, expect=200, **fields):
        response = self.client.post(f"/api/{path}", json=fields)
        assert response.status_code == expect, response.text
        return response.json()

    def send(self, content, name="table.csv", **query):
        return self.client.post("/api/file", params={"name": name, **query}, content=content)

    def upload(self, content, name="table.csv", **query):
        """The step that the file begins."""
        return self.send(content, name, **query).json()["step"]

    def change(self, step, kind, name, value, **more):
        """The next step."""
        return self.ask("work/change", step=step, shown=step, kind=kind, name=name, value=value, **more)["step"]

    def show(self, step):
        """All lines of the answer, as one."""
        lines = self.client.post("/api/work/show", json={"step": step}).text.splitlines()
        return {key: value for line in lines for key, value in json.loads(line).items()}

    def files(self):
        return [path for path in self.temporary.rglob("*") if path.is_file()]


@contextmanager
def playing(temporary, words=("--no-browser", "--port", "0"), **settings):
    env, pipes = (
        os.environ | {"TMPDIR": str(temporary), **settings},
        dict.fromkeys(("stdout", "stderr"), subprocess.PIPE),
    )
    with tethered("untaught", "play", *words, env=env, text=True, **pipes) as process:
        try:
            found = re.search(r"(http://127\.0\.0\.1:\d+)/#key=(\S+)", process.stdout.readline())
            assert found, process.stderr.read()
            headers = {"Authorization": f"Bearer {found[2]}"}
            with httpx.Client(base_url=found[1], headers=headers, timeout=240, trust_env=False) as client:
                yield Running(process, found[0], found[1], client, Path(temporary))
        finally:
            process.terminate()
            errors = process.communicate()[1]
    assert errors == "", errors
