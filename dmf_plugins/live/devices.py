"""Opening cameras and microphones through each system's FFmpeg driver."""

import sys
from contextlib import suppress
from typing import NamedTuple

import av
from av.container import InputContainer

from dmf_core.errors import DmfError
from dmf_plugins.live.addresses import explained_discreetly
from dmf_plugins.live.options import LiveOptions


class Driver(NamedTuple):
    format: str
    pattern: str  # turns a device's name into FFmpeg's
    default: str | None  # None is the first that the system lists
    preferred: dict[str, str] | None = None  # options that not every device accepts


# Over USB 2, most webcams reach 30 frames a second at 720p only as MJPEG.
_DRIVERS = {
    "darwin": (Driver("avfoundation", "{}:none", "default"), Driver("avfoundation", "none:{}", "default")),
    "win32": (Driver("dshow", "video={}", None), Driver("dshow", "audio={}", None)),
    "linux": (
        Driver("v4l2", "{}", "/dev/video0", {"input_format": "mjpeg"}),
        Driver("alsa", "{}", "default"),
    ),
}
CAMERA_DRIVER, MICROPHONE_DRIVER = _DRIVERS.get(sys.platform, _DRIVERS["linux"])


def open_camera(name: str, options: LiveOptions) -> InputContainer:
    asked = {"video_size": options.size, "framerate": f"{options.fps:g}"}
    advice = "Check that it is plugged in, allowed and not in use, and that it has this --size and --fps."
    return _open(CAMERA_DRIVER, "camera", "video", name, asked, advice)


def open_microphone(name: str) -> InputContainer:
    return _open(
        MICROPHONE_DRIVER, "microphone", "audio", name, {}, "Check that it is plugged in and allowed."
    )


def _open(
    driver: Driver, kind: str, medium: str, name: str, options: dict[str, str], advice: str
) -> InputContainer:
    try:
        av.ContainerFormat(driver.format)
    except ValueError:
        raise DmfError(
            f"This build of PyAV lacks the {kind} driver {driver.format}; install PyAV's own wheel"
        ) from None
    if name in ("", "default"):
        name = driver.default or _first_listed(driver, kind, medium)
    device = driver.pattern.format(name)
    options = {**options, "analyzeduration": "1"}  # a device states its format, so nothing need be probed
    if driver.preferred:
        with suppress(av.FFmpegError):
            return av.open(device, "r", driver.format, container_options=options | driver.preferred)
    with explained_discreetly(f"Cannot open the {kind} {name}", advice):
        return av.open(device, "r", driver.format, container_options=options)


def _first_listed(driver: Driver, kind: str, medium: str) -> str:
    with explained_discreetly(f"Cannot list the {kind}s"):
        names = [d.name for d in av.enumerate_input_devices(driver.format) if medium in d.media_types]
    if not names:
        raise DmfError(f"No {kind} was found.")
    return names[0]
