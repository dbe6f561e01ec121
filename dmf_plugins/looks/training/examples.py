"""Pairs as the denoiser sees them, for a look whose examples agree."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from dmf_core.charts import Chart, place_chart
from dmf_core.compositing import detail_of
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import Rect
from dmf_core.interfaces import View
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.authoring.pair_fit import area_seen
from dmf_plugins.image_control.condition import Person
from dmf_plugins.looks.painter import person_of
from dmf_plugins.mattes.segmenter import with_mattes
from dmf_plugins.shared.stages import StageProgress

SAMPLES = 240  # sets of pixels, shared among the pairs
MOST_SAMPLES = 6  # of one pair


class Examples(NamedTuple):
    """Each tensor has a row for each pair."""

    people: Person
    variants: Tensor
    targets: Tensor  # sets of `Samples`; for a texture, its tint and how far that counts


class Samples(NamedTuple):
    """One pixel of the photos for each of the chart's. A mean would lose what a layer acts on."""

    before: Tensor
    after: Tensor
    fine: Tensor
    blotches: Tensor
    matte: Tensor
    weight: Tensor

    @classmethod
    def of(cls, stacked: Tensor) -> "Samples":
        return cls(*stacked.float().split([3, 3, 3, 3, 1, 1], 1))

    def relit(self, gain: Tensor) -> "Samples":
        before, after, fine, blotches = (part * gain[..., None, None] for part in self[:4])
        return Samples(before, after, fine, blotches, self.matte, self.weight)


def placed(pair: Pair, spec: ChartSpec) -> tuple[Chart, Person]:
    frame = pair.before.frame
    chart = place_chart(spec, with_mattes(frame, pair.before.face))
    view = View(chart.source(frame), pair.before.light, chart.face.pose.angles, 0, chart=chart)
    return chart, Person(*map(torch.from_numpy, person_of(view)))


def stacked(
    people: Sequence[Person], pairs: Sequence[Pair], variants: Sequence[str], targets: Tensor
) -> Examples:
    rows = [variants.index(pair.variant) if pair.variant else 0 for pair in pairs]
    return Examples(
        Person(*(torch.cat(part).half() for part in zip(*people, strict=True))), torch.tensor(rows), targets
    )


def sampled_examples(
    pairs: Sequence[Pair], variants: Sequence[str], spec: ChartSpec, progress: StageProgress
) -> Examples:
    rng, count = np.random.default_rng(0), min(max(SAMPLES // len(pairs), 1), MOST_SAMPLES)
    people, samples = [], []
    for index, pair in enumerate(pairs):
        progress("Looking at pairs", index / len(pairs))
        chart, person = placed(pair, spec)
        people.append(person)
        samples.append(_samples(pair, chart, count, rng))
    return stacked(people, pairs, variants, torch.stack(samples))


def _samples(pair: Pair, chart: Chart, count: int, rng: np.random.Generator) -> Tensor:
    before, face = pair.before.pixels, chart.face
    assert face.mattes
    whole = Rect(0, 0, *before.shape[1::-1])
    matte = face.mattes.over(chart.spec.matte, whole) if chart.spec.matte else np.ones(before.shape[:2])
    detail = [np.zeros_like(before)] * 2 if chart.spec.matte else detail_of(before, face.pose.scale)
    pictures = [before, pair.after, *detail, 255 * matte.astype(np.float32)]
    weight, sets = area_seen(chart, before).clip(0, 1.5), []
    for _ in range(count):
        points = chart.frame_points() - 0.5 + rng.uniform(-0.5, 0.5, (*weight.shape, 2)) * chart.magnification
        x, y = cv2.split(points.astype(np.float32))
        sets.append(np.dstack([*(cv2.remap(p, x, y, cv2.INTER_NEAREST) / 255 for p in pictures), weight]))
    return torch.from_numpy(np.stack(sets)).permute(0, 3, 1, 2).half().contiguous()
