"""The frames of any input."""

from collections.abc import Iterator
from pathlib import Path

from dmf_core.frame import Frame
from dmf_plugins.media.photo.reader import is_photo, open_photo
from dmf_plugins.media.sequence.pattern import is_sequence
from dmf_plugins.media.sequence.reader import SequenceAsVideo, SequenceSource
from dmf_plugins.media.timeline import WHOLE, Span
from dmf_plugins.media.video.reader import VideoSource


def read_frames(path: Path) -> Iterator[Frame]:
    """Every frame of a video or a sequence, one at a time, or the one frame of a photo."""
    if is_photo(path):
        yield open_photo(path)
    else:
        yield from open_clip(path).frames()


def open_clip(path: Path, span: Span = WHOLE, fps: float | None = None) -> VideoSource:
    """A video file, or a sequence at `fps`."""
    return SequenceAsVideo(SequenceSource(path, fps, span)) if is_sequence(path) else VideoSource(path, span)
