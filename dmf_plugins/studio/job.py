"""Long work that another thread can cancel."""

import threading
from collections.abc import Callable

from dmf_core import DmfError


class Cancelled(DmfError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Job:
    def __init__(self) -> None:
        self._cancelled = threading.Event()
        self._interrupt: Callable[[], None] = lambda: None

    def cancel(self) -> None:
        self._cancelled.set()
        self._interrupt()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def on_cancel(self, interrupt: Callable[[], None]) -> None:
        """For work that can't call `check` itself."""
        self._interrupt = interrupt
        if self._cancelled.is_set():
            interrupt()

    def successor(self) -> "Job":
        self.cancel()
        return Job()
