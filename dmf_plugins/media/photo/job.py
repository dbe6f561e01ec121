"""Editing a photo."""

from pathlib import Path

import cv2
import numpy as np

from dmf_core import DmfError, OutputOptions, Report
from dmf_core.files import Destination
from dmf_core.interfaces import FrameEditor, Progress
from dmf_plugins.media.checks import writing
from dmf_plugins.media.formats import format_for
from dmf_plugins.media.photo.formats import PHOTO_OUTPUTS, PhotoFormat
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.photo.reader import open_photo
from dmf_plugins.media.photo.writer import write_photo

_ENCODER_ERRORS = (ValueError, KeyError, RuntimeError, cv2.error)


def edit_photo(
    editor: FrameEditor, source: Path, destination: Destination, options: OutputOptions, progress: Progress
) -> Report:
    target = format_for(destination.path, PHOTO_OUTPUTS, "photo")
    photo = open_photo(source)
    if max(photo.width * (2 if options.compare else 1), photo.height) > target.max_side:
        raise DmfError(
            f"Cannot write {destination.path}: {target.name} holds {target.max_side:,} pixels a side"
        )
    with destination.draft() as draft, writing(destination, *_ENCODER_ERRORS):  # before the model loads
        write_photo(draft, Photo(np.zeros((16, 16, 3), np.uint8)), target, options.quality)
    before = photo.stored.copy() if options.compare else None
    progress(0, 1)
    ((_, edited),) = editor.edit([photo])
    if before is not None:
        photo.stored = np.hstack([before, photo.stored])
    with destination.draft() as draft, writing(destination, *_ENCODER_ERRORS):
        notes = photo.notes + write_photo(draft, photo, target, options.quality)
        destination.publish(draft)
    progress(1, 1)
    notes += _unused_options(options, target)
    return Report(source, destination.path, 1, int(edited), notes=tuple(notes))


def _unused_options(options: OutputOptions, target: PhotoFormat) -> list[str]:
    """Notes and not errors, since a batch may hold videos too."""
    for_videos = {"--start": options.start, "--end": options.end, "--codec": options.codec}
    notes = [f"{name} does not apply to a photo" for name, value in for_videos.items() if value is not None]
    if options.quality != OutputOptions.quality and not target.lossy:
        notes.append(f"--quality does not apply to {target.name}, which is lossless")
    return notes
