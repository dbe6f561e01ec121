"""The creator's projects, as the page lists them and reports on them."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from dmf_core import DmfError
from dmf_core.effects.effect import DEFAULT_BACKBONE, distribution_name
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.runs import has_unfinished_run
from dmf_plugins.authoring.scores import Score, read_scores
from dmf_plugins.authoring.training import SHEET_NAME
from dmf_plugins.publishing.release import build_project
from dmf_plugins.shared.look_base import is_look
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.product import Shown
from dmf_plugins.studio.workspace import address_of


def list_projects(parent: Path) -> list[Shown]:
    listed = []
    for folder in sorted(parent.glob(distribution_name("*"))):
        with suppress(DmfError, OSError, msgspec.DecodeError):
            project = Project(folder)
            if folder.name == distribution_name(project.effect.name):
                listed.append(_row(project))
    return listed


def is_trained(project: Project) -> bool:
    return DEFAULT_BACKBONE in project.effect.manifest.adapters


def is_from_photos(project: Project) -> bool:
    """Its `assets/` may still hold the art that a new project starts with."""
    score = _score(project)
    return (
        is_look(project.effect) or not project.assets.is_dir() or bool(score and "photo" in score.measured_on)
    )


def report(job: Job, folder: Path, notes: Sequence[str] = (), build: bool = False) -> Shown:
    """What a trained project has learnt and, if `build`, its wheel."""
    project, lines, wheel = Project(folder), list(notes), None
    score, sheet = _score(project), project.work / SHEET_NAME
    if score:
        lines.append(f"Score: {score}.")
    if build and not (score and score.failed):
        job.progress("Building the wheel", 1)
        try:
            wheel = address_of(Path(shutil.copy(build_project(folder).wheel, job.folder)))
        except DmfError as error:
            lines.append(f"No wheel was built. {error}")
    return {
        "name": project.effect.name,
        "verdict": _verdict(score),
        "poor": bool(score and score.poor),
        "failed": bool(score and score.failed),
        "details": [*lines, f"The project is in {folder}"],
        "wheel": wheel,
        "sheet": sheet.exists() and address_of(Path(shutil.copy(sheet, job.folder))),
        "caption": _caption(project, score),
    }


def _score(project: Project) -> Score | None:
    adapter = project.effect.manifest.adapters.get(DEFAULT_BACKBONE)
    return read_scores(project).get(adapter.sha256) if adapter else None


def _row(project: Project) -> Shown:
    score = _score(project)
    state = "Trained" if is_trained(project) else "Not trained"
    if score and score.poor:
        state = "Failed to learn" if score.failed else "Trained, poorly"
    if has_unfinished_run(project, DEFAULT_BACKBONE):
        state = "Training is unfinished"
    return {"name": project.effect.name, "trained": is_trained(project), "state": state}


def _verdict(score: Score | None) -> str:
    if not score:
        return "It is trained, but has no score."
    if score.failed:
        return "It failed to learn the effect, so there is no wheel. Train it for longer."
    if score.poor:
        return "The result is poor: it has learnt the effect only roughly. Train it further."
    return "It has learnt the effect well."


def _caption(project: Project, score: Score | None) -> str:
    if not is_from_photos(project):
        return "In twos: your art, then what the model draws"
    if score and "held-out" in score.measured_on:
        return "In twos: an after photo that was kept out of training, then what the model draws"
    return (
        "In twos: your after photo, then what the model draws. From five pairs on, one is kept out as a test"
    )
