"""The one state of a visitor. Each of that visitor's pages shows it, and keeps none of its own."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dmf_core import DmfError
from dmf_plugins.studio.edit.editing import Editing
from dmf_plugins.studio.product import Shown
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.tabs import Tab
from dmf_plugins.studio.workspace import Workspace

ONE_AT_A_TIME = ("footage", "art")


class Visit:
    def __init__(self, studio: Studio, folder: Path) -> None:
        self.id, self.workspace = folder.name, Workspace(folder)
        self.last_seen = time.monotonic()
        self.editing = Editing(studio, self.workspace)
        self.tabs: dict[str, Tab] = {"edit": self.editing}
        if not studio.options.audience:
            from dmf_plugins.studio.create.creating import Creating

            self.tabs["create"] = Creating(studio, self.workspace, self.editing.try_on)
        self._studio, self._tickets = studio, itertools.count()
        self._latest_taken: dict[str, int] = {}
        self.act(lambda: None)

    @property
    def expired(self) -> bool:
        now, limits = time.monotonic(), self._studio.limits
        idle, away = now - self.workspace.last_used, now - self.last_seen
        return idle >= limits.idle_seconds or away >= limits.away_seconds

    def act(self, action: Callable[..., None], *arguments: Any) -> None:
        """Change the state, and then bring up to date all that follows from it."""
        with self.workspace.changing():
            action(*arguments)
            for tab in self.tabs.values():
                tab.follow()

    def begin_upload(self) -> int:
        return next(self._tickets)

    def take_upload(self, kind: str, ticket: int, take: Callable[[], None]) -> None:
        """Of two files for one place, the one that was chosen last stays, whichever arrives first."""
        with self.workspace.lock:
            if kind in ONE_AT_A_TIME and ticket < self._latest_taken.get(kind, 0):
                raise DmfError("A file that was chosen later has taken its place.")
            self._latest_taken[kind] = ticket
            self.act(take)

    def shown(self) -> Shown:
        with self.workspace.lock:
            return {
                "visit": self.id,
                "version": self.workspace.version,
                "effects": self._studio.catalog.cards,
                **{name: tab.shown() for name, tab in self.tabs.items()},
            }

    def end(self) -> None:
        with self.workspace.changing():
            for tab in self.tabs.values():
                tab.end()
            self.workspace.delete()
