"""Fits props to the head, and puts effects behind hair and eyewear."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Finisher


def _fit() -> Finisher:
    from dmf_plugins.seating.fit import Fit

    return Fit()


def _holdout() -> Finisher:
    from dmf_plugins.seating.holdout import Holdout

    return Holdout()


@hookimpl
def dmf_finishers() -> Mapping[str, Callable[[], Finisher]]:
    return {"fit": _fit, "holdout": _holdout}
