"""The visits that are going on."""

import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path

from dmf_core import DmfError
from dmf_plugins.studio.jobs import FULL
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.visit import Visit

MAX_VISITS = 1000


class Visits:
    def __init__(self, studio: Studio, folder: Path) -> None:
        self._studio, self.folder = studio, folder
        self._open: dict[str, Visit] = {}
        self._lock = threading.Lock()

    def of(self, visitor: str) -> Visit:
        """That visitor's, or a new one."""
        with self._lock:
            if visitor not in self._open:
                if len(self._open) >= MAX_VISITS:
                    self._make_room()
                self._open[visitor] = Visit(self._studio, self.folder / secrets.token_hex(8))
            self._open[visitor].last_seen = time.monotonic()
            return self._open[visitor]

    def find(self, visitor: str) -> Visit | None:
        return self._open.get(visitor)

    def end_expired(self) -> None:
        for visitor, visit in list(self._open.items()):
            if visit.expired:
                self._end(visitor)
            elif not visit.editing.live.active:
                visit.editing.live.stop()

    def end_all(self) -> None:
        for visitor in list(self._open):
            self._end(visitor)

    @property
    def cameras(self) -> int:
        return sum(visit.editing.live.active for visit in list(self._open.values()))

    @property
    def stored_bytes(self) -> int:
        total = 0
        for visit in list(self._open.values()):
            with suppress(OSError):  # files come and go meanwhile
                total += sum(path.stat().st_size for path in visit.workspace.folder.glob("*/*"))
        return total

    def _end(self, visitor: str) -> None:
        if visit := self._open.pop(visitor, None):
            visit.end()

    def _make_room(self) -> None:
        """Pages that were merely opened must not keep others out."""
        editing = {visitor: visit.editing for visitor, visit in list(self._open.items())}
        empty = (visitor for visitor, edit in editing.items() if not (edit.footage or edit.live.active))
        if not (oldest := next(empty, None)):
            raise DmfError(FULL)
        self._end(oldest)
