"""Photos of faces, for training and scoring."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from dmf_core import DmfError
from dmf_core.face import KEY_POINTS, Face
from dmf_core.frame import ArrayFrame, Pixels, remap
from dmf_core.light import measure_light, scene_of

HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class Portrait:
    person: str
    pixels: Pixels
    face: Face

    @property
    def frame(self) -> ArrayFrame:
        return ArrayFrame(self.pixels)

    @cached_property
    def light(self) -> np.ndarray:
        return measure_light(self.frame, self.face, scene_of(self.frame))

    @cached_property
    def skin(self) -> np.ndarray:
        """The colour of the cheeks and nose, from 0 to 1."""
        points = [point for name in ("left-cheek", "right-cheek", "nose-tip") for point in KEY_POINTS[name]]
        return np.median(remap(self.pixels, self.face.mesh[None, points, :2])[0], 0).astype(np.float32) / 255


def person_of(path: Path) -> str:
    """Names that start with the same number, as 012_front and 012_left, are one person."""
    number = re.match(r"\d+(?=[_ -])", path.stem)
    return number.group() if number else path.stem


def rank_of(person: str) -> float:
    """From 0 to 1; the lowest are held out."""
    return zlib.crc32(person.encode()) / 2**32


def split_by_person(portraits: Sequence[Portrait]) -> tuple[list[Portrait], list[Portrait]]:
    """Portraits to train on and to hold out. A person is on the same side in every run and collection."""
    rank = {portrait.person: rank_of(portrait.person) for portrait in portraits}
    if len(rank) < 2:
        raise DmfError("The faces must be photos of at least two people, since some are held out.")
    ranks = sorted(rank.values())
    limit = min(max(HELD_OUT_SHARE, ranks[0]), ranks[-2])
    return [p for p in portraits if rank[p.person] > limit], [p for p in portraits if rank[p.person] <= limit]
