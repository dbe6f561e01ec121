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
from dmf_plugins.authoring.pair_alignment import evened
from dmf_plugins.authoring.pair_files import Pair, read_pairs
from dmf_plugins.authoring.pair_fit import fit_lut
from dmf_plugins.authoring.project import art_digest, digest
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.scoring import with_lut
from dmf_plugins.shared.face_crop import levelled
from dmf_plugins.shared.portraits import Portrait, split_by_person
from dmf_plugins.shared.stages import Notify, StageProgress

ONE_HELD_OUT_IN, MOST_HELD_OUT = 5, 12  # before photos


class CreatorData:
    def __init__(
        self,
        assets: Path,
        pairs: Path | None = None,
        faces: Sequence[Portrait] = (),
        progress: StageProgress = lambda *_: None,
        notify: Notify = lambda _: None,
        order: Sequence[str] = (),
    ) -> None:
        """Variants that pairs teach come in the `order` given, and the others after them."""
        self.assets, self._progress = assets, progress
        read = _evened(read_pairs(pairs, progress, notify)) if pairs else []
        read.sort(key=lambda pair: _digest([pair.after]))  # so that renaming the photos changes nothing
        self.pairs, self.held_out_pairs = split_pairs(read, ONE_HELD_OUT_IN, MOST_HELD_OUT)
        several = len({portrait.person for portrait in faces}) > 1
        self.faces, self.held_out_faces = split_by_person(faces) if several else (list(faces), [])
        self.digests = {
            "other --pairs": _digest(photo for pair in read for photo in (pair.before.pixels, pair.after)),
            "other art": "" if pairs else art_digest(assets),
            "other --faces": _digest(portrait.pixels for portrait in faces),
        }
        found = sorted({pair.variant for pair in read if pair.variant})
        found = [*(variant for variant in order if variant in found), *found]
        self.variants = tuple(dict.fromkeys(found)) if pairs else self.renderer.variants

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer.of_pack(read_pack(self.assets), self.assets)

    @cached_property
    def charts(self) -> list[Renderer]:
        return Renderer.for_each_chart(read_pack(self.assets), self.assets)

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


def split_pairs(pairs: Sequence[Pair], one_in: int, most: int) -> tuple[list[Pair], list[Pair]]:
    """Pairs to learn from and to hold out. A photo is held out in all variants, and each keeps two."""
    names = list(dict.fromkeys(pair.before.person for pair in pairs))
    kept = list(pairs)
    for name in names[: min(len(names) // one_in, most)]:
        rest = [pair for pair in kept if pair.before.person != name]
        if all(sum(pair.variant == variant for pair in rest) > 1 for variant in {p.variant for p in pairs}):
            kept = rest
    known = {pair.before.person for pair in kept}
    return kept, [pair for pair in pairs if pair.before.person not in known]


def _evened(pairs: list[Pair]) -> list[Pair]:
    """In place, to save memory. Only a tone that the pairs share stays."""
    lut = fit_lut(pairs)
    for index, pair in enumerate(pairs):
        pairs[index] = pair._replace(
            after=evened(with_lut(pair.before.pixels, lut), pair.after, pair.before.face)
        )
    return pairs


def _levelled_pair(pair: Pair, size: int) -> Example:
    after = replace(pair.before, pixels=pair.after)  # the before shows where the face is, which may be hidden
    return Example(levelled(pair.before, size).pixels, levelled(after, size).pixels, pair.variant)


def _digest(photos: Iterable[Pixels]) -> str:
    return digest([hashlib.sha256(pixels.tobytes()).digest() for pixels in photos])
