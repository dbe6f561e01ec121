"""Preloaded by the test cluster's workers: a square in place of the model, and frames that kill."""

import os
import signal
from functools import cached_property
from pathlib import Path

from media.clips import SquareEditor

from dmf_core import Editor
from dmf_plugins.cluster import task

KILLS_ONCE, KILLS_ALWAYS, RAISES = 40, 44, 48  # widths of frames
KILLED_AT = 380


class StandIn(Editor):
    @cached_property
    def effects(self):
        with Path(os.environ["NOTES"], "loads").open("a") as loads:
            print(os.getpid(), file=loads)
        return []

    def edit(self, frames, **options):
        killed = Path(os.environ["NOTES"], "killed")
        for index, (frame, edited) in enumerate(SquareEditor().edit(frames, **options)):
            if frame.width == RAISES:
                raise ZeroDivisionError("a bug")
            if frame.width == KILLS_ONCE and index == KILLED_AT and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            if frame.width == KILLS_ALWAYS:
                os.kill(os.getpid(), signal.SIGKILL)
            yield frame, edited


def dask_setup(worker):
    task.Editor = StandIn
