"""An answer that arrives line by line, as long work goes on."""

import asyncio
from collections.abc import AsyncIterator, Callable
from threading import Event

from starlette.responses import StreamingResponse

from untaught.playground.views import as_json
from untaught.playground.watching import News, Stopped, message_for

Tell = Callable[[News], None]


def followed(task: Callable[[Tell, Callable[[], bool]], None], is_stopping: Callable[[], bool]) -> StreamingResponse:
    """A line of JSON for each piece of news of `task(tell, should_stop)`, or its error. Hanging up stops it."""

    async def follow() -> AsyncIterator[str]:
        loop = asyncio.get_running_loop()
        lines = asyncio.Queue[str]()
        hung_up = Event()

        def tell(news: News) -> None:
            loop.call_soon_threadsafe(lines.put_nowait, as_json(news) + "\n")

        def work() -> None:
            try:
                task(tell, lambda: hung_up.is_set() or is_stopping())
            except (Exception, Stopped) as error:
                tell({"error": message_for(error)})

        loop.run_in_executor(None, work).add_done_callback(lambda _: lines.put_nowait(""))
        try:
            while line := await lines.get():
                yield line
        finally:
            hung_up.set()

    return StreamingResponse(follow(), media_type="application/x-ndjson")
