"""The effects that the studio serves. Nothing that a visitor sends can name another."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dmf_core import DmfError
from dmf_core.effects.catalog import list_effects, listing_of, usable
from dmf_core.effects.choice import Choice, choose_among, resolve_effect
from dmf_core.effects.effect import DEFAULT_BACKBONE, Effect, distribution_name, load_effect
from dmf_plugins.studio.options import StudioOptions

MAX_STACKED = 4


class Catalog:
    def __init__(self, options: StudioOptions) -> None:
        self._projects = None if options.audience else options.projects
        chosen = [usable(listing_of(resolve_effect(reference))) for reference in options.effects]
        for effect in chosen:
            effect.intact_adapter_file(DEFAULT_BACKBONE)
        self.effects = _by_name(chosen or _installed())
        if len(self.effects) < len({effect.folder for effect in chosen}):
            raise DmfError("Two of the effects have the same name. Serve one of them.")
        if options.audience and not self.effects:
            raise DmfError("There is no effect to serve. Give one with --effect, or install one.")
        self.refresh()

    def refresh(self) -> None:
        """The owner's studio also finds what was installed or trained since it started."""
        if self._projects:
            self.effects = _by_name([*_installed(), *_trained(self._projects)])

    def choose(self, picked: str, prompt: str = "") -> list[Choice]:
        """What the prompt asks for or, without one, what is picked: `NAME[:VARIANT]`, with spaces between."""
        choices = (
            choose_among(self.effects, prompt) if prompt.strip() else [*map(self._picked, picked.split())]
        )
        if not choices:
            raise DmfError("Pick an effect, or describe one.")
        if len(choices) > MAX_STACKED:
            raise DmfError(f"At most {MAX_STACKED} effects go on at once.")
        return choices

    def _picked(self, item: str) -> Choice:
        name, _, variant = item.partition(":")
        effect = self.effects.get(name)
        if effect is None or (variant and variant not in effect.manifest.variants):
            raise DmfError("That effect is not served here. Reload the page.")
        return Choice(effect, variant or None)


def as_picked(choices: Sequence[Choice]) -> str:
    return " ".join(":".join(filter(None, (choice.effect.name, choice.variant))) for choice in choices)


def _by_name(effects: Sequence[Effect]) -> dict[str, Effect]:
    return {effect.name: effect for effect in effects if DEFAULT_BACKBONE in effect.manifest.adapters}


def _installed() -> list[Effect]:
    return [listing.effect for listing in list_effects() if listing.effect and not listing.problem]


def _trained(projects: Path) -> list[Effect]:
    effects = []
    for folder in sorted(projects.glob(distribution_name("*"))):
        with suppress(DmfError, OSError):
            effects.append(usable(listing_of(load_effect(folder))))
    return effects
