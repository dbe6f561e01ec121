"""Editing one file, or many."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from dmf_core.errors import DmfError, explained
from dmf_core.files import Destination, is_numbered
from dmf_core.interfaces import FrameEditor, OutputOptions, Progress, Report
from dmf_core.jobs.face_check import FaceCheck
from dmf_core.jobs.media import media_for
from dmf_core.jobs.memory import is_out_of_memory, release_memory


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
    with explained(f"Cannot read {source}"):
        (source.parent if is_numbered(source) else source).stat()
    destination = Destination(output, source, options.overwrite, on_whole)
    checked = FaceCheck(
        editor, source, options.allow_no_face, "pass --allow-no-face to write it all the same"
    )
    try:
        report = media_for(source).edit(checked, source, destination, options, progress or (lambda *_: None))
        return replace(report, notes=(*report.notes, *checked.notes))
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
