"""An effect's preview picture."""

from pathlib import Path

from PIL import Image

from dmf_core.frame import Pixels

SIDE = 384


def save_preview(pixels: Pixels, path: Path) -> None:
    """Small, and without the metadata of the photo that it came from: it is published."""
    picture = Image.fromarray(pixels)
    picture.thumbnail((SIDE, SIDE))
    picture.save(path, quality=92)
