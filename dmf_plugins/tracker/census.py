"""The numbered faces of a video or photo, as `dmf apply` numbers them for `--faces` and `@FACE`."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from dmf_core import OutputOptions, Settings
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels
from dmf_core.interfaces import Progress
from dmf_plugins.mattes.overlay import matte_portrait
from dmf_plugins.media.photo.reader import is_photo
from dmf_plugins.media.reading import open_clip, read_frames
from dmf_plugins.media.timeline import Span
from dmf_plugins.shared.counting import counted
from dmf_plugins.shared.tiles import tiled
from dmf_plugins.shared.trackers import new_tracker

PORTRAIT_SIDE, PORTRAIT_FACE_WIDTHS = 160, 1.9
MATTE_PORTRAIT_SIDE = 480
PORTRAIT_CENTRE = np.array([0, 0.08, 0.2])
BETTER_VIEW = 1.05
MIN_COLUMNS, LABEL_HEIGHT, BACKGROUND = 8, 32, 24


@dataclass
class NumberedFace:
    number: int
    first: float  # seconds
    last: float
    frames: int
    width: int  # pixels, at first sight
    centre: tuple[int, int]  # between the eyes, at first sight
    portrait: Pixels  # its largest and most frontal view


def list_faces(
    source: str | PathLike[str],
    *,
    start: float | None = None,
    end: float | None = None,
    tracker: str = Settings.tracker,
    progress: Progress | None = None,
    mattes: bool = False,
) -> list[NumberedFace]:
    """Numbers count from `start`, so give the one that the edit will have.

    With `mattes`, each portrait is larger and shows them in colour.
    """
    portray = partial(matte_portrait, side=MATTE_PORTRAIT_SIDE) if mattes else _portrait
    path, span = Path(source), Span.of(OutputOptions(start=start, end=end))
    if is_photo(path):
        return _census(counted(read_frames(path), 1, progress), tracker, portray)
    video = open_clip(path, span)
    with closing(video.frames()) as frames:
        return _census(counted(frames, video.frame_count, progress), tracker, portray)


def faces_picture(faces: Sequence[NumberedFace]) -> Pixels:
    """The portraits in rows, each above its number."""
    tiles = [_labelled(face) for face in faces]
    return tiled(tiles or [_blank_tile()], max(MIN_COLUMNS, math.isqrt(len(tiles))), BACKGROUND)


def _blank_tile(side: int = PORTRAIT_SIDE) -> Pixels:
    return np.full((side + LABEL_HEIGHT, side, 3), BACKGROUND, np.uint8)


def _labelled(face: NumberedFace) -> Pixels:
    tile = _blank_tile(len(face.portrait))
    tile[:-LABEL_HEIGHT] = face.portrait
    place = 8, len(tile) - 8
    cv2.putText(tile, str(face.number), place, cv2.FONT_HERSHEY_DUPLEX, 0.8, (255,) * 3, 1, cv2.LINE_AA)
    return tile


def _census(
    frames: Iterable[Frame], name: str, portray: Callable[[Frame, Face], Pixels]
) -> list[NumberedFace]:
    tracker = new_tracker("numbered", name)
    found: dict[int, NumberedFace] = {}
    best: dict[int, float] = {}
    for frame in frames:
        for face in tracker.track(frame):
            pose, number = face.pose, face.number
            merit = face.presence * pose.scale * pose.rotation[2, 2] ** 4
            if number not in found:
                x, y = map(round, pose.offset[:2])
                portrait, best[number] = portray(frame, face), merit
                found[number] = NumberedFace(number, frame.time, 0, 0, round(pose.scale), (x, y), portrait)
            elif merit > BETTER_VIEW * best[number]:
                found[number].portrait, best[number] = portray(frame, face), merit
            found[number].last = frame.time
            found[number].frames += 1
    return [found[number] for number in sorted(found)]


def _portrait(frame: Frame, face: Face) -> Pixels:
    to_frame = face.pose.square(PORTRAIT_CENTRE, PORTRAIT_FACE_WIDTHS, PORTRAIT_SIDE)
    return frame.view(to_frame, (PORTRAIT_SIDE, PORTRAIT_SIDE))
