"""Finds what is in front of a face."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Occluder


@hookimpl
def dmf_occluders() -> Mapping[str, Callable[[], Occluder]]:
    from dmf_plugins.occlusion.front import Front

    return {"front": Front}
