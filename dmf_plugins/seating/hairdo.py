"""Measures a person's hair a few times a second, and holds the answers steady."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from dmf_core.face import Face, Mattes
from dmf_core.frame import Frame, remap
from dmf_plugins.camera.smoothing import Average, Schedule
from dmf_plugins.image_control.window import moved

RATE = 5  # measurements a second
# From the front, a head's outline above the ears is close to a circle. Lengths are in face widths.
MIDDLE, BALD, USUAL = np.array([0, -0.2, 0.5]), 0.55, 0.64
BEARINGS = np.radians(np.arange(-75, 76, 15))  # clockwise from the top of the head
OUTLINE_SECONDS, LENGTH_SECONDS = 6.0, 0.5  # over which measurements are forgotten
PLAY = 0.025  # by which the outline may change before a prop follows, so that it does not creep
LONGER = 0.12  # a head reaches this much further to the front and the back than to the sides
OVER_EAR, BEARDED = (0.4, 0.6), (0.1, 0.25)  # shares of the points that have hair

_RADII = np.arange(0.5, 1.6, 0.02)
_EARS = np.array(
    [[(side * 0.54, y, z) for y in (0.12, 0.2, 0.28, 0.36) for z in (0.45, 0.52, 0.59)] for side in (-1, 1)]
)
_BEARD = [199, 175, 32, 262, 211, 431, 212, 432, 214, 434, 206, 426]  # round the mouth and chin


def head_matte(mattes: Mattes) -> np.ndarray:
    """Unlike the person's matte, it leaves out raised arms."""
    return np.minimum(mattes.coarse("hair") + mattes.coarse("headwear") + mattes.coarse("skin"), 1)


class Outline:
    """How far the head reaches from its middle under one prop, with its hair or headwear."""

    def __init__(self) -> None:
        self._schedule, self._mean = Schedule(RATE), Average(OUTLINE_SECONDS, USUAL)
        self._held: float | None = None

    def radius(self, frame: Frame, face: Face, mattes: Mattes, weights: np.ndarray) -> float:
        """`weights` has one for each of `BEARINGS`."""
        if self._schedule.is_due(frame.time):
            frontal = max(face.pose.rotation[2, 2], 0.3) ** 4
            self._mean.add(frame.time, np.average(_radii(frame, face, mattes), weights=weights), frontal)
        mean = float(self._mean.at(frame.time))
        self._held = mean if self._held is None else min(max(self._held, mean - PLAY), mean + PLAY)
        return self._held


def _radii(frame: Frame, face: Face, mattes: Mattes) -> np.ndarray:
    """As they would be from the front."""
    return reaches(frame, face, mattes, BEARINGS, LONGER * (np.sin(face.pose.yaw) * np.sin(BEARINGS)) ** 2)


def reaches(
    frame: Frame, face: Face, mattes: Mattes, bearings: np.ndarray, less: ArrayLike = 0
) -> np.ndarray:
    """From the head's middle to its outline in the picture."""
    rays = np.column_stack([np.sin(bearings), -np.cos(bearings)])[:, None] * (_RADII[:, None] + 0.01)
    points = face.pose.place(MIDDLE)[:2] + rays @ face.pose.screen_axes.T
    radii = _RADII[0] + 0.02 * np.minimum.accumulate(_at(head_matte(mattes), mattes, points), 1).sum(1)
    # Where the frame cuts the hair, it is taken to be at least as thick as usual.
    ends = points[np.arange(len(points)), np.searchsorted(_RADII, radii + 0.04).clip(max=len(_RADII) - 1)]
    is_cut = ((ends < 0) | (ends > (frame.width, frame.height))).any(1)
    return np.maximum(radii - less, np.where(is_cut, USUAL, BALD))


class Length:
    """Hair that hangs over an ear counts as long. Answers run from 0 to 1, for the left and the right."""

    def __init__(self) -> None:
        self._schedule, self._covered = Schedule(RATE), Average(LENGTH_SECONDS, np.zeros(3))

    def over_ears(self, time: float, face: Face, mattes: Mattes) -> np.ndarray:
        return np.interp(self._shares(time, face, mattes)[:2], OVER_EAR, (0, 1))

    def over_cheeks(self, time: float, face: Face, mattes: Mattes) -> np.ndarray:
        """Where the matte takes a beard for hair, it can't tell a lock on the cheek."""
        return self.over_ears(time, face, mattes) * np.interp(
            self._shares(time, face, mattes)[2], BEARDED, (1, 0)
        )

    def _shares(self, time: float, face: Face, mattes: Mattes) -> np.ndarray:
        if self._schedule.is_due(time):
            points = np.concatenate([face.pose.place(_EARS), face.mesh[None, _BEARD]])[..., :2]
            self._covered.add(time, _at(mattes.coarse("hair"), mattes, points).mean(1))
        return self._covered.at(time)


def _at(matte: np.ndarray, mattes: Mattes, points: np.ndarray) -> np.ndarray:
    in_window = moved(points.reshape(-1, 2), cv2.invertAffineTransform(mattes.to_frame))
    return remap(matte, in_window.reshape(points.shape), outside=0)
