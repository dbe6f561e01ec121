"""Renders and trains each of an effect's charts in turn."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import msgspec
import torch

from dmf_core import DmfError
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.files import atomic_write
from dmf_core.interfaces import TrainedAdapter, TrainingJob
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.authoring.pairs import learn_from_pairs
from dmf_plugins.authoring.placing import charts_for
from dmf_plugins.authoring.project import chart_table, trained_parts
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.backbone import read_adapter
from dmf_plugins.compact.names import BASE_ID, NAME
from dmf_plugins.compact.training.adapter import train_adapter
from dmf_plugins.compact.training.examples import Examples, render_examples
from dmf_plugins.shared.stages import StageProgress

DEFAULT_VIEWS = 600
TRACING_SHARE = 0.5  # of the training's minutes, spent before it on path-tracing
STAND_INS = 48
STEP_PIXELS = 15_000  # a step takes as long apart from its chart as this many pixels do


def train_charts(job: TrainingJob, budget: Budget, earlier: Effect | None) -> TrainedAdapter:
    """Each chart takes the budget's steps, or its share of the minutes."""
    data = cast(CreatorData, job.data)
    count = 1 if data.pairs else len(data.charts)
    starts, trained = _starts(earlier, count), []
    rendered = [_kept_examples(job, budget.minutes / count, index) for index in range(count)]
    costs = [math.prod(each["examples"][0].shape[2:]) + STEP_PIXELS for each in rendered]
    for index, each in enumerate(rendered):
        examples, checkpoint = Examples(*each["examples"]), _file(job, "checkpoint", index)
        before, share = sum(costs[:index]) / sum(costs), costs[index] / sum(costs)
        own, progress = replace(budget, minutes=budget.minutes * share), _within(job.progress, before, share)
        adapter, steps = train_adapter(examples, each["lut"], own, checkpoint, progress, starts[index], count)
        for keys in (each["manifest"], *each.get("twins", ())):
            trained.append(TrainedAdapter(BASE_ID, adapter.save, steps, len(examples.layers), keys))
    return replace(trained[0], parts=trained[1:])


def _starts(earlier: Effect | None, count: int) -> list[Adapter | None]:
    if earlier is None:
        return [None] * count
    if len(files := trained_parts(earlier, NAME)) != count:  # their ranks would differ
        raise DmfError(f"--start-from needs as many charts: {earlier.name} has {len(files)}, not {count}.")
    return [read_adapter(part) for part in files]


def _within(progress: StageProgress, before: float, share: float) -> StageProgress:
    return lambda stage, done: progress(stage, before + share * done)


def _file(job: TrainingJob, name: str, index: int) -> Path:
    return job.checkpoints / f"{name}{index or ''}.pt"


def _kept_examples(job: TrainingJob, minutes: float, index: int) -> dict[str, Any]:
    if (path := _file(job, "examples", index)).exists():
        return cast(dict[str, Any], torch.load(path))
    rendered = _render(job, minutes, index)
    with atomic_write(path) as draft:
        torch.save(rendered, draft)
    return rendered


def _render(job: TrainingJob, minutes: float, index: int) -> dict[str, Any]:
    """A chart's examples, with the LUT and the manifest's keys that belong to them."""
    data, views = cast(CreatorData, job.data), job.options["views"]
    twins: list[ChartSpec] = []
    if data.pairs:
        renderer, chart = learn_from_pairs(data.pairs, job.progress, job.notify, data.variants)
    else:
        chart, *twins = charts_for(renderer := data.charts[index])
    portraits = [*(data.faces or varied_portraits(STAND_INS, 0)), *(pair.before for pair in data.pairs)]
    seconds = 60 * minutes * TRACING_SHARE if renderer.pack.model and not views else math.inf
    examples = render_examples(renderer, chart, portraits, views or DEFAULT_VIEWS, seconds, job.progress)
    return {
        "examples": tuple(examples),
        "lut": None if renderer.lut is None else torch.from_numpy(renderer.lut),
        "manifest": ({} if index else {"variants": list(renderer.variants)}) | _keys(renderer, chart),
        "twins": [_keys(renderer, twin) for twin in twins],
    }


def _keys(renderer: Renderer, chart: ChartSpec) -> dict[str, object]:
    colour = {"colour": msgspec.to_builtins(renderer.pack.recolour)} if renderer.pack.recolour else {}
    return {"period": renderer.period, "chart": chart_table(chart), **colour}
