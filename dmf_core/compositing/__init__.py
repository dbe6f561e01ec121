"""Puts layers on frames."""

from dmf_core.compositing.compositor import composite, composite_flat

__all__ = ["composite", "composite_flat"]
