"""Finds the one layer, and the LUT, that turn every before into its after when composited."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import Chart, place_atlas, place_chart
from dmf_core.compositing import composite
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import ArrayFrame, Pixels, identity_table, remap, shrink
from dmf_core.layer import ALPHA, COLOUR, DISPLACEMENT, DISPLACEMENT_UNIT, TINT, Layer, empty_layer
from dmf_plugins.authoring.pair_files import Pair

NOISE = 0.03  # a change this small is what saving a JPEG does
MIN_DISPLACEMENT = 0.006  # face widths
MIN_PATCH = 0.0004  # square face widths; smaller specks are noise


class _Seen(NamedTuple):
    """All pairs through one chart: pair x height x width x channel."""

    before: np.ndarray
    after: np.ndarray
    inside: np.ndarray  # whether the photo shows that place well


def fit_layer(pairs: Sequence[Pair], spec: ChartSpec, warps: bool) -> Layer:
    layer = empty_layer(*spec.size)
    if warps:
        layer[..., DISPLACEMENT] = _fit_displacement(pairs, spec)
    seen = _through(pairs, [applied(p, spec, layer) for p in pairs], spec)
    gain, colour = _regress(seen)
    change = np.abs((gain - 1) * seen.before + colour).max(3, keepdims=True)
    agreed = _median(np.abs(seen.after - seen.before).max(3, keepdims=True), seen.inside)
    drawn = _drawn_part(np.minimum(_median(change, seen.inside), agreed)[..., 0], spec)[..., None]
    # gain = (1 + tint) * (1 - alpha), and a colour can be no brighter than its alpha.
    alpha = np.clip(np.maximum(colour.max(2, keepdims=True), 1 - gain.max(2, keepdims=True)), 0, 1)
    tint = np.clip((gain - 1 + alpha) / (1.05 - alpha), -1, 1)
    layer[..., COLOUR], layer[..., ALPHA], layer[..., TINT] = colour * drawn, alpha * drawn, tint * drawn
    return layer


def applied(pair: Pair, spec: ChartSpec, layer: Layer) -> Pixels:
    frame = ArrayFrame(pair.before.pixels.copy())
    composite(frame, place_atlas(spec, pair.before.face), layer)
    return frame.pixels


def misfit(pair: Pair, spec: ChartSpec, layer: Layer) -> float:
    """How far the composited before is from the after, per square face width."""
    error = cv2.GaussianBlur(cv2.absdiff(applied(pair, spec, layer), pair.after), (0, 0), 1) / 255
    return float(np.maximum(error - NOISE / 2, 0).sum() / pair.before.face.pose.scale**2)


def fit_lut(pairs: Sequence[Pair]) -> np.ndarray | None:
    """A colour change that most of every picture shares, if there is one."""
    small = [
        [cv2.resize(p, (64, 64), interpolation=cv2.INTER_AREA) for p in (q.before.pixels, q.after)]
        for q in pairs
    ]
    before, after = np.moveaxis(np.array(small) / 255, 1, 0).reshape(2, -1, 3)
    if np.median(np.abs(after - before).max(1)) < NOISE / 2:
        return None

    def terms(colours: np.ndarray) -> np.ndarray:
        products = colours * np.roll(colours, 1, -1)
        return np.concatenate([np.ones_like(colours[..., :1]), colours, colours**2, colours**3, products], -1)

    known, weights = terms(before), np.ones((len(before), 1))
    for _ in range(8):
        ridge = 1e-5 * len(before) * np.eye(known.shape[1])  # for colours that no photo has
        change = np.linalg.solve((known * weights).T @ known + ridge, (known * weights).T @ (after - before))
        weights = 1 / (1 + ((known @ change - after + before) ** 2).sum(1, keepdims=True) / NOISE**2)
    shared, scatter = (np.median(np.abs(x).max(1)) for x in (known @ change, known @ change - after + before))
    if shared < NOISE / 2 or shared < min(2 * NOISE, 3 * scatter):  # each photo has a tone of its own
        return None
    return np.clip(identity_table() + terms(identity_table()) @ change, 0, 1).astype(np.float32)


def _through(pairs: Sequence[Pair], befores: Sequence[np.ndarray], spec: ChartSpec) -> _Seen:
    rows = []
    for pair, before in zip(pairs, befores, strict=True):
        chart = place_chart(spec, pair.before.face)
        points = chart.frame_points()
        views = [
            shrink(pixels.astype(np.float32) / 255, chart.magnification) for pixels in (before, pair.after)
        ]
        in_chart = (remap(pixels, points * scale, cubic=True) for pixels, scale in views)
        rows.append([*in_chart, area_seen(chart, before)[..., None]])
    before, after, area = map(np.stack, zip(*rows, strict=True))
    # Skin that one photo sees edge-on is smeared there, so it is learnt from the others.
    return _Seen(before, after, area > 0.5 * np.clip(np.quantile(area, 0.85, axis=0), 0, 1))


def area_seen(chart: Chart, photo: np.ndarray) -> np.ndarray:
    """For a chart's pixels: 1 where the photo shows it squarely, less at a slant, and 0 or less if not."""
    points = chart.frame_points()
    (x_down, y_down), (x_across, y_across) = np.moveaxis(np.gradient(points, axis=(0, 1)), 3, 1)
    return (x_across * y_down - y_across * x_down) / chart.magnification**2 * _in_photo(points, photo)[..., 0]


