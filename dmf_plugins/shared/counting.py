"""Progress through a video's frames."""

from collections.abc import Iterable, Iterator

from dmf_core.frame import Frame
from dmf_core.interfaces import Progress


def counted(frames: Iterable[Frame], expected: int, progress: Progress | None) -> Iterator[Frame]:
    for done, frame in enumerate(frames, 1):
        if progress:
            progress(done, max(done, expected))
        yield frame
