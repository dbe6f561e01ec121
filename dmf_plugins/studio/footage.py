"""An uploaded video or photo that is within the limits."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from PIL import Image

from dmf_core import DmfError
from dmf_core.frame import ArrayFrame, Frame, Pixels, Rect
from dmf_core.interfaces import CodecName
from dmf_plugins.media.photo.reader import is_photo
from dmf_plugins.media.reading import read_frames
from dmf_plugins.media.timeline import WHOLE, Span
from dmf_plugins.media.video.probe import probe
from dmf_plugins.media.video.reader import VideoSource
from dmf_plugins.studio.options import Limits

PREVIEW_SIDE = 1280
BROWSER_PHOTOS = (".jpg", ".jpeg", ".png", ".webp")


class Footage:
    def __init__(self, path: Path, limits: Limits) -> None:
        self.path, self.is_photo = path, is_photo(path)
        self.seconds = self.last_moment = 0.0
        if self.is_photo:
            with Image.open(path) as header:
                self._check_size(*header.size, limits.photo_pixels)
        else:
            self._measure_video(limits)
        with closing(read_frames(path)) as frames:  # type: ignore[type-var]
            first = next(frames)
            self.width, self.height = first.width, first.height
            self._still = 0.0, reduced(first)

    @property
    def description(self) -> str:
        length = "" if self.is_photo else f" · {self.seconds:.1f} s"
        return f"{self.path.name} · {self.width}x{self.height}{length}"

    @property
    def result_suffix(self) -> str:
        """That of a format which browsers show."""
        if not self.is_photo:
            return ".mp4"
        return self.path.suffix if self.path.suffix.lower() in BROWSER_PHOTOS else ".jpg"

    @property
    def result_codec(self) -> CodecName | None:
        """By default VP9 with alpha would stay VP9, which not every browser plays from an MP4."""
        return None if self.is_photo else "h264"

    def still(self, moment: float) -> Pixels:
        """The picture at that second, at a preview's size."""
        still = self._still
        if moment != still[0]:
            with closing(VideoSource(self.path, Span(moment)).frames()) as frames:
                still = self._still = moment, reduced(next(frames))
        return still[1]

    def leading_up_to(self, moment: float) -> Iterator[ArrayFrame]:
        """The frames before that second, at a preview's size."""
        if moment:
            for frame in VideoSource(self.path, Span(0.0, moment)).frames():
                yield ArrayFrame(reduced(frame), frame.time)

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


def reduced(frame: Frame) -> Pixels:
    scale = PREVIEW_SIDE / max(frame.width, frame.height)
    if scale >= 1:
        return frame.read(Rect(0, 0, frame.width, frame.height))
    return frame.thumbnail(max(1, round(frame.width * scale)), max(1, round(frame.height * scale)))
