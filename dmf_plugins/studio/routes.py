"""The server's addresses. A visitor reaches only that visitor's own state and files."""

import asyncio
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from dmf_core import DmfError
from dmf_plugins.studio.bodies import read_body, store_body
from dmf_plugins.studio.edit.live import MAX_FRAME_BYTES
from dmf_plugins.studio.facts import page_facts
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.visit import Visit
from dmf_plugins.studio.visits import Visits
from dmf_plugins.studio.wording import for_page
from dmf_plugins.studio.workspace import discard, safe_name

STATIC = Path(__file__).with_name("static")
PRIVATE = {"Cache-Control": "no-store"}
MAX_ACTION_BYTES = 50_000
WAIT_SECONDS = 20  # for a change; proxies give up on a silent request after about 60
GONE = "The studio was restarted, or this page was left too long, so your files are gone. Drop them again."


class Routes:
    def __init__(self, studio: Studio, visits: Visits) -> None:
        self._studio, self._visits, self._limits = studio, visits, studio.limits
        self._decoding = asyncio.Semaphore(2)  # a small file can hold a large picture

    def app(self) -> Starlette:
        routes = [
            Route("/", self._page),
            Mount("/studio/static", _Revalidated(directory=STATIC)),
            Route("/studio/facts", lambda _: JSONResponse(page_facts(self._studio.options), headers=PRIVATE)),
            Route("/studio/effects/{name}", self._effect_preview),
            Route("/studio/state", self._state),
            Route("/studio/files/{token}/{name}", self._file),
            Route("/studio/visits/{visit}/camera", self._camera, methods=["POST", "DELETE"]),
            Route("/studio/visits/{visit}/{tab}/{action}", self._act, methods=["POST"]),
            Route("/studio/visits/{visit}/{tab}/uploads/{kind}", self._upload, methods=["PUT"]),
        ]
        return Starlette(routes=routes, exception_handlers=dict.fromkeys((DmfError, OSError), self._refuse))

    def _refuse(self, _: Request, error: Exception) -> Response:
        return PlainTextResponse(for_page(error, self._visits.folder), 422)

    def _page(self, _: Request) -> Response:
        self._studio.catalog.refresh()
        return FileResponse(STATIC / "index.html", headers=PRIVATE)

    def _effect_preview(self, request: Request) -> Response:
        effect = self._studio.catalog.effects.get(request.path_params["name"])
        if not (effect and effect.preview):
            raise HTTPException(404)
        return FileResponse(effect.preview)

    async def _state(self, request: Request) -> Response:
        """At once, unless the page names the visit and the version that it has."""
        visit, known = (
            await run_in_threadpool(self._visits.of, request.scope["visitor"]),
            request.query_params,
        )
        if known.get("visit") == visit.id and (version := known.get("version", "")[:18]).isdecimal():
            await visit.workspace.newer_than(int(version), WAIT_SECONDS)
        return await _shown(visit)

    def _file(self, request: Request) -> Response:
        visit = self._visits.find(request.scope["visitor"])
        if not (visit and (path := visit.workspace.find(**request.path_params))):
            raise HTTPException(404)
        return FileResponse(path, filename=path.name, headers=PRIVATE)

    async def _act(self, request: Request) -> Response:
        visit, named = self._visit(request), request.path_params
        if not ((tab := visit.tabs.get(named["tab"])) and (action := tab.actions.get(named["action"]))):
            raise HTTPException(404)
        try:
            asked = msgspec.json.decode(await read_body(request, MAX_ACTION_BYTES), type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise HTTPException(400, "Not an action of this page.") from error
        await run_in_threadpool(visit.act, action, asked)
        return await _shown(visit)

    async def _upload(self, request: Request) -> Response:
        visit, named = self._visit(request), request.path_params
        if not ((tab := visit.tabs.get(named["tab"])) and (receive := tab.receivers.get(named["kind"]))):
            raise HTTPException(404)
        ticket = visit.begin_upload()
        path = visit.workspace.new_folder() / safe_name(request.query_params.get("name", ""))
        try:
            await store_body(request, path, self._limits, self._visits.stored_bytes, visit.workspace.touch)
            async with self._decoding:
                take = await run_in_threadpool(receive, path)
            await run_in_threadpool(visit.take_upload, named["kind"], ticket, take)
        except BaseException:
            discard(path.parent)
            raise
        return await _shown(visit)

    async def _camera(self, request: Request) -> Response:
        visit = self._visit(request)
        live = visit.editing.live
        if request.method == "DELETE":
            await run_in_threadpool(live.stop)
            return Response(status_code=204)
        if not live.active and self._visits.cameras >= self._limits.cameras:
            raise DmfError("Too many cameras are on. Try again in a few minutes.")
        live.expect_frame()
        visit.workspace.touch()
        edited = await run_in_threadpool(live.edit, await read_body(request, MAX_FRAME_BYTES))
        return Response(edited, media_type="image/jpeg", headers=PRIVATE)

    def _visit(self, request: Request) -> Visit:
        """A page that still shows an earlier visit must not act on this one."""
        visit = self._visits.find(request.scope["visitor"])
        if not visit or visit.id != request.path_params["visit"]:
            raise HTTPException(409, GONE)
        return visit


class _Revalidated(StaticFiles):
    """Or a browser might mix the scripts of two releases."""

    def file_response(self, *arguments: Any, **named: Any) -> Response:
        response = super().file_response(*arguments, **named)
        response.headers["Cache-Control"] = "no-cache"
        return response


async def _shown(visit: Visit) -> Response:
    shown = await run_in_threadpool(visit.shown)
    return Response(msgspec.json.encode(shown), media_type="application/json", headers=PRIVATE)
