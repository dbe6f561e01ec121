"""Gives paint the footage's light, blur and grain."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Finisher


def _camera() -> Finisher:
    from dmf_plugins.camera.finisher import Camera

    return Camera()


@hookimpl
def dmf_finishers() -> Mapping[str, Callable[[], Finisher]]:
    return {"camera": _camera}
