"""Pairs as the denoiser sees them, for specks and strokes that fall differently in each."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from dmf_core import DmfError
from dmf_core.charts import Chart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import Rect, remap, shrink
from dmf_plugins.authoring.fitting import box_around
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.authoring.pair_fit import area_seen
from dmf_plugins.authoring.reproduction import change_of, noise_in
from dmf_plugins.image_control.condition import cells_of
from dmf_plugins.looks.charts import texture_chart
from dmf_plugins.looks.training.examples import Examples, placed, stacked
from dmf_plugins.shared.stages import StageProgress

DENSITIES = 128, 330  # the fewest and most pixels in a face width
PROBE_PAIRS = 24
WHOLE_FACE = texture_chart((-0.75, -0.6, 0.75, 1.1), DENSITIES[0])
SPREAD = 0.03  # face widths by which a footprint is smoothed
STRAY = 0.1  # of a footprint; less is taken for stray marks


def fitted_texture_chart(pairs: Sequence[Pair]) -> ChartSpec:
    """Round the marks, and a little finer than the photos, since they are resampled twice."""
    probe = texture_examples(
        pairs[:PROBE_PAIRS], [str(pair.variant) for pair in pairs], WHOLE_FACE, lambda *_: None
    )
    drawn = cv2.resize(footprint_of(probe, WHOLE_FACE).numpy(), WHOLE_FACE.size) > 0
    density = np.clip(1.15 * np.median([pair.before.face.pose.scale for pair in pairs]), *DENSITIES)
    return texture_chart(box_around(drawn, WHOLE_FACE), float(density))


def texture_examples(
    pairs: Sequence[Pair], variants: Sequence[str], spec: ChartSpec, progress: StageProgress
) -> Examples:
    people, targets = [], []
    for index, pair in enumerate(pairs):
        progress("Looking at pairs", index / len(pairs))
        chart, person = placed(pair, spec)
        corner = {name: getattr(person, name)[..., :1, :1].clone() for name in ("pixels", "encoding")}
        people.append(person._replace(**corner))  # a texture does not read them
        targets.append(torch.from_numpy(np.dstack([_tint(pair, chart), _weight(pair, chart)])).half())
    return stacked(people, pairs, variants, torch.stack(targets).permute(0, 3, 1, 2).contiguous())


def footprint_of(examples: Examples, spec: ChartSpec) -> torch.Tensor:
    """From 0 to 1 for each cell: how strongly the pairs mark it on average."""
    marked = sum(target[:3].float().abs().mean(0) * target[3] for target in examples.targets)
    size = cells_of(spec)[::-1]
    spread = SPREAD * size[0] / (spec.box[2] - spec.box[0])
    marked, seen = (
        cv2.GaussianBlur(cv2.resize(np.asarray(each), size, interpolation=cv2.INTER_AREA), (0, 0), spread)
        for each in (marked, examples.targets[:, 3].sum(0, dtype=torch.float32))
    )
    mean = marked / (seen + 0.05 * len(examples.targets))
    if not mean.any():
        raise DmfError("The pairs share no change. Each after must have the same effect in the same place.")
    usual = (mean**2).sum() / mean.sum()
    return torch.from_numpy(((mean / usual - STRAY) / 1.3).clip(0, 1).astype(np.float32))


def _tint(pair: Pair, chart: Chart) -> np.ndarray:
    """What is no clearer than the photos' noise, or than an edge that is slightly off, is left out."""
    before, change = pair.before.pixels.astype(np.float32), change_of(pair.before.pixels, pair.after)
    grey, smooth = before.mean(2), cv2.GaussianBlur(change, (0, 0), 0.7)
    edges = cv2.GaussianBlur(np.square(np.gradient(grey)).sum(0), (0, 0), 1)
    doubt = noise_in(smooth, chart.face) + 0.03 * edges + 0.3
    clarity = cv2.GaussianBlur(np.square(smooth).mean(2), (0, 0), 0.7) / doubt
    tint = change / np.maximum(before, 12) * ((clarity - 2) / 4).clip(0, 1)[..., None]
    tint, scale = shrink(tint.astype(np.float32), chart.magnification)
    return remap(tint, chart.frame_points(), outside=0, cubic=True, scale=scale).clip(-1, 1)


def _weight(pair: Pair, chart: Chart) -> np.ndarray:
    """Marks that are seen at a slant are smeared in the chart, and those under hair are not seen."""
    assert chart.face.mattes
    hair = chart.face.mattes.over("hair", Rect(0, 0, *pair.after.shape[1::-1]))
    return (1.4 * area_seen(chart, pair.after)).clip(0, 1) ** 2 * (1 - remap(hair, chart.frame_points()))
