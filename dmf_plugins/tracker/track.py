"""One face through one shot: where it is, where it is going and how far it shows."""

import math
from dataclasses import replace

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_plugins.tracker.networks import SURE_LOGIT, Crop, Fit

HOLD_SECONDS, FADE_SECONDS, COAST_SECONDS = 0.2, 0.15, 0.4
COVERED_FADE_SECONDS = 0.06  # what still shows lies on the face in front
VELOCITY_SECONDS, CROWDED_VELOCITY_SECONDS = 0.03, 0.4
KEPT_LOGIT, UNSURE_REACH, REACH_PER_LOGIT = -1.0, 0.13, 0.02
FAR, COST_OF_A_CROP = 2.5, 0.05  # weigh distance against colours


class Track:
    def __init__(self, number: int, fit: Fit, now: float) -> None:
        self.fit, self.seen = fit, now
        self.face = Face(fit.mesh, number, presence=0.0)
        self.crowded = False
        self.covered = False  # by another face
        self._velocity = np.zeros(2)
        self._alone = fit  # the last clear view in which no other face can have covered it

    @property
    def in_profile(self) -> bool:
        return self.fit.profile_share > 0.5

    def expected(self, now: float) -> Crop:
        return replace(self.fit.crop, centre=self.fit.crop.centre + self._coasted(now))

    def distance(self, crop: Crop, now: float) -> float:
        return min(crop.distance(self.fit.crop), crop.distance(self.expected(now)))

    def cost(self, fit: Fit, now: float) -> float:
        """Lowest for the face that most likely continues this track."""
        distance = min(fit.crop.distance(self.expected(now)), FAR)
        return fit.colour_distance(self._alone) + COST_OF_A_CROP * distance

    def believes(self, fit: Fit, now: float) -> bool:
        """The less sure a mesh is, the nearer it must be: an unsure one wanders off on a passing arm."""
        if fit.logit < KEPT_LOGIT:
            return False
        reach = UNSURE_REACH + REACH_PER_LOGIT * fit.logit
        return fit.logit > SURE_LOGIT or self.distance(fit.crop, now) < reach

    def follow(self, fit: Fit, now: float, *, crowded: bool) -> None:
        """Beside another face, neither its moves nor its colours are surely its own."""
        elapsed, patience = now - self.seen, CROWDED_VELOCITY_SECONDS if crowded else VELOCITY_SECONDS
        trust = min(max(min(fit.logit, self.fit.logit) / SURE_LOGIT, 0), 1) ** 2
        velocity = trust * (fit.crop.centre - self.fit.crop.centre) / elapsed
        self._velocity += -math.expm1(-elapsed / patience) * (velocity - self._velocity)
        self.fit, self.seen, self.covered, self.crowded = fit, now, False, crowded
        if not crowded and fit.logit > SURE_LOGIT / 2:
            self._alone = fit

    def find_again(self, fit: Fit, now: float) -> None:
        self.fit, self.seen, self.covered = fit, now, False
        self._velocity = np.zeros(2)

    def start_shot(self) -> None:
        self._alone, self.crowded = self.fit, False
        self.hide()

    def hide(self) -> None:
        self.face = replace(self.face, presence=0.0)

    def show(self, frame: Frame, now: float, elapsed: float, cut: bool) -> None:
        """Bring `face` up to this frame."""
        before = self.face.presence
        # Mostly the presence stays, and then this face, with its pose worked out, is the one given.
        self.face = Face(self.fit.mesh + np.append(self._coasted(now), 0), self.face.number, before)
        step = 1 if cut else elapsed / (COVERED_FADE_SECONDS if self.covered else FADE_SECONDS)
        change = step if self.seen == now else 0 if self._is_held(frame, now) else -step
        presence = min(max(before + change, 0.0), 1.0)
        if presence != before:
            self.face = replace(self.face, presence=presence, fresh=not before)

    def _is_held(self, frame: Frame, now: float) -> bool:
        x, y = self.expected(now).centre
        is_inside = 0 < x < frame.width and 0 < y < frame.height
        return now - self.seen <= HOLD_SECONDS and not self.covered and is_inside

    def _coasted(self, now: float) -> np.ndarray:
        return self._velocity * COAST_SECONDS * -math.expm1((self.seen - now) / COAST_SECONDS)
