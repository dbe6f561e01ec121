"""Keeps an effect that failed to learn from being published."""

import shlex

from dmf_core import DmfError
from dmf_core.effects.effect import DEFAULT_BACKBONE
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.scores import Score, read_scores
from dmf_plugins.authoring.training_options import need_author_extra
from dmf_plugins.shared.stages import Notify

NOT_SCORED = "Not scored"


def check_learning(project: Project, notify: Notify) -> None:
    """Give each adapter's score, or why it has none, and raise a DmfError for one that failed."""
    scores, quoted = read_scores(project), shlex.quote(str(project.folder))
    for backbone, adapter in project.effect.manifest.adapters.items():
        try:
            score = scores.get(adapter.sha256) or _measure(project, backbone)
        except DmfError as error:
            option = f" --backbone {backbone}" * (backbone != DEFAULT_BACKBONE)
            advice = f"To score it, with --pairs if it learnt from photos: dmf effects score {quoted}{option}"
            notify(f"{backbone}: {NOT_SCORED}. {str(error).rstrip('.')}. {advice}")
            continue
        if score.failed:
            earlier = (
                f", or find an earlier one with: dmf effects history {quoted}" if project.versions() else "."
            )
            against = "" if adapter.sha256 in scores else "That is against the art now in assets/. "
            raise DmfError(
                f"The {backbone} adapter of {project.effect.name} failed to learn the effect: {score}. "
                f"{against}Train it for longer{earlier}"
            )
        notify(f"{backbone}: {score.verdict}")


def _measure(project: Project, backbone: str) -> Score:
    """Adapters of release 0.3.0 have no recorded score."""
    if backbone != DEFAULT_BACKBONE:  # another may have to download its model
        raise DmfError("No score is recorded")
    need_author_extra()
    from dmf_plugins.authoring.scorer import score_against_art

    return score_against_art(project)
