"""Carries out the rigs of one face's charts."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from dmf_core.compositing import Element
from dmf_core.effects.manifest import RigSpec, Trigger
from dmf_core.face import Face, roll_matrix
from dmf_core.interfaces import Cue, Rig, Sighting
from dmf_plugins.reactions.anchors import IRIS_RADIUS, PAIRS, on_face
from dmf_plugins.reactions.expressions import Expression
from dmf_plugins.reactions.hanging import Pendulum
from dmf_plugins.reactions.hiding import below_upper_lip, beside_head, masked
from dmf_plugins.reactions.irises import Eye, EyeTracker
from dmf_plugins.reactions.lens import in_eye
from dmf_plugins.reactions.playing import Player
from dmf_plugins.reactions.triggers import Switch


class FaceRig(Rig):
    def __init__(self) -> None:
        self._switch, self._eye_tracker = cache(Switch), cache(EyeTracker)
        self._players: dict[object, Player] = {}  # by effect
        self._pendulums: dict[object, Pendulum] = defaultdict(Pendulum)

    def cue(self, sighting: Sighting) -> Cue:
        face, effect, time = sighting.face, sighting.effect, sighting.frame.time
        rig: RigSpec = effect.painter.chart.rig
        player = self._players.setdefault(effect, Player(rig.does, effect.period))
        player.advance(time, self.is_on(rig.when, sighting) if rig.when else None)
        if not player.opacity:
            return Cue(face, is_hidden=True)

        rest, size, turn, eye = face.pose.place(np.array(rig.pivot)), player.size, 0.0, None
        pivot = on_face(rig.follows, face) if rig.follows else rest
        if rig.follows in PAIRS["irises"]:
            eye = self.eye(rig.follows, sighting)
            pivot[:2] = eye.iris
            size *= eye.radius / (IRIS_RADIUS * face.pose.scale)
        if rig.hang:
            turn = rig.hang * (
                self._pendulums[effect].roll(time, pivot, face.pose.scale) - face.pose.angles[2]
            )
        moved = size * (face.mesh - rest)
        moved[:, :2] = moved[:, :2] @ roll_matrix(turn).T
        placed = replace(face, mesh=moved + pivot, presence=face.presence * player.opacity)
        return Cue(placed, player.phase, _clip(sighting, placed, eye))

    def is_on(self, trigger: Trigger, sighting: Sighting) -> bool:
        expression = Expression(
            sighting.face, lambda: [self.eye(at, sighting).lids for at in PAIRS["irises"]]
        )
        return self._switch(trigger).is_on(sighting.frame.time, expression)

    def eye(self, iris: str, sighting: Sighting) -> Eye:
        return self._eye_tracker(iris).eye(sighting.frame, sighting.face)


def _clip(sighting: Sighting, placed: Face, eye: Eye | None) -> Callable[[Element], Element] | None:
    chart = sighting.effect.painter.chart
    if chart.rig.follows == "tongue":
        return partial(masked, mask=below_upper_lip(sighting.face))
    if not chart.rig.behind_head:
        return None
    if eye:
        return partial(in_eye, frame=sighting.frame, eye=eye, light=sighting.light)
    return partial(masked, mask=beside_head(sighting.face, placed.pose.place(np.array(chart.centre))[2]))
