"""Looks for faces: in the whole frame, in tiles for small ones, and sideways."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dmf_core.frame import Frame
from dmf_plugins.tracker.networks import INPUT_SIDE, Crop, detect

MIN_SCORE = 0.5
MIN_TURNED_SCORE = 0.7
TILE_ZOOM = 3
TILE_OVERLAP = 0.15


class Look(NamedTuple):
    """One run of the detector: a square of the frame once it is shrunk to `zoom` times the input's size."""

    zoom: int = 1
    left: int = 0
    top: int = 0
    quarter_turns: int = 0


def all_looks(frame: Frame) -> list[Look]:
    """The whole upright frame comes first."""
    looks = [Look(quarter_turns=turns) for turns in (0, 1, 3, 2)]
    if max(frame.width, frame.height) >= 2 * INPUT_SIDE:
        lefts, tops = (_tile_starts(length) for length in _shrunk_size(frame, TILE_ZOOM))
        looks += [Look(TILE_ZOOM, left, top) for top in tops for left in lefts]
    return looks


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


def _shrunk_size(frame: Frame, zoom: int) -> tuple[int, int]:
    scale = min(1, zoom * INPUT_SIDE / max(frame.width, frame.height))
    return max(1, round(frame.width * scale)), max(1, round(frame.height * scale))


def _tile_starts(length: int) -> list[int]:
    spare = max(0, length - INPUT_SIDE)
    count = 1 + math.ceil(spare / (INPUT_SIDE * (1 - TILE_OVERLAP)))
    return [round(start) for start in np.linspace(0, spare, count)]
