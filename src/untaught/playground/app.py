"""The routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from secrets import token_hex
from shutil import rmtree
from threading import Event
from typing import Any

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from untaught.core.errors import InputError, LimitError, require_choice
from untaught.core.pool import threads
from untaught.playground import archery, choices, shapes, uploads
from untaught.playground.choices import Choices
from untaught.playground.fields import Fields, chunks_of, read_fields
from untaught.playground.own_file import EXAMPLE, AsTyped, Explored, Refusal, explore_upload
from untaught.playground.views import as_json, render
from untaught.playground.warming import Warming
from untaught.playground.watching import News, Stopped, message_for
from untaught.playground.worker import Worker
from untaught.report.charts.style import GREY, INK, PALETTE
from untaught.report.page import plotly_script
from untaught.tables.wishes import ROLES

Endpoint = Callable[[Request], Awaitable[Response]]

DOWNLOADS = {"report.html": "Report", "rows.csv": "Rows", "model.untaught": "Model"}
# another page may still show an earlier run
MOST_RUNS_KEPT = 3
SMALL_RUN_BYTES = 50_000_000


class Playground:
    """The app, and all that it holds. Uploads go in `folder`, which the caller deletes."""

    def __init__(self, folder: Path, as_typed: AsTyped, is_stopping: Callable[[], bool]) -> None:
        self._folder = folder
        self._as_typed = as_typed
        self._is_stopping = is_stopping
        self._uploads = uploads.Uploads(folder)
        self._runs: dict[str, Explored] = {}
        self._worker = Worker(warm_up=partial(explore_upload, EXAMPLE, Choices()))
        self._warming = Warming(then=self._worker.start)
        answers = {
            "status": lambda _: self._warming.status(),
            "range": archery.show_field,
            "range/verdict": archery.judge_field,
            "range/elbow": archery.draw_elbow,
            "shape": shapes.draw_shape,
            "shape/groups": shapes.group_points,
            "shape/verdicts": shapes.judge_points,
            "file/preview": lambda fields: self._run(fields).preview(fields),
            "file/names": lambda fields: {
                "command": self._run(fields).named(fields, self._as_typed).findings.command_line
            },
        }
        endpoints: dict[str, Endpoint] = {name: partial(_answer, work) for name, work in answers.items()}
        endpoints |= {"file": self._upload, "file/explore": self._explore, "file/download": self._download}
        self.app = Starlette(
            routes=[
                Route("/", lambda _: HTMLResponse(_page())),
                Route("/static/plotly.js", lambda _: Response(plotly_script(), media_type="text/javascript")),
                Route("/static/penguins.csv", lambda _: FileResponse(EXAMPLE)),
                Mount("/static", StaticFiles(packages=[("untaught.playground", "static")])),
                *(Route(f"/api/{name}", partial(_plainly, each), methods=["POST"]) for name, each in endpoints.items()),
            ]
        )

    def warm_up(self) -> None:
        """Load the kernels in the background, compiling them on a first run."""
        self._warming.start()

    def close(self) -> None:
        """Stop all work."""
        self._warming.stop()
        self._worker.close()

    async def _upload(self, request: Request) -> Response:
        chunks = chunks_of(request, uploads.MOST_BYTES, uploads.TOO_LARGE)
        table = await self._uploads.add(request.query_params.get("name", ""), chunks)
        return _json({"table": table, "name": self._uploads.path(table).name})

    async def _explore(self, request: Request) -> Response:
        fields = await read_fields(request)
        job = partial(explore_upload, self._uploads.path(fields.text("table")), Choices.of(fields))
        earlier = self._runs.get(fields.text("run")) if fields.has("run") else None
        return StreamingResponse(self._follow(job, earlier), media_type="application/x-ndjson")

    async def _follow(self, job: Callable[[], Explored | Refusal], earlier: Explored | None) -> AsyncIterator[str]:
        """A line of JSON for each piece of news, and then the answer. Hanging up stops the job."""
        loop = asyncio.get_running_loop()
        lines = asyncio.Queue[str]()
        hung_up = Event()

        def tell(news: News) -> None:
            loop.call_soon_threadsafe(lines.put_nowait, as_json(news) + "\n")

        def work() -> None:
            try:
                tell(self._keep(self._worker.run(job, tell, lambda: hung_up.is_set() or self._is_stopping()), earlier))
            except Exception as error:
                tell({"error": message_for(error)})
            except Stopped:
                tell({"error": "The playground was stopped."})

        loop.run_in_executor(None, work).add_done_callback(lambda _: lines.put_nowait(""))
        try:
            while line := await lines.get():
                yield line
        finally:
            hung_up.set()

    def _keep(self, outcome: Explored | Refusal, earlier: Explored | None) -> News:
        if isinstance(outcome, Refusal):
            return outcome.view()
        small = [(run, kept) for run, kept in self._runs.items() if kept.result.rows.estimated_size() < SMALL_RUN_BYTES]
        self._runs = dict([*small, (run := token_hex(16), outcome)][-MOST_RUNS_KEPT:])
        return {"run": run, **outcome.view(earlier, self._as_typed)}

    async def _download(self, request: Request) -> Response:
        fields = await read_fields(request)
        folder = self._folder / token_hex(16)
        require_choice("file", name := fields.text("file"), DOWNLOADS)
        try:
            await run_in_threadpool(lambda: self._run(fields).named(fields, self._as_typed).save(folder))
        except InputError as error:
            raise InputError(message_for(error).replace(str(folder), "the temporary folder")) from None
        return FileResponse(
            folder / name, media_type="application/octet-stream", background=BackgroundTask(rmtree, folder)
        )

    def _run(self, fields: Fields) -> Explored:
        with suppress(KeyError):
            return self._runs[fields.text("run")]
        raise InputError("The playground no longer holds that result. Choose the file again.")


def _page() -> str:
    settings = {
        "colours": {"palette": PALETTE, "grey": GREY, "ink": INK},
        "field": archery.FIELD,
        "arrows": {"most": archery.MOST_ARROWS},
        "points": {"fewest": shapes.FEWEST_POINTS, "most": shapes.MOST_POINTS},
        "upload": {"most": uploads.MOST_BYTES, "refusal": uploads.TOO_LARGE},
    }
    limits = {"archery": archery, "shapes": shapes, "choices": choices}
    return render("playground.html", settings=settings, roles=ROLES, downloads=DOWNLOADS, **limits)


async def _answer(work: Callable[[Fields], Any], request: Request) -> Response:
    with threads(1):  # the work is small, and the browser needs the other cores
        return _json(await run_in_threadpool(work, await read_fields(request)))


async def _plainly(endpoint: Endpoint, request: Request) -> Response:
    try:
        return await endpoint(request)
    except Exception as error:
        status = 413 if isinstance(error, LimitError) else 400 if isinstance(error, InputError) else 500
        return _json({"error": message_for(error)}, status)


def _json(value: Any, status: int = 200) -> Response:
    return Response(as_json(value), status, media_type="application/json")
