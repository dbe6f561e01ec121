"""What the creator gave: art and faces, or before and after photos, with some held out for the score."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from dmf_core.frame import Pixels
from dmf_core.interfaces import Example
from dmf_plugins.authoring.dataset import SAMPLES
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.pair_files import Pair, read_pairs
from dmf_plugins.authoring.project import art_digest, digest
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.shared.face_crop import levelled
from dmf_plugins.shared.portraits import Portrait, split_by_person
from dmf_plugins.shared.stages import Notify, StageProgress

ONE_HELD_OUT_IN = 5  # pairs


class CreatorData:
    def __init__(
        self,
        assets: Path,
        pairs: Path | None = None,
        faces: Sequence[Portrait] = (),
        progress: StageProgress = lambda *_: None,
        notify: Notify = lambda _: None,
    ) -> None:
        self.assets, self._progress = assets, progress
        read = read_pairs(pairs, progress, notify) if pairs else []
        read.sort(key=lambda pair: _digest([pair.after]))  # so that renaming the photos changes nothing
        held_out = len(read) // ONE_HELD_OUT_IN
        self.pairs, self.held_out_pairs = read[held_out:], read[:held_out]
        several = len({portrait.person for portrait in faces}) > 1
        self.faces, self.held_out_faces = split_by_person(faces) if several else (list(faces), [])
        self.digests = {
            "other --pairs": _digest(photo for pair in read for photo in (pair.before.pixels, pair.after)),
            "other art": "" if pairs else art_digest(assets),
            "other --faces": _digest(portrait.pixels for portrait in faces),
        }
        self.variants = () if pairs else self.renderer.variants

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer.of_pack(read_pack(self.assets), self.assets)

    def examples(self, count: int, size: int) -> list[Example]:
        if self.pairs:
            chosen = np.unique(np.linspace(0, len(self.pairs) - 1, count).round().astype(int))
            return [_levelled_pair(self.pairs[index], size) for index in chosen]
        renderer = replace(self.renderer, lut=None)  # a filter for the whole frame is no part of a layer
        portraits, examples = self.faces or varied_portraits(count, 0), []
        for index in range(count):
            self._progress("Rendering", index / count)
            portrait = levelled(portraits[index * len(portraits) // count], size)
            shot = Shot(renderer.variant_for(index), index / count, samples=SAMPLES)
            examples.append(Example(portrait.pixels, renderer.on_photo(portrait, shot), shot.variant))
        return examples


def _levelled_pair(pair: Pair, size: int) -> Example:
    after = replace(pair.before, pixels=pair.after)  # the before shows where the face is, which may be hidden
    return Example(levelled(pair.before, size).pixels, levelled(after, size).pixels, None)


def _digest(photos: Iterable[Pixels]) -> str:
    return digest([hashlib.sha256(pixels.tobytes()).digest() for pixels in photos])
