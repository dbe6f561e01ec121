"""An effect's project folder, as training reads and writes it."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec
import tomlkit

from dmf_core.effects.effect import file_sha256, load_effect
from dmf_core.effects.manifest import MANIFEST_NAME, AdapterSpec, ChartSpec
from dmf_plugins.compact import BASE_ID, NAME
from dmf_plugins.compact.adapter import Adapter

ADAPTER_NAME = "compact.safetensors"


class Project:
    def __init__(self, folder: Path) -> None:
        self.effect = load_effect(folder)
        self.package = self.effect.folder
        self.assets = self.package.parent / "assets"
        self.work = self.package.parent / ".training"

    def store(self, adapter: Adapter, chart: ChartSpec, variants: tuple[str, ...], period: float) -> None:
        """Write the adapter and its part of the manifest, keeping the creator's own lines and comments."""
        weights, manifest = self.work / ADAPTER_NAME, self.work / MANIFEST_NAME
        adapter.save(weights)
        document = tomlkit.parse((self.package / MANIFEST_NAME).read_text("utf-8-sig"))
        document.update(variants=list(variants), period=period, chart=msgspec.to_builtins(chart))
        adapters = document.setdefault("adapters", tomlkit.table(is_super_table=True))
        adapters[NAME] = msgspec.to_builtins(AdapterSpec(ADAPTER_NAME, file_sha256(weights), BASE_ID))
        manifest.write_text(tomlkit.dumps(document), "utf-8")
        for finished in (weights, manifest):
            finished.replace(self.package / finished.name)
        self.effect = load_effect(self.package)


def fingerprint(folders: Iterable[Path], *settings: object) -> str:
    """Changes when a file in the folders or a setting does, so that a run resumes only its own work."""
    files = sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
    stamps = [
        (path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files if path.name[0] != "."
    ]
    return hashlib.sha256(repr((stamps, settings)).encode()).hexdigest()[:16]
