"""Turning a source's name into a source."""

import errno
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer

from dmf_core import DmfError
from dmf_plugins.live import devices, playlists
from dmf_plugins.live.addresses import Address, explained_discreetly, is_url, spare_options
from dmf_plugins.live.feed import Feed
from dmf_plugins.live.interfaces import Source
from dmf_plugins.live.options import CAMERA, LiveOptions
from dmf_plugins.live.recording import Recording
from dmf_plugins.media.demuxing import DECODER_OPTIONS
from dmf_plugins.media.photo.reader import is_photo
from dmf_plugins.media.video.reader import VideoSource

SCHEMES = ("rtmp", "rtmps", "rtsp", "http", "https", "tcp", "udp")
# Seconds of listening for tracks. A server may hold the picture back until its next I-frame.
_PROBES = (2.5, 11)
_ADVICE = "Check the URL, and that it is on air."


def source_opener(source: str | Path, options: LiveOptions) -> Callable[[], Source]:
    """Checks what it can now. Opening is left until frames can be taken."""
    text = "" if isinstance(source, Path) else source
    if is_url(text):
        opener: Callable[[], Source] = partial(_stream, Address(text, SCHEMES, "source"), options.timeout)
    elif text.partition(":")[0] == CAMERA or text.startswith("/dev/"):
        return partial(_camera, text.removeprefix(CAMERA).removeprefix(":"), options)
    else:
        opener = partial(Recording, _video(Path(source)))
    if options.microphone is not None:
        raise DmfError("--microphone goes with a camera; a stream or a file brings its own sound.")
    return opener


def _video(path: Path) -> VideoSource:
    if not os.path.exists(path):  # noqa: PTH110  Path.exists raises on a long name
        # The name is not repeated: it may be a stream's URL without its scheme.
        raise DmfError("There is no such source. Give a video file, a stream's URL, camera or camera:NAME.")
    if is_photo(path):
        raise DmfError(f"{path} is a photo; use dmf apply for it.")
    return VideoSource(path)


def _stream(address: Address, timeout: float) -> Source:
    for seconds in _PROBES:
        with explained_discreetly(f"Cannot read {address.name}", _ADVICE), spare_options():
            container = _connect(address, timeout, seconds)
        if container.streams.video or seconds == _PROBES[-1]:
            break
        container.close()
    return Feed(address.name, container, timeout, on_arrival=container.format.name == "mpjpeg")


def _connect(address: Address, timeout: float, probing: float) -> InputContainer:
    options = address.protocol_options(timeout)
    options |= {"rtsp_flags": "prefer_tcp", "analyzeduration": str(round(probing * 1e6))}
    waits = timeout + probing, timeout
    try:
        return av.open(address.url, "r", None, DECODER_OPTIONS, options, timeout=waits)
    except av.FFmpegError as error:
        # How a playlist fails when FFmpeg does not trust its segments, or the playlists that it names.
        may_be_untrusted = isinstance(error, av.InvalidDataError) or error.errno == errno.EIO
        if not (may_be_untrusted and address.scheme.startswith("http")):
            raise
    fetch = playlists.Fetcher(address.name, timeout)
    return av.open(address.url, "r", "hls", DECODER_OPTIONS, options | playlists.OPTIONS, io_open=fetch)


def _camera(name: str, options: LiveOptions) -> Source:
    camera = devices.open_camera(name, options)
    microphone = None if options.microphone is None else devices.open_microphone(options.microphone)
    return Feed(f"the camera {name}".strip(), camera, options.timeout, on_arrival=True, microphone=microphone)
