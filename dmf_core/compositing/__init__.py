"""Puts layers on frames."""

from dmf_core.compositing.compositor import composite, composite_flat
from dmf_core.compositing.displacement import sample_spacing
from dmf_core.compositing.element import Element, Patch
from dmf_core.compositing.retouch import detail_of
from dmf_core.compositing.sprite import Sprite

__all__ = ["Element", "Patch", "Sprite", "composite", "composite_flat", "detail_of", "sample_spacing"]
