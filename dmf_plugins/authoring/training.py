"""From a pack or from pairs to a trained effect, with any backbone's trainer."""

import shlex
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dmf_core import DmfError
from dmf_core.effects.effect import DEFAULT_BACKBONE
from dmf_core.interfaces import Options, TrainingJob
from dmf_core.plugins import named
from dmf_plugins.authoring.project import Project, add_adapter
from dmf_plugins.authoring.runs import open_run
from dmf_plugins.authoring.scorer import Scorer
from dmf_plugins.authoring.scores import Score, read_scores, write_scores
from dmf_plugins.authoring.sheets import save_preview
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.authoring.training_options import given_options
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.stages import Notify, StageProgress

SHEET_NAME = "contact-sheet.jpg"
WHAT_PAIRS_TEACH = (
    "This edit may be beyond dmf. Pairs teach a fixed layer or warp, a recolouring, softened skin, "
    "or small marks on the face, one kind at a time. They can't teach a new hairstyle, face or background."
)


@dataclass(frozen=True)
class TrainingReport:
    folder: Path
    steps: int
    views: int
    score: Score | None  # None if the backbone could not draw
    sheet: Path
    replaced: int | None  # the version that holds the earlier adapter

    def lines(self) -> list[str]:
        lines = [f"Trained for {self.steps} steps on {self.views} examples."]
        if self.score:
            lines += [self.score.verdict, f"Look at {self.sheet}"]
        if self.score and self.score.poor:
            lines += ["Train for longer, or on more examples."]
        if self.replaced:
            command = f"dmf effects restore {shlex.quote(str(self.folder))} {self.replaced}"
            lines += [f"To have the earlier one back: {command}"]
        return lines


def train_effect(
    folder: Path,
    budget: Budget,
    *,
    views: int | None = None,
    start_from: str | Path | None = None,
    **others: Any,
) -> TrainingReport:
    """`train_project` for the default backbone, for as long as `budget` says.

    `start_from` names a trained effect, a similar one or this one, whose adapter is taken further.
    """
    options = asdict(budget) | {"views": views, "start_from": start_from and str(start_from)}
    report = train_project(folder, DEFAULT_BACKBONE, options, **others)
    assert report
    return report


def train_project(
    folder: Path,
    backbone: str,
    options: Options,
    *,
    pairs: Path | None = None,
    faces: Sequence[Portrait] = (),
    progress: StageProgress = lambda *_: None,
    notify: Notify = lambda _: None,
) -> TrainingReport | None:
    """Train the effect in a project folder, going on with an interrupted run. Only one process reports.

    The package changes only once the new adapter has loaded, and what it held is kept as a version.
    """
    project, trainer = Project(folder), named("dmf_trainers", backbone)()
    given, scores = given_options(options, trainer.options, backbone, notify), read_scores(project)
    manifest = project.effect.manifest
    data = CreatorData(project.assets, pairs, faces, progress, notify, manifest.variants)
    inputs = data.digests | {"another token": manifest.token}
    with open_run(project, backbone, inputs, trainer.options, given, notify) as (run, options):
        if options.get("views") and options["views"] < len(data.variants):
            notify(f"Rendering {len(data.variants)} views, not {options['views']}: each variant needs one.")
            options = {**options, "views": len(data.variants)}
        trained = trainer.train(TrainingJob(project.effect, data, options, run, progress, notify))
    if trained is None:
        return None

    # Another backbone's adapter may have a row for each variant that the manifest lists now.
    keys: dict[str, object] = (
        {} if manifest.adapters.keys() - {backbone} else {"variants": list(data.variants)}
    )
    score, sheet = None, project.work / SHEET_NAME
    with project.changing() as draft:
        keys |= trained.manifest
        effect = add_adapter(draft, backbone, trained.base, trained.save, keys, trained.parts)
        try:
            scorer = Scorer(effect, backbone, options)
            score = scorer.score(data, progress, sheet)
            if backbone == DEFAULT_BACKBONE or not effect.preview:
                save_preview(scorer.preview(), draft)
            write_scores(project, scores | {effect.manifest.adapters[backbone].sha256: score})
        except DmfError as error:  # as when a second model can't be downloaded
            notify(f"The adapter loads, but it has no score and no new preview. {error}")
    shutil.rmtree(run)
    if pairs and score and score.poor:
        notify(WHAT_PAIRS_TEACH)
    return TrainingReport(folder, trained.steps, trained.examples, score, sheet, project.replaced)


def score_project(project: Project, backbone: str, data: CreatorData, progress: StageProgress) -> Score:
    """Score the stored adapter again, and record that."""
    scorer = Scorer(project.effect, backbone, {})
    score = scorer.score(data, progress, project.work / SHEET_NAME)
    write_scores(project, read_scores(project) | {project.effect.manifest.adapters[backbone].sha256: score})
    return score
