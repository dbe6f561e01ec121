"""A project as a distribution: its `pyproject.toml`, and packing a wheel without running anything in it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import msgspec
from hatchling.builders.wheel import WheelBuilder
from msgspec import Meta, Struct
from packaging.utils import canonicalize_name
from packaging.version import Version

from dmf_core.effects.effect import DEFAULT_BACKBONE, distribution_name, file_inside, package_name
from dmf_core.effects.manifest import Line
from dmf_core.errors import DmfError, explained
from dmf_core.files import convert_table, read_toml
from dmf_plugins.authoring.project import Project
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


class Distribution(Project):
    """A trained project whose manifest, adapters and `pyproject.toml` agree with each other."""

    def __init__(self, folder: Path | str) -> None:
        super().__init__(folder)
        if not (path := self.folder / "pyproject.toml").is_file():
            raise DmfError(f"{self.folder} has no pyproject.toml. `dmf effects new` makes a whole project.")
        table, manifest = read_toml(path, dict[str, Any]), self.effect.manifest
        self.metadata, self._table = convert_table(table, PyProject, str(path)).project, table["project"]
        if canonicalize_name(self.metadata.name) != (name := distribution_name(manifest.name)):
            raise DmfError(f"{path}: `project.name` must be {name}, after the manifest's name.")
        if self.package.name != (name := package_name(manifest.name)):
            raise DmfError(f"{self.package} must be called {name}, after the manifest's name.")
        if self.metadata.license not in (None, manifest.license):
            raise DmfError(f"{path}: `project.license` must be {manifest.license!r}, as in the manifest.")
        for backbone in manifest.adapters or [DEFAULT_BACKBONE]:
            self.effect.intact_adapter_file(backbone)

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
        # Only `[project]` and a copy of the data reach hatchling, so no build hook of a stranger's can run.
        build = {"ignore-vcs": True, "targets": {"wheel": {"packages": [self.package.name]}}}
        config = {"project": self._table, "tool": {"hatch": {"build": build}}}
        with TemporaryDirectory() as scratch:
            self._copy_data(Path(scratch))
            Path(scratch, "hatch.toml").touch()  # or hatchling looks for one in the folders above
            with explained(f"Could not build from {self.folder / 'pyproject.toml'}", TypeError, ValueError):
                return Path(next(WheelBuilder(scratch, config=config).build(directory=str(destination))))

    def _copy_data(self, stage: Path) -> None:
        package, allowed = self.package, package_files(self.effect.manifest)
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
