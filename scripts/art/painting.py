"""Painting tools for the face template. Lengths are in face widths."""

import cv2
import numpy as np
from PIL import Image
from shapes import EFFECTS, curve

from dmf_core.charts import rasterize
from dmf_core.face import OUTLINES
from dmf_core.face.head import FLAT, OVAL, POINTS, TRIANGLES
from dmf_core.frame import Rect
from dmf_plugins.authoring.template import TEMPLATE_CORNER, TEMPLATE_WIDTH, on_template

SIDE = 1024
PIXEL = TEMPLATE_WIDTH / SIDE
Y, X = (np.indices((SIDE, SIDE)) + 0.5) * PIXEL + TEMPLATE_CORNER[::-1, None, None]


def outline(name):
    return FLAT[list(OUTLINES[name])]


def inside(points, smooth=True):
    """How far inside a closed outline each pixel is; negative outside."""
    points = curve(points, 400, closed=True) if smooth else np.asarray(points)
    mask = np.zeros((2 * SIDE, 2 * SIDE), np.uint8)
    cv2.fillPoly(mask, [np.round(on_template(points, 2 * SIDE) - 0.5).astype(np.int32)], 1)
    distance = cv2.distanceTransform(mask, cv2.DIST_L2, 0) - cv2.distanceTransform(1 - mask, cv2.DIST_L2, 0)
    return cv2.resize(distance, (SIDE, SIDE), interpolation=cv2.INTER_AREA) * PIXEL / 2


def from_outline():
    """How far from the face's edge each pixel is on the head itself, where the template is squeezed."""
    distances = np.linalg.norm(POINTS[:, None] - POINTS[OVAL], axis=2).min(1)
    values = np.column_stack([distances, distances])[TRIANGLES]
    return rasterize(on_template(FLAT, SIDE)[TRIANGLES], values, Rect(0, 0, SIDE, SIDE))[..., 0].clip(min=0)


def ramp(values, low, high):
    t = np.clip((values - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def blur(values, width):
    return cv2.GaussianBlur(np.asarray(values, np.float32), (0, 0), width / PIXEL)


def spot(x, y, width, height):
    """A soft patch on both sides of the face."""
    return np.maximum(1 - ((np.abs(X) - x) / width) ** 2 - ((Y - y) / height) ** 2, 0) ** 2


def both_sides(values):
    return np.maximum(values, values[:, ::-1])


def noise(seed, width):
    values = blur(np.random.default_rng(seed).normal(size=(SIDE, SIDE)), width)
    return values / values.std()


def save(effect, name, alpha, colour=1.0):
    rgba = np.dstack([np.broadcast_to(colour, (SIDE, SIDE, 3)) * (alpha > 0)[..., None], alpha])
    Image.fromarray((np.clip(rgba, 0, 1) * 255).round().astype(np.uint8)).save(
        EFFECTS / effect / "assets" / name
    )
