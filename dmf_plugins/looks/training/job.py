"""The looks' side of `dmf effects train`."""

from typing import cast

import msgspec

from dmf_core import DmfError
from dmf_core.effects.effect import Effect
from dmf_core.files import atomic_write
from dmf_core.interfaces import TrainedAdapter, TrainingJob
from dmf_plugins.authoring.pair_fit import fit_lut
from dmf_plugins.authoring.project import chart_table
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.looks.adapter import LookAdapter
from dmf_plugins.looks.training.planning import plan_for
from dmf_plugins.looks.training.trainer import Edit, Plan, train_look
from dmf_plugins.shared.adapter_file import chart_of
from dmf_plugins.shared.look_base import LOOK_BASE_ID, is_look


def trained_look(job: TrainingJob, budget: Budget, earlier: Effect | None) -> TrainedAdapter | None:
    """None if the effect is no look. One that starts from an `earlier` effect is of that one's kind."""
    data = cast(CreatorData, job.data)
    if earlier and is_look(earlier) and not data.pairs:
        raise DmfError(f"{earlier.name} learnt from photos, so --start-from it needs --pairs.")
    if not data.pairs or (earlier and not is_look(earlier)):
        return None
    edit = Edit(data.pairs, data.variants, fit_lut(data.pairs))
    start = LookAdapter.of(earlier) if earlier else None
    plan = Plan(chart_of(earlier), start.steps > 1) if earlier and start else _kept_plan(job, edit)
    if plan is None:
        return None
    adapter, steps = train_look(edit, plan, budget, job.checkpoints / "checkpoint.pt", job.progress, start)
    manifest = {"variants": list(data.variants), "period": 0.0, "chart": chart_table(plan.chart)}
    return TrainedAdapter(LOOK_BASE_ID, adapter.save, steps, len(data.pairs), manifest)


def _kept_plan(job: TrainingJob, edit: Edit) -> Plan | None:
    """A run that goes on keeps its plan."""
    path = job.checkpoints / "plan.json"
    if not path.exists():
        plan = None if any(job.checkpoints.glob("*.pt")) else plan_for(edit, job.progress, job.notify)
        with atomic_write(path) as draft:
            draft.write_bytes(msgspec.json.encode(plan))
    return msgspec.json.decode(path.read_bytes(), type=Plan | None)
