"""Long work, which waits its turn and which another thread can cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from dmf_core import DmfError

MAX_WAITING = 64
FULL = "The studio is full. Try again in a few minutes."

Status = Literal["waiting", "running", "done", "failed", "cancelled"]


class Cancelled(Exception):
    pass


class Job:
    """`key` says what it was asked to make, and `folder` takes its files."""

    def __init__(self, key: object, folder: Path, on_progress: Callable[[], None]) -> None:
        self.key, self.folder, self._on_progress = key, folder, on_progress
        self.status: Status = "waiting"
        self.stage, self.percent, self.problem = "", 0, ""
        self._interrupt: Callable[[], object] = lambda: None

    @property
    def busy(self) -> bool:
        return self.status in ("waiting", "running")

    def cancel(self) -> None:
        self.status = "cancelled"
        self._interrupt()

    def on_cancel(self, interrupt: Callable[[], object]) -> None:
        """For work that does not report its progress often."""
        self._interrupt = interrupt
        if self.status == "cancelled":
            interrupt()

    def progress(self, stage: str, share: float) -> None:
        """It raises `Cancelled` once the job is."""
        if self.status == "cancelled":
            raise Cancelled
        if (reached := (stage, int(100 * min(share, 1)))) != (self.stage, self.percent):
            self.stage, self.percent = reached
            self._on_progress()


class Queue:
    """Jobs of one kind, from all visitors."""

    def __init__(self, at_once: int = 1) -> None:
        self._threads = ThreadPoolExecutor(at_once, "dmf-studio")
        self._places = threading.Semaphore(at_once + MAX_WAITING)

    def add(self, run: Callable[[], None]) -> Future[None]:
        if not self._places.acquire(blocking=False):
            raise DmfError(FULL)
        turn = self._threads.submit(run)
        turn.add_done_callback(lambda _: self._places.release())
        return turn

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
