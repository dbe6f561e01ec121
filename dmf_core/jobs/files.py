"""Editing one file, or many."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from dmf_core.errors import DmfError
from dmf_core.jobs.contract import FrameEditor, OutputOptions, Progress, Report
from dmf_core.jobs.destination import Destination
from dmf_core.jobs.memory import is_out_of_memory, release_memory
from dmf_core.jobs.photo_job import edit_photo
from dmf_core.jobs.video_job import edit_video
from dmf_core.media import is_photo
from dmf_core.media.formats import VIDEO_OUTPUTS, format_for
from dmf_core.media.photo_formats import PHOTO_OUTPUTS


def edit_file(
    editor: FrameEditor,
    source: Path,
    output: Path,
    options: OutputOptions,
    progress: Progress | None = None,
    *,
    on_whole: Callable[[Path], None] | None = None,
) -> Report:
    """Edit a video or photo. `output` appears only once it is whole, and `on_whole` has seen it."""
    try:
        edit = edit_photo if is_photo(source) else edit_video
        format_for(output, {**VIDEO_OUTPUTS, **PHOTO_OUTPUTS}, "result")  # before a long input is read
        destination = Destination(output, source, options.overwrite, on_whole)
        return edit(editor, source, destination, options, progress or (lambda done, total: None))
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        raise DmfError(f"There is not enough memory to edit {source}") from error


def edit_files(
    editor: FrameEditor,
    jobs: Iterable[tuple[Path, Path]],
    options: OutputOptions,
    progress: Callable[[Path, int, int | None], None] | None = None,
) -> Iterator[Report | DmfError]:
    """One outcome for each (source, output) pair, in order. A bad file does not stop the rest."""
    for source, output in jobs:
        try:
            yield edit_file(editor, source, output, options, partial(progress, source) if progress else None)
        except DmfError as error:
            release_memory(error)
            yield error
