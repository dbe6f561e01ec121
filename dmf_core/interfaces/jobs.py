"""What a job takes and gives, and what reads and writes its files."""

import math
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any, Literal, Protocol, get_args

from dmf_core.errors import DmfError
from dmf_core.files import Destination
from dmf_core.frame import Frame

LATEST_TIME = 10**7  # seconds; over a hundred days

Quality = Literal["low", "medium", "high", "best"]
CodecName = Literal["h264", "hevc", "vp9", "prores", "ffv1"]
Sound = Literal["copied", "re-encoded", "absent", "dropped"]
Progress = Callable[[int, int | None], None]  # frames done, and frames in all when known


class FrameEditor(Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes whenever the effects or settings do, so that a job resumes only its own work."""

    def edit(
        self, frames: Iterable[Frame], *, draw_from: float = -math.inf
    ) -> Generator[tuple[Frame, bool], None, list[int] | None]:
        """Every frame, edited in place and in order, with whether a face was edited.

        Frames earlier than `draw_from` are tracked but not drawn on. It returns the numbers of the faces
        that were asked for and never seen.
        """


@dataclass(frozen=True)
class OutputOptions:
    overwrite: bool = False
    allow_no_face: bool = False
    quality: Quality = "high"
    start: float | None = None  # seconds into a video
    end: float | None = None
    compare: bool = False  # show the input on the left of the result
    codec: CodecName | None = None  # by default, the one that suits the input and the output's suffix
    overlay: bool = False  # write the effect alone, with straight alpha
    fps: float | None = None  # of an input that is a sequence of pictures
    bits: int | None = None  # 8 or 16, for an output that is a picture or a sequence; by default the input's

    def __post_init__(self) -> None:
        if self.quality not in get_args(Quality):
            raise DmfError(f"Quality must be one of {', '.join(get_args(Quality))}, not {self.quality!r}")
        if self.codec is not None and self.codec not in get_args(CodecName):
            raise DmfError(f"The codec must be one of {', '.join(get_args(CodecName))}, not {self.codec!r}")
        if self.overlay and self.compare:
            raise DmfError("Give either --overlay or --compare")
        if self.fps is not None and not 0.1 <= self.fps <= 960:
            raise DmfError(f"The frame rate must be from 0.1 to 960, not {float(self.fps):g}")
        if self.bits not in (None, 8, 16):
            raise DmfError(f"The bits must be 8 or 16, not {self.bits}")
        for name, time in (("start", self.start), ("end", self.end)):
            if time is not None and not 0 <= time <= LATEST_TIME:
                raise DmfError(f"The {name} must be from 0 to {LATEST_TIME:,} seconds, not {time:g}")
        if self.end is not None and self.end <= (self.start or 0):
            raise DmfError(f"The end ({self.end:g} s) must come after the start ({self.start or 0:g} s)")

    @property
    def shaping(self) -> tuple[object, ...]:
        """The options that change what is written."""
        return astuple(replace(self, overwrite=False, allow_no_face=False, start=self.start or 0.0))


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


class Pictures(Protocol):
    """One picture in memory, or a batch."""

    is_batch: bool

    def frames(self, start: float, step: float) -> Iterator[Frame]:
        """Copies to edit, `step` seconds apart."""

    def keep(self, edited: Frame) -> None: ...

    def result(self) -> Any:
        """All that were kept, in the form in which they came."""


class Media(Protocol):
    """Reads and writes one kind of file."""

    @property
    def suffixes(self) -> Collection[str]:
        """Those of the files that are taken from a folder, in lower case and with their dots."""

    def reads(self, source: Path) -> bool: ...

    def result_suffix(self, source: Path, codec: CodecName | None) -> str:
        """That of the default output. What is wrong with the file is left for `edit` to say."""

    def overlay_suffix(self, source: Path, codec: CodecName | None) -> str:
        """The same for `OutputOptions.overlay`. It is optional."""
        raise DmfError(f"The plugin that reads {source} writes no overlay")

    def edit(
        self,
        editor: FrameEditor,
        source: Path,
        destination: Destination,
        options: OutputOptions,
        progress: Progress,
    ) -> Report:
        """Pass every frame through `editor.edit`, run that to its end, and only then publish the result."""
