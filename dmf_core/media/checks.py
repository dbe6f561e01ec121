"""What every input must satisfy, and the wording of library failures."""

import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av

from dmf_core.errors import DmfError

MAX_VIDEO_PIXELS = 8192 * 8192
MAX_VIDEO_SIDE = 16384
MAX_PHOTO_PIXELS = 16384 * 16384


@contextmanager
def explained(problem: str, *others: type[Exception]) -> Iterator[None]:
    """Turn failures of the disk, the codecs and `others` into a DmfError that starts with `problem`."""
    expected: tuple[type[Exception], ...] = (OSError, av.FFmpegError, sqlite3.Error, *others)
    try:
        yield
    except expected as error:
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise DmfError(f"{problem}: {reason}") from error


def check_input(path: Path) -> None:
    with explained(f"Cannot read {path}"):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise DmfError(f"{path} is not a regular file")
    if not status.st_size:
        raise DmfError(f"{path} is empty")


def check_video_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_VIDEO_PIXELS or max(width, height) > MAX_VIDEO_SIDE:
        raise DmfError(
            f"{path} needs frames of {width}x{height}; the limit is {MAX_VIDEO_PIXELS:,} pixels "
            f"and {MAX_VIDEO_SIDE:,} a side"
        )
