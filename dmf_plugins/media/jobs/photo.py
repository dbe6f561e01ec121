"""Editing a photo."""

from pathlib import Path

from dmf_core import OutputOptions, Report
from dmf_core.files import Destination
from dmf_core.interfaces import FrameEditor, Progress
from dmf_plugins.media.checks import writing
from dmf_plugins.media.jobs.stills import ENCODER_ERRORS, StillWriter
from dmf_plugins.media.photo.reader import open_photo


def edit_photo(
    editor: FrameEditor, source: Path, destination: Destination, options: OutputOptions, progress: Progress
) -> Report:
    writer, photo = StillWriter(destination, options), open_photo(source)
    frame, result = writer.before_edit(photo)
    progress(0, 1)
    ((_, edited),) = editor.edit([frame])
    with destination.draft() as draft, writing(destination, *ENCODER_ERRORS):
        writer.write(draft, result())
        destination.publish(draft)
    progress(1, 1)
    return Report(source, destination.path, 1, int(edited), notes=(*photo.notes, *writer.notes))
