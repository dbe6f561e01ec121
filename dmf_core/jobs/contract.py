"""What a job takes and gives."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, get_args

from dmf_core.errors import DmfError
from dmf_core.frame import Frame
from dmf_core.media.formats import CODECS, CodecName, Quality
from dmf_core.media.timeline import LATEST_TIME, Span
from dmf_core.media.tracks import Sound

Progress = Callable[[int, int | None], None]  # frames done, and frames in all when known


class FrameEditor(Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes whenever the effects or settings do, so that a job resumes only its own work."""

    def edit(self, frames: Iterable[Frame], *, draw_from: float = -math.inf) -> Iterator[tuple[Frame, bool]]:
        """Every frame, edited in place and in order, with whether a face was edited.

        Frames earlier than `draw_from` are tracked but not drawn on.
        """


@dataclass(frozen=True)
class OutputOptions:
    overwrite: bool = False
    allow_no_face: bool = False
    quality: Quality = "high"
    start: float | None = None  # seconds into a video; photos ignore both
    end: float | None = None
    compare: bool = False  # show the input on the left of the result
    codec: CodecName | None = None  # by default, the one that suits the input and the output's suffix

    def __post_init__(self) -> None:
        if self.quality not in get_args(Quality):
            raise DmfError(f"Quality must be one of {', '.join(get_args(Quality))}, not {self.quality!r}")
        if self.codec is not None and self.codec not in CODECS:
            raise DmfError(f"The codec must be one of {', '.join(CODECS)}, not {self.codec!r}")
        for name, time in (("start", self.start), ("end", self.end)):
            if time is not None and not 0 <= time <= LATEST_TIME:
                raise DmfError(f"The {name} must be from 0 to {LATEST_TIME:,} seconds, not {time:g}")
        if self.span.end <= self.span.start:
            raise DmfError(f"The end ({self.span.end:g} s) must come after the start ({self.span.start:g} s)")

    @property
    def span(self) -> Span:
        return Span(self.start or 0.0, math.inf if self.end is None else self.end)

    @property
    def shaping(self) -> tuple[object, ...]:
        """The options that change what is written."""
        return self.quality, self.span, self.compare, *([self.codec] if self.codec else [])


@dataclass(frozen=True)
class Report:
    source: Path
    output: Path
    frames: int
    edited: int  # frames in which a face was edited
    sound: Sound = "absent"
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Skipped:
    """An earlier run of the same job finished this output."""

    source: Path
    output: Path


Outcome = Report | Skipped | DmfError


class NoFaceError(DmfError):
    """No face got an effect: there is none, or none with a number that was asked for."""


def no_face_error(source: Path) -> NoFaceError:
    return NoFaceError(f"No face was found in {source}; pass --allow-no-face to write it all the same")
