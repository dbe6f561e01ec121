"""One numbered face through time: where it is, where it is going, how it looks and how far it shows."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_plugins.tracker.appearance import unlikeness
from dmf_plugins.tracker.networks import SURE_ODDS, Crop, Fit

HOLD_SECONDS, FADE_SECONDS, COAST_SECONDS = 0.2, 0.15, 0.4
COVERED_FADE_SECONDS = 0.06  # what still shows lies on the face in front
VELOCITY_SECONDS, CROWDED_VELOCITY_SECONDS = 0.03, 0.4
# The mesh slides off a face in profile. It is let go and taken back at different angles, so that a head
# held at the limit neither blinks nor wears a ghost.
PROFILE_DEGREES, RETURN_DEGREES, TURN_SECONDS = 64, 57, 0.07
KEPT_ODDS, DOUBTFUL_REACH, REACH_PER_ODDS = -1.0, 0.13, 0.02
FAR, UNLIKENESS_OF_A_CROP = 2.5, 0.05  # weigh distance against appearance
SAME_SHAPE = 0.012  # face widths
REMEMBERED, REMEMBER_SECONDS, NEW_APPEARANCE = 24, 0.25, 0.05


class Track:
    def __init__(self, number: int, fit: Fit, now: float) -> None:
        self.number, self.fit, self.seen = number, fit, now
        self.face = Face(fit.mesh, number, presence=0.0)
        self.in_shot = True  # whether its place still means anything
        self.covered = False  # by another face
        self._velocity = np.zeros(2)
        self._turn, self._in_profile = 0.0, False
        self._appearances = deque([fit.appearance], maxlen=REMEMBERED)
        self._remembered = now

    def expected(self, now: float) -> Crop:
        return replace(self.fit.crop, centre=self.fit.crop.centre + self._coasted(now))

    def distance(self, crop: Crop, now: float) -> float:
        return min(crop.distance(self.fit.crop), crop.distance(self.expected(now)))

    def unlikeness(self, fit: Fit, *, lately: bool = True) -> float:
        """`lately` counts its last frame too, in which another face may have begun to cover it."""
        return unlikeness(fit.appearance, [*self._appearances, *[self.fit.appearance] * lately])

    def doubt(self, fit: Fit, now: float, *, lately: bool = True) -> float:
        """Lowest for the face that is most likely this one."""
        distance = min(fit.crop.distance(self.expected(now)), FAR)
        return self.unlikeness(fit, lately=lately) + UNLIKENESS_OF_A_CROP * distance

    def is_recent(self, now: float, seconds: float) -> bool:
        return self.in_shot and now - self.seen < seconds

    def has_shape(self, fit: Fit) -> bool:
        """Whether the mesh is as in its last frame, which outweighs a change of colours, as in a flash."""
        moves = (fit.mesh - self.fit.mesh)[:, :2]
        return bool(np.hypot(*(moves - moves.mean(0)).T).mean() < SAME_SHAPE * self.face.pose.scale)

    def believes(self, fit: Fit, now: float) -> bool:
        """The less sure a mesh is, the nearer it must be: a doubtful one wanders off on a passing arm."""
        if fit.odds < KEPT_ODDS:
            return False
        reach = DOUBTFUL_REACH + REACH_PER_ODDS * fit.odds
        return fit.odds > SURE_ODDS or self.distance(fit.crop, now) < reach

    def follow(self, fit: Fit, now: float, *, crowded: bool) -> None:
        """Beside another face, neither its moves nor its colours are surely its own."""
        elapsed, patience = now - self.seen, CROWDED_VELOCITY_SECONDS if crowded else VELOCITY_SECONDS
        trust = min(max(min(fit.odds, self.fit.odds) / SURE_ODDS, 0), 1) ** 2
        velocity = trust * (fit.crop.centre - self.fit.crop.centre) / elapsed
        self._velocity += -math.expm1(-elapsed / patience) * (velocity - self._velocity)
        self.fit, self.seen, self.covered = fit, now, False
        if not crowded and now - self._remembered >= REMEMBER_SECONDS and fit.odds > SURE_ODDS / 2:
            self._remembered = now
            if self.unlikeness(fit, lately=False) > NEW_APPEARANCE:
                self._appearances.append(fit.appearance)

    def find_again(self, fit: Fit, now: float) -> None:
        self.fit, self.seen, self.in_shot, self.covered = fit, now, True, False
        self._velocity = np.zeros(2)

    def leave_shot(self) -> None:
        self.face, self.in_shot, self._in_profile = replace(self.face, presence=0.0), False, False
        self._velocity = np.zeros(2)

    def show(self, frame: Frame, now: float, elapsed: float, cut: bool) -> None:
        """Bring `face` up to this frame."""
        before = self.face.presence
        # Mostly the presence stays, and then this face, with its pose worked out, is the one given.
        self.face = Face(self.fit.mesh + np.append(self._coasted(now), 0), self.number, before)
        step = 1 if cut else elapsed / (COVERED_FADE_SECONDS if self.covered else FADE_SECONDS)
        if self.seen == now:
            change = step if self._faces_us(math.inf if cut else elapsed) else -step
        else:
            change = 0 if self._is_held(frame, now) else -step
        presence = min(max(before + change, 0.0), 1.0)
        if presence != before:
            self.face = replace(self.face, presence=presence, fresh=not before)

    def _is_held(self, frame: Frame, now: float) -> bool:
        x, y = self.expected(now).centre
        hidden = self.covered or self._turn > RETURN_DEGREES
        return now - self.seen <= HOLD_SECONDS and not hidden and 0 < x < frame.width and 0 < y < frame.height

    def _faces_us(self, elapsed: float) -> bool:
        # The mesh understates a turn that it doubts, by about a degree for each step of its odds.
        turn = abs(math.degrees(self.face.pose.yaw)) + max(SURE_ODDS - self.fit.odds, 0)
        self._turn += -math.expm1(-elapsed / TURN_SECONDS) * (turn - self._turn)
        self._in_profile = self._turn > (RETURN_DEGREES if self._in_profile else PROFILE_DEGREES)
        return not self._in_profile

    def _coasted(self, now: float) -> np.ndarray:
        return self._velocity * COAST_SECONDS * -math.expm1((self.seen - now) / COAST_SECONDS)
