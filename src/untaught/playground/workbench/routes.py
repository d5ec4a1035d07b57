"""What the page can ask of the workbench. It speaks of steps by their ids, and never names a path."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from secrets import token_hex
from shutil import rmtree
from typing import Any

from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from untaught.core.errors import InputError, require_choice, require_count
from untaught.core.wording import listed
from untaught.playground import uploads
from untaught.playground.controls import FILES, LABELS, MODELS, READING, on_the_page
from untaught.playground.fields import Fields, chunks_of, read_fields
from untaught.playground.following import Tell, followed
from untaught.playground.workbench import results
from untaught.playground.workbench.bench import Bench, Do, Run
from untaught.playground.workbench.changes import OF_RESULTS, SETTINGS, with_file
from untaught.playground.workbench.contrasts import contrast_html
from untaught.playground.workbench.forms import form_html
from untaught.playground.workbench.plan import Plan
from untaught.playground.workbench.preview import preview
from untaught.playground.workbench.survey import refuse_database, survey
from untaught.playground.workbench.work import MOST_WEIGHT, Work
from untaught.playground.worker import Worker
from untaught.store.model_file import load

EXAMPLE = Path(__file__).parents[2] / "data" / "penguins.csv"


class Workbench:
    """`answers` go from a request's fields to JSON, and `endpoints` read and answer a request by themselves."""

    def __init__(self, folder: Path, as_typed: results.AsTyped, is_stopping: Callable[[], bool]) -> None:
        self._folder = folder
        self._as_typed = as_typed
        self._is_stopping = is_stopping
        self._bench = Bench()
        self.worker = Worker(warm_up=_warm_up)
        self._do: Do = partial(self.worker.run, tell=lambda _: None, should_stop=is_stopping)
        self.answers: dict[str, Callable[[Fields], Any]] = {
            "work/latest": self._latest,
            "work/step": lambda fields: self._step(fields.text("step")),
            "work/change": self._change,
            "work/command": lambda fields: {"command": results.command_for(*self._at(fields), as_typed)},
            "work/compare": self._compare,
            "work/preview": self._preview,
        }
        self.endpoints: dict[str, Callable[[Request], Awaitable[Response]]] = {
            "file": self._upload,
            "work/show": self._show,
            "work/download": self._download,
        }

    def _step(self, step: str) -> dict[str, Any]:
        work = self._bench.work(step)
        return {"step": step, "earlier": work.earlier, "deed": work.deed, "name": work.table.name}

    def _latest(self, fields: Fields) -> list[dict[str, str]]:
        return self._bench.latest(but=self._bench.work(fields.text("step")).table if fields.has("step") else None)

    def _at(self, fields: Fields, name: str = "step") -> tuple[Run, Work]:
        work = self._bench.work(fields.text(name))
        plan = self._bench.plan(work, self._do)
        if plan.lacking:
            raise InputError(_wanted(plan))
        return self._bench.run(plan, self._do), work

    async def _upload(self, request: Request) -> Response:
        """A file that is refused changes nothing."""
        asked = Fields(dict(request.query_params))
        use = require_choice("use", asked.given.get("use", "table"), ("table", *FILES))
        earlier = asked.text("step") if asked.has("step") or use != "table" else None
        before = self._bench.work(earlier) if earlier is not None else None
        chunks = chunks_of(request, uploads.MOST_BYTES, uploads.TOO_LARGE)
        path = await uploads.store(self._folder, asked.given.get("name", ""), chunks)
        try:
            await run_in_threadpool(self._do, partial(_check, use, path))
            work = with_file(before, use, path)
            found = await run_in_threadpool(self._bench.survey, work, self._do)
        except BaseException:
            uploads.discard(path)
            raise
        if use == "table" and found.problem and not (found.columns or asked.has("anyway")):
            uploads.discard(path)
            may_mend = len(found.sheets) > 1 or any(f'"{label}' in found.problem for label in READING.values())
            return JSONResponse({"refusal": found.problem, "may_mend": may_mend})
        return JSONResponse(self._step(self._bench.add(work, earlier)))

    def _change(self, fields: Fields) -> dict[str, Any]:
        """A change of a form, or one that speaks of the result of the step that is `shown`."""
        earlier: str | None = fields.text("step")
        work = self._bench.work(fields.text("step"))
        kind = require_choice("kind", fields.text("kind"), [*SETTINGS, *OF_RESULTS])
        if kind in SETTINGS:
            changed = SETTINGS[kind](work, fields)
        else:
            changed = OF_RESULTS[kind](work, self._at(fields, "shown")[0], fields)
        if kind == "name" and changed.deed == work.deed:  # the letters of one name are one step
            earlier = work.earlier
        return self._step(self._bench.add(changed, earlier))

    async def _show(self, request: Request) -> Response:
        work = self._bench.work((await read_fields(request)).text("step"))
        return followed(partial(self._tell_all, work), self._is_stopping)

    def _tell_all(self, work: Work, tell: Tell, should_stop: Callable[[], bool]) -> None:
        """The form first, as it may mend a run that fails."""
        do = partial(self.worker.run, tell=tell, should_stop=should_stop)
        found = self._bench.survey(work, do)
        plan = Plan.of(work, found)
        about = {"subject": plan.subject, "wanted": _wanted(plan), "is_workbook": bool(found.sheets)}
        tell({"form": form_html(work, found, plan), **about})
        if plan.lacking:
            if found.problem:
                raise InputError(found.problem)
            return
        run = self._bench.run(plan, do)
        columns = on_the_page(self._bench.run(replace(plan, edits=()), do).result.columns)
        tell({"form": form_html(work, found, plan, columns), "result": results.result_view(run, work, self._as_typed)})

    def _compare(self, fields: Fields) -> dict[str, str]:
        run, _ = self._at(fields, "shown")
        if fields.has("rows"):
            most = run.result.n_rows
            sides = [sorted({require_count("A row", row, most=most) for row in fields.items("rows", most)})]
        else:
            sides = run.slices.checked(fields.texts("slices", 2))
        return {"html": contrast_html(run, self._bench.work(fields.text("step")), sides)}

    def _preview(self, fields: Fields) -> dict[str, Any]:
        run, _ = self._at(fields)
        weights = {**run.plan.values.get("weights", {}), fields.text("name"): fields.number("value", 0, MOST_WEIGHT)}
        return preview(run, weights)

    async def _download(self, request: Request) -> Response:
        fields = await read_fields(request)
        folder = self._folder / token_hex(16)

        def write() -> Path:
            writers = results.downloads(results.as_written(*self._at(fields), self._as_typed))
            name = require_choice("file", fields.text("file"), writers)
            folder.mkdir()
            writers[name](folder / name)
            return folder / name

        path = await run_in_threadpool(write)
        return FileResponse(path, media_type="application/octet-stream", background=BackgroundTask(rmtree, folder))


def _warm_up() -> None:
    Plan.of(Work(EXAMPLE, ""), survey(EXAMPLE, {})).last_call().run()


def _check(use: str, path: Path) -> None:
    load(path) if use in MODELS else refuse_database(path)


def _wanted(plan: Plan) -> str:
    labels = [f'"{LABELS[name]}"' for name in plan.lacking]
    return f"Choose {listed(labels)} to begin." if labels else ""
