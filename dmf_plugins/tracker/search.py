"""Looks for faces: in the whole frame, in tiles for small ones, and sideways."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from dmf_core.frame import Frame
from dmf_plugins.tracker.networks import INPUT_SIDE, Crop, detect

MIN_SCORE = 0.5
MIN_TURNED_SCORE = 0.7
MIN_CROWD_SCORE = 0.3
DETECTED_WIDTH = 8  # the narrowest face that the detector finds, in pixels of its input
MIN_WIDTH_PIXELS, MIN_WIDTH_SHARE = 16, 0.04
TILE_OVERLAP = 0.15
CLOSE_UP_ZOOM = 0.4  # the detector misses a face that fills its input
CROWD, CROWD_SHARE = 5, 0.6  # among this many faces, those down to this share of the median width count
CROWD_DETECTED_WIDTH = 24  # what a crowd's faces are shrunk to
SMALL = 1.6  # times the smallest width: such a face may be the only one found of many
MAX_ZOOM = 5  # beyond it, a face too small for the whole scan could be too large for the overlap


class Scan(NamedTuple):
    """One run of the detector: a square of the frame once it is shrunk to `zoom` times the input's size."""

    zoom: float = 1
    left: int = 0
    top: int = 0
    quarter_turns: int = 0
    in_crowd: bool = False


def smallest_width(frame: Frame, widths: Sequence[float] = ()) -> float:
    """Narrower faces are left alone: in practice they are on posters and screens, or far away.

    The `widths` of the faces in view lower it in a crowd, whose back row belongs to it too.
    """
    shorter = min(frame.width, frame.height)
    limit = min(MIN_WIDTH_SHARE * shorter, math.sqrt(shorter))
    if len(widths) >= CROWD:
        back_row = CROWD_SHARE * median([width for width in widths if width >= limit] or widths)
        limit = min(limit, back_row) if sorted(widths)[-CROWD] >= back_row else limit
    return max(MIN_WIDTH_PIXELS, limit)


def usual_scans(frame: Frame) -> list[Scan]:
    """The whole frame every way up, upright first; then for close-ups, and upright tiles."""
    whole = [Scan(quarter_turns=turns) for turns in (0, 1, 3, 2)]
    return [*whole, Scan(CLOSE_UP_ZOOM), *_tiles(frame, _tile_zoom(frame))]


def sideways_scans(frame: Frame) -> list[Scan]:
    upright = [*_tiles(frame, _tile_zoom(frame)), Scan(CLOSE_UP_ZOOM)]
    return [scan._replace(quarter_turns=turns) for turns in (1, 3) for scan in upright]


def crowd_scans(frame: Frame, widths: Sequence[float]) -> list[Scan]:
    """Finer tiles, unless the faces found so far are few and large.

    The more faces share its input, the lower the detector scores each, so a dense crowd shows few or none.
    """
    width = median(widths) if widths else SMALL * smallest_width(frame)
    zoom = CROWD_DETECTED_WIDTH / width * max(frame.width, frame.height) / INPUT_SIDE
    if len(widths) < CROWD and width > SMALL * smallest_width(frame):
        return []
    return [tile._replace(in_crowd=True) for tile in _tiles(frame, max(math.ceil(zoom), 2))]


def scan_at(frame: Frame, crop: Crop) -> Scan:
    """The best scan for a face that should be near this crop."""
    turns = round(crop.roll / (math.pi / 2)) % 4
    longer = max(frame.width, frame.height)
    if crop.side > longer:
        return Scan(CLOSE_UP_ZOOM, quarter_turns=turns)
    if crop.side * INPUT_SIDE / longer >= 3 * DETECTED_WIDTH:
        return Scan(quarter_turns=turns)
    size = np.array(_shrunk_size(frame, zoom := _tile_zoom(frame)))
    corner = np.clip(crop.centre * size.max() / longer - INPUT_SIDE / 2, 0, np.maximum(size - INPUT_SIDE, 0))
    return Scan(zoom, round(corner[0]), round(corner[1]), turns)


def part_seen(frame: Frame, scan: Scan, picture: np.ndarray) -> np.ndarray:
    """The part of a picture of the whole frame, of any size, that a scan covers."""
    across, down = np.divide(picture.shape[1::-1], _shrunk_size(frame, scan.zoom))
    rows = slice(int(scan.top * down), math.ceil((scan.top + INPUT_SIDE) * down))
    return picture[rows, int(scan.left * across) : math.ceil((scan.left + INPUT_SIDE) * across)]


def search(frame: Frame, scans: Sequence[Scan]) -> list[Crop]:
    """Where there may be faces. One face may be found more than once."""
    pictures = {zoom: frame.thumbnail(*_shrunk_size(frame, zoom)) for zoom in {scan.zoom for scan in scans}}
    found = []
    for zoom, left, top, turns, in_crowd in scans:
        part = pictures[zoom][top : top + INPUT_SIDE, left : left + INPUT_SIDE]
        square = np.zeros((INPUT_SIDE, INPUT_SIDE, 3), np.uint8)
        square[: part.shape[0], : part.shape[1]] = part
        scale, middle = max(frame.width, frame.height) / max(pictures[zoom].shape[:2]), INPUT_SIDE / 2
        min_score = MIN_TURNED_SCORE if turns else MIN_CROWD_SCORE if in_crowd else MIN_SCORE
        for crop in detect(np.rot90(square, turns), min_score):
            centre = complex(*(crop.centre - middle)) * 1j**turns + complex(middle + left, middle + top)
            roll = crop.roll + turns * math.pi / 2
            found.append(Crop(np.array([centre.real, centre.imag]) * scale, crop.side * scale, roll))
    return found


def _tile_zoom(frame: Frame) -> int:
    needed = DETECTED_WIDTH / smallest_width(frame) * max(frame.width, frame.height) / INPUT_SIDE
    return min(math.ceil(needed), MAX_ZOOM)


def _tiles(frame: Frame, zoom: int) -> list[Scan]:
    if zoom == 1:
        return []
    lefts, tops = (_tile_starts(length) for length in _shrunk_size(frame, zoom))
    return [Scan(zoom, left, top) for top in tops for left in lefts]


def _shrunk_size(frame: Frame, zoom: float) -> tuple[int, int]:
    scale = min(1, zoom * INPUT_SIDE / max(frame.width, frame.height))
    return max(1, round(frame.width * scale)), max(1, round(frame.height * scale))


def _tile_starts(length: int) -> list[int]:
    spare = max(0, length - INPUT_SIDE)
    count = 1 + math.ceil(spare / (INPUT_SIDE * (1 - TILE_OVERLAP)))
    return [round(start) for start in np.linspace(0, spare, count)]
