"""What a creator runs before publishing: `check` and `build`."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dmf_core.effects.effect import Effect, distribution_name, file_sha256, read_package
from dmf_core.errors import DmfError
from dmf_core.plugins import named
from dmf_core.toml_files import convert_table
from dmf_plugins.publishing.installer import install_wheel
from dmf_plugins.publishing.project import Project, read_project
from dmf_plugins.publishing.registry import Entry, Source
from dmf_plugins.publishing.wheel import verify_wheel


@dataclass(frozen=True)
class Release:
    wheel: Path
    entry: Entry  # to submit to a registry


def check_project(folder: Path | str) -> Effect:
    """Raise a DmfError, naming the file or key at fault, unless the project is ready to publish."""
    project = read_project(folder)
    with TemporaryDirectory() as scratch:
        _proven_wheel(project, Path(scratch))
    return project.effect


def build_project(folder: Path | str, url: str | None = None) -> Release:
    """Check the project and put its wheel in `dist/`. `url` is where it will be, if not on an index."""
    project = read_project(folder)
    with TemporaryDirectory() as scratch:
        wheel = _proven_wheel(project, Path(scratch))
        source = _web_source(url, wheel) if url else Source(index=distribution_name(project.effect.name))
        dist = project.folder / "dist"
        dist.mkdir(exist_ok=True)
        unfinished = Path(shutil.move(wheel, dist / f".{wheel.name}.part"))
    return Release(unfinished.replace(dist / wheel.name), project.entry(source))


def _proven_wheel(project: Project, scratch: Path) -> Path:
    """A wheel that `install` accepts, and whose adapters load once it is installed in a clean place."""
    if project.effect.preview is None:
        raise DmfError(f"{project.effect.folder} has no preview.jpg. `dmf effects train` writes one.")
    wheel = project.pack(scratch / "dist")
    verify_wheel(wheel, scratch / "unpacked")
    install_wheel(wheel, "--target", scratch / "site")
    installed = read_package(scratch / "site" / project.effect.folder.name, project.effect.version)
    for backbone in installed.manifest.adapters:
        _try_adapter(installed, backbone)
    return wheel


def _try_adapter(effect: Effect, backbone: str) -> None:
    factory = named("dmf_backbones", backbone)
    if hasattr(factory, "check"):  # a backbone whose weights are a download checks without them
        factory.check(effect)
    else:
        factory("cpu").load(effect)


def _web_source(url: str, wheel: Path) -> Source:
    address = url if url.endswith(wheel.name) else f"{url.rstrip('/')}/{wheel.name}"
    return convert_table({"url": address, "sha256": file_sha256(wheel)}, Source, "--url")
