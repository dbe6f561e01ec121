"""An effect's project folder, and the one way in which its package is changed."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import tomlkit

from dmf_core import DmfError
from dmf_core.effects.effect import PREVIEW_NAMES, Effect, file_inside, file_sha256, load_effect
from dmf_core.effects.manifest import FORMAT, MANIFEST_NAME, AdapterSpec, ChartSpec
from dmf_core.files import atomic_write
from dmf_core.interfaces import TrainedAdapter
from dmf_core.plugins import backbone_named

TRAINED_KEYS = ("variants", "period", "chart", "adapters", "parts")  # the rest of a manifest is the creator's


class Project:
    def __init__(self, folder: Path | str) -> None:
        self.effect = load_effect(folder)
        self.package, self.folder = self.effect.folder, self.effect.folder.parent
        self.assets = self.folder / "assets"
        self.work = self.folder / ".training"
        self.replaced: int | None = None  # the version that holds what the last change replaced

    def versions(self) -> dict[int, Path]:
        """Copies of the package from before each change, oldest first."""
        folders = (folder for folder in self.work.glob("history/*/") if folder.name.isdecimal())
        return dict(sorted((int(folder.name), folder) for folder in folders))

    @contextmanager
    def changing(self) -> Iterator[Path]:
        """A copy of the package to change. If the block succeeds, it replaces the package, which is kept."""
        with TemporaryDirectory() as scratch:
            yield (draft := _copy_package(self.package, Path(scratch, "package")))
            self.replaced = self._keep_version()
            new = {path.name: path for path in _package_files(draft)}
            with ExitStack() as renames:  # all are written before the first is renamed
                for name, path in new.items():
                    shutil.copy2(path, renames.enter_context(atomic_write(self.package / name)))
        for path in _package_files(self.package):
            if path.name not in new:
                path.unlink()
        self.effect = load_effect(self.package)

    def restore(self, version: int) -> None:
        """Bring back a version's adapters and preview. The creator's lines in the manifest stay."""
        if version not in (versions := self.versions()):
            known = ", ".join(map(str, versions)) or "none"
            raise DmfError(f"{self.effect.name} has no version {version}. It has: {known}.")
        earlier = load_effect(versions[version])
        for backbone in earlier.manifest.adapters:
            earlier.intact_adapter_file(backbone)
        with self.changing() as draft:
            manifest, old = _read_manifest(draft), _read_manifest(earlier.folder)
            shutil.rmtree(draft)
            _copy_package(earlier.folder, draft)
            for key in TRAINED_KEYS:
                manifest.pop(key, None)
            manifest.update({key: old[key] for key in (*TRAINED_KEYS, "colour") if key in old})
            _write_manifest(draft, manifest)

    def _keep_version(self) -> int | None:
        files, versions = _package_files(self.package), self.versions()
        if len(files) == 1:  # a manifest alone
            return None
        kept = {digest(_contents(_package_files(folder))): number for number, folder in versions.items()}
        if not (number := kept.get(digest(_contents(files)))):
            number = max(versions, default=0) + 1
            (self.work / "history").mkdir(parents=True, exist_ok=True)
            with atomic_write(self.work / "history" / str(number)) as copy:
                _copy_package(self.package, copy)
        return number


def add_adapter(
    draft: Path,
    backbone: str,
    base: str,
    save: Callable[[Path], None],
    keys: Mapping[str, object],
    parts: Sequence[TrainedAdapter] = (),
) -> Effect:
    """Write an adapter and its part of the manifest in the copy from `Project.changing`, and load it."""
    manifest = _read_manifest(draft)
    manifest.update(keys)
    for earlier in draft.glob(f"{backbone}-[0-9].safetensors"):
        earlier.unlink()
    written: dict[object, object] = {}

    def stored(save: Callable[[Path], None]) -> object:
        """The two sides of a pair share their file."""
        if save not in written:
            save(path := draft / f"{backbone}{f'-{len(written) + 1}' if written else ''}.safetensors")
            written[save] = msgspec.to_builtins(AdapterSpec(path.name, file_sha256(path), base))
        return written[save]

    adapters = manifest.setdefault("adapters", tomlkit.table(is_super_table=True))
    adapters[backbone] = stored(save)
    tables = [table.unwrap() for table in manifest.pop("parts", ()) if backbone not in table["adapters"]]
    tables += [{**part.manifest, "adapters": {backbone: stored(part.save)}} for part in parts]
    manifest.update({"parts": tables} if tables else {})
    _write_manifest(draft, manifest)
    for part in (effect := load_effect(draft)).parts(backbone):
        backbone_named(backbone).check(part)
    return effect


def trained_parts(effect: Effect, backbone: str) -> list[Effect]:
    """One for each of the backbone's files: of a pair, the left."""
    files: dict[object, Effect] = {}
    for part in effect.parts(backbone):
        files.setdefault(part.manifest.adapters.get(backbone), part)
    return list(files.values())


def chart_table(chart: ChartSpec) -> dict[str, object]:
    """Keys that are not needed stay out: TOML has no null, and an earlier release would refuse them."""
    return {
        key: value
        for key, value in msgspec.to_builtins(chart).items()
        if value is not None and value is not False
    }


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def art_files(assets: Path) -> list[Path]:
    return sorted(path for path in assets.rglob("*") if path.is_file() and path.name[0] != ".")


def art_digest(assets: Path) -> str:
    """Changes with what the files hold, and not with their dates."""
    return digest(_contents(art_files(assets)))


def _contents(files: Iterable[Path]) -> list[tuple[str, str]]:
    return [(path.name, file_sha256(path)) for path in files]


def _package_files(package: Path) -> list[Path]:
    names = [MANIFEST_NAME, *PREVIEW_NAMES, *sorted(path.name for path in package.glob("*.safetensors"))]
    return [file_inside(package, name) for name in names if (package / name).is_file()]


def _copy_package(package: Path, copy: Path) -> Path:
    copy.mkdir()
    for path in _package_files(package):
        shutil.copy2(path, copy)
    return copy


def _write_manifest(package: Path, manifest: tomlkit.TOMLDocument) -> None:
    """With the lowest format that will do, so that an earlier release opens what it can draw."""
    chart = manifest.get("chart", {})
    if {"parts", "colour"} & manifest.keys() or "rig" in chart or "grid" in chart.get("shell", ()):
        manifest["format"] = FORMAT
    (package / MANIFEST_NAME).write_text(tomlkit.dumps(manifest), "utf-8")


def _read_manifest(package: Path) -> tomlkit.TOMLDocument:
    return tomlkit.parse((package / MANIFEST_NAME).read_text("utf-8-sig"))
