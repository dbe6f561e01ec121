"""Reading numbered pictures at a frame rate."""

from collections.abc import Generator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from dmf_core import DmfError
from dmf_plugins.media.checks import check_video_size
from dmf_plugins.media.demuxing import Excerpt
from dmf_plugins.media.formats import STILLS
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.photo.reader import open_photo
from dmf_plugins.media.sequence.pattern import Pattern
from dmf_plugins.media.timeline import TICK, USUAL_RATE, WHOLE, Span, to_ticks
from dmf_plugins.media.video.normalizing import Normalizer
from dmf_plugins.media.video.picture_tags import PictureTags
from dmf_plugins.media.video.probe import Probe
from dmf_plugins.media.video.reader import VideoSource

_NTSC = Fraction(1000, 1001)
_PACKED = {(1, 3): "rgb24", (1, 4): "rgba", (2, 3): "rgb48le", (2, 4): "rgba64le"}  # by bytes and channels


class SequenceSource:
    """The frames of a span, each as the photo that it is. They follow each other evenly, gaps or not."""

    def __init__(self, path: Path, fps: float | None = None, span: Span = WHOLE) -> None:
        self.path, self.span, self.rate = path, span, exact_rate(fps) if fps else USUAL_RATE
        if not (files := Pattern.of(path).files()):
            raise DmfError(f"No file is named like {path}")
        self.notes = [] if fps else [f"without --fps, the frames are taken as {USUAL_RATE} a second"]
        if missing := max(files) - min(files) + 1 - len(files):
            self.notes.append(f"the numbering skips {missing}, and the frames were played without a gap")
        times = {number: index / self.rate for index, number in enumerate(files)}
        self._times = {n: time for n, time in times.items() if span.start <= time + TICK * 60 < span.end}
        if not self._times:
            last = float(times[max(files)])
            raise DmfError(f"{path} has no frame in the chosen part; its last is at {last:.2f} s")
        self.files = {number: files[number] for number in self._times}
        self.frame_count = len(self.files)

    def frames(self) -> Generator[Photo, None, None]:
        size = None
        for number, file in self.files.items():
            photo = open_photo(file)
            photo.time, size = float(self._times[number]), size or (photo.width, photo.height)
            if (photo.width, photo.height) != size:
                raise DmfError(f"{file} is not {size[0]}x{size[1]}, as the frames before it are")
            self.notes += [note for note in photo.notes if note not in self.notes]
            yield photo


class SequenceAsVideo(VideoSource):
    """A sequence that is to become a video file."""

    def __init__(self, sequence: SequenceSource) -> None:
        Excerpt.__init__(self, sequence.path, sequence.span, Fraction())
        self._sequence, self._damaged, self._mistimed, self._had_profile = sequence, 0, 0, False
        self.rate, self.codec, self.profile = sequence.rate, STILLS, None
        self.files, self.has_tracks, self.has_sound = list(sequence.files.values()), False, False
        self.frame_count = sequence.frame_count
        self._probe, self._first = Probe(self.frame_count), self._first_image()
        check_video_size(self.path, self._first.width, self._first.height)
        self.picture, self.tags = Normalizer(None, self._first), PictureTags()

    @property
    def notes(self) -> list[str]:
        converted = ["the colours were converted to sRGB, at 8 bits"] if self._had_profile else []
        return [*self._sequence.notes, *converted, *super().notes]

    def _decode(self) -> Generator[av.VideoFrame, None, None]:
        for photo in self._sequence.frames():
            self._had_profile |= bool(photo.profile)
            pixels = np.ascontiguousarray(photo.without_profile())
            image = av.VideoFrame.from_ndarray(pixels, _PACKED[pixels.itemsize, pixels.shape[2]])
            image.pts, image.time_base = to_ticks(photo.time), TICK
            yield image


def exact_rate(fps: float) -> Fraction:
    """23.976 and 29.97 stand for television's fractions."""
    ntsc = round(fps) * _NTSC
    return ntsc if abs(fps / (ntsc or 1) - 1) < 2e-4 else Fraction(fps).limit_denominator(1001)
