"""Trains in a process of its own: training seeds torch's global state, and must stop at once when told."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from dmf_core import DmfError
from dmf_plugins.shared.stages import StageProgress
from dmf_plugins.studio.job import Job

_MARK = "dmf-studio "  # libraries print too


def train_apart(
    project: Path,
    pairs: Path | None,
    minutes: float,
    views: int,
    job: Job,
    progress: StageProgress,
) -> dict[str, Any]:
    """The `steps`, `sheet` and `verdict` of `train_effect`, whether it is `poor`, and its `notes`."""
    order = json.dumps([str(project), pairs and str(pairs), minutes, views])
    said: dict[str, Any] = {"notes": []}
    # -P keeps a module in the working folder from taking the place of one that training imports.
    with subprocess.Popen([sys.executable, "-P", "-m", __name__, order], stdout=subprocess.PIPE) as child:
        assert child.stdout
        job.on_cancel(child.kill)
        for line in child.stdout:
            if line.startswith(_MARK.encode()):
                kind, content = json.loads(line[len(_MARK) :])
                if kind == "progress":
                    progress(*content)
                else:
                    said[kind] = [*said[kind], content] if kind == "notes" else content
    job.check()
    if "report" not in said:
        reason = said.get("problem", "Training stopped without a result; the terminal may say why.")
        raise DmfError("\n".join([*said["notes"], reason]))
    return {**said["report"], "notes": said["notes"]}


def _say(kind: str, content: object) -> None:
    print(_MARK + json.dumps([kind, content], default=str), flush=True)


def _train(project: str, pairs: str | None, minutes: float, views: int) -> None:
    from dmf_plugins.authoring.training import train_effect
    from dmf_plugins.compact.training.loop import Budget

    try:
        report = train_effect(
            Path(project),
            Budget(minutes),
            pairs=Path(pairs) if pairs else None,
            views=views,
            progress=lambda stage, share: _say("progress", [stage, float(share)]),
            notify=lambda message: _say("notes", message),
        )
        if not (score := report.score):
            raise DmfError("The effect could not be drawn.")
        _say(
            "report",
            {"steps": report.steps, "sheet": report.sheet, "verdict": score.verdict, "poor": score.poor},
        )
    except (DmfError, OSError) as error:
        _say("problem", str(error))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):  # the studio has stopped
        _train(*json.loads(sys.argv[1]))
