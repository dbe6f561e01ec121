"""Takes a part away where the head or the upper lip lies in front of it."""

from collections.abc import Callable

import cv2
import numpy as np

from dmf_core.compositing import Element
from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Rect, fade

SKULL_MIDDLE, SKULL_RADII = (0, -0.15, 0.55), (0.5, 0.6, 0.62)
EDGE = 0.004  # face widths
_UPPER_LIP = list(OUTLINES["mouth"][:11])

Mask = Callable[[Rect], np.ndarray]  # how much shows of each pixel, from 0 to 1


def _skull() -> np.ndarray:
    around, up = np.meshgrid(np.linspace(0, 2 * np.pi, 48, endpoint=False), np.linspace(-1.5, 1.5, 24))
    sphere = np.dstack([np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around)])
    return sphere.reshape(-1, 3) * SKULL_RADII + SKULL_MIDDLE


_SKULL = _skull()


def masked(element: Element, mask: Mask) -> Element:
    for part in (element.paint, element.tint):
        if part:
            fade(part.values, part.blank, 1 - mask(part.rect))
    return element


def inside(outline: np.ndarray, rect: Rect, softness: float) -> np.ndarray:
    """A polygon's cover of each pixel, to a fraction of one, with an edge blurred by `softness` pixels."""
    fineness = 4 if max(rect.width, rect.height) < 100 else 1
    cover = np.zeros((rect.height * fineness, rect.width * fineness), np.uint8)
    corners = np.round(((outline - rect[:2]) * fineness - 0.5) * 16).astype(np.int32)
    cv2.fillPoly(cover, [corners], (255,), shift=4)
    shares = cv2.resize(cover, (rect.width, rect.height), interpolation=cv2.INTER_AREA) / np.float32(255)
    return cv2.GaussianBlur(shares, (0, 0), max(softness, 0.4))


def beside_head(face: Face, depth: float) -> Mask:
    """Leaves out what of the face and the skull is nearer to the camera than `depth`."""
    points = np.concatenate([face.mesh, face.pose.place(_SKULL)])
    nearer = points[points[:, 2] < depth, :2].astype(np.float32)
    outline = cv2.convexHull(nearer)[:, 0] if len(nearer) else np.full((1, 2), -1e3)
    return lambda rect: 1 - inside(outline, rect, EDGE * face.pose.scale)


def below_upper_lip(face: Face) -> Mask:
    lip = face.mesh[_UPPER_LIP, :2]
    up = -0.3 * face.pose.screen_axes[:, 1]
    outline = np.vstack([lip, lip[-1] + up, lip[0] + up])
    return lambda rect: 1 - inside(outline, rect, EDGE * face.pose.scale)
