"""A visitor's files, and the signal that tells the visitor's pages when anything changes."""

import asyncio
import re
import secrets
import shutil
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from dmf_core.frame import Pixels

MAX_NAME_BYTES = 120


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self.version = folder, 0
        self.last_used = time.monotonic()
        self.lock = threading.RLock()
        self._waiting: set[Callable[[], object]] = set()
        folder.mkdir()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Every change to a visitor's state is made in this block."""
        with self.lock:
            try:
                yield
            finally:
                self.version += 1
                self.touch()
                for wake in list(self._waiting):
                    wake()

    def touch(self) -> None:
        self.last_used = time.monotonic()

    async def newer_than(self, version: int, seconds: float) -> None:
        """Wait for a change, for at most that long."""
        loop, changed = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            loop.call_soon_threadsafe(changed.set)

        self._waiting.add(wake)
        try:
            if self.version <= version:
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), seconds)
        finally:
            self._waiting.discard(wake)

    def new_folder(self) -> Path:
        """For files that come and go together. There is none once the workspace is deleted."""
        (folder := self.folder / secrets.token_hex(12)).mkdir()
        return folder

    def find(self, token: str, name: str) -> Path | None:
        """The file behind an address from `address_of`."""
        path = self.folder / token / name
        return path if token.isalnum() and name == safe_name(name) and path.is_file() else None

    def delete(self) -> None:
        # Moved first, so that work which has yet to stop can't add a file while the rest are deleted.
        with suppress(OSError):
            discard(self.folder.rename(self.folder.with_suffix(".ended")))
        discard(self.folder)


def address_of(path: Path) -> str:
    """Where its visitor, and nobody else, gets a file that lies in a `new_folder` under a safe name."""
    return f"/studio/files/{path.parent.name}/{quote(path.name)}"


def picture_address(pixels: Pixels, path: Path) -> str:
    Image.fromarray(pixels).save(path, quality=90)
    return address_of(path)


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def safe_name(name: str) -> str:
    """A visitor's name for a file, as one that means nothing to any disk."""
    # Marks are kept beside letters and numbers: many scripts write their vowels with them.
    plain = "".join(
        sign if unicodedata.category(sign)[0] in "LMN" or sign in " .,()+-" else "_"
        for sign in re.split(r"[/\\]", name)[-1]
    )
    return plain.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").strip(" .") or "upload"
