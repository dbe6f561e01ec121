"""An effect as plain data, for `dmf effects list` and `show`."""

from pathlib import Path
from typing import Any

import msgspec

from dmf_core.effects.catalog import Listing, find_listing, listing_of
from dmf_core.effects.choice import means_folder
from dmf_core.effects.effect import load_effect
from dmf_plugins.controls.offered import controls_of


def describe(listing: Listing) -> dict[str, Any]:
    """Where the effect is and what is wrong with it, and its manifest's keys if that can be read."""
    location, effect = listing.location, listing.effect
    return {
        "name": listing.name,
        "version": location.version,
        **(msgspec.to_builtins(effect.manifest) if effect else {}),
        **({"controls": controls_of(effect.manifest)} if effect else {}),
        "provider": location.provider,
        "folder": location.folder and str(location.folder),
        "preview": str(effect.preview) if effect and effect.preview else None,
        "problem": listing.problem,
    }


def describe_effect(reference: str | Path) -> dict[str, Any]:
    """Describe an installed effect, or the one in a folder."""
    return describe(
        listing_of(load_effect(reference)) if means_folder(reference) else find_listing(str(reference))
    )
