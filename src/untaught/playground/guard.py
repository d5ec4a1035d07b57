"""Who may use the server: its own page, opened by the user who started it."""

from secrets import compare_digest, token_urlsafe

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data: blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
NO_KEY = "This page has no valid key. Open the whole address that untaught play printed."


class Guard:
    """Host stops a name that was pointed at loopback, Origin stops other pages, and the key stops other users.

    The key travels in a header. A cookie would also go to whoever listens on any other port of this machine.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.key = token_urlsafe(18)
        self._app = app
        self._ticket = ""
        self._hosts = {name + ("" if port == 80 else f":{port}") for name in ("127.0.0.1", "localhost")}

    def issue_ticket(self) -> str:
        """A secret that /api/enter exchanges for the key, once."""
        self._ticket = token_urlsafe(18)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (self._own_answer(scope["path"], Headers(scope=scope)) or self._app)(scope, receive, send_guarded)

    def _own_answer(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        secret = headers.get("authorization", "").removeprefix("Bearer ")
        if host not in self._hosts:
            return _refusal("The playground answers only at the address that untaught play printed.")
        if headers.get("origin") not in (None, f"http://{host}"):
            return _refusal("Other web pages cannot use the playground.")
        if path == "/api/enter" and self._ticket and _is(secret, self._ticket):
            self._ticket = ""
            return JSONResponse({"key": self.key})
        is_public = path == "/" or path.startswith("/static/")
        return None if is_public or _is(secret, self.key) else _refusal(NO_KEY)


def _is(given: str, secret: str) -> bool:
    return compare_digest(given.encode(), secret.encode())


def _refusal(message: str) -> Response:
    return JSONResponse({"error": message}, 403)
