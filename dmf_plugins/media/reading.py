"""The frames of any input."""

from collections.abc import Iterator
from pathlib import Path

from dmf_core.frame import Frame
from dmf_plugins.media.photo.reader import is_photo, open_photo
from dmf_plugins.media.sequence.pattern import is_sequence
from dmf_plugins.media.sequence.reader import SequenceSource
from dmf_plugins.media.video.reader import VideoSource


def read_frames(path: Path) -> Iterator[Frame]:
    """Every frame of a video or a sequence, one at a time, or the one frame of a photo."""
    if is_sequence(path):
        yield from SequenceSource(path).frames()
    elif is_photo(path):
        yield open_photo(path)
    else:
        yield from VideoSource(path).frames()
