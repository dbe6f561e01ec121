"""Previews and renders, through the same `Editor` as `dmf apply`."""

import math
from collections.abc import Generator, Iterable
from itertools import chain
from pathlib import Path

from dmf_core import Editor, OutputOptions
from dmf_core.frame import ArrayFrame, Frame, Pixels
from dmf_core.interfaces import Progress
from dmf_core.jobs import edit_file
from dmf_plugins.studio.footage import Footage
from dmf_plugins.studio.job import Job


def preview(editor: Editor, footage: Footage, moment: float, job: Job) -> tuple[Pixels, bool]:
    """The edited picture at that second, and whether a face in it was edited."""
    frame = ArrayFrame(footage.still(moment).copy(), moment)
    # A face's number depends on who came before it.
    earlier = footage.leading_up_to(moment) if isinstance(editor.settings.faces, tuple) else ()
    for _, edited in editor.edit(chain(earlier, [frame]), draw_from=moment):  # noqa: B007  the last one counts
        job.check()
    return frame.pixels, edited


def write_unedited(source: Path, output: Path, end: float | None, progress: Progress) -> None:
    """A copy that any browser plays in step with the result, whatever the upload's format."""
    options = OutputOptions(allow_no_face=True, quality="medium", end=end, codec="h264")
    edit_file(_Unedited(), source, output, options, progress)


class _Unedited:
    fingerprint = "unedited"

    def edit(
        self, frames: Iterable[Frame], *, draw_from: float = -math.inf
    ) -> Generator[tuple[Frame, bool], None, None]:
        return ((frame, False) for frame in frames)