def _in_photo(points: np.ndarray, photo: np.ndarray) -> np.ndarray:
    return np.atleast_3d(((points >= 0) & (points <= photo.shape[1::-1])).all(2))


def _regress(seen: _Seen) -> tuple[np.ndarray, np.ndarray]:
    """after = gain * before + colour at each pixel, outvoting pairs that disagree.

    A few similar faces cannot tell paint from a tint, so each gain leans on its neighbours and the
    other channels', and the colour then makes up what is left.
    """
    weights = seen.inside.astype(np.float32)
    for _ in range(4):
        total = weights.sum(0) + 1e-6
        before_mean, after_mean = ((weights * values).sum(0) / total for values in seen[:2])
        before, after = seen.before - before_mean, seen.after - after_mean
        spread = (weights * before**2).sum(0) / total + 1e-6
        shared = (weights * before * after).sum(0) / total + 1e-6
        near = [cv2.GaussianBlur(values.mean(2), (0, 0), 0.7)[..., None] for values in (shared, spread)]
        gain = np.clip((shared + 5e-4 * near[0] / near[1]) / (spread + 5e-4), 0, 2)
        gain = np.minimum(gain, (after_mean + 1e-4) / (before_mean + 1e-4))
        colour = np.clip(after_mean - gain * before_mean, 0, 1)
        misses = ((gain * seen.before + colour - seen.after) ** 2).sum(3, keepdims=True)
        weights = seen.inside / np.sqrt(1 + misses / NOISE**2)
    return gain, colour


def _median(values: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Over the pairs whose photo reaches each pixel; zero where none does."""
    ordered = np.sort(np.where(inside, values, np.inf), axis=0)
    middle = np.take_along_axis(ordered, np.maximum(inside.sum(0, keepdims=True) - 1, 0) // 2, 0)[0]
    return np.where(inside.any(0), middle, 0).astype(np.float32)


def _drawn_part(change: np.ndarray, spec: ChartSpec) -> np.ndarray:
    """From 0 to 1: patches that changed clearly, with their faint edges."""
    left, top, right, bottom = spec.box
    pixel_area = (right - left) * (bottom - top) / change.size
    count, labels = cv2.connectedComponents((change > NOISE / 2).view(np.uint8))
    clear = np.bincount(labels.ravel(), change.ravel() > NOISE, count) * pixel_area >= MIN_PATCH
    return clear[labels.astype(np.intp)] * np.clip((change - NOISE / 2) / (NOISE / 2), 0, 1)


def _fit_displacement(pairs: Sequence[Pair], spec: ChartSpec) -> np.ndarray:
    """The optical flow from after to before that the pairs agree on."""
    flow, displacements, insides = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), [], []
    for before, after, _ in pairs:
        greys = [cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels in (after, before.pixels)]
        points = place_chart(spec, before.face).frame_points()
        moves = remap(flow.calc(*greys, None), points)  # type: ignore[call-overload]
        displacements.append(moves @ np.linalg.inv(before.face.pose.screen_axes).T)
        insides.append(_in_photo(points, after))
    agreed = _median(np.stack(displacements), np.stack(insides))
    displacement = cv2.GaussianBlur(agreed, (0, 0), 0.012 * spec.size[0])
    length = np.linalg.norm(displacement, axis=2, keepdims=True)
    return displacement * np.clip(length / MIN_DISPLACEMENT - 0.5, 0, 1) / DISPLACEMENT_UNIT
