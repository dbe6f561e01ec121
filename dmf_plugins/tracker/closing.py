"""Closes eyes and mouths. The face mesh leaves both ajar, which shows as a bare stripe in make-up."""

from functools import cache

import numpy as np

from dmf_core.face import OUTLINES, Face, head
from dmf_core.frame import Frame, read_around, remap
from dmf_core.light import LUMA
from dmf_plugins.tracker.eyes import EyeReader

# Each pair is a range over which a correction fades out, so that it never jumps.
NARROW_EYE = 0.058, 0.068  # face widths between the lids; the eye network runs only below
SHUT_EYE = 0.45, 0.8  # the eye network's gap over the mesh's
NARROW_MOUTH = 0.05, 0.075
TEETH_BRIGHTER, TEETH_PALER = (0.01, 0.06), (0.12, 0.24)  # than what is beside them, and than the lip
FACING = 0.6, 0.8  # radians of yaw
LID_REACH = 0.04  # face widths; the skin round a lid moves with it
LIP_SAMPLES = 10


def closed(frame: Frame, face: Face, eyes: dict[str, EyeReader]) -> np.ndarray:
    """The face's mesh, with lids and lips moved together where the picture shows that they are."""
    mesh, width, trust = face.mesh.copy(), face.pose.scale, _fading(abs(face.pose.yaw), FACING)
    for name, reader in eyes.items():
        eye = reader.outline
        if share := trust * _fading(_gap(mesh[eye]) / width, NARROW_EYE):
            lids = reader.middle(face) + width * reader.read(frame, face)[0]
            share *= _fading(_gap(lids) / (_gap(mesh[eye]) + 1e-6), SHUT_EYE)
            # Only across the lids: the two networks disagree about the corners.
            down = face.pose.screen_axes[:, 1] / width
            mesh[:, :2] += share * np.outer(_followers(name) @ (lids - mesh[eye, :2]) @ down, down)
    mouth = list(OUTLINES["mouth"])
    if share := trust * _fading(_gap(mesh[mouth]) / width, NARROW_MOUTH):
        upper, lower = mouth[1:10], mouth[:10:-1]
        across = mesh[lower] - mesh[upper]
        shut, line = _line_between_lips(frame, mesh)
        mesh[upper] += share * shut * line * across
        mesh[lower] -= share * shut * (1 - line) * across
    return mesh


@cache
def _followers(name: str) -> np.ndarray:
    """How far each point of the mesh moves with each point of an eye's outline."""
    distances = np.linalg.norm(head.FLAT[:, None] - head.FLAT[list(OUTLINES[name])], axis=2)
    shares = (distances + 1e-4) ** -6
    reach = np.exp(-((distances.min(1, keepdims=True) / LID_REACH) ** 2))
    return reach * shares / shares.sum(1, keepdims=True)


def _line_between_lips(frame: Frame, mesh: np.ndarray) -> tuple[float, float]:
    """How surely the mouth's gap holds one dark line and no teeth, and how far down the line lies."""
    outer, inner = (mesh[list(OUTLINES[name]), :2] for name in ("lips", "mouth"))
    upper, lower, steps = inner[3:8], inner[17:12:-1], (np.arange(LIP_SAMPLES) + 0.5) / LIP_SAMPLES
    on_lip = 0.6 * lower + 0.4 * outer[17:12:-1]
    points = np.concatenate([upper + steps[:, None, None] * (lower - upper), [on_lip]])
    pixels, origin = read_around(frame, points)
    colours = remap(pixels, points - origin).mean(1) + 8  # the floor keeps black from having a colour
    brightness, redness = colours @ LUMA, np.maximum(1 - colours[:, 1] / colours[:, 0], 0.01)
    brightness, redness = brightness / brightness[-1], redness / redness[-1]
    valley = np.maximum(np.minimum.accumulate(brightness), np.minimum.accumulate(brightness[::-1])[::-1])
    paleness = np.minimum(1 - redness, 3 * (brightness - 0.55))
    shut = _fading((brightness - valley).max(), TEETH_BRIGHTER) * _fading(paleness.max(), TEETH_PALER)
    return shut, float(np.average(steps, weights=brightness[:-1] ** -8))


def _gap(outline: np.ndarray) -> float:
    """Between the middles of an outline's two halves."""
    return float(np.linalg.norm(outline[len(outline) // 4, :2] - outline[3 * len(outline) // 4, :2]))


def _fading(value: float, span: tuple[float, float]) -> float:
    return float(np.interp(value, span, (1, 0)))
