import asyncio
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.playground.running import playing
from untaught.core.errors import LimitError
from untaught.playground import serve, uploads

WORK = [f"work/{name}" for name in ("step", "change", "show", "command", "compare", "preview", "download")]
RANGE = {
    "shots": [{"direction": 0, "tension": 50, "count": 9}],
    "direction": 0,
    "tension": 50,
    "together": 0,
    "seed": 0,
}


def test_the_page_cannot_be_framed_and_loads_nothing_from_elsewhere(server):
    response = server.client.get("/", headers={"Authorization": ""})
    assert response.status_code == 200
    assert server.address.partition("=")[2] not in response.text
    assert response.headers["x-frame-options"] == "DENY"
    assert {"default-src 'none'", "frame-ancestors 'none'"} < {*response.headers["content-security-policy"].split("; ")}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "example.test:PORT", "Origin": "http://example.test:PORT"},
        {"Host": "127.0.0.1.example.test:PORT"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_pages_are_refused_even_with_the_key(server, headers):
    headers = {name: value.replace("PORT", server.origin.rpartition(":")[2]) for name, value in headers.items()}
    assert server.client.get("/", headers=headers).status_code == 403
    for path in ("status", "file", "work/latest", *WORK):
        assert server.client.post(f"/api/{path}", json={}, headers=headers).status_code == 403


@pytest.mark.parametrize("path", ["status", "range", "file", "enter", "work/latest", *WORK])
@pytest.mark.parametrize("given", [b"", b"Bearer", b"Bearer wrong", b"Bearer \xe9"])
def test_other_users_lack_the_key(server, path, given):
    assert server.client.post(f"/api/{path}", json={}, headers={"Authorization": given}).status_code == 403


def test_localhost_is_the_same_server(server):
    host = server.origin.replace("http://127.0.0.1", "localhost")
    assert server.client.post("/api/status", json={}, headers={"Host": host, "Origin": f"http://{host}"}).is_success


def test_it_listens_on_loopback_alone_and_keeps_its_folder_private(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
    assert [folder.stat().st_mode & 0o777 for folder in server.temporary.glob("untaught-play-*")] == [0o700]


def test_only_the_static_folder_is_served(server):
    assert server.client.get("/static/%2e%2e/guard.py").status_code == 404


@pytest.mark.parametrize("path", ["range", "range/verdict", "shape", "shape/verdicts", *WORK])
@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"{}", b"\xff", b"[" * 100_000, b'{"run": "\\ud800"}'], ids=len)
def test_a_malformed_request_gets_a_plain_message(server, path, body):
    response = server.client.post(f"/api/{path}", content=body)
    assert response.status_code == 400
    assert 10 < len(response.json()["error"]) < 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": 0}, "k must be a whole number of at least 1"),
        ({"k": 9}, "k must be at most 8"),
        ({"k": "3"}, "k must be a whole number"),
        ({"together": 10**400}, "together must be a number from 0 to 100"),
        ({"shots": [7]}, "Each of shots must be a JSON object"),
        ({"shots": [{"direction": 0, "tension": 0, "count": 2000}] * 2}, "The field holds 2,000 arrows"),
        ({"shots": [], "k": 3}, "takes at least 3 arrows"),
    ],
)
def test_a_wrong_field_is_named(server, change, message):
    assert message in server.ask("range", 400, **RANGE | change)["error"]


@pytest.mark.parametrize("path", ["range", "work/latest", *WORK])
def test_a_request_has_a_size_limit(server, path):
    assert server.client.post(f"/api/{path}", content=b" " * 1_000_001).status_code == 413


def test_an_upload_of_unannounced_length_is_cut_off_at_the_limit(server):
    before = server.files()
    endless = (b"1,2\n" * 250_000 for _ in range(uploads.MOST_BYTES // 10**6 + 1))
    response = server.client.post("/api/file?name=big.csv", content=endless)
    assert (response.status_code, response.json()) == (413, {"error": uploads.TOO_LARGE})
    assert server.files() == before


@pytest.mark.parametrize("name", ["../../up.csv", "C:\\a\\b.csv", "", "..", "a\0b\n.csv", "é" * 300, "-k", "*[a]?.csv"])
def test_an_odd_file_name_stays_inside_the_folder(server, name):
    before = set(server.files())
    server.upload(b"a,b\n1,2\n", name)
    (stored,) = set(server.files()) - before
    assert stored.parents[1].name.startswith("untaught-play-")
    assert stored.read_bytes() == b"a,b\n1,2\n"


def test_a_full_folder_refuses_a_file_and_drops_none(tmp_path, monkeypatch):
    async def chunks():
        yield b"a,b\n1,2\n"

    monkeypatch.setattr(uploads, "MOST_BYTES_IN_ALL", 8)
    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop running in this one
        kept = thread.submit(asyncio.run, uploads.store(tmp_path, "a.csv", chunks())).result()
        with pytest.raises(LimitError, match="start it again"):
            thread.submit(asyncio.run, uploads.store(tmp_path, "b.csv", chunks())).result()
    assert list(tmp_path.glob("*/*")) == [kept]


def test_a_busy_port_that_was_asked_for_is_an_error(command):
    with socket.create_server(("127.0.0.1", 0)) as held:
        error = command("play", "--port", port := held.getsockname()[1], "--no-browser", expect=2).err
    assert f"Cannot listen on port {port}: Address already in use. Pass another --port" in error


def test_a_busy_default_port_gives_way_to_a_free_one(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as held:
        monkeypatch.setattr(serve, "USUAL_PORT", held.getsockname()[1])
        with serve.listen(None) as other:
            assert other.getsockname() != held.getsockname()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda stop: stop.name)
def test_stopping_in_the_middle_of_a_run_leaves_no_file_and_no_process(tmp_path, penguins, stop):
    with playing(tmp_path) as running:
        step = running.upload(penguins.read_bytes())
        with running.client.stream("POST", "/api/work/show", json={"step": step}) as response:
            next(lines := response.iter_lines())
            children = psutil.Process(running.process.pid).children()
            assert running.files()
            for process in [running.process, *(children if stop == signal.SIGINT else [])]:  # as a terminal does
                process.send_signal(stop)
            list(lines)
        assert running.process.wait(60) == 0
    assert list(tmp_path.iterdir()) == []
    deadline = time.monotonic() + 30
    while any(map(is_running, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_browser_is_opened_with_a_ticket_that_works_once(tmp_path):
    browser, told = tmp_path / "browser", tmp_path / "address"
    browser.write_text(f"#!{sys.executable}\nimport os, sys\nos.symlink(sys.argv[1], {str(told)!r})\n")
    browser.chmod(0o700)
    with playing(tmp_path, ["--port", "0"], BROWSER=str(browser)) as running:
        for _ in range(600):
            time.sleep(0 if told.is_symlink() else 0.1)
        ticket, key = str(told.readlink()).partition("#ticket=")[2], running.address.partition("#key=")[2]
        assert ticket != key
        with httpx.Client(
            base_url=running.origin, headers={"Authorization": f"Bearer {ticket}"}, trust_env=False
        ) as new:
            assert new.post("/api/status", json={}).status_code == 403
            assert new.get("/api/enter").json() == {"key": key}
            assert new.get("/api/enter").status_code == 403
