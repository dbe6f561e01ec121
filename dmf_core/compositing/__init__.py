"""Puts layers on frames."""

from dmf_core.compositing.composite import composite, composite_flat

__all__ = ["composite", "composite_flat"]
