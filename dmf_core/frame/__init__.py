"""Frames, and how their pixels are resampled."""

from dmf_core.frame.frames import ArrayFrame, Frame, read_around
from dmf_core.frame.lut import LUT_SIDE, Lut, identity_table
from dmf_core.frame.rect import Pixels, Rect
from dmf_core.frame.resample import pixel_centres, remap, shrink, warp, warp_part
from dmf_core.frame.resizing import evened, halved, resized

__all__ = [
    "LUT_SIDE",
    "ArrayFrame",
    "Frame",
    "Lut",
    "Pixels",
    "Rect",
    "evened",
    "halved",
    "identity_table",
    "pixel_centres",
    "read_around",
    "remap",
    "resized",
    "shrink",
    "warp",
    "warp_part",
]
