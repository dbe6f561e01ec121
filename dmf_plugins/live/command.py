"""`dmf live`."""

import time
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dmf_core import DmfError
from dmf_core.cli import progress_bar, say
from dmf_plugins.live.options import CAMERA, VIRTUAL_CAMERA, LiveOptions, LiveReport
from dmf_plugins.shared.editor_options import with_editor

if TYPE_CHECKING:
    from dmf_core import Editor


@with_editor
def live(
    editor: "Editor",
    # A list, since Typer's own complaint about a second argument would show its stream key.
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE", help="camera (the default), camera:NAME, a stream's URL or a video."),
    ] = None,
    output: Annotated[
        str,
        Option("--output", "-o", envvar="DMF_LIVE_OUTPUT", help="virtual-camera[:NAME] or a stream's URL."),
    ] = VIRTUAL_CAMERA,
    microphone: Annotated[
        str | None, Option(metavar="NAME", help="Sound to stream with a camera; try: default.")
    ] = None,
    size: Annotated[
        str | None, Option(help="The size to ask of a camera, and the largest to send. [camera: 1280x720]")
    ] = None,
    fps: Annotated[
        float | None, Option(help="The frame rate to ask of a camera, and the most to send. [camera: 30]")
    ] = None,
    bitrate: Annotated[
        int | None, Option(help="A stream's picture, in kbit/s. [default: 4400 at 720p30, at most 6000]")
    ] = None,
    timeout: Annotated[float, Option(help="Seconds to wait for a camera or server.")] = LiveOptions.timeout,
) -> None:
    """Put effects on a camera or a stream as it plays. Ctrl-C stops it.

    \b
    dmf live --effect burning-fire
    dmf live --effect burning-fire --microphone default -o rtmp://HOST/live/KEY
    dmf live rtmp://localhost/live/in -e burning-fire -o rtmp://localhost/live/out
    """
    from dmf_plugins.live.session import LiveSession

    source, *others = sources or [CAMERA]
    if others:
        raise DmfError("Give one source. The output goes after -o.")
    session = LiveSession(editor, source, output, LiveOptions(size, fps, microphone, bitrate, timeout))
    with progress_bar() as show:
        due, told = 0.0, set[str]()

        def progress(report: LiveReport) -> None:
            nonlocal due
            if report.frames == 1:
                say(f"Live from {report.source} to {report.output} (Ctrl-C stops it)")
            for note in report.notes:
                if note not in told:
                    told.add(note)
                    say(f"Note: {note}")
            if time.monotonic() > due:
                due = time.monotonic() + 1
                show(_counts(report), 0, None)

        try:
            session.run(progress)
        except KeyboardInterrupt:
            if not session.report.frames:
                raise
    sound = session.report.sound
    say(f"{_counts(session.report)}; {'the source has no sound' if sound == 'absent' else f'sound {sound}'}")


def _counts(report: LiveReport) -> str:
    return f"Sent {report.frames} frames, {report.edited} of them edited, and dropped {report.dropped}"
