"""The Python API: effects on a live picture."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from weakref import WeakSet

from dmf_core import DmfError, Editor
from dmf_core.frame import ArrayFrame
from dmf_plugins.live.addresses import Address, is_url
from dmf_plugins.live.broadcast import MUXERS, Broadcast
from dmf_plugins.live.clocks import Thinner
from dmf_plugins.live.interfaces import Outgoing, Output, Source
from dmf_plugins.live.options import CAMERA, VIRTUAL_CAMERA, LiveOptions, LiveReport
from dmf_plugins.live.sources import source_opener
from dmf_plugins.live.threads import Crew, Handover
from dmf_plugins.live.virtual_camera import VirtualCamera
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.media.tone_mapping import TONE_MAPPED_NOTE
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.shared.bundled import PORTRAIT
from dmf_plugins.shared.extras import need_extra

_WARM_UP_FRAMES = 3
_SAME_RATE = 0.1  # 59.94 frames a second pass for 60


class LiveSession:
    """Reading, editing and sending each take the newest frame, so a slow one drops frames, not time."""

    def __init__(
        self,
        editor: Editor,
        source: str | Path = CAMERA,
        output: str = VIRTUAL_CAMERA,
        options: LiveOptions | None = None,
    ) -> None:
        self._options = options = options or LiveOptions()
        self._open_output = _output_opener(output, options)
        self._open_source = source_opener(source, options)
        self._editor, self._crew, self._thinner = editor, Crew(), Thinner()
        self._incoming: Handover[VideoFrame] = Handover(self._crew.stopping)
        self._outgoing: Outgoing = Handover(self._crew.stopping)
        self._edited: WeakSet[VideoFrame] = WeakSet()
        self.report = LiveReport()

    def run(self, progress: Callable[[LiveReport], None] | None = None) -> LiveReport:
        """Until a recording ends or `stop` is called. `progress` is called as each frame is sent."""
        _warm_up(self._editor)
        source = None
        try:
            if source := self._crew.call(self._open_source):
                self._relay(source, progress or (lambda report: None))
        finally:
            if self._crew.dismiss() and source:  # otherwise it closes when its stuck reader lets go
                source.close()
        self._crew.check()
        return self.report

    def stop(self) -> None:
        """From any thread."""
        self._crew.stopping.set()

    def _relay(self, source: Source, progress: Callable[[LiveReport], None]) -> None:
        def arriving() -> Iterator[VideoFrame]:  # starts the source only when the editor is ready to take
            source.play(self._crew, self._incoming, self._outgoing)
            zero = None  # `from` and `to` count from the first frame, whatever the sender's clock says
            for frame in self._thinner.run(self._incoming.taken(), output.fastest):
                zero = frame.time if zero is None else zero
                frame.time -= zero
                yield frame

        output = self._open_output(source)
        sender = self._crew.start(partial(self._send, source, output, progress))
        for frame, edited in self._editor.edit_live(arriving(), real_time=True):
            if edited:
                self._edited.add(frame)
            self._outgoing.put(frame, replacing=VideoFrame)
        self._outgoing.close()
        self._crew.call(sender.join)

    def _send(self, source: Source, output: Output, progress: Callable[[LiveReport], None]) -> None:
        with closing(output):
            for item in self._outgoing.taken():
                if not isinstance(item, VideoFrame):
                    output.play(item)
                    continue
                output.show(item)
                notes = tuple(_notes(source, output, self._options))
                sent, edited = self.report.frames + 1, self.report.edited + (item in self._edited)
                dropped = source.skipped + sum(
                    s.dropped for s in (self._incoming, self._thinner, self._outgoing)
                )
                self.report = LiveReport(source.name, output.name, sent, edited, dropped, output.sound, notes)
                progress(self.report)


def _output_opener(output: str, options: LiveOptions) -> Callable[[Source], Output]:
    if is_url(output):
        return partial(Broadcast, Address(output, MUXERS, "output"), options)
    kind, _, device = output.partition(":")
    if kind != VIRTUAL_CAMERA:
        raise DmfError(f"The output must be {VIRTUAL_CAMERA} or a URL such as rtmp://HOST/APP/KEY.")
    if options.microphone is not None:
        raise DmfError("A virtual camera has no sound; choose the microphone in the program that shows it.")
    if options.bitrate is not None:
        raise DmfError("A virtual camera is not compressed; --bitrate goes with a stream's URL after -o.")
    need_extra("live", "A virtual camera", "pyvirtualcam")
    return partial(VirtualCamera, device or None, options)


def _notes(source: Source, output: Output, options: LiveOptions) -> Iterator[str]:
    picture, (width, height) = source.picture, output.size
    if output.size != (options.sides or (picture.width, picture.height)):
        yield f"the source is {picture.width}x{picture.height}, and is sent at {width}x{height}"
    has, sent = float(source.rate), float(output.rate)
    if abs(sent - (options.fps or has)) > _SAME_RATE:
        yield f"the source has {has:.4g} frames a second, and is sent at {sent:.4g}"
    if picture.hdr:
        yield TONE_MAPPED_NOTE.format(picture.hdr)
    if picture.flattened:
        yield "transparent parts are sent as black"
    if source.sound_tracks > 1 and output.sound in ("copied", "re-encoded"):
        yield f"only the first of {source.sound_tracks} sound tracks is sent"
    if source.sound_tracks and not source.sound:
        yield "the source's sound cannot be decoded"


def _warm_up(editor: Editor) -> None:
    """A model's first passes are slow, and would freeze the picture just as a face appears."""
    portrait = read_photo(PORTRAIT)
    starts = sorted({choice.controls.start for choice in editor.choices})
    times = (start + n / 30 for start in starts for n in range(_WARM_UP_FRAMES))
    for _ in editor.edit_live((ArrayFrame(portrait.copy(), time) for time in times), real_time=True):
        pass
