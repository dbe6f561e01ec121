"""The threads of a session, and how they pass things on without anyone waiting for a slow taker."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")
_POLL = 0.1  # seconds between looks at the stop signal
_GRACE = 1.0


class Crew:
    """Threads that stop together. The first failure stops the rest, and `check` raises it."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._failure: Exception | None = None
        self._threads: list[threading.Thread] = []

    def start(self, job: Callable[[], object]) -> threading.Thread:
        def run() -> None:
            try:
                job()
            except Exception as error:
                if not self.stopping.is_set():
                    self._failure = error
                self.stopping.set()

        # A daemon, since FFmpeg cannot be called back from a silent camera or server.
        self._threads.append(thread := threading.Thread(target=run, name="dmf-live", daemon=True))
        thread.start()
        return thread

    def call(self, job: Callable[[], Item]) -> Item | None:
        """The job's result, or None if stopped. Unlike a plain call into FFmpeg, Ctrl-C ends the wait."""
        result: list[Item] = []
        thread = self.start(lambda: result.append(job()))
        while thread.is_alive() and not self.stopping.is_set():
            thread.join(_POLL)
        self.check()
        return result[0] if result else None

    def dismiss(self) -> bool:
        """Stop the threads, and say whether all have ended."""
        self.stopping.set()
        deadline = time.monotonic() + _GRACE
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    def check(self) -> None:
        if self._failure:
            raise self._failure


class Handover(Generic[Item]):
    """A queue in which a new item may take the place of waiting ones."""

    def __init__(self, stopping: threading.Event) -> None:
        self.dropped = 0
        self._items: deque[Item] = deque()
        self._stopping, self._changed, self._closed = stopping, threading.Condition(), False

    def __len__(self) -> int:
        return len(self._items)

    def put(self, item: Item, replacing: type | None = None) -> None:
        """Waiting items of the type `replacing` are dropped."""
        with self._changed:
            if replacing:
                kept = deque(waiting for waiting in self._items if not isinstance(waiting, replacing))
                self.dropped += len(self._items) - len(kept)
                self._items = kept
            self._items.append(item)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def taken(self, timeout: float = math.inf) -> Iterator[Item]:
        """Items until it is closed and empty, or the crew stops. Raises TimeoutError after a silence."""
        since = time.monotonic()
        while not self._stopping.is_set():
            with self._changed:
                self._changed.wait_for(lambda: self._items or self._closed, _POLL)
                if not self._items:
                    if self._closed:
                        return
                    if time.monotonic() - since > timeout:
                        raise TimeoutError
                    continue
                item = self._items.popleft()
            yield item
            since = time.monotonic()
