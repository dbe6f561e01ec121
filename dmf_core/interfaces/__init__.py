"""What a plugin's classes do, and the values that they take and give."""

from dmf_core.interfaces.model import Backbone, Captioner, Painter, Tolerance, View
from dmf_core.interfaces.stages import (
    Drawing,
    MotionWarp,
    Occluder,
    Selection,
    Sighting,
    Stabilizer,
    Tracker,
    no_motion,
)

__all__ = [
    "Backbone",
    "Captioner",
    "Drawing",
    "MotionWarp",
    "Occluder",
    "Painter",
    "Selection",
    "Sighting",
    "Stabilizer",
    "Tolerance",
    "Tracker",
    "View",
    "no_motion",
]
