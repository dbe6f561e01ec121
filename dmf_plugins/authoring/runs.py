"""Unfinished trainings. Each has a folder, which is deleted only once its own adapter is stored."""

import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from dmf_core.files import atomic_write
from dmf_core.interfaces import Options
from dmf_plugins.authoring.project import Project, digest
from dmf_plugins.authoring.training_options import flag
from dmf_plugins.shared.stages import Notify

RECORD = "run.json"
LENGTH = {"minutes", "steps"}  # either one, if given, replaces both
ADJUSTABLE = LENGTH | {"mixed_precision", "image_model", "checkpoint_steps"}  # a run goes on when they change


class Run(msgspec.Struct):
    backbone: str
    inputs: dict[str, str]  # digests, by what a message calls them
    options: dict[str, object]
    replaces: str | None  # the SHA-256 of the project's adapter when the run began

    @property
    def fixed_options(self) -> dict[str, object]:
        return {name: value for name, value in sorted(self.options.items()) if name not in ADJUSTABLE}

    def difference(self, wanted: "Run") -> str | None:
        """Why this run is not the wanted one."""
        for name, content in self.inputs.items():
            if wanted.inputs.get(name) != content:
                return f"it was begun with {name}"
        for name, value in self.fixed_options.items():
            if wanted.options.get(name) != value:
                return f"it was begun {_spelt(name, value)}"
        return None


@contextmanager
def open_run(
    project: Project, backbone: str, inputs: dict[str, str], defaults: Options, given: Options, notify: Notify
) -> Iterator[tuple[Path, Options]]:
    """The folder and the options of the run to go on with, or of a new one. Every other run is named."""
    adapter = project.effect.manifest.adapters.get(backbone)
    wanted = fresh = Run(backbone, inputs, {**defaults, **given}, adapter.sha256 if adapter else None)
    chosen = None
    for folder, run in _unfinished(project.work, backbone):
        reason: str | None = "an earlier release began it, and only that release can go on with it"
        if run:
            # Options that are left out stay as they were, unless the effect has been trained since.
            kept = run.options.keys() & defaults.keys() if run.replaces == fresh.replaces else set()
            kept -= given.keys() | (LENGTH if LENGTH & given.keys() else set())
            options = fresh.options | {name: run.options[name] for name in kept}
            resumed = Run(backbone, inputs, options, fresh.replaces)
            reason = run.difference(resumed) or ("a later run goes on" if chosen else None)
        if reason:
            size = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
            notify(f"Not going on with the run in {folder}: {reason}. It is kept, and takes {size:.0f} MB.")
            continue
        chosen, wanted = folder, resumed
        taken = [_spelt(name, value) for name, value in options.items() if value != fresh.options[name]]
        notify(", ".join(["Going on from where the last run stopped", *taken]) + ".")
    folder = chosen or project.work / f"run-{digest(backbone, inputs, wanted.fixed_options)}"
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder / RECORD) as draft:
        draft.write_bytes(msgspec.json.encode(wanted))
    try:
        yield folder, wanted.options
    except BaseException:
        if not _holds_work(folder):
            shutil.rmtree(folder, ignore_errors=True)  # another process of this run may be first
        raise


def has_unfinished_run(project: Project, backbone: str) -> bool:
    return any(run for _, run in _unfinished(project.work, backbone))


def _holds_work(folder: Path) -> bool:
    return any(path.name != RECORD for path in folder.glob("[!.]*"))


def _unfinished(work: Path, backbone: str) -> list[tuple[Path, Run | None]]:
    """The backbone's runs that hold any work, latest first. Those of release 0.3.0 have no record."""
    folders = sorted([*work.glob("run-*/"), *work.glob(f"{backbone}-*/")], key=lambda f: -f.stat().st_mtime)
    runs = ((folder, _read(folder / RECORD)) for folder in folders if _holds_work(folder))
    return [(folder, run) for folder, run in runs if run is None or run.backbone == backbone]


def _read(record: Path) -> Run | None:
    return msgspec.json.decode(record.read_bytes(), type=Run) if record.exists() else None


def _spelt(name: str, value: object) -> str:
    if value is None or value is False:
        return f"without {flag(name)}"
    return f"with {flag(name)}" + f" {shlex.quote(str(value))}" * (value is not True)
