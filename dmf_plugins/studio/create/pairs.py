"""The before and after photos that a creator has uploaded."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from dmf_core import DmfError
from dmf_plugins.authoring.pair_files import MIN_PAIRS, pair_name
from dmf_plugins.media.photo.reader import is_photo, read_photo
from dmf_plugins.studio.product import Shown
from dmf_plugins.studio.workspace import discard, picture_address

SIDES = ("before", "after")
THUMBNAIL_SIDE = 160


class _Photo(NamedTuple):
    path: Path
    thumbnail: str


class Pairs:
    def __init__(self) -> None:
        self._photos: dict[str, dict[str, _Photo]] = {}  # by the pair's name, and then by side

    def receive(self, side: str, path: Path) -> Callable[[], None]:
        if not is_photo(path):
            raise DmfError(f"{path} is not a photo.")
        picture = Image.fromarray(read_photo(path))
        picture.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        thumbnail = picture_address(np.asarray(picture), path.with_name(f"{path.parent.name}.jpg"))
        return partial(self._add, side, _Photo(path, thumbnail))

    def remove(self, name: object) -> None:
        """One pair or, without a name, all."""
        for each in [each for each in self._photos if name in (None, each)]:
            for photo in self._photos.pop(each).values():
                discard(photo.path.parent)

    def shown(self) -> list[Shown]:
        return [
            {"name": name, **{side: photo.thumbnail for side, photo in pair.items()}}
            for name, pair in sorted(self._photos.items())
        ]

    def files(self) -> list[tuple[str, Path]]:
        """Each with its side."""
        if sum(len(pair) == len(SIDES) for pair in self._photos.values()) < MIN_PAIRS:
            raise DmfError(f"Add at least {MIN_PAIRS} before photos, and after photos with the same names.")
        return [(side, photo.path) for pair in self._photos.values() for side, photo in pair.items()]

    def _add(self, side: str, photo: _Photo) -> None:
        pair = self._photos.setdefault(pair_name(Path(photo.path.name)), {})
        if side in pair:
            discard(pair[side].path.parent)
        pair[side] = photo


def gather(files: list[tuple[str, Path]], folder: Path) -> Path:
    """Lay the photos out as `--pairs` takes them."""
    for side, path in files:
        (folder / side).mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, folder / side)
    return folder
