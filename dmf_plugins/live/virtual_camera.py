"""Showing frames on a virtual camera, for OBS and calls."""

import math
from fractions import Fraction

import av

from dmf_core import DmfError
from dmf_core.interfaces import Sound
from dmf_plugins.live.conversion import Converter
from dmf_plugins.live.interfaces import Source
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.media.colour import BT601
from dmf_plugins.media.video.frame import VideoFrame

_DRIVERS = "On Linux run `sudo modprobe v4l2loopback exclusive_caps=1`; on macOS and Windows install OBS."


class VirtualCamera:
    def __init__(self, device: str | None, options: LiveOptions, source: Source) -> None:
        import pyvirtualcam

        # A camera's frames carry no tags, and pyvirtualcam's own conversions assume this matrix.
        self._converter = Converter(source.picture, options.sides, BT601)
        self.size = self._converter.width, self._converter.height
        self.rate, self.fastest = (
            min(source.rate, Fraction(options.fps or source.rate)),
            options.fps or math.inf,
        )
        try:
            self._camera = pyvirtualcam.Camera(
                *self.size, float(self.rate), fmt=pyvirtualcam.PixelFormat.I420, device=device
            )
        except RuntimeError as error:
            reason = " ".join(str(error).split())
            raise DmfError(f"Cannot open a virtual camera. {_DRIVERS} ({reason})") from error
        self.name = f"the virtual camera {self._camera.device}"
        self.sound: Sound = "dropped" if source.sound else "absent"

    def show(self, frame: VideoFrame) -> None:
        try:
            self._camera.send(self._converter.convert(frame).to_ndarray())
        except RuntimeError as error:
            raise DmfError(f"Lost {self.name}: {error}") from error

    def play(self, packet: av.Packet) -> None:
        """A virtual camera has no sound."""

    def close(self) -> None:
        self._camera.close()
