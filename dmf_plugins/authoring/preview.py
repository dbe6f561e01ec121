"""Shows a pack on faces before any training."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.sheets import head_tile, save_sheet
from dmf_plugins.shared.portraits import Portrait

ANGLES = ((-35, 0, 0), (0, 0, 0), (35, 0, 0), (-15, -15, 0), (0, 0, 20), (15, 15, 0))


def preview_pack(assets: Path, output: Path, faces: Sequence[Portrait] = ()) -> None:
    """A sheet of the renderer's pictures, going through the variants and the animation."""
    renderer = Renderer.of_pack(read_pack(assets), assets)
    portraits = faces or [turned(bundled_portrait(), np.radians(angles)) for angles in ANGLES]
    tiles = []
    for index, portrait in enumerate(portraits):
        shot = Shot(renderer.variant_for(index), phase=index / len(portraits))
        tiles.append(head_tile(renderer.on_photo(portrait, shot), portrait.face))
    save_sheet(tiles, 3 if len(tiles) == len(ANGLES) else 4, output)
