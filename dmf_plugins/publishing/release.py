"""What a creator runs before publishing: `check` and `build`."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dmf_core import DmfError
from dmf_core.effects.effect import Effect, distribution_name, file_sha256, read_package
from dmf_core.files import atomic_write, convert_table
from dmf_core.plugins import backbone_named
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.publishing.installer import install_wheel
from dmf_plugins.publishing.quality import check_learning
from dmf_plugins.publishing.registry import Entry, Source
from dmf_plugins.publishing.wheel import verify_wheel
from dmf_plugins.shared.stages import Notify


@dataclass(frozen=True)
class Release:
    wheel: Path
    entry: Entry  # to submit to a registry


def check_project(folder: Path | str, notify: Notify = lambda _: None) -> Effect:
    """Raise a DmfError, naming the file or key at fault, unless the project is ready to publish."""
    project = Distribution(folder)
    with TemporaryDirectory() as scratch:
        _proven_wheel(project, Path(scratch), notify)
    return project.effect


def build_project(folder: Path | str, url: str | None = None, notify: Notify = lambda _: None) -> Release:
    """Check the project and put its wheel in `dist/`. `url` is where it will be, if not on an index."""
    project = Distribution(folder)
    with TemporaryDirectory() as scratch:
        wheel = _proven_wheel(project, Path(scratch), notify)
        source = _web_source(url, wheel) if url else Source(index=distribution_name(project.effect.name))
        dist = project.folder / "dist"
        dist.mkdir(exist_ok=True)
        with atomic_write(dist / wheel.name) as draft:
            shutil.copyfile(wheel, draft)
    return Release(dist / wheel.name, project.entry(source))


def _proven_wheel(project: Distribution, scratch: Path, notify: Notify) -> Path:
    """A wheel that `install` accepts, and whose adapters have learnt and load from a clean place."""
    if project.effect.preview is None:
        raise DmfError(f"{project.package} has no preview.jpg. `dmf effects train` writes one.")
    wheel = project.pack(scratch / "dist")
    verify_wheel(wheel, scratch / "unpacked")
    install_wheel(wheel, "--target", scratch / "site")
    installed = read_package(scratch / "site" / project.package.name, project.effect.version)
    for backbone in installed.manifest.adapters:
        for part in installed.parts(backbone):
            backbone_named(backbone).check(part)
    check_learning(project, notify)
    return wheel


def _web_source(url: str, wheel: Path) -> Source:
    address = url if url.endswith(wheel.name) else f"{url.rstrip('/')}/{wheel.name}"
    return convert_table({"url": address, "sha256": file_sha256(wheel)}, Source, "--url")
