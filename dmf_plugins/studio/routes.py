"""How files and camera frames travel. A visitor gets only what was offered to that visitor."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from dmf_core import DmfError
from dmf_plugins.studio.live import MAX_FRAME_BYTES
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.uploads import receivers
from dmf_plugins.studio.visit import Visit
from dmf_plugins.studio.visits import FULL, session_of

STATIC = Path(__file__).with_name("static")
PRIVATE = {"Cache-Control": "no-store"}


class Routes:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._visits, self._limits = studio, studio.visits, studio.options.limits
        self._receivers = receivers(studio.options)
        self._decoding = asyncio.Semaphore(2)  # a small file can hold a large picture

    def all(self) -> list[BaseRoute]:
        return [
            Mount("/studio/static", StaticFiles(directory=STATIC)),
            Route("/manifest.json", lambda _: JSONResponse({"name": self._studio.options.title})),
            Route("/studio/effects/{name}", self._effect_preview),
            Route("/studio/visits/{page}/files/{token}", self._file),
            Route("/studio/visits/{page}/uploads/{kind}", self._upload, methods=["PUT"]),
            Route("/studio/visits/{page}/camera", self._camera, methods=["POST", "DELETE"]),
        ]

    async def _effect_preview(self, request: Request) -> Response:
        effect = self._studio.catalog.effects.get(request.path_params["name"])
        if not (effect and effect.preview):
            raise HTTPException(404)
        return FileResponse(effect.preview)

    async def _file(self, request: Request) -> Response:
        visit = self._visits.find(_session(request))
        if not (visit and (path := visit.offered(request.path_params["token"]))):
            raise HTTPException(404)
        visit.touch()
        return FileResponse(path, filename=path.name, headers=PRIVATE)

    async def _upload(self, request: Request) -> Response:
        if not (receive := self._receivers.get(request.path_params["kind"])):
            raise HTTPException(404)
        visit = self._visits.of(_session(request))
        path = visit.new_file(request.query_params.get("name", ""))
        with visit.discarding_on_error(path):
            await self._store(request, visit, path)
            async with self._decoding:
                await run_in_threadpool(receive, visit, path, self._limits)
        return Response(status_code=204)

    async def _store(self, request: Request, visit: Visit, path: Path) -> None:
        if "content-length" not in request.headers:
            raise HTTPException(411)
        size = int(request.headers["content-length"])
        if size > self._limits.upload_bytes:
            raise HTTPException(413, f"{path.name} is over the limit of {self._limits.megabytes:g} MB.")
        if self._visits.stored_bytes + size > self._limits.stored_bytes:
            raise HTTPException(503, FULL)
        with path.open("wb") as file:
            file.truncate(size)  # so that uploads which start meanwhile count it in full
            async for chunk in _chunks(request, size):
                file.write(chunk)
                visit.touch()

    async def _camera(self, request: Request) -> Response:
        live = self._visits.of(_session(request)).live
        if request.method == "DELETE":
            await run_in_threadpool(live.stop)
            return Response(status_code=204)
        if not live.active and self._visits.cameras >= self._limits.cameras:
            raise DmfError("Too many cameras are on. Try again in a few minutes.")
        live.expect_frame()
        edited = await run_in_threadpool(live.edit, await read_body(request, MAX_FRAME_BYTES))
        return Response(edited, media_type="image/jpeg", headers=PRIVATE)


async def read_body(request: Request, limit: int) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request, limit)])


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    try:
        async for chunk in request.stream():
            if (limit := limit - len(chunk)) < 0:
                raise HTTPException(413, "That is too large.")
            yield chunk
    except ClientDisconnect as error:
        raise HTTPException(400) from error


def _session(request: Request) -> str:
    return session_of(request.scope["visitor"], request.path_params["page"])
