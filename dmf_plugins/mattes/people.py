"""Mattes for Python programs."""

from collections.abc import Iterable, Iterator

import numpy as np

from dmf_core.face import Face, MatteName
from dmf_core.frame import ArrayFrame, Frame, Pixels, Rect
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.mattes.segmenter import MatteSegmenter, window_mattes
from dmf_plugins.shared.trackers import new_tracker


def follow_people(frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[Face]]]:
    """Each frame of a video with its faces, which have mattes and the numbers that `--faces` takes."""
    tracker, segmenter = new_tracker("numbered"), MatteSegmenter()
    return ((frame, segmenter.segment(frame, tracker.track(frame))) for frame in frames)


def find_mattes(image: Pixels) -> dict[int, dict[MatteName, np.ndarray]]:
    """For the number of each face in an RGB array, every matte at the array's size, from 0 to 1."""
    [(frame, faces)] = follow_people([ArrayFrame.copy_of(image)])
    whole = Rect(0, 0, frame.width, frame.height)
    return {f.number: {name: window_mattes(frame, f).over(name, whole) for name in MATTES} for f in faces}
