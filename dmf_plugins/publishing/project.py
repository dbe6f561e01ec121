"""An effect's project folder: reading it, and packing it into a wheel without running anything in it."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import msgspec
from hatchling.builders.wheel import WheelBuilder
from msgspec import Meta, Struct
from packaging.utils import canonicalize_name
from packaging.version import Version

from dmf_core import DmfError
from dmf_core.effects.effect import (
    DEFAULT_BACKBONE,
    Effect,
    distribution_name,
    file_inside,
    load_effect,
    package_name,
    project_folder,
)
from dmf_core.effects.manifest import Line
from dmf_core.files import convert_table, read_toml
from dmf_plugins.publishing.registry import Entry, Source, published_adapters
from dmf_plugins.publishing.wheel import package_files

FileName = Annotated[str, Meta(pattern=r"^\w[\w.*?\[\]-]*\Z", max_length=100)]
# What file managers and Python leave in a folder unasked.
LITTER = (".*", "__pycache__", "Thumbs.db", "desktop.ini")


class Author(Struct):
    name: Line


class Metadata(Struct, rename="kebab"):
    """The keys of `[project]` that we read. Hatchling checks the rest."""

    name: Line
    version: Line
    authors: Annotated[list[Author], Meta(min_length=1)]
    license: Line | None = None
    readme: FileName | None = None
    license_files: list[FileName] = msgspec.field(default_factory=lambda: ["LICEN[CS]E*", "NOTICE*"])
    dynamic: Annotated[list[str], Meta(max_length=0)] = []

    def __post_init__(self) -> None:
        Version(self.version)


class PyProject(Struct):
    project: Metadata


@dataclass(frozen=True)
class Project:
    folder: Path
    effect: Effect
    metadata: Metadata
    table: dict[str, Any]  # all of `[project]`

    def entry(self, source: Source) -> Entry:
        """What a registry says about this project."""
        manifest = self.effect.manifest
        author = ", ".join(author.name for author in self.metadata.authors)
        adapters = published_adapters(self.effect)
        return Entry(
            manifest.name, self.metadata.version, manifest.summary, author, manifest.license, source, adapters
        )

    def pack(self, destination: Path) -> Path:
        """Write the wheel into `destination`, and return its path."""
        package = self.effect.folder.name
        # Only `[project]` and a copy of the data reach hatchling, so no build hook of a stranger's can run.
        build = {"ignore-vcs": True, "targets": {"wheel": {"packages": [package]}}}
        config = {"project": self.table, "tool": {"hatch": {"build": build}}}
        with TemporaryDirectory() as scratch:
            self._copy_data(Path(scratch))
            Path(scratch, "hatch.toml").touch()  # or hatchling looks for one in the folders above
            try:
                return Path(next(WheelBuilder(scratch, config=config).build(directory=str(destination))))
            except (TypeError, ValueError, OSError) as error:
                raise DmfError(f"Could not build from {self.folder / 'pyproject.toml'}: {error}") from error

    def _copy_data(self, stage: Path) -> None:
        package, allowed = self.effect.folder, package_files(self.effect.manifest)
        (stage / package.name).mkdir()
        for path in sorted(package.iterdir()):
            if path.name in allowed:
                shutil.copyfile(file_inside(package, path.name), stage / package.name / path.name)
            elif not any(path.match(pattern) for pattern in LITTER):
                raise DmfError(
                    f"{path} can't go in the wheel, which holds only the manifest, adapters and preview. "
                    "Move it out of the package; art belongs in assets/."
                )
        for pattern in filter(None, (self.metadata.readme, *self.metadata.license_files)):
            for path in self.folder.glob(pattern):
                shutil.copyfile(file_inside(self.folder, path.name), stage / path.name)


def read_project(folder: Path | str) -> Project:
    """A trained project whose manifest, adapters and `pyproject.toml` agree with each other."""
    effect = load_effect(folder)
    root = project_folder(effect.folder)
    if root is None:
        raise DmfError(
            f"{effect.folder.parent} has no pyproject.toml. `dmf effects new` makes a whole project."
        )
    path = root / "pyproject.toml"
    table = read_toml(path, dict[str, Any])
    metadata = convert_table(table, PyProject, str(path)).project
    if canonicalize_name(metadata.name) != distribution_name(effect.name):
        raise DmfError(
            f"{path}: `project.name` must be {distribution_name(effect.name)}, after the manifest's name."
        )
    if effect.folder.name != package_name(effect.name):
        raise DmfError(
            f"{effect.folder} must be called {package_name(effect.name)}, after the manifest's name."
        )
    if metadata.license not in (None, effect.manifest.license):
        raise DmfError(f"{path}: `project.license` must be {effect.manifest.license!r}, as in the manifest.")
    for backbone in effect.manifest.adapters or [DEFAULT_BACKBONE]:
        effect.intact_adapter_file(backbone)
    return Project(root, effect, metadata, table["project"])
