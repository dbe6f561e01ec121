"""Opening cameras and microphones through each system's FFmpeg driver."""

import os
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from dmf_core import DmfError
from dmf_plugins.live.addresses import explained_discreetly
from dmf_plugins.live.options import LiveOptions


class Driver(NamedTuple):
    format: str
    pattern: str  # turns a device's name into FFmpeg's
    default: str | None  # None is the first that the system lists
    attempts: tuple[dict[str, str], ...] = ({},)  # its options; a device that refuses some gets the next


_USUAL_SIZE, _USUAL_RATE = "1280x720", 30
_DRIVERS = {
    "darwin": (Driver("avfoundation", "{}:none", "default"), Driver("avfoundation", "none:{}", "default")),
    "win32": (
        Driver("dshow", "video={}", None),
        Driver("dshow", "audio={}", None, ({"audio_buffer_size": "30"}, {})),  # ms; the default is some 500
    ),
    "linux": (
        # Over USB 2, most webcams reach 30 frames a second at 720p only as MJPEG.
        Driver("v4l2", "{}", "/dev/video0", ({"input_format": "mjpeg"}, {})),
        Driver("alsa", "{}", "default", ({"channels": "2"}, {"channels": "1"})),
    ),
}
CAMERA_DRIVER, MICROPHONE_DRIVER = _DRIVERS.get(sys.platform, _DRIVERS["linux"])


def open_camera(name: str, options: LiveOptions) -> InputContainer:
    asked = {"video_size": options.size or _USUAL_SIZE, "framerate": f"{options.fps or _USUAL_RATE:g}"}
    advice = "Check that it is plugged in, allowed and not in use, and that it has this --size and --fps."
    return _open(CAMERA_DRIVER, "camera", "video", name, asked, advice)


def open_microphone(name: str) -> InputContainer:
    if MICROPHONE_DRIVER.format == "alsa":
        _use_the_systems_alsa_files()
    advice = "Check that it is plugged in and allowed."
    return _open(MICROPHONE_DRIVER, "microphone", "audio", name, {}, advice)


def _use_the_systems_alsa_files() -> None:
    """PyAV's own ALSA looks in the folder that it was built in. PulseAudio and PipeWire are plugins."""
    libraries = (f"lib/{sysconfig.get_config_var('MULTIARCH')}", "lib64", "lib")  # Debian, Fedora, Arch
    plugins = [Path("/usr", library, "alsa-lib") for library in libraries]
    os.environ.setdefault("ALSA_CONFIG_DIR", "/usr/share/alsa")
    os.environ.setdefault("ALSA_PLUGIN_DIR", str(next(filter(Path.is_dir, plugins), plugins[-1])))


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
    *preferred, last = driver.attempts
    for attempt in preferred:
        with suppress(av.FFmpegError):
            return av.open(device, "r", driver.format, container_options=options | attempt)
    with explained_discreetly(f"Cannot open the {kind} {name}", advice):
        return av.open(device, "r", driver.format, container_options=options | last)


def _first_listed(driver: Driver, kind: str, medium: str) -> str:
    with explained_discreetly(f"Cannot list the {kind}s"):
        names = [d.name for d in av.enumerate_input_devices(driver.format) if medium in d.media_types]
    if not names:
        raise DmfError(f"No {kind} was found.")
    return names[0]
