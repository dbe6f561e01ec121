"""Keeps a registry file in step with a folder of effect projects."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import tomlkit

from dmf_core import DmfError
from dmf_core.effects.effect import load_effect
from dmf_core.files import atomic_write
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.publishing.registry import Entry, Source, open_registry

HEADER = "# Published effects. `dmf effects index` writes the entries whose source is a path.\nformat = 1\n"


def update_registry(registry: Path, folder: Path) -> list[Entry]:
    """Rewrite the entries for the trained projects in `folder`, and keep all others."""
    if not folder.is_dir():
        raise DmfError(f"{folder} is not a folder. Give the one that holds the effects' project folders.")
    entries = _wanted_entries(registry, folder)
    with atomic_write(registry) as draft:
        draft.write_text(f"{HEADER}\n{entries_as_toml(entries)}".rstrip() + "\n", encoding="utf-8")
    return entries


def check_registry(registry: Path, folder: Path) -> list[Entry]:
    """Raise a DmfError unless the registry is valid and `update_registry` would change no entry."""
    listed, wanted = open_registry(registry).entries, _wanted_entries(registry, folder)
    if stale := sorted({e.name for e in (*listed, *wanted) if e not in listed or e not in wanted}):
        raise DmfError(f"{registry} is out of date for {', '.join(stale)}. Run: dmf effects index")
    return wanted


def entries_as_toml(entries: Iterable[Entry]) -> str:
    tables = tomlkit.aot()
    for entry in entries:
        table = tomlkit.table()
        fields = msgspec.to_builtins(entry)
        adapters = fields.pop("adapters")
        table.update(fields | {"source": _inline(fields["source"])})
        for backbone, adapter in adapters.items():
            table.add(tomlkit.key(["adapters", backbone]), _inline(adapter))
        tables.append(table)
    return tomlkit.dumps({"effects": tables})


def _inline(values: dict[str, str]) -> tomlkit.items.InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _wanted_entries(registry: Path, folder: Path) -> list[Entry]:
    root, folder = registry.parent.resolve(), folder.resolve()
    if not folder.is_relative_to(root):
        raise DmfError(f"{folder} must lie inside {root}, because a registry's paths start from its folder.")
    listed = open_registry(registry).entries if registry.exists() else ()
    entries = [entry for entry in listed if not _is_project_in(folder, root, entry.source)]
    for pyproject in sorted(folder.glob("*/pyproject.toml")):
        if not load_effect(pyproject.parent).manifest.adapters:
            continue
        entry = Distribution(pyproject.parent).entry(
            Source(path=pyproject.parent.relative_to(root).as_posix())
        )
        if any(other.name == entry.name for other in entries):
            raise DmfError(f"{pyproject.parent}: {registry} has another effect named {entry.name}.")
        entries.append(entry)
    return sorted(entries, key=lambda entry: entry.name)


def _is_project_in(folder: Path, root: Path, source: Source) -> bool:
    return (
        source.path is not None and not source.path.endswith(".whl") and (root / source.path).parent == folder
    )
