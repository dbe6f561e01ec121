"""The visits that are going on."""

import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path

from dmf_core import DmfError
from dmf_plugins.studio.visit import Visit

PAGE = "[a-z0-9]{1,32}"  # the name that Gradio gives an open page
MAX_VISITS = 1000
FULL = "The studio is full. Try again in a few minutes."


def session_of(visitor: str, page: str) -> str:
    return f"{visitor}-{page}"


class Visits:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, Visit] = {}
        self._lock = threading.Lock()

    def of(self, session: str) -> Visit:
        with self._lock:
            if session not in self._open:
                if len(self._open) >= MAX_VISITS:
                    self._make_room()
                self._open[session] = Visit(self.folder / secrets.token_hex(8), session.partition("-")[2])
            self._open[session].touch()
            return self._open[session]

    def find(self, session: str) -> Visit | None:
        return self._open.get(session)

    def end(self, session: str) -> None:
        if visit := self._open.pop(session, None):
            visit.end()

    def end_idle(self, seconds: float) -> None:
        for session, visit in list(self._open.items()):
            if time.monotonic() - visit.last_used >= seconds:
                self.end(session)
            elif not visit.live.active:
                visit.live.stop()

    def _make_room(self) -> None:
        """Pages that were merely opened must not keep others out."""
        empty = (name for name, visit in list(self._open.items()) if not (visit.footage or visit.live.active))
        if not (oldest := next(empty, None)):
            raise DmfError(FULL)
        self.end(oldest)

    @property
    def cameras(self) -> int:
        return sum(visit.live.active for visit in list(self._open.values()))

    @property
    def stored_bytes(self) -> int:
        total = 0
        for visit in list(self._open.values()):
            with suppress(OSError):  # files come and go meanwhile
                total += sum(path.stat().st_size for path in visit.folder.glob("*/*"))
        return total
