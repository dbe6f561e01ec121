"""From a pack or from pairs to a trained effect."""

import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from dmf_core.drawing import LoadedEffect
from dmf_core.effects.choice import Choice, resolve_effect
from dmf_core.sampling import Sampling
from dmf_plugins.authoring.faces import bundled_portrait, turned, varied_portraits
from dmf_plugins.authoring.fitting import fit_chart
from dmf_plugins.authoring.lessons import render_examples
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.pairs import learn_from_pairs
from dmf_plugins.authoring.project import Project, fingerprint
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.scoring import drawn_on, psnr_inside, try_on
from dmf_plugins.authoring.sheets import head_tile, save_sheet
from dmf_plugins.compact import BASE_ID
from dmf_plugins.compact.backbone import CompactBackbone, read_adapter
from dmf_plugins.compact.training.adapter import Examples, train_adapter
from dmf_plugins.compact.training.loop import Budget
from dmf_plugins.compact.weights import load_base
from dmf_plugins.portraits import Portrait, split_by_person
from dmf_plugins.stages import StageProgress

DEFAULT_VIEWS = 600
TRACING_SHARE = 0.35  # of the training's minutes, spent before it on path-tracing
SCORED_FACES = 12
STAND_INS = 48


@dataclass(frozen=True)
class TrainingReport:
    steps: int
    views: int
    psnr: float  # inside the effect, against what taught it
    held_out: str  # what it was measured on
    sheet: Path


def train_effect(
    folder: Path,
    budget: Budget,
    *,
    pairs: Path | None = None,
    faces: Sequence[Portrait] = (),
    views: int | None = None,
    start_from: str | Path | None = None,
    progress: StageProgress = lambda *_: None,
    notify: Callable[[str], None] = lambda _: None,
) -> TrainingReport:
    """Train the effect in a project folder. A run that was interrupted goes on where it stopped.

    `start_from` names a trained effect, a similar one or this one, whose adapter is taken further.
    """
    project = Project(folder)
    start = read_adapter(resolve_effect(start_from), load_base()) if start_from else None
    if pairs:
        renderer, chart, photos = learn_from_pairs(pairs, progress, notify)
    else:
        pack, photos = read_pack(project.assets), []
        renderer = Renderer.of_pack(pack, project.assets)
        chart = fit_chart(pack, renderer)
    training, held_out = split_by_person(faces) if faces else (varied_portraits(STAND_INS, 0), [])
    training += [pair.before for pair in photos]

    recipe = BASE_ID, chart, len(faces), views, str(start_from)
    run = project.work / f"run-{fingerprint([pairs or project.assets], *recipe)}"
    for stale in set(project.work.glob("run-*")) - {run}:
        shutil.rmtree(stale)
    if (run / "checkpoint.pt").exists():
        notify("Going on from the last checkpoint.")
    hurried = renderer.path_traced and not views
    seconds = 60 * budget.minutes * TRACING_SHARE if hurried else math.inf
    examples = _kept(
        run / "examples.pt",
        lambda: render_examples(renderer, chart, training, views or DEFAULT_VIEWS, seconds, progress),
    )
    adapter, steps = train_adapter(examples, renderer.grade, budget, run / "checkpoint.pt", progress, start)
    project.store(adapter, chart, renderer.variants, renderer.period)
    shutil.rmtree(run)

    sheet = project.work / "contact-sheet.jpg"
    scored = held_out[:: max(1, len(held_out) // SCORED_FACES)][:SCORED_FACES] or varied_portraits(
        SCORED_FACES, 1
    )
    psnr = _judge(project, renderer, scored, sheet, progress)
    what = f"{len(scored)} held-out {'faces' if held_out else 'poses'}"
    return TrainingReport(steps, len(examples.layers), psnr, what, sheet)


def _kept(path: Path, render: Callable[[], Examples]) -> Examples:
    if path.exists():
        return Examples(*torch.load(path))
    examples = render()
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(tuple(examples), path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)
    return examples


def _judge(
    project: Project, renderer: Renderer, portraits: Sequence[Portrait], sheet: Path, progress: StageProgress
) -> float:
    """Score the stored effect as users will load it; also writes the contact sheet and the preview."""
    backbone = CompactBackbone()
    effects = [
        LoadedEffect(Choice(project.effect, v), backbone, Sampling()) for v in renderer.variants or [None]
    ]
    trials = []
    for index, portrait in enumerate(portraits):
        progress("Scoring", index / len(portraits))
        trials.append(try_on(portrait, renderer, effects[index % len(effects)], index / len(portraits)))
    save_sheet([head_tile(p, t.portrait.face) for t in trials for p in (t.rendered, t.drawn)], 6, sheet)
    # Never from the creator's collection: the preview is published.
    model = turned(bundled_portrait(), np.array(bundled_portrait().face.pose.angles))
    save_sheet([head_tile(drawn_on(model, effects[0]), model.face)], 1, project.package / "preview.jpg")
    return psnr_inside([trial[1:] for trial in trials])
