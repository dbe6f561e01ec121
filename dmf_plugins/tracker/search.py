"""Looks for faces: in the whole frame, in tiles for small ones, and sideways."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dmf_core.frame import Frame
from dmf_plugins.tracker.networks import INPUT_SIDE, Crop, detect

MIN_SCORE = 0.5
MIN_TURNED_SCORE = 0.7
DETECTED_WIDTH = 8  # the narrowest face that the detector finds, in pixels of its input
MIN_WIDTH_PIXELS, MIN_WIDTH_SHARE = 16, 0.04
TILE_OVERLAP = 0.15
MAX_ZOOM = 5  # beyond it, a face too small for the whole look could be too large for the overlap


class Look(NamedTuple):
    """One run of the detector: a square of the frame once it is shrunk to `zoom` times the input's size."""

    zoom: int = 1
    left: int = 0
    top: int = 0
    quarter_turns: int = 0


def smallest_width(frame: Frame) -> float:
    """Narrower faces are left alone: in practice they are on posters and screens, or far in a crowd."""
    shorter = min(frame.width, frame.height)
    return max(MIN_WIDTH_PIXELS, min(MIN_WIDTH_SHARE * shorter, math.sqrt(shorter)))


def usual_looks(frame: Frame) -> list[Look]:
    """The whole frame every way up, upright first; then upright tiles."""
    return [Look(quarter_turns=turns) for turns in (0, 1, 3, 2)] + _tiles(frame)


def sideways_tiles(frame: Frame) -> list[Look]:
    return [tile._replace(quarter_turns=turns) for turns in (1, 3) for tile in _tiles(frame)]


def look_at(frame: Frame, crop: Crop) -> Look:
    """The best look for a face that should be near this crop."""
    turns = round(crop.roll / (math.pi / 2)) % 4
    longer = max(frame.width, frame.height)
    if crop.side * INPUT_SIDE / longer >= 3 * DETECTED_WIDTH:
        return Look(quarter_turns=turns)
    size = np.array(_shrunk_size(frame, zoom := _tile_zoom(frame)))
    corner = np.clip(crop.centre * size.max() / longer - INPUT_SIDE / 2, 0, np.maximum(size - INPUT_SIDE, 0))
    return Look(zoom, round(corner[0]), round(corner[1]), turns)


def part_seen(frame: Frame, look: Look, picture: np.ndarray) -> np.ndarray:
    """The part of a picture of the whole frame, of any size, that a look covers."""
    across, down = np.divide(picture.shape[1::-1], _shrunk_size(frame, look.zoom))
    rows = slice(int(look.top * down), math.ceil((look.top + INPUT_SIDE) * down))
    return picture[rows, int(look.left * across) : math.ceil((look.left + INPUT_SIDE) * across)]


def search(frame: Frame, looks: Sequence[Look]) -> list[Crop]:
    """Where there may be faces. One face may be found more than once."""
    pictures = {zoom: frame.thumbnail(*_shrunk_size(frame, zoom)) for zoom in {look.zoom for look in looks}}
    found = []
    for zoom, left, top, turns in looks:
        part = pictures[zoom][top : top + INPUT_SIDE, left : left + INPUT_SIDE]
        square = np.zeros((INPUT_SIDE, INPUT_SIDE, 3), np.uint8)
        square[: part.shape[0], : part.shape[1]] = part
        scale, middle = max(frame.width, frame.height) / max(pictures[zoom].shape[:2]), INPUT_SIDE / 2
        for crop in detect(np.rot90(square, turns), MIN_TURNED_SCORE if turns else MIN_SCORE):
            centre = complex(*(crop.centre - middle)) * 1j**turns + complex(middle + left, middle + top)
            roll = crop.roll + turns * math.pi / 2
            found.append(Crop(np.array([centre.real, centre.imag]) * scale, crop.side * scale, roll))
    return found


def _tile_zoom(frame: Frame) -> int:
    needed = DETECTED_WIDTH / smallest_width(frame) * max(frame.width, frame.height) / INPUT_SIDE
    return min(math.ceil(needed), MAX_ZOOM)


def _tiles(frame: Frame) -> list[Look]:
    if (zoom := _tile_zoom(frame)) == 1:
        return []
    lefts, tops = (_tile_starts(length) for length in _shrunk_size(frame, zoom))
    return [Look(zoom, left, top) for top in tops for left in lefts]


def _shrunk_size(frame: Frame, zoom: int) -> tuple[int, int]:
    scale = min(1, zoom * INPUT_SIDE / max(frame.width, frame.height))
    return max(1, round(frame.width * scale)), max(1, round(frame.height * scale))


def _tile_starts(length: int) -> list[int]:
    spare = max(0, length - INPUT_SIDE)
    count = 1 + math.ceil(spare / (INPUT_SIDE * (1 - TILE_OVERLAP)))
    return [round(start) for start in np.linspace(0, spare, count)]
