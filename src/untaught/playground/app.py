"""The routes."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from untaught.core.errors import InputError, LimitError
from untaught.core.pool import threads
from untaught.playground import archery, shapes, uploads
from untaught.playground.fields import Fields, read_fields
from untaught.playground.views import as_json, render
from untaught.playground.warming import Warming
from untaught.playground.watching import Stopped, message_for
from untaught.playground.workbench.results import AsTyped
from untaught.playground.workbench.routes import EXAMPLE, Workbench
from untaught.report.charts.style import GREY, INK, PALETTE
from untaught.report.page import plotly_script

Endpoint = Callable[[Request], Awaitable[Response]]


class Playground:
    """The app, and all that it holds. Uploads go in `folder`, which the caller deletes."""

    def __init__(self, folder: Path, as_typed: AsTyped, is_stopping: Callable[[], bool]) -> None:
        self._workbench = Workbench(folder, as_typed, is_stopping)
        self._warming = Warming(then=self._workbench.worker.start)
        answers = {
            "status": lambda _: self._warming.status(),
            "range": archery.show_field,
            "range/verdict": archery.judge_field,
            "range/elbow": archery.draw_elbow,
            "shape": shapes.draw_shape,
            "shape/groups": shapes.group_points,
            "shape/verdicts": shapes.judge_points,
            **self._workbench.answers,
        }
        endpoints = {name: partial(_answer, work) for name, work in answers.items()} | self._workbench.endpoints
        self.app = Starlette(
            routes=[
                Route("/", lambda _: HTMLResponse(_page())),
                Route("/static/plotly.js", lambda _: Response(plotly_script(), media_type="text/javascript")),
                Route(
                    "/static/report.js", lambda _: Response(render("workbench/report.js"), media_type="text/javascript")
                ),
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
        self._workbench.worker.close()


def _page() -> str:
    settings = {
        "colours": {"palette": PALETTE, "grey": GREY, "ink": INK},
        "field": archery.FIELD,
        "arrows": {"most": archery.MOST_ARROWS},
        "points": {"fewest": shapes.FEWEST_POINTS, "most": shapes.MOST_POINTS},
        "upload": {"most": uploads.MOST_BYTES, "refusal": uploads.TOO_LARGE},
    }
    return render("playground.html", settings=settings, archery=archery, shapes=shapes)


async def _answer(work: Callable[[Fields], Any], request: Request) -> Response:
    with threads(1):  # the work is small, and the browser needs the other cores
        return _json(await run_in_threadpool(work, await read_fields(request)))


async def _plainly(endpoint: Endpoint, request: Request) -> Response:
    try:
        return await endpoint(request)
    except (Exception, Stopped) as error:
        status = 413 if isinstance(error, LimitError) else 400 if isinstance(error, InputError) else 500
        return _json({"error": message_for(error)}, status)


def _json(value: Any, status: int = 200) -> Response:
    return Response(as_json(value), status, media_type="application/json")
