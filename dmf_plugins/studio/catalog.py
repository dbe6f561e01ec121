"""The effects that the studio serves. Nothing that a visitor sends can name another."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dmf_core import DmfError
from dmf_core.effects.catalog import list_effects, listing_of, usable
from dmf_core.effects.choice import resolve_effect
from dmf_core.effects.effect import DEFAULT_BACKBONE, Effect, distribution_name, load_effect
from dmf_plugins.controls.offered import controls_of
from dmf_plugins.studio.options import StudioOptions


class Catalog:
    def __init__(self, options: StudioOptions) -> None:
        self._projects = None if options.audience else options.projects
        chosen = [usable(listing_of(resolve_effect(reference))) for reference in options.effects]
        for effect in chosen:
            effect.intact_adapter_file(DEFAULT_BACKBONE)
        self._serve(chosen or _installed())
        if len(self.effects) < len({effect.folder for effect in chosen}):
            raise DmfError("Two of the effects have the same name. Serve one of them.")
        if options.audience and not self.effects:
            raise DmfError("There is no effect to serve. Give one with --effect, or install one.")
        self.refresh()

    def refresh(self) -> None:
        """The owner's studio also finds what was installed or trained since it started."""
        if self._projects:
            self._serve([*_installed(), *_trained(self._projects)])

    def named(self, name: str) -> Effect:
        if name not in self.effects:
            raise DmfError("That effect is not served here. Pick another.")
        return self.effects[name]

    def _serve(self, effects: Sequence[Effect]) -> None:
        self.effects = {e.name: e for e in effects if DEFAULT_BACKBONE in e.manifest.adapters}
        self.cards = [_card(effect) for effect in self.effects.values()]


def _card(effect: Effect) -> dict[str, object]:
    preview = effect.preview
    return {
        "name": effect.name,
        "title": effect.name.replace("-", " ").capitalize(),
        "summary": effect.manifest.summary,
        "prompt": effect.manifest.prompts[0],
        "controls": controls_of(effect.manifest),
        "picture": preview and f"/studio/effects/{effect.name}?{preview.stat().st_mtime_ns}",
    }


def _installed() -> list[Effect]:
    return [listing.effect for listing in list_effects() if listing.effect and not listing.problem]


def _trained(projects: Path) -> list[Effect]:
    effects = []
    for folder in sorted(projects.glob(distribution_name("*"))):
        with suppress(DmfError, OSError):
            effects.append(usable(listing_of(load_effect(folder))))
    return effects
