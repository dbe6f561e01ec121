"""Frames, and how their pixels are resampled."""

from dmf_core.frame.cubic import remap_cubic
from dmf_core.frame.frames import ArrayFrame, Frame, read_around
from dmf_core.frame.kernels import HALF, ONE, PEAK, ZERO, kernel
from dmf_core.frame.lut import LUT_SIDE, Lut, identity_table
from dmf_core.frame.mixing import fade, mix_in, weighted_sum
from dmf_core.frame.rect import Pixels, Rect
from dmf_core.frame.resample import pixel_centres, remap, shrink, warp, warp_part
from dmf_core.frame.resizing import enlarged, evened, halved, resized

__all__ = [
    "HALF",
    "LUT_SIDE",
    "ONE",
    "PEAK",
    "ZERO",
    "ArrayFrame",
    "Frame",
    "Lut",
    "Pixels",
    "Rect",
    "enlarged",
    "evened",
    "fade",
    "halved",
    "identity_table",
    "kernel",
    "mix_in",
    "pixel_centres",
    "read_around",
    "remap",
    "remap_cubic",
    "resized",
    "shrink",
    "warp",
    "warp_part",
    "weighted_sum",
]
