"""The schema of `registry.toml`, and finding effects in one."""

import json
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from msgspec import Meta, Struct
from packaging.version import Version

from dmf_core import DmfError
from dmf_core.effects.catalog import nearest_names, plain_name
from dmf_core.effects.effect import Effect, distribution_name
from dmf_core.effects.manifest import Line, Sha256, Word
from dmf_core.files import MAX_BYTES, parse_toml, read_toml
from dmf_plugins.prompts.words import singular, split_words
from dmf_plugins.publishing.download import download, is_url

REGISTRY_NAME = "registry.toml"


class Source(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Where an effect's wheel comes from."""

    url: Annotated[str, Meta(pattern=r"^https?://[!-~]+\Z", max_length=2000)] | None = None
    sha256: Sha256 | None = None  # of the wheel
    index: Line | None = None  # the distribution's name on pip's index
    path: Annotated[str, Meta(pattern=r"^[^\x00-\x1f\\:]+\Z", max_length=500)] | None = None

    def __post_init__(self) -> None:
        if [self.url, self.index, self.path].count(None) != 2:
            raise ValueError("a source has exactly one of `url`, `index` and `path`")
        if self.url and not self.sha256:
            raise ValueError("a source with a `url` needs the wheel's `sha256`")
        if self.path and (self.path.startswith("/") or ".." in self.path.split("/")):
            raise ValueError("`path` must stay inside the registry's folder")


class PublishedAdapter(Struct, frozen=True, forbid_unknown_fields=True):
    base: Line
    sha256: Sha256


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    name: Word
    version: Line
    summary: Line
    author: Line
    license: Line
    source: Source
    adapters: Annotated[dict[Word, PublishedAdapter], Meta(min_length=1)]

    def __post_init__(self) -> None:
        Version(self.version)
        # Any other name could replace a package that is not an effect.
        if self.source.index not in (None, distribution_name(self.name)):
            raise ValueError(f"`source.index` must be {distribution_name(self.name)}")


class RegistryFile(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    effects: tuple[Entry, ...] = ()

    def __post_init__(self) -> None:
        for name, count in Counter(entry.name for entry in self.effects).items():
            if count > 1:
                raise ValueError(f"`effects` lists {name} more than once")


@dataclass(frozen=True)
class Registry:
    entries: tuple[Entry, ...]
    base: Path | str | None  # the folder or URL that paths start from; None if they are out of reach

    def entry(self, name: str) -> Entry:
        by_name = {entry.name: entry for entry in self.entries}
        if found := by_name.get(plain_name(name)):
            return found
        nearest = " or ".join(nearest_names(name, by_name))
        advice = f"Did you mean {nearest}?" if nearest else "To see them all, run: dmf effects search"
        raise DmfError(f"The registry has no effect named {name!r}. {advice}")


def open_registry(location: str | Path | None = None) -> Registry:
    """The registry at a path or URL, or else the bundled one."""
    if location is None:
        return _bundled_registry()
    if isinstance(location, str) and is_url(location):
        return Registry(parse_toml(download(location, MAX_BYTES), RegistryFile, location).effects, location)
    path = Path(location).expanduser()
    return Registry(read_toml(path, RegistryFile).effects, path.parent.resolve())


def search_effects(query: str = "", registry: str | Path | None = None) -> list[Entry]:
    """The entries whose name, summary or author holds every word of the query."""
    words = [singular(word) for word in split_words(query) if word.isalnum()]
    found = []
    for entry in open_registry(registry).entries:
        text = " ".join(split_words(f"{entry.name} {entry.summary} {entry.author}"))
        if all(word in text or word in entry.name.replace("-", "") for word in words):
            found.append(entry)
    return sorted(found, key=lambda entry: entry.name)


def published_adapters(effect: Effect) -> dict[str, PublishedAdapter]:
    adapters = effect.manifest.adapters
    return {backbone: PublishedAdapter(spec.base, spec.sha256) for backbone, spec in adapters.items()}


def _bundled_registry() -> Registry:
    packaged = Path(__file__).with_name(REGISTRY_NAME)
    if not packaged.exists():  # running from a checkout, where it lies at the root
        return open_registry(Path(__file__).parents[2] / REGISTRY_NAME)
    return Registry(read_toml(packaged, RegistryFile).effects, _checkout_installed_from())


def _checkout_installed_from() -> Path | None:
    """After `pip install .`, the registry's paths still lead somewhere: into that folder."""
    origin = json.loads(distribution("dmf-core").read_text("direct_url.json") or "{}")
    if "dir_info" not in origin:
        return None
    folder = Path(url2pathname(urlsplit(origin["url"]).path))
    return folder if (folder / REGISTRY_NAME).is_file() else None
