"""Editing a video: check, render into a spool, then assemble."""

import hashlib
import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path

import av

from dmf_core import DmfError, OutputOptions, Report
from dmf_core.errors import NoFaceError
from dmf_core.files import Destination, hidden_prefix
from dmf_core.frame import Frame
from dmf_core.interfaces import FrameEditor, Progress
from dmf_plugins.media.checks import writing
from dmf_plugins.media.formats import VIDEO_OUTPUTS, format_for
from dmf_plugins.media.reading import open_clip
from dmf_plugins.media.timeline import TICKS_PER_SECOND, Span
from dmf_plugins.media.video.encoder import Encode, VideoEncoder
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.overlap import read_ahead, write_behind
from dmf_plugins.media.video.overlay_encoder import OverlayEncoder
from dmf_plugins.media.video.spool import Spool
from dmf_plugins.media.video.writer import EncodedFrame, rehearse, write_video


def edit_video(
    editor: FrameEditor, source: Path, destination: Destination, options: OutputOptions, progress: Progress
) -> Report:
    video = open_clip(source, Span.of(options), options.fps)
    kind = OverlayEncoder if options.overlay else VideoEncoder
    try:
        target = format_for(destination.path, VIDEO_OUTPUTS, "video")
    except DmfError as error:
        raise DmfError(f"{error}, or number its frames, as in %04d{destination.path.suffix}") from error
    with destination.draft() as draft, writing(destination):
        encoder = kind(video, target, options.quality, options.compare, options.codec)
        rehearse(draft, encoder)
    key = _job_key(editor, video.files, options)
    with writing(destination):
        spool = Spool(destination.path.with_name(f"{hidden_prefix(destination.path)}.resume"), key)
    with closing(spool):
        notes = [f"resumed after {spool.frames} frames"] if spool.frames else []
        try:
            if not spool.complete:
                _render(editor, _Recorder(encoder, spool, destination), progress)
        except NoFaceError:
            if not spool.edited:  # otherwise --allow-no-face takes the work up again
                spool.discard()
            raise
        with writing(destination):
            destination.remove_stale_drafts()
            with destination.draft() as draft:
                written = write_video(draft, encoder, spool)
                destination.publish(draft)
            spool.discard()
    progress(spool.frames, spool.frames)
    notes += [*video.notes, *encoder.notes, *written.notes]
    return Report(source, destination.path, spool.frames, spool.edited, written.sound, tuple(notes))


def _job_key(editor: FrameEditor, files: list[Path], options: OutputOptions) -> str:
    """Covers everything that shapes the encoded frames."""
    inputs = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    settings = (editor.fingerprint, *options.shaping)
    return hashlib.sha256(ascii((inputs, settings, av.__version__, version("dmf-core"))).encode()).hexdigest()


class _Recorder:
    """Encodes frames into the spool."""

    def __init__(self, encoder: VideoEncoder, spool: Spool, destination: Destination) -> None:
        self.encoder, self.spool, self._destination = encoder, spool, destination
        self._in_encoder: dict[int, tuple[int, bool]] = {}

    def record(self, frame: VideoFrame, encode: Encode, edited: bool) -> None:
        self._in_encoder[frame.ticks] = frame.duration, edited
        with writing(self._destination):
            self._store(encode())

    def finish(self) -> None:
        with writing(self._destination):
            self._store(self.encoder.finish())
            self.spool.mark_complete()

    def _store(self, packets: Iterable[av.Packet]) -> None:
        for packet in packets:
            duration, edited = self._in_encoder.pop(packet.pts or 0)
            self.spool.add(EncodedFrame.of(packet, duration), edited)


def _render(editor: FrameEditor, recorder: _Recorder, progress: Progress) -> None:
    video, resume_at = recorder.encoder.source, recorder.spool.resume_at
    draw_from = -math.inf if resume_at is None else resume_at / TICKS_PER_SECOND
    in_editor: deque[tuple[VideoFrame, Encode]] = deque()

    def remembered(frames: Iterable[VideoFrame]) -> Iterator[Frame]:
        for frame in frames:
            given, encode = recorder.encoder.before_edit(frame)
            in_editor.append((frame, encode))
            yield given

    progress(0, video.frame_count)
    with closing(video.frames()) as decoded, read_ahead(decoded) as frames, write_behind() as submit:
        for done, (_, edited) in enumerate(editor.edit(remembered(frames), draw_from=draw_from), 1):
            frame, encode = in_editor.popleft()
            if frame.time >= draw_from:
                submit(partial(recorder.record, frame, encode, bool(edited)))
            progress(done, max(done, video.frame_count))
        submit(recorder.finish)
