"""Fits props to the head, and puts effects behind hair and eyewear."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dmf_core import hookimpl


@hookimpl
def dmf_finishers() -> Mapping[str, Callable[[], object]]:
    return dict.fromkeys(["fit", "holdout"], object)
