"""How much of an edit a picture reproduces: 1 minus its squared error over that of doing nothing."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Pixels
from dmf_plugins.authoring.pair_alignment import face_area
from dmf_plugins.authoring.scoring import Trial

SPECK, NEIGHBOURHOOD = 0.015, 0.09  # face widths
MOST_SLIP = 0.3  # pixels by which two aligned photos may still be off; more is an edit
CLEAR_OF_NOISE, FAINTEST = 4, 0.5  # times the noise's energy, and squared levels more


def change_of(before: Pixels, after: Pixels) -> np.ndarray:
    return after.astype(np.float32) - before


def energy_of(change: np.ndarray, face: Face) -> np.ndarray:
    """For each pixel, its mean square."""
    side = 2 * round(SPECK * face.pose.scale) + 1
    return cv2.blur(cv2.transform(change * change, np.full((1, 3), 1 / 3)), (side, side))


def noise_in(change: np.ndarray, face: Face) -> float:
    """The mean square of a change where there is no edit, which is most of what lies beside the face."""
    beside = energy_of(change, face)[~face_area(face, change.shape, 0.05)]
    return float(np.quantile(beside, 0.4)) if beside.size else 0.0


def doubt_in(change: np.ndarray, before: Pixels, face: Face) -> np.ndarray:
    """For each pixel, the mean square that noise and edges that are slightly off explain beside the face."""
    noise, beside = noise_in(change, face), ~face_area(face, change.shape, 0.05)
    down, across = np.gradient(_without_grain(before.astype(np.float32)), axis=(0, 1))
    edges = energy_of(down, face) + energy_of(across, face) + 1e-3
    if not beside.any():
        return MOST_SLIP**2 * edges
    sharp = beside & (edges >= np.quantile(edges[beside], 0.8))
    squared_slip = np.median((energy_of(change, face)[sharp] - noise) / edges[sharp])
    return noise + np.clip(squared_slip, 0, MOST_SLIP**2) * edges


def least_energy(doubt: np.ndarray) -> np.ndarray:
    """Of a change that is clearly an edit."""
    return CLEAR_OF_NOISE * doubt + FAINTEST


def energy_beyond_noise(before: Pixels, after: Pixels, face: Face) -> np.ndarray:
    change = _without_grain(change_of(before, after))
    return (energy_of(change, face) - least_energy(doubt_in(change, before, face))).clip(min=0)


def specks_in(picture: np.ndarray, face: Face) -> np.ndarray:
    picture = np.asarray(picture, np.float32)
    return picture - cv2.GaussianBlur(picture, (0, 0), SPECK * face.pose.scale)


def reproduced(
    trials: Sequence[Trial], part: Callable[[np.ndarray, Face], np.ndarray] = lambda x, _: x
) -> float:
    """Over the places that either picture changes, less the after photos' noise."""
    error = whole = 0.0
    for portrait, before, after, drawn in trials:
        face = portrait.face
        wanted, got = (part(_without_grain(change_of(before, p)), face) for p in (after, drawn))
        noise, energy = doubt_in(wanted, before, face), energy_of(wanted, face)
        changed = np.maximum(energy, CLEAR_OF_NOISE * energy_of(got, face)) > least_energy(noise)
        error += (energy_of(wanted - got, face) - noise)[changed].sum() / face.pose.scale**2
        whole += (energy - noise)[changed].sum() / face.pose.scale**2
    return min(1.0, float(1 - error / whole)) if whole > 0 else 0.0


def texture_reproduced(trials: Sequence[Trial]) -> float:
    """For marks that fall differently each time: the worse of how dark and how speckled each place is."""
    error, whole = np.zeros(2), np.full(2, 1e-9)
    for portrait, before, after, drawn in trials:
        wanted, got = (_statistics(change_of(before, p), portrait.face) for p in (after, drawn))
        error += [np.square(first - second).sum() for first, second in zip(wanted, got, strict=True)]
        whole += [np.square(each).sum() for each in wanted]
    return float((1 - error / whole).min())


def _statistics(change: np.ndarray, face: Face) -> list[np.ndarray]:
    def nearby(values: np.ndarray) -> np.ndarray:
        side = (2 * round(NEIGHBOURHOOD * face.pose.scale) + 1,) * 2
        return cv2.blur(cv2.blur(values, side), side)[face_area(face, change.shape, 0.1)]

    specks = specks_in(_without_grain(change), face)
    speckle = np.sqrt((nearby(energy_of(specks, face)) - noise_in(specks, face)).clip(min=0))
    return [nearby(change) / face.pose.scale, speckle / face.pose.scale]


def _without_grain(change: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(change, (0, 0), 0.6)
