"""Trains in a process of its own: training seeds torch's global state, and must stop at once when told."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from dmf_core import DmfError
from dmf_plugins.studio.jobs import Job

_MARK = "dmf-studio "  # libraries print too


def train_apart(
    job: Job, project: Path, pairs: Path | None, minutes: float, views: int | None, further: bool
) -> list[str]:
    """Call `train_effect`, and give what it had to say."""
    order = json.dumps([str(project), pairs and str(pairs), minutes, views, further])
    said: dict[str, Any] = {"problem": "Training stopped without a result; the terminal may say why."}
    notes: list[str] = []
    # -P keeps a module in the working folder from taking the place of one that training imports.
    with subprocess.Popen([sys.executable, "-P", "-m", __name__, order], stdout=subprocess.PIPE) as child:
        assert child.stdout
        job.on_cancel(child.kill)
        for line in child.stdout:
            if line.startswith(_MARK.encode()):
                kind, content = json.loads(line[len(_MARK) :])
                if kind == "progress":
                    job.progress(*content)
                elif kind == "note":
                    notes.append(content)
                said[kind] = content
    if "steps" not in said:
        raise DmfError("\n".join([*notes, said["problem"]]))
    return [*notes, f"Trained for {said['steps']} steps."]


def _say(kind: str, content: object) -> None:
    print(_MARK + json.dumps([kind, content]), flush=True)


def _train(project: str, pairs: str | None, minutes: float, views: int | None, further: bool) -> None:
    from dmf_plugins.authoring.training import train_effect
    from dmf_plugins.authoring.training_loop import Budget

    try:
        report = train_effect(
            Path(project),
            Budget(minutes),
            pairs=Path(pairs) if pairs else None,
            views=views,
            start_from=Path(project) if further else None,
            progress=lambda stage, share: _say("progress", [stage, float(share)]),
            notify=lambda message: _say("note", message),
        )
        _say("steps", report.steps)
    except (DmfError, OSError) as error:
        _say("problem", str(error))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):  # the studio has stopped
        _train(*json.loads(sys.argv[1]))
