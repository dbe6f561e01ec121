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
from dmf_plugins.authoring.pair_alignment import face_area
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.authoring.pair_fit import area_seen
from dmf_plugins.authoring.reproduction import change_of, doubt_in, least_energy
from dmf_plugins.image_control.inputs import cells_of
from dmf_plugins.looks.charts import texture_chart
from dmf_plugins.looks.training.examples import Examples, placed, stacked
from dmf_plugins.shared.stages import StageProgress

DENSITIES = 128, 330  # the fewest and most pixels in a face width
PROBE_PAIRS = 24
WHOLE_FACE = texture_chart((-0.75, -0.6, 0.75, 1.1), DENSITIES[0])
SPREAD = 0.03  # face widths by which a footprint is smoothed
BEYOND_THE_FACE = 0.15  # face widths
LEAST_ISLAND = 0.02  # of all marks
DARK = 12  # levels; near black, a tint is mostly noise
_UNBLUR = np.array([-1, 12, -1]) / 10  # ahead of the linear resampling that puts a tint on a frame
STRAY = 0.06  # of a footprint; less is taken for stray marks


def fitted_texture_chart(pairs: Sequence[Pair]) -> ChartSpec:
    """Round the marks, and a little finer than the photos, since they are resampled twice."""
    probe = texture_examples(
        pairs[:PROBE_PAIRS], [str(pair.variant) for pair in pairs], WHOLE_FACE, lambda *_: None
    )
    drawn = cv2.resize(footprint_of(probe, WHOLE_FACE).numpy(), WHOLE_FACE.size) > 0
    density = np.clip(1.1 * np.median([pair.before.face.pose.scale for pair in pairs]), *DENSITIES)
    return texture_chart(box_around(drawn, WHOLE_FACE), float(density))


def texture_examples(
    pairs: Sequence[Pair], variants: Sequence[str], spec: ChartSpec, progress: StageProgress
) -> Examples:
    people, targets = [], []
    for index, pair in enumerate(pairs):
        progress("Looking at pairs", index / len(pairs))
        chart, person = placed(pair, spec)
        corner = {name: getattr(person, name)[..., :1, :1].clone() for name in ("pixels", "mattes")}
        people.append(person._replace(**corner))  # a texture does not read them
        targets.append(torch.from_numpy(np.dstack([_tint(pair, chart), _weight(pair, chart)])).half())
    return stacked(people, pairs, variants, torch.stack(targets).permute(0, 3, 1, 2).contiguous())


def footprint_of(examples: Examples, spec: ChartSpec) -> torch.Tensor:
    """From 0 to 1 for each cell: how strongly the pairs mark it on average. One pair alone does not count."""
    size = cells_of(spec)[::-1]
    spread = SPREAD * size[0] / (spec.box[2] - spec.box[0])

    def smoothed(plane: torch.Tensor) -> np.ndarray:
        small = cv2.resize(plane.float().numpy(), size, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small, (0, 0), spread)

    marked = np.sort([smoothed(target[:3].abs().mean(0) * target[3]) for target in examples.targets], 0)
    marked[-1] = marked[-2]
    mean = marked.mean(0) / (smoothed(examples.targets[:, 3].mean(0)) + 0.05)
    if not mean.any():
        raise DmfError("The pairs share no change. Each after must have the same effect in the same place.")
    usual = (mean**2).sum() / mean.sum()
    footprint = ((mean / usual - STRAY) / 1.3).clip(0, 1).astype(np.float32)
    islands = cv2.connectedComponents((footprint > 0).view(np.uint8))[1].astype(np.intp)
    shares = np.bincount(islands.ravel(), footprint.ravel()) / footprint.sum()
    return torch.from_numpy(footprint * (shares > LEAST_ISLAND)[islands])


def _tint(pair: Pair, chart: Chart) -> np.ndarray:
    """What is no clearer than the photos' noise, or than an edge that is slightly off, is left out."""
    before, change = pair.before.pixels, change_of(pair.before.pixels, pair.after)
    smooth = cv2.GaussianBlur(change, (0, 0), 0.7)
    least = least_energy(doubt_in(smooth, before, chart.face))
    clarity = cv2.GaussianBlur(np.square(smooth).mean(2), (0, 0), 0.7) / least
    kept = (clarity - 0.5).clip(0, 1) * face_area(chart.face, before.shape, BEYOND_THE_FACE)
    tint = change * before / (np.square(before, dtype=np.float32) + DARK**2) * kept[..., None]
    tint, scale = shrink(tint.astype(np.float32), chart.magnification)
    tint = remap(tint, chart.frame_points(), outside=0, cubic=True, scale=scale)
    return cv2.sepFilter2D(tint, -1, _UNBLUR, _UNBLUR).clip(-1, 1)


def _weight(pair: Pair, chart: Chart) -> np.ndarray:
    """Marks at a slant are smeared in the chart, and those under hair or in the dark are not seen."""
    assert chart.face.mattes
    hair = chart.face.mattes.over("hair", Rect(0, 0, *pair.after.shape[1::-1]))
    lit = (pair.before.pixels.mean(2, dtype=np.float32) / DARK / 3 - 0.3).clip(0, 1)
    return (1.4 * area_seen(chart, pair.after)).clip(0, 1) ** 2 * remap(
        lit * (1 - hair), chart.frame_points()
    )
