"""Installs and removes effects in the environment that runs dmf."""

from importlib import invalidate_caches
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.version import Version

from dmf_core import DmfError
from dmf_core.effects.catalog import find_effect, list_effects, nearest_names, plain_name, suggestion
from dmf_core.effects.effect import Effect, distribution_name
from dmf_plugins.publishing.fetch import fetch_wheel
from dmf_plugins.publishing.installer import install_wheel, uninstall_distribution
from dmf_plugins.publishing.registry import Entry, open_registry, published_adapters
from dmf_plugins.publishing.wheel import verify_wheel


def install_effect(name: str | Path, registry: str | Path | None = None) -> Effect:
    """Install an effect of the registry, or a wheel file, in place of any version that is there."""
    with TemporaryDirectory() as downloads, TemporaryDirectory() as unpacked:
        if str(name).endswith(".whl"):
            wheel = Path(name).expanduser()
            effect = verify_wheel(wheel, Path(unpacked))
        else:
            index = open_registry(registry)
            entry = index.entry(str(name))
            wheel = fetch_wheel(entry, index, Path(downloads))
            effect = verify_wheel(wheel, Path(unpacked))
            _match_entry(effect, entry, wheel)
        install_wheel(wheel)
    invalidate_caches()
    return find_effect(effect.name)


def uninstall_effect(name: str) -> str:
    """Remove an effect's distribution, broken or not, and return the effect's name."""
    name = plain_name(name)
    distribution = distribution_name(name)
    if not any(distributions(name=distribution)):
        raise _nothing_to_remove(name)
    uninstall_distribution(distribution)
    invalidate_caches()
    # pip reports success when it leaves alone what lies outside its environment.
    if left := next(iter(distributions(name=distribution)), None):
        raise DmfError(f"{name} is still installed in {left.locate_file('')}, outside this environment.")
    return name


def _match_entry(effect: Effect, entry: Entry, wheel: Path) -> None:
    if (effect.name, Version(effect.version)) != (entry.name, Version(entry.version)):
        raise DmfError(f"{wheel.name} is refused: the registry lists {entry.name} {entry.version}.")
    if published_adapters(effect) != entry.adapters:
        raise DmfError(f"{wheel.name} is refused: its adapters don't have the registry's hashes and bases.")


def _nothing_to_remove(name: str) -> DmfError:
    sources = {
        listing.name: listing.location.provider or listing.location.folder for listing in list_effects()
    }
    if name in sources:
        return DmfError(
            f"{name} comes from {sources[name]}, which may hold more than it. Remove that yourself."
        )
    return DmfError(f"{name} is not installed. {suggestion(nearest_names(name, sources), list(sources))}")
