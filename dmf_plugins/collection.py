"""Finds the faces in a folder of photos."""

from pathlib import Path

import cv2
import numpy as np

from dmf_core import DmfError
from dmf_core.face import Face
from dmf_core.frame import ArrayFrame, Pixels, Rect
from dmf_plugins.media.photo.formats import PHOTO_SUFFIXES
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.portraits import Portrait, person_of
from dmf_plugins.shared.stages import StageProgress
from dmf_plugins.shared.trackers import new_tracker

MAX_FACE_WIDTH = 320  # pixels; a collection is held in memory
STEEPEST_YAW = 1.05  # radians
SURROUNDINGS = 2.5  # face widths kept on every side


def list_photos(folder: Path) -> list[Path]:
    """Photos at any depth, without hidden files."""
    if not folder.is_dir():
        raise DmfError(f"{folder} is not a folder.")
    paths = (path for path in folder.rglob("*") if path.suffix.lower() in PHOTO_SUFFIXES and path.is_file())
    return sorted(p for p in paths if not any(part.startswith(".") for part in p.relative_to(folder).parts))


def largest_face(pixels: Pixels) -> Face | None:
    """Not one in profile, which has only a pose: its mesh does not lie on the skin."""
    faces = new_tracker("largest").track(ArrayFrame(pixels))
    usable = (face for face in faces if face.presence == 1 and abs(face.pose.yaw) < STEEPEST_YAW)
    return max(usable, key=lambda face: face.pose.scale, default=None)


def around_face(pixels: Pixels, face: Face) -> tuple[Pixels, Face]:
    """The face and its surroundings, no larger than training needs."""
    rect = Rect.around(face.pose.offset[:2], SURROUNDINGS * face.pose.scale).within(*pixels.shape[1::-1])
    scale = min(1, MAX_FACE_WIDTH / face.pose.scale)
    small = cv2.resize(pixels[rect.slices], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8), Face((face.mesh - (rect.left, rect.top, 0)) * scale)


def read_portrait(path: Path) -> Portrait:
    pixels = read_photo(path)
    if not (face := largest_face(pixels)):
        raise DmfError(f"No face was found in {path}.")
    return Portrait(person_of(path), *around_face(pixels, face))


def find_portraits(
    folder: Path, progress: StageProgress = lambda *_: None, limit: int | None = None
) -> list[Portrait]:
    """The largest face of each readable photo that has one, from at most `limit` evenly spread photos."""
    paths, portraits = list_photos(folder), []
    if limit and len(paths) > limit:
        paths = [paths[i] for i in np.linspace(0, len(paths) - 1, limit).astype(int)]
    for done, path in enumerate(paths):
        progress("Finding faces", done / len(paths))
        try:
            portraits.append(read_portrait(path))
        except DmfError:
            continue
    if not portraits:
        raise DmfError(f"{folder} holds no photo of a face.")
    return portraits
