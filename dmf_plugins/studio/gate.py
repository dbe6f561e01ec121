"""Lets through to Gradio only what the page needs.

Gradio's own file routes share one cache between all visitors, fetch web addresses and have no switch. So
they are closed, and files go through `routes` instead.
"""

import re
from typing import Annotated
from urllib.parse import urlencode

import msgspec
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dmf_plugins.studio.routes import read_body
from dmf_plugins.studio.visits import PAGE, session_of

MAX_EVENT_BYTES = 50_000
_FIXED = re.compile(r"/(|config|theme\.css|favicon\.ico|gradio_api/(app_id|info)|(assets|static|svelte)/.+)")
_HEARTBEAT, _MESSAGES = "/gradio_api/heartbeat/", "/gradio_api/queue/data"
_EVENTS = re.compile(r"/gradio_api/(queue/join|run/predict|cancel|reset)")


class _Event(msgspec.Struct, omit_defaults=True):
    """No input is a table: Gradio would take it for a file, and read or download what it names."""

    session_hash: Annotated[str, msgspec.Meta(pattern=rf"^{PAGE}\Z")] = ""
    data: list[str | float | bool | None] | None = None
    fn_index: int | None = None
    trigger_id: int | None = None
    event_id: str | None = None


class Gate:
    """ASGI middleware. It puts the visitor's name into the session's, so that none can join another's."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path = Request(scope, receive), scope["path"]
        passed = {**scope, "query_string": b""}
        if request.method == "POST" and _EVENTS.fullmatch(path):
            return await self._pass_event(request, passed, send)
        if request.method == "GET" and path == _MESSAGES:
            session = session_of(scope["visitor"], request.query_params.get("session_hash", ""))
            passed["query_string"] = urlencode({"session_hash": session}).encode()
        elif request.method == "GET" and re.fullmatch(_HEARTBEAT + PAGE, path):
            passed["path"] = _HEARTBEAT + session_of(scope["visitor"], path.removeprefix(_HEARTBEAT))
        elif request.method not in ("GET", "HEAD") or not _FIXED.fullmatch(path):
            return await PlainTextResponse("Not found.", 404)(scope, receive, send)
        await self._app(passed, receive, send)

    async def _pass_event(self, request: Request, scope: Scope, send: Send) -> None:
        try:
            event = msgspec.json.decode(await read_body(request, MAX_EVENT_BYTES), type=_Event)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return await PlainTextResponse("Not an event of this page.", 400)(scope, request.receive, send)
        event.session_hash = session_of(scope["visitor"], event.session_hash)
        unread: list[Message] = [{"type": "http.request", "body": msgspec.json.encode(event)}]
        MutableHeaders(scope=scope)["content-length"] = str(len(unread[0]["body"]))

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        await self._app(scope, replay, send)
