"""Decoding and encoding on threads of their own. The codecs release the GIL."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

_Item = TypeVar("_Item")
_DEPTH = 4  # frames in flight: enough to ride out a slow one, few enough for 8K


@contextmanager
def _worker() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(1, "dmf-media")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def read_ahead(items: Iterator[_Item]) -> Iterator[Iterator[_Item]]:
    """The same items, none of which is None, fetched a few ahead."""

    def fetched() -> Iterator[_Item]:
        pending = deque(pool.submit(next, items, None) for _ in range(_DEPTH))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, items, None))
            yield item

    with _worker() as pool:
        yield fetched()


@contextmanager
def write_behind() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Gives a function that queues tasks. They run in order, and none runs after one has failed."""
    pending: deque[Future[None]] = deque()

    def run(task: Callable[[], None], previous: Future[None] | None) -> None:
        if previous:
            previous.result()
        task()

    def submit(task: Callable[[], None]) -> None:
        pending.append(pool.submit(run, task, pending[-1] if pending else None))
        if len(pending) > _DEPTH:
            pending.popleft().result()

    with _worker() as pool:
        yield submit
        if pending:
            pending[-1].result()
