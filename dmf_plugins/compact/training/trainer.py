"""The compact backbone's side of `dmf effects train` and `dmf base train`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import torch

from dmf_core.effects.choice import resolve_effect
from dmf_core.files import atomic_write
from dmf_core.interfaces import Options, TrainedAdapter, TrainingJob
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.authoring.fitting import fit_chart
from dmf_plugins.authoring.pairs import learn_from_pairs
from dmf_plugins.authoring.project import chart_table
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.collection import find_portraits
from dmf_plugins.compact.backbone import read_adapter
from dmf_plugins.compact.names import BASE_ID
from dmf_plugins.compact.training.adapter import Examples, train_adapter
from dmf_plugins.compact.training.base import checkpoint_for, train_base
from dmf_plugins.compact.training.examples import render_examples
from dmf_plugins.looks.training.job import trained_look
from dmf_plugins.shared.stages import Notify, StageProgress

DEFAULT_VIEWS = 600
TRACING_SHARE = 0.35  # of the training's minutes, spent before it on path-tracing
STAND_INS = 48


class CompactTrainer:
    def __init__(self) -> None:
        self.options: Options = {"minutes": 6, "steps": None, "views": None, "start_from": None}
        self.base_options: Options = {"minutes": 60, "steps": None, "output": "base.safetensors"}

    def train(self, job: TrainingJob) -> TrainedAdapter:
        budget, start_from = Budget(job.options["minutes"], job.options["steps"]), job.options["start_from"]
        earlier = resolve_effect(start_from) if start_from else None
        if look := trained_look(job, budget, earlier):
            return look
        start = read_adapter(earlier) if earlier else None
        if (path := job.checkpoints / "examples.pt").exists():
            rendered = torch.load(path)
        else:
            rendered = _render(job, budget)
            with atomic_write(path) as draft:
                torch.save(rendered, draft)
        examples, checkpoint = Examples(*rendered["examples"]), job.checkpoints / "checkpoint.pt"
        adapter, steps = train_adapter(examples, rendered["lut"], budget, checkpoint, job.progress, start)
        return TrainedAdapter(BASE_ID, adapter.save, steps, len(examples.layers), rendered["manifest"])

    def train_base(
        self, folder: Path, options: Options, progress: StageProgress, notify: Notify
    ) -> Sequence[str]:
        output, budget = Path(options["output"]), Budget(options["minutes"], options["steps"])
        checkpoint_for(output)  # before the faces are searched
        report = train_base(find_portraits(folder, progress), output, budget, progress, notify)
        return [
            f"Wrote {output} after {report.steps} steps on {report.training_faces} faces.",
            f"On {report.held_out_faces} faces of other people: drawing {report.drawing_psnr:.1f} dB, "
            f"denoising {report.denoising_psnr:.1f} dB.",
        ]


def _render(job: TrainingJob, budget: Budget) -> dict[str, Any]:
    """The examples, with the LUT and the manifest's keys that belong to them."""
    data, views = cast(CreatorData, job.data), job.options["views"]
    if data.pairs:
        renderer, chart = learn_from_pairs(data.pairs, job.progress, job.notify, data.variants)
    else:
        renderer, chart = data.renderer, fit_chart(data.renderer)
    portraits = [*(data.faces or varied_portraits(STAND_INS, 0)), *(pair.before for pair in data.pairs)]
    seconds = 60 * budget.minutes * TRACING_SHARE if renderer.pack.model and not views else math.inf
    examples = render_examples(renderer, chart, portraits, views or DEFAULT_VIEWS, seconds, job.progress)
    return {
        "examples": tuple(examples),
        "lut": None if renderer.lut is None else torch.from_numpy(renderer.lut),
        "manifest": {
            "variants": list(renderer.variants),
            "period": renderer.period,
            "chart": chart_table(chart),
        },
    }
