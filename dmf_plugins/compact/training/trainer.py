"""The compact backbone's side of `dmf effects train` and `dmf base train`."""

from collections.abc import Sequence
from pathlib import Path

from dmf_core.effects.choice import resolve_effect
from dmf_core.interfaces import Options, TrainedAdapter, TrainingJob
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.collection import find_portraits
from dmf_plugins.compact.training.base import checkpoint_for, train_base
from dmf_plugins.compact.training.charts import train_charts
from dmf_plugins.looks.training.job import trained_look
from dmf_plugins.shared.stages import Notify, StageProgress


class CompactTrainer:
    def __init__(self) -> None:
        self.options: Options = {"minutes": 6, "steps": None, "views": None, "start_from": None}
        self.base_options: Options = {"minutes": 60, "steps": None, "output": "base.safetensors"}

    def train(self, job: TrainingJob) -> TrainedAdapter:
        budget, start_from = Budget(job.options["minutes"], job.options["steps"]), job.options["start_from"]
        earlier = resolve_effect(start_from) if start_from else None
        if look := trained_look(job, budget, earlier):
            return look
        return train_charts(job, budget, earlier)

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
