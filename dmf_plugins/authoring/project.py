"""An effect's project folder, as training reads and writes it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import tomlkit

from dmf_core.effects.effect import file_sha256, load_effect
from dmf_core.effects.manifest import MANIFEST_NAME, AdapterSpec, ChartSpec
from dmf_plugins.compact import BASE_ID, NAME

if TYPE_CHECKING:
    from dmf_plugins.compact.adapter import Adapter


class Project:
    def __init__(self, folder: Path) -> None:
        self.effect = load_effect(folder)
        self.package = self.effect.folder
        self.assets = self.package.parent / "assets"
        self.work = self.package.parent / ".training"

    def store(self, adapter: Adapter, chart: ChartSpec, variants: tuple[str, ...], period: float) -> None:
        """Store the compact backbone's adapter."""
        # Keys that are not needed stay out: TOML has no null, and a release before 0.3 would refuse them.
        table = {k: v for k, v in msgspec.to_builtins(chart).items() if v is not None and v is not False}
        keys = {"variants": list(variants), "period": period, "chart": table}
        self.store_adapter(NAME, BASE_ID, adapter.save, **keys)

    def store_adapter(self, backbone: str, base: str, save: Callable[[Path], None], **keys: object) -> None:
        """Write an adapter and its part of the manifest, keeping other adapters and the creator's lines."""
        weights, manifest = self.work / f"{backbone}.safetensors", self.work / MANIFEST_NAME
        self.work.mkdir(exist_ok=True)
        save(weights)
        document = tomlkit.parse((self.package / MANIFEST_NAME).read_text("utf-8-sig"))
        document.update(keys)
        adapters = document.setdefault("adapters", tomlkit.table(is_super_table=True))
        adapters[backbone] = msgspec.to_builtins(AdapterSpec(weights.name, file_sha256(weights), base))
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
