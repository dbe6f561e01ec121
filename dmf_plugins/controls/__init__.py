"""Adjusts an effect without retraining: its colour, size, place, strength and time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from dmf_core import Controls, hookimpl
from dmf_core.effects.manifest import Manifest
from dmf_plugins.controls.reading import read_controls

if TYPE_CHECKING:
    from dmf_core.interfaces import Finisher


@hookimpl(trylast=True)
def dmf_read_controls(asked: Mapping[str, object], manifest: Manifest) -> Controls:
    return read_controls(asked, manifest)


@hookimpl(trylast=True)
def dmf_adjuster() -> Finisher:
    from dmf_plugins.controls.adjuster import Adjuster

    return Adjuster()
