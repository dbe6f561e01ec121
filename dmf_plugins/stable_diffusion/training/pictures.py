"""The few pictures from which DreamBooth learns an effect, framed as faces are when it is applied."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dmf_core.frame import Pixels
from dmf_plugins.authoring.dataset import SAMPLES
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.pair_files import read_pairs
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.face_crop import levelled
from dmf_plugins.portraits import Portrait
from dmf_plugins.stages import Notify, StageProgress

Picture = tuple[Pixels, str | None]  # with its variant


def rendered(
    assets: Path, faces: Sequence[Portrait], count: int, size: int, progress: StageProgress
) -> list[Picture]:
    """The art on faces, going through the variants; each of them gets a picture at least."""
    # A filter for the whole frame is no part of a layer.
    renderer = replace(Renderer.of_pack(read_pack(assets), assets), grade=None)
    variants = renderer.variants or (None,)
    count = max(count, len(variants))
    portraits, pictures = faces or varied_portraits(count, 0), []
    for index in range(count):
        progress("Rendering", index / count)
        portrait = levelled(portraits[index * len(portraits) // count], size)
        shot = Shot(variants[index % len(variants)], index / count, samples=SAMPLES)
        pictures.append((renderer.on_photo(portrait, shot), shot.variant))
    return pictures


def from_pairs(folder: Path, count: int, size: int, progress: StageProgress, notify: Notify) -> list[Picture]:
    """The afters. The befores show where the face is, which the effect may hide."""
    pairs = read_pairs(folder, progress, notify)
    chosen = np.unique(np.linspace(0, len(pairs) - 1, count).round().astype(int))
    return [(levelled(replace(pairs[i].before, pixels=pairs[i].after), size).pixels, None) for i in chosen]
