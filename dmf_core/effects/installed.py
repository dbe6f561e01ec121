"""The built-in source of effects: packages that the entry point group `dmf.effects` names."""

from collections.abc import Iterator
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from dmf_core.effects.effect import ENTRY_POINT_GROUP, EffectLocation
from dmf_core.hooks import hookimpl


@hookimpl
def dmf_effect_sources() -> Iterator[EffectLocation]:
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        assert entry.dist is not None
        metadata = entry.dist.metadata
        yield EffectLocation(entry.name, _locate(entry.value), metadata["Version"], metadata["Name"])


def _locate(package: str) -> Path | None:
    # find_spec imports the parents of a dotted name, so it gets the top-level name only.
    top, *inner = parts = package.split(".")
    spec = find_spec(top) if all(part.isidentifier() for part in parts) else None
    folders = list(spec.submodule_search_locations or ()) if spec else []
    return Path(folders[0], *inner) if folders else None
