"""Gives paint the footage's blur, grain and shading."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dmf_core import hookimpl


@hookimpl
def dmf_finishers() -> Mapping[str, Callable[[], object]]:
    return dict.fromkeys(["camera"], object)
