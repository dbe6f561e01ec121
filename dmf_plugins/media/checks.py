"""What every input must satisfy, and the wording of library failures."""

import sqlite3
import stat
from contextlib import AbstractContextManager
from pathlib import Path

import av

from dmf_core import DmfError, errors
from dmf_core.files import Destination

MAX_VIDEO_PIXELS = 8192 * 8192
MAX_VIDEO_SIDE = 16384
MAX_PHOTO_PIXELS = 16384 * 16384


def explained(problem: str, *others: type[Exception]) -> AbstractContextManager[None]:
    """Also for failures of the codecs and the spool."""
    return errors.explained(problem, av.FFmpegError, sqlite3.Error, *others)


def writing(destination: Destination, *others: type[Exception]) -> AbstractContextManager[None]:
    return explained(f"Cannot write {destination.path}", *others)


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
