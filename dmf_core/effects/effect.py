"""An effect: a package folder that holds a manifest, adapters and a preview."""

import hashlib
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from dmf_core.effects.manifest import MANIFEST_NAME, AdapterSpec, Manifest, read_manifest
from dmf_core.errors import DmfError
from dmf_core.files import read_toml

DEFAULT_BACKBONE = "compact"
MAX_ADAPTER_BYTES = 256_000_000
ENTRY_POINT_GROUP = "dmf.effects"
DISTRIBUTION_PREFIX = "dmf-effect-"
UNVERSIONED = "0"
PREVIEW_NAMES = ("preview.jpg", "preview.png", "preview.webp", "preview.gif")


@dataclass(frozen=True)
class EffectLocation:
    """Where a source says that an effect lies."""

    name: str  # stands for the effect when its manifest can't be read
    folder: Path | None  # the package folder; None if the source could not find it
    version: str = UNVERSIONED
    provider: str = ""  # the distribution or other thing that brought it


@dataclass(frozen=True)
class Effect:
    manifest: Manifest
    folder: Path
    version: str = UNVERSIONED
    instance: int = 0  # tells two uses of it on one face apart, for what keeps state by effect

    def __hash__(self) -> int:
        return hash((self.folder, self.name, self.version))

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def preview(self) -> Path | None:
        paths = (self.folder / name for name in PREVIEW_NAMES)
        return next((path for path in paths if path.is_file() and not path.is_symlink()), None)

    def parts(self, backbone: str) -> list["Effect"]:
        """An effect of one chart for each that the backbone draws. A backbone loads these, one by one."""
        first = replace(self.manifest, parts=())
        others = [replace(first, **asdict(part)) for part in self.manifest.parts if backbone in part.adapters]
        return [Effect(manifest, self.folder, self.version) for manifest in (first, *others)]

    def adapter_file(self, backbone: str, base: str) -> Path:
        """The weights for that backbone, once they are known to be whole and trained on `base`."""
        adapter = self._adapter(backbone)
        if adapter.base != base:
            raise DmfError(
                f"The effect {self.name} was made for another release: it needs the base model "
                f"{adapter.base!r} and this one is {base!r}. Upgrade dmf or the effect, or train it again."
            )
        return self.intact_adapter_file(backbone)

    def intact_adapter_file(self, backbone: str) -> Path:
        """The weights for that backbone, whatever their base, once they match the manifest's hash."""
        for part in self.parts(backbone)[1:]:
            part.intact_adapter_file(backbone)
        adapter = self._adapter(backbone)
        path = file_inside(self.folder, adapter.file)
        if not path.is_file():
            raise self._damaged(f"{path} is missing")
        if path.stat().st_size > MAX_ADAPTER_BYTES:
            raise DmfError(
                f"The effect {self.name}: {path} is over the limit of {MAX_ADAPTER_BYTES:,} bytes."
            )
        if file_sha256(path) != adapter.sha256:
            raise self._damaged(f"{path} does not have the SHA-256 that {MANIFEST_NAME} gives")
        return path

    def _adapter(self, backbone: str) -> AdapterSpec:
        if backbone in self.manifest.adapters:
            return self.manifest.adapters[backbone]
        project = project_folder(self.folder)
        folder = shlex.quote(str(project)) if project else "FOLDER"
        option = "" if backbone == DEFAULT_BACKBONE else f" --backbone {backbone}"
        others = " or ".join(f"--backbone {name}" for name in self.manifest.adapters)
        works = f" It works with {others}." if others else ""
        raise DmfError(
            f"The effect {self.name} has no adapter for the {backbone} backbone.{works} "
            f"Train one with: dmf effects train {folder}{option}"
        )

    def _damaged(self, reason: str) -> DmfError:
        return DmfError(f"The effect {self.name} is damaged: {reason}. Install or train it again.")


def load_effect(folder: Path | str) -> Effect:
    """The effect in a project folder or a package folder, trained or not."""
    package = _package_folder(Path(folder).expanduser())
    project = project_folder(package)
    return read_package(package, _project_version(project) if project else UNVERSIONED)


def read_package(package: Path, version: str) -> Effect:
    return Effect(read_manifest(file_inside(package, MANIFEST_NAME)), package, version)


def project_folder(package: Path) -> Path | None:
    """The folder with the package's `pyproject.toml`. An installed package has none."""
    return package.parent if (package.parent / "pyproject.toml").is_file() else None


def distribution_name(effect_name: str) -> str:
    return DISTRIBUTION_PREFIX + effect_name


def package_name(effect_name: str) -> str:
    return distribution_name(effect_name).replace("-", "_")


def file_inside(folder: Path, name: str) -> Path:
    """`folder / name`, unless that leads elsewhere: a stranger's effect must not make us read other files."""
    path = folder / name
    # Path.resolve raises on a loop of links in some versions of Python.
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise DmfError(
            f"{path} leads out of {folder}. Put the file itself there, not a link or a path to it."
        )
    return path


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _package_folder(folder: Path) -> Path:
    if not folder.is_dir():
        meant = folder.parent / distribution_name(folder.name)
        advice = "Give an effect's project folder or its package folder."
        raise DmfError(f"{folder} is not a folder. {f'Did you mean {meant}?' if meant.is_dir() else advice}")
    folder = folder.resolve()
    if os.path.lexists(folder / MANIFEST_NAME):
        return folder
    packages = sorted(path.parent.name for path in folder.glob(f"{package_name('*')}/{MANIFEST_NAME}"))
    if not packages:
        raise DmfError(f"{folder} holds no effect: there is no {package_name('NAME')}/{MANIFEST_NAME} in it.")
    if len(packages) > 1:
        raise DmfError(f"{folder} holds several effects ({', '.join(packages)}). Give the folder of one.")
    return file_inside(folder, packages[0])


def _project_version(project: Path) -> str:
    table = read_toml(file_inside(project, "pyproject.toml"), dict[str, Any]).get("project")
    return str(table.get("version", UNVERSIONED)) if isinstance(table, dict) else UNVERSIONED
