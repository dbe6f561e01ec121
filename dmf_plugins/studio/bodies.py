"""Reads what a request brings, within a limit."""

from collections.abc import AsyncIterator, Callable
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from dmf_plugins.studio.jobs import FULL
from dmf_plugins.studio.options import Limits


async def read_body(request: Request, limit: int) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request, limit)])


async def store_body(
    request: Request, path: Path, limits: Limits, stored_bytes: int, on_chunk: Callable[[], None]
) -> None:
    if "content-length" not in request.headers:
        raise HTTPException(411)
    size = int(request.headers["content-length"])
    if size > limits.upload_bytes:
        raise HTTPException(413, f"{path.name} is over the limit of {limits.megabytes:g} MB.")
    if stored_bytes + size > limits.stored_bytes:
        raise HTTPException(503, FULL)
    with path.open("wb") as file:
        file.truncate(size)  # so that uploads which start meanwhile count it in full
        async for chunk in _chunks(request, size):
            file.write(chunk)
            on_chunk()


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    try:
        async for chunk in request.stream():
            if (limit := limit - len(chunk)) < 0:
                raise HTTPException(413, "That is too large.")
            yield chunk
    except ClientDisconnect as error:
        raise HTTPException(400) from error
