"""Contact sheets and previews."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from dmf_core.face import Face
from dmf_core.frame import Pixels, warp
from dmf_plugins.shared.tiles import tiled

TILE = 384
TILE_FACE_WIDTHS = 2.9
QUALITY = 92


def head_tile(pixels: Pixels, face: Face) -> Pixels:
    """The head, with room for a hat."""
    width = TILE_FACE_WIDTHS * face.pose.scale
    corner = face.pose.place(np.array([0, -0.3, 0.3]))[:2] - width / 2
    framed = np.pad(pixels, ((4, 4), (4, 4), (0, 0)), constant_values=40)  # or the photo's edge would smear
    return warp(framed, np.column_stack([np.eye(2) * width / TILE, corner + 4]), (TILE, TILE))


def save_sheet(tiles: Sequence[Pixels], columns: int, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(tiled(tiles, columns)).save(path, quality=QUALITY)


def save_preview(pixels: Pixels, package: Path) -> None:
    """Small, and without the metadata of the photo that it came from: it is published."""
    picture = Image.fromarray(pixels)
    picture.thumbnail((TILE, TILE))
    picture.save(package / "preview.jpg", quality=QUALITY)
