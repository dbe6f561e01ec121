"""All the effects that the sources know of, each with the reason why it can't be used, if any."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from os.path import isdir
from pathlib import Path

from dmf_core.effects.effect import (
    DEFAULT_BACKBONE,
    DISTRIBUTION_PREFIX,
    Effect,
    EffectLocation,
    distribution_name,
    read_package,
)
from dmf_core.errors import DmfError
from dmf_core.hooks import BackboneFactory
from dmf_core.plugins import call_each, factories, with_defaults


@dataclass(frozen=True)
class Listing:
    location: EffectLocation
    effect: Effect | None  # None if the manifest can't be read
    problem: str | None = None

    @property
    def name(self) -> str:
        return self.effect.name if self.effect else self.location.name


def list_effects() -> list[Listing]:
    """Every effect, by name. Of several with one name, the one that is used comes first."""
    return _listed(_all_locations())


def _listed(locations: list[EffectLocation]) -> list[Listing]:
    backbones = factories("dmf_backbones")
    listings = [_inspect(location, backbones) for location in locations]
    listings.sort(key=_precedence)
    first: dict[str, Listing] = {}
    return [_mark_duplicate(listing, first.setdefault(listing.name, listing)) for listing in listings]


def find_listing(name: str) -> Listing:
    """The installed effect of that name, usable or not, or a DmfError that suggests another."""
    wanted, locations = plain_name(name), _all_locations()
    for location in locations:  # its namesake would come first, so the others need not be read
        if _is_namesake(location, wanted):
            listing = _inspect(location, factories("dmf_backbones"))
            if listing.name == wanted and not listing.problem:
                return listing
    listings = _listed(locations)
    for listing in listings:
        if listing.name == wanted:
            return listing
    installed, published = [listing.name for listing in listings], published_names()
    if isdir(project := distribution_name(wanted)):  # noqa: PTH112  Path.is_dir raises on a long name
        raise DmfError(
            f"The effect {wanted} is not installed. For the project here, give its folder: {project}"
        )
    if "," in name:
        raise DmfError(f"There is no effect named {name!r}. To stack effects, give --effect for each.")
    if wanted in published:
        raise not_installed(wanted)
    advice = suggestion(nearest_names(wanted, [*installed, *published]), installed)
    raise DmfError(f"There is no effect or folder named {name!r}. {advice}")


def listing_of(effect: Effect) -> Listing:
    """How the effect would be listed if it were installed."""
    return _inspect(EffectLocation(effect.name, effect.folder, effect.version), factories("dmf_backbones"))


def find_effect(name: str) -> Effect:
    """The installed effect of that name, ready to use."""
    return usable(find_listing(name))


def usable(listing: Listing) -> Effect:
    if listing.effect is None or listing.problem:
        raise DmfError(listing.problem)
    return listing.effect


def published_names() -> list[str]:
    """Effects that could be installed."""
    return [name for names in call_each("dmf_published_effects") for name in names]


def plain_name(typed: str) -> str:
    """`Burning Fire` and `dmf_effect_burning_fire` both mean `burning-fire`."""
    return re.sub(r"[\W_]+", "-", typed.casefold()).strip("-").removeprefix(DISTRIBUTION_PREFIX)


def nearest_names(text: str, names: Iterable[str]) -> list[str]:
    """Up to three names that are spelt like the text, or else share the most words with it."""
    candidates = sorted(set(names))
    if close := get_close_matches(plain_name(text), candidates, cutoff=0.75):
        return close
    words = plain_name(text).split("-")
    shared = {
        name: sum(bool(get_close_matches(part, words, cutoff=0.75)) for part in name.split("-"))
        for name in candidates
    }
    return sorted((name for name in candidates if shared[name]), key=lambda name: -shared[name])[:3]


def suggestion(nearest: list[str], installed: list[str]) -> str:
    """A sentence that offers the nearest effects, or else those that are installed."""
    if nearest:
        offers = [name if name in installed else f"{name} (dmf effects install {name})" for name in nearest]
        return f"Did you mean {' or '.join(offers)}?"
    return f"Installed: {', '.join(dict.fromkeys(installed)) or 'none'}. For others, run: dmf effects search"


def not_installed(name: str) -> DmfError:
    return DmfError(f"The effect {name} is not installed. Get it with: dmf effects install {name}")


def _all_locations() -> list[EffectLocation]:
    return [location for source in call_each("dmf_effect_sources", _locations) for location in source]


def _locations(source: Iterable[EffectLocation]) -> list[EffectLocation]:
    locations = list(source)
    if not all(isinstance(location, EffectLocation) for location in locations):
        raise TypeError("dmf_effect_sources must yield EffectLocation objects")
    return locations


def _inspect(location: EffectLocation, backbones: Mapping[str, object]) -> Listing:
    try:
        if location.folder is None:
            raise DmfError(f"{location.provider} names a package that is not there")
        effect = read_package(Path(location.folder), location.version)
    except (DmfError, OSError) as error:
        return Listing(location, None, f"The effect {location.name} can't be read: {error}")
    problems = [
        _adapter_problem(effect, name, backbones) for name in effect.manifest.adapters or [DEFAULT_BACKBONE]
    ]
    return Listing(location, effect, problems[0] if all(problems) else None)


def _adapter_problem(effect: Effect, backbone: str, backbones: Mapping[str, object]) -> str | None:
    adapter = effect.manifest.adapters.get(backbone)
    if adapter and backbone not in backbones:
        return f"The effect {effect.name} needs the {backbone} backbone, which is not installed."
    bases = with_defaults(backbones.get(backbone), BackboneFactory).bases
    try:
        if adapter and bases and adapter.base not in bases:
            effect.adapter_file(backbone, bases[0])
        else:
            effect.intact_adapter_file(backbone)
    except DmfError as error:
        return str(error)
    except OSError as error:
        return f"The effect {effect.name} can't be read: {error}"
    return None


def _precedence(listing: Listing) -> tuple[str, bool, bool]:
    # The distribution that is named after an effect keeps the name, so that no other can take its place.
    return listing.name, not _is_namesake(listing.location, listing.name), listing.problem is not None


def _is_namesake(location: EffectLocation, name: str) -> bool:
    return (location.provider or "").casefold().replace("_", "-") == distribution_name(name)


def _mark_duplicate(listing: Listing, first: Listing) -> Listing:
    if listing is first or listing.problem:
        return listing
    owner = first.location.provider or first.location.folder
    return replace(listing, problem=f"Duplicate: the name {listing.name} is taken by {owner}.")
