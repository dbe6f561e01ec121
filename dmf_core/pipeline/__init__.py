"""A frame's way: track, segment, draw, stabilize, composite."""

from dmf_core.pipeline.loaded_effect import LoadedEffect
from dmf_core.pipeline.stages import run_stages

__all__ = ["LoadedEffect", "run_stages"]
