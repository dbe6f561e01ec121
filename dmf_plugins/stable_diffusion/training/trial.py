"""Shows a trained effect as users will get it."""

from pathlib import Path

import numpy as np

from dmf_core.drawing import LoadedEffect
from dmf_core.effects.choice import Choice
from dmf_core.sampling import Sampling
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.scoring import drawn_on
from dmf_plugins.authoring.sheets import head_tile
from dmf_plugins.stable_diffusion import NAME
from dmf_plugins.stable_diffusion.backbone import StableDiffusionBackbone
from dmf_plugins.stable_diffusion.previews import save_preview


def draw_trial(folder: Path, model: str | Path | None = None, image_model: str | Path | None = None) -> Path:
    """Draw it on the bundled portrait. That becomes the preview, unless the effect has one."""
    project = Project(folder)
    effect = project.effect
    backbone = StableDiffusionBackbone("auto", model, image_model)
    portrait = turned(bundled_portrait(), np.array(bundled_portrait().face.pose.angles))
    drawn = drawn_on(portrait, LoadedEffect(Choice(effect), backbone, Sampling.preset("paper")))
    trial = project.work / f"{NAME}-trial.jpg"
    trial.parent.mkdir(exist_ok=True)
    for path in [trial] if effect.preview else [trial, effect.folder / "preview.jpg"]:
        save_preview(head_tile(drawn, portrait.face), path)
    return trial
