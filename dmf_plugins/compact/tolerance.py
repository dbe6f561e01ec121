"""Measures how far an effect's view may change before the model must draw it again."""

from collections.abc import Callable

import cv2
import numpy as np

from dmf_core.charts import Atlas, blank_source, place_atlas
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face, Pose, head
from dmf_core.frame import Pixels, Rect, remap
from dmf_core.interfaces import Tolerance, View
from dmf_core.layer import ALPHA, COLOUR, DISPLACEMENT, PAINT, TINT, Layer
from dmf_plugins.compact.conditioning import GREY, ConditioningMask

HOLD_LEVELS, BLEND_LEVELS = 1.8, 1.5  # the error allowed inside the effect, as a root mean square
# Pixels are not compared, so a model that reads them goes by the time. In a second, anything may change
# from skin to teeth or to a shadow.
SKIN, TEETH, SHADOW = (200, 150, 130), (220, 215, 205), (50, 35, 30)
HOLD_SECONDS, LEAST_BLEND_SECONDS = (0.07, 1.0), 0.35
USUAL = np.array([0.15, 0.05, 0, 0.8, 0.8, 0.8, 0.8, 0])  # angles and light
WIDTHS = (50, 100, 200)  # of a face, in pixels
NUDGES = np.array([0.025, 0.025, 0.025, 0.15, 0.15, 0.15, 0.2, 0.3])
FURTHEST = 4  # nudges; a curve is not trusted beyond
DISPLACEMENT_LEVELS = 1500  # what a displacement of one unit does to a crisp close-up, roughly
SKIN_LEVEL = 170


def measure_limits(draw: Callable[[View], Layer], spec: ChartSpec, mask: ConditioningMask) -> np.ndarray:
    """A tolerance's two rows, for each of `WIDTHS`.

    Nudges each input both ways. The gradient limits holding a layer, and the curve limits blending two.
    """
    source, pose = np.full_like(blank_source(spec), GREY), Pose.turned(USUAL[0], USUAL[1], WIDTHS[-1])
    atlas = place_atlas(spec, Face(pose.place(head.POINTS)))
    density = WIDTHS[-1] / atlas.anchor.magnification if atlas.paint is atlas.anchor else WIDTHS[-1]

    def looks(place: np.ndarray, pixels: Pixels = source) -> list[np.ndarray]:
        yaw, pitch, roll = place[:3].tolist()
        layer = draw(View(pixels, place[3:].astype(np.float32), (yaw, pitch, roll), 0.0))
        levels = _as_levels(_as_seen(layer, atlas))
        return [*(_reduced(levels, width / density) for width in WIDTHS[:-1]), levels]

    middles, limits = looks(USUAL), np.full((len(WIDTHS), 2, len(USUAL) + 1), np.inf)
    for axis in np.flatnonzero([*mask.angles, True, True, True, True, mask.side]):
        nudge = np.eye(len(USUAL))[axis] * NUDGES
        for (hold, blend), middle, *nudged in zip(
            limits, middles, looks(USUAL - nudge), looks(USUAL + nudge), strict=True
        ):
            inside, (less, more) = np.abs(middle).max(2) > 10, (each - middle for each in nudged)
            gradient = max(_size(less, inside), _size(more, inside))
            curve = _size(less + more, inside) / 2
            hold[axis] = NUDGES[axis] * min(HOLD_LEVELS / gradient, FURTHEST)
            blend[axis] = 2 * NUDGES[axis] * min(np.sqrt(BLEND_LEVELS / curve), FURTHEST)
    if mask.source:
        skin, *others = (looks(USUAL, np.full_like(source, each))[-1] for each in (SKIN, TEETH, SHADOW))
        rate = max(_size(other - skin, np.abs(skin).max(2) > 10) for other in others)
        seconds = float(np.clip(HOLD_LEVELS / rate, *HOLD_SECONDS))
        limits[..., -1] = seconds, max(2 * seconds, LEAST_BLEND_SECONDS)
    return limits


def tolerance_of(limits: np.ndarray) -> Tolerance:
    by_width = limits.reshape(len(WIDTHS), 2, -1)
    return Tolerance(by_width[-1, 0], by_width[-1, 1], tuple(zip(WIDTHS, by_width, strict=True)))


def _reduced(levels: np.ndarray, zoom: float) -> np.ndarray:
    """As on a smaller face, where a warp moves by fewer pixels too."""
    zoom = min(zoom, 1)
    size = [max(round(side * zoom), 1) for side in levels.shape[1::-1]]
    planes = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in cv2.split(levels)]
    return np.dstack(planes) * np.array([1, 1, 1, zoom, zoom], np.float32)


def _as_seen(layer: Layer, atlas: Atlas) -> Layer:
    """Much of a shell is hidden or seen at a slant, and what changes there does not count."""
    if atlas.paint is atlas.anchor:
        return layer
    rect = Rect.around(np.vstack([chart.frame_points() for chart in atlas]))
    seen = remap(layer, atlas.anchor.chart_points(rect), outside=0)
    seen[..., PAINT] = remap(layer[..., PAINT], atlas.paint.chart_points(rect), outside=0)
    return seen


def _as_levels(layer: Layer) -> np.ndarray:
    """How far the layer changes plain skin."""
    change = SKIN_LEVEL * ((1 + layer[..., TINT]) * (1 - layer[..., ALPHA]) - 1) + 255 * layer[..., COLOUR]
    return np.dstack([change, DISPLACEMENT_LEVELS * layer[..., DISPLACEMENT]])


def _size(error: np.ndarray, inside: np.ndarray) -> float:
    return float(np.sqrt(np.vdot(error, error) / (3 * max(inside.sum(), 1)))) + 1e-6
