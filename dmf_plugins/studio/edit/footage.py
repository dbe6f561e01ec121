"""An uploaded video or photo that is within the limits."""

import math
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from PIL import Image

from dmf_core import DmfError
from dmf_core.frame import Frame
from dmf_core.interfaces import Progress
from dmf_plugins.media.photo.reader import is_photo
from dmf_plugins.media.reading import read_frames
from dmf_plugins.media.timeline import WHOLE
from dmf_plugins.media.video.probe import probe
from dmf_plugins.media.video.reader import VideoSource
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.options import Limits
from dmf_plugins.studio.product import Shown


class Footage:
    def __init__(self, path: Path, limits: Limits) -> None:
        self.path, self.is_photo, self._limits = path, is_photo(path), limits
        self.seconds = self.last_moment = 0.0
        if self.is_photo:
            with Image.open(path) as header:
                self._check_size(*header.size, limits.photo_pixels)
        else:
            self._measure_video(limits)
        with closing(self.frames()) as frames:
            first = next(frames)
        self.width, self.height = first.width, first.height

    def shown(self) -> Shown:
        length = "" if self.is_photo else f" · {self.seconds:.1f} s"
        return {
            "description": f"{self.path.name} · {self.width}x{self.height}{length}",
            "is_photo": self.is_photo,
            "last_moment": math.floor(self.last_moment * 10) / 10,
        }

    def frames(self) -> Generator[Frame, None, None]:
        """As a render reads them."""
        yield from read_frames(self.path)

    def progress_for(self, job: Job, stage: str) -> Progress:
        def report(done: int, total: int | None) -> None:
            if done > self._limits.frames:
                raise DmfError(f"The video has more than the limit of {self._limits.frames:,} frames.")
            job.progress(stage, done / (total or done or 1))

        return report

    def _measure_video(self, limits: Limits) -> None:
        video = VideoSource(self.path)
        self._check_size(video.picture.width, video.picture.height, limits.video_pixels)
        # From the packets, since a header may claim any length. A bare stream has only its frames' count.
        step = float(1 / video.rate)
        self.last_moment = probe(self.path, WHOLE).last_frame_time or max(0, video.frame_count - 1) * step
        self.seconds = self.last_moment + step
        if self.last_moment > limits.seconds:
            raise DmfError(f"{self.path} lasts {self.seconds:.1f} s; the limit is {limits.seconds:g} s.")
        if video.frame_count > limits.frames:
            raise DmfError(f"{self.path} has {video.frame_count:,} frames; the limit is {limits.frames:,}.")

    def _check_size(self, width: int, height: int, most: float) -> None:
        if width * height > most:
            raise DmfError(f"{self.path} is {width}x{height}; the limit is {most / 1e6:.1f} megapixels.")
