"""Runs the last stages beside the first, on a thread of their own."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from dmf_core.pipeline.state import FrameState

FRAMES = 3  # that the first stages may be ahead by

States = Iterator[FrameState]


def overlapped(stage: Callable[[States], States], states: States) -> States:
    """The stage must give each frame before it takes the next. The caller's frames stay on its own thread."""
    given: deque[FrameState] = deque()
    pending: deque[Future[FrameState]] = deque()
    results = stage(iter(given.popleft, None))
    with ThreadPoolExecutor(1, "dmf-composite") as pool:
        for state in states:
            given.append(state)
            pending.append(pool.submit(next, results))
            if len(pending) > FRAMES:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
