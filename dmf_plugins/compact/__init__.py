"""The compact backbone: a small model that ships in the wheel and runs on a CPU."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from dmf_core import hookimpl
from dmf_core.hooks import BackboneFactory
from dmf_plugins.compact.names import BASE_ID, NAME
from dmf_plugins.shared.look_base import LOOK_BASE_ID

if TYPE_CHECKING:
    from dmf_core.interfaces import Backbone, Trainer


class _Factory(BackboneFactory):
    bases = (BASE_ID, LOOK_BASE_ID)

    def __call__(self, device: str, **_: str) -> Backbone:
        from dmf_plugins.compact.backbone import CompactBackbone

        return CompactBackbone(device)


@hookimpl
def dmf_backbones() -> Mapping[str, BackboneFactory]:
    return {NAME: _Factory()}


@hookimpl
def dmf_trainers() -> Mapping[str, Callable[[], Trainer]]:
    def make() -> Trainer:
        from dmf_plugins.compact.training.trainer import CompactTrainer

        return CompactTrainer()

    return {NAME: make}
