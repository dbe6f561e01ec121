"""Turns a place on the face into an asset pack."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import tomlkit

from dmf_core.face import KEY_POINTS, head
from dmf_core.files import atomic_write
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.pack import PACK_NAME
from dmf_plugins.shared.bundled import STARTER_ASSETS
from dmf_plugins.shared.portraits import Portrait

STARTER = STARTER_ASSETS / "ears.png"
POINTS = {name: head.POINTS[list(indices)].mean(0) for name, indices in KEY_POINTS.items()}
# Above the hairline the skull curves away, and a sticker there belongs on top of it.
SKULL_GRADIENT, SKULL_DEPTH = 1.45, 0.55


@dataclass(frozen=True)
class Placement:
    """In face widths, as in a pack."""

    x: float = 0.0
    y: float = round(float(POINTS["hairline"][1]) - 0.38, 2)
    width: float = 1.25
    rotate: float = 0.0
    depth: float = 0.0
    facing: str = "head"

    def as_part(self) -> dict[str, object]:
        at = min(POINTS, key=lambda name: np.hypot(*(POINTS[name][:2] - (self.x, self.y))))
        behind = np.clip(SKULL_GRADIENT * (POINTS["hairline"][1] - self.y), 0, SKULL_DEPTH)
        offset = self.x - POINTS[at][0], self.y - POINTS[at][1], behind + self.depth
        rounded = [round(float(length), 3) for length in offset]
        return {
            "at": at,
            "offset": rounded,
            "width": self.width,
            "rotate": self.rotate,
            "facing": self.facing,
        }


@cache
def model() -> Portrait:
    """The face to place on. It looks straight ahead, so a page can place the sticker without the renderer."""
    return turned(bundled_portrait(), np.zeros(3))


def asset_files(art: Path, placement: Placement) -> dict[str, bytes]:
    name = f"sticker{art.suffix.lower()}"
    pack = tomlkit.dumps({"format": 1, "sticker": [{"file": name, **placement.as_part()}]})
    return {name: art.read_bytes(), PACK_NAME: pack.encode()}


def holds(assets: Path, files: dict[str, bytes]) -> bool:
    return all((assets / name).is_file() and (assets / name).read_bytes() == files[name] for name in files)


def write_assets(assets: Path, files: dict[str, bytes]) -> None:
    assets.mkdir(exist_ok=True)
    for name, content in files.items():
        with atomic_write(assets / name) as draft:
            draft.write_bytes(content)
