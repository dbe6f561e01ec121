"""Tells a look from other effects, with no heavy import."""

from dmf_core.effects.effect import DEFAULT_BACKBONE, Effect

LOOK_BASE_ID = "image-control-1"


def is_look(effect: Effect) -> bool:
    adapter = effect.manifest.adapters.get(DEFAULT_BACKBONE)
    return adapter is not None and adapter.base == LOOK_BASE_ID
