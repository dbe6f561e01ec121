"""Face effects for photos and video, drawn by a diffusion model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dmf_core.controls import Controls
from dmf_core.errors import DmfError
from dmf_core.hooks import hookimpl
from dmf_core.sampling import PRESETS, Sampling
from dmf_core.settings import Settings

if TYPE_CHECKING:
    from dmf_core.editor import Editor
    from dmf_core.interfaces import OutputOptions, Report

__all__ = [
    "PRESETS",
    "Controls",
    "DmfError",
    "Editor",
    "OutputOptions",
    "Report",
    "Sampling",
    "Settings",
    "hookimpl",
]

# These import NumPy and OpenCV, which help and listings must not wait for.
_LAZY = {"Editor": "dmf_core.editor", "OutputOptions": "dmf_core.interfaces", "Report": "dmf_core.interfaces"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
