"""Editing a video or a sequence into numbered pictures."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

from dmf_core import DmfError, OutputOptions, Report
from dmf_core.files import Destination, draft_of, put_in_place
from dmf_core.frame import Frame
from dmf_core.interfaces import FrameEditor, Progress
from dmf_plugins.media.checks import writing
from dmf_plugins.media.jobs.stills import ENCODER_ERRORS, StillWriter
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.sequence.pattern import Pattern, is_sequence
from dmf_plugins.media.sequence.reader import SequenceSource
from dmf_plugins.media.timeline import Span
from dmf_plugins.media.video.overlap import read_ahead, write_behind
from dmf_plugins.media.video.reader import VideoSource


def edit_into_sequence(
    editor: FrameEditor, source: Path, destination: Destination, options: OutputOptions, progress: Progress
) -> Report:
    """A sequence's frames keep their numbers, and a video's count from 1."""
    writer, pattern, span = StillWriter(destination, options), Pattern.of(destination.path), Span.of(options)
    clip = SequenceSource(source, options.fps, span) if is_sequence(source) else VideoSource(source, span)
    if isinstance(clip, VideoSource):
        clip.keep_own_pixels()
    numbers = iter(clip.files) if isinstance(clip, SequenceSource) else count(1)
    _check_names(pattern, source, options.overwrite)
    in_editor: deque[Callable[[], Photo]] = deque()

    def watched(frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            given, result = writer.before_edit(frame)
            in_editor.append(result)
            yield given

    def write(path: Path, result: Callable[[], Photo]) -> None:
        with writing(destination, *ENCODER_ERRORS):
            writer.write(path, result())

    done = edited = 0
    progress(0, clip.frame_count)
    with draft_of(destination.path) as draft:
        with writing(destination):
            draft.mkdir()
        with closing(clip.frames()) as decoded, read_ahead(decoded) as frames, write_behind() as submit:
            for done, (_, is_edited) in enumerate(editor.edit(watched(frames)), 1):
                submit(partial(write, draft / pattern.name(next(numbers)), in_editor.popleft()))
                edited += is_edited
                progress(done, max(done, clip.frame_count))
        _publish(draft, destination, source, options.overwrite)
    progress(done, done)
    notes = [*clip.notes, *writer.notes]
    if isinstance(clip, VideoSource):
        notes.append(f"play the frames at {float(clip.rate):.5g} a second")
    if older := len(pattern.files()) - done:
        notes.append(f"{older} older files with such names are still there")
    sound = isinstance(clip, VideoSource) and clip.has_sound
    return Report(source, destination.path, done, edited, "dropped" if sound else "absent", tuple(notes))


def _check_names(pattern: Pattern, source: Path, overwrite: bool) -> None:
    existing = list(pattern.files().values())
    inputs = Pattern.of(source).files().values() if is_sequence(source) else [source]
    if both := set(map(os.path.realpath, existing)) & set(map(os.path.realpath, inputs)):
        raise DmfError(f"{min(both)} is the input, which is never overwritten; choose another output")
    for path in existing:
        Destination(path, None, overwrite)


def _publish(draft: Path, destination: Destination, source: Path, overwrite: bool) -> None:
    """No frame takes its name before all are whole."""
    with writing(destination):
        if destination.on_whole:
            destination.on_whole(draft)
        _check_names(Pattern.of(destination.path), source, overwrite)
        for frame in sorted(draft.iterdir()):
            put_in_place(frame, destination.path.with_name(frame.name))
