"""The numbered faces of a video or photo, as `dmf apply` will number them."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels
from dmf_core.jobs import OutputOptions, Progress
from dmf_core.jobs.destination import Destination
from dmf_core.media import is_photo, read_frames
from dmf_core.media.checks import check_input
from dmf_core.media.formats import PHOTO_OUTPUTS, format_for
from dmf_core.media.photo import Photo
from dmf_core.media.photo_writer import write_photo
from dmf_core.media.video_reader import VideoSource
from dmf_core.plugins import named
from dmf_core.resample import view_of
from dmf_core.settings import Settings

PORTRAIT_SIDE, PORTRAIT_FACE_WIDTHS = 160, 1.9
PORTRAIT_CENTRE = np.array([0, 0.08, 0.2])
BETTER_VIEW = 1.05
COLUMNS, MAX_PORTRAITS, LABEL_HEIGHT = 8, 512, 32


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
) -> list[NumberedFace]:
    """Numbers count from `start`, so give the one that the edit will have."""
    path, span = Path(source), OutputOptions(start=start, end=end).span
    if is_photo(path):
        return _census(read_frames(path), 1, tracker, progress)
    video = VideoSource(path, span)
    with closing(video.frames()) as frames:
        return _census(frames, video.frame_count, tracker, progress)


def faces_picture(faces: Sequence[NumberedFace]) -> Pixels:
    """The portraits in rows, each above its number."""
    faces, height = faces[:MAX_PORTRAITS], PORTRAIT_SIDE + LABEL_HEIGHT
    columns = min(max(len(faces), 1), COLUMNS)
    sheet = np.full((max(-(-len(faces) // columns), 1) * height, columns * PORTRAIT_SIDE, 3), 24, np.uint8)
    for index, face in enumerate(faces):
        top, left = index // columns * height, index % columns * PORTRAIT_SIDE
        sheet[top : top + PORTRAIT_SIDE, left : left + PORTRAIT_SIDE] = face.portrait
        place = left + 8, top + height - 8
        cv2.putText(sheet, str(face.number), place, cv2.FONT_HERSHEY_DUPLEX, 0.8, (255,) * 3, 1, cv2.LINE_AA)
    return sheet


def picture_file(path: Path, source: Path, overwrite: bool = False) -> Destination:
    """Where `save_picture` may write; it is checked here, before the long work."""
    format_for(path, PHOTO_OUTPUTS, "picture")
    check_input(source)
    return Destination(path, source, overwrite)


def save_picture(faces: Sequence[NumberedFace], destination: Destination) -> None:
    target = format_for(destination.path, PHOTO_OUTPUTS, "picture")
    with destination.draft() as draft, destination.writing():
        write_photo(draft, Photo(faces_picture(faces)), target, "high")
        destination.publish(draft)


def _census(frames: Iterable[Frame], count: int, name: str, progress: Progress | None) -> list[NumberedFace]:
    tracker = named("dmf_trackers", name)()
    found: dict[int, NumberedFace] = {}
    best: dict[int, float] = {}
    for done, frame in enumerate(frames, 1):
        for face in tracker.track(frame):
            pose, number = face.pose, face.number
            merit = face.presence * pose.scale * pose.rotation[2, 2] ** 4
            if number not in found:
                x, y = map(round, pose.offset[:2])
                portrait, best[number] = _portrait(frame, face), merit
                found[number] = NumberedFace(number, frame.time, 0, 0, round(pose.scale), (x, y), portrait)
            elif merit > BETTER_VIEW * best[number]:
                found[number].portrait, best[number] = _portrait(frame, face), merit
            found[number].last = frame.time
            found[number].frames += 1
        if progress:
            progress(done, max(done, count))
    return [found[number] for number in sorted(found)]


def _portrait(frame: Frame, face: Face) -> Pixels:
    axes = face.pose.screen_axes * PORTRAIT_FACE_WIDTHS
    corner = face.pose.place(PORTRAIT_CENTRE)[:2] - axes.sum(1) / 2
    return view_of(frame, np.column_stack([axes / PORTRAIT_SIDE, corner]), (PORTRAIT_SIDE, PORTRAIT_SIDE))
