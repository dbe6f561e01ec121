"""Shows a trained effect as users will get it."""

from pathlib import Path

from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.scorer import Scorer
from dmf_plugins.authoring.sheets import save_preview, save_sheet
from dmf_plugins.stable_diffusion.names import NAME


def draw_trial(folder: Path, model: str | Path | None = None, image_model: str | Path | None = None) -> Path:
    """Draw it on the bundled portrait. That becomes the preview, unless the effect has one."""
    project = Project(folder)
    drawn = Scorer(project.effect, NAME, {"model": model, "image_model": image_model}).preview()
    save_sheet([drawn], 1, trial := project.work / f"{NAME}-trial.jpg")
    if not project.effect.preview:
        with project.changing() as draft:
            save_preview(drawn, draft)
    return trial
