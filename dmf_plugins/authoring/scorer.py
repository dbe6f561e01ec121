"""Scores an adapter, as users will load it, against what the creator gave."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from dmf_core import DmfError, Editor, Settings
from dmf_core.effects.choice import Choice
from dmf_core.effects.effect import DEFAULT_BACKBONE, Effect
from dmf_core.frame import Pixels
from dmf_core.interfaces import Options
from dmf_core.pipeline import LoadedEffect
from dmf_core.plugins import named
from dmf_plugins.authoring.faces import bundled_portrait, turned, varied_portraits
from dmf_plugins.authoring.placing import charts_for, triggered
from dmf_plugins.authoring.project import Project, trained_parts
from dmf_plugins.authoring.reproduction import reproduced, texture_reproduced
from dmf_plugins.authoring.scores import Score
from dmf_plugins.authoring.scoring import CHANGED_LEVELS, Trial, drawn_on, psnr_inside, try_on
from dmf_plugins.authoring.sheets import head_tile, save_sheet
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.shared.look_base import is_look
from dmf_plugins.shared.stages import StageProgress

SCORED_FACES = 12
FEW_FACES = 3  # for a backbone that samples in many steps, and for `check`, which may have to path-trace them
SAME_PLACE = 0.06  # face widths
OTHER_ART = "It was not trained on the art that is now in assets/."


class Scorer:
    def __init__(self, effect: Effect, backbone: str, options: Options) -> None:
        models = {name: options[name] for name in ("model", "image_model") if options.get(name)}
        model = named("dmf_backbones", backbone)("auto", **models)
        self._effect, sampling = effect, Settings(backbone=backbone).sampling
        self._has_charts, self._parts = backbone == DEFAULT_BACKBONE, trained_parts(effect, backbone)
        self._is_look = backbone == DEFAULT_BACKBONE and is_look(effect)
        self._is_slow = sampling.steps > 1
        self._load = cache(
            lambda variant, part: LoadedEffect(Choice(self._parts[part], variant), model, sampling)
        )

    def preview(self) -> Pixels:
        """Never of the creator's photos: a preview is published."""
        portrait = turned(bundled_portrait(), np.array(bundled_portrait().face.pose.angles))
        manifest = self._effect.manifest
        if self._has_charts and (manifest.parts or (manifest.chart and manifest.chart.rig)):
            drawn = Editor.of([Choice(triggered(self._effect))]).apply_image(portrait.pixels)
        else:
            drawn = drawn_on(portrait, self._load(next(iter(manifest.variants), None), 0))
        return head_tile(drawn, portrait.face)

    def score(
        self, data: CreatorData, progress: StageProgress, sheet: Path | None = None, few: bool = False
    ) -> Score:
        count = FEW_FACES if few or self._is_slow else SCORED_FACES
        if data.pairs:
            pairs = (data.held_out_pairs or data.pairs)[: max(count, len(data.variants))]
            drawn = [drawn_on(pair.before, self._load(pair.variant, 0)) for pair in pairs]
            charts = [
                [Trial(p.before, p.before.pixels, p.after, d) for p, d in zip(pairs, drawn, strict=True)]
            ]
            what = "held-out after photo" if data.held_out_pairs else "training after photo"
        elif self._is_look:
            raise DmfError("This effect learnt from photos, so give them with --pairs.")
        else:
            charts = self._against_art(data, count, progress)
            what = "held-out face" if data.held_out_faces else "held-out pose"
        trials = [trial for chart in charts for trial in chart]
        if sheet:
            save_sheet(
                [head_tile(p, t.portrait.face) for t in trials for p in (t.rendered, t.drawn)], 6, sheet
            )
        what = f"{len(charts[0])} {what}{'s' * (len(charts[0]) > 1)}"
        what += f" in the weakest of {len(charts)} charts" * (len(charts) > 1)
        score = min((score_of(chart, what) for chart in charts), key=lambda s: s.psnr - s.untouched_psnr)
        if not self._is_look:
            return score
        is_texture = self._load(None, 0).painter.steps > 1
        share = (texture_reproduced if is_texture else reproduced)(trials)
        return msgspec.structs.replace(score, reproduced=round(share, 3), is_texture=is_texture)

    def _against_art(self, data: CreatorData, count: int, progress: StageProgress) -> list[list[Trial]]:
        renderers = data.charts if self._has_charts else [data.renderer]
        if len(renderers) != len(self._parts):
            raise DmfError(OTHER_ART)
        faces, count = data.held_out_faces, max(count // len(renderers), min(count, FEW_FACES))
        charts: list[list[Trial]] = [[] for _ in renderers]
        portraits = faces[:: max(1, len(faces) // count)][:count] or varied_portraits(count, 1)
        for index, portrait in enumerate(portraits):
            progress("Scoring", index / len(portraits))
            for part, renderer in enumerate(renderers):
                effect = self._load(renderer.variant_for(index), part)
                # Not every backbone draws a filter.
                shown = renderer if effect.lut else replace(renderer, lut=None)
                charts[part].append(
                    try_on(portrait, shown, effect, renderer.last_phase * index / len(portraits))
                )
        return charts


def score_of(trials: Sequence[Trial], measured_on: str) -> Score:
    pictures = [trial[1:] for trial in trials]
    strongest = max(int(np.abs(t.rendered.astype(np.int16) - t.background).max()) for t in trials)
    # Or a faint effect would have no pixel inside it, and nothing to get wrong.
    levels = min(CHANGED_LEVELS, strongest // 2) if strongest > 1 else CHANGED_LEVELS
    psnr, untouched = (round(psnr_inside(pictures, levels, untouched=way), 2) for way in (False, True))
    return Score(psnr, untouched, measured_on)


def score_against_art(project: Project) -> Score:
    """For a default adapter that has no recorded score. A DmfError says why there can be none."""
    if is_look(project.effect):
        raise DmfError("It learnt from photos.")
    data, manifest = CreatorData(project.assets), project.effect.manifest
    own, fitted = manifest.chart, charts_for(data.charts[0])[0]
    if not (
        own
        and (own.anchor, manifest.variants) == (fitted.anchor, data.variants)
        and np.allclose(own.box + own.centre, fitted.box + fitted.centre, atol=SAME_PLACE)
    ):
        raise DmfError(OTHER_ART)
    return Scorer(project.effect, DEFAULT_BACKBONE, {}).score(data, lambda *_: None, few=True)
