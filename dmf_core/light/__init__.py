"""The light and the black level round a face, measured on the source."""

from dmf_core.light.black_level import PIVOT, TRUE_BLACK, measure_black_level
from dmf_core.light.estimate import COLOURFULNESS, LUMA, NEUTRAL, SIDE, WHITE, measure_light, scene_of

__all__ = [
    "COLOURFULNESS",
    "LUMA",
    "NEUTRAL",
    "PIVOT",
    "SIDE",
    "TRUE_BLACK",
    "WHITE",
    "measure_black_level",
    "measure_light",
    "scene_of",
]
