"""What a live session takes and gives."""

import re
from dataclasses import dataclass

from dmf_core import DmfError

VIRTUAL_CAMERA = "virtual-camera"
CAMERA = "camera"


@dataclass(frozen=True)
class LiveOptions:
    size: str | None = None  # asked of a camera, like `fps`; any larger picture is brought down to it
    fps: float | None = None
    microphone: str | None = None  # the sound to send with a camera's picture
    bitrate: int | None = None  # the picture's, in kbit/s; None follows its size
    timeout: float = 10  # seconds

    def __post_init__(self) -> None:
        if self.size is not None and not re.fullmatch(r"[1-9][0-9]{1,3}x[1-9][0-9]{1,3}", self.size):
            raise DmfError(f"The size must be like 1280x720, not {self.size!r}.")
        for name, least, most in (("fps", 1, 240), ("bitrate", 100, 100_000), ("timeout", 1, 600)):
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise DmfError(f"The {name} must be from {least} to {most:,}, not {value:g}.")

    @property
    def sides(self) -> tuple[int, int] | None:
        width, _, height = (self.size or "").partition("x")
        return (int(width), int(height)) if self.size else None


@dataclass(frozen=True)
class LiveReport:
    """The session so far. The names hold no password or stream key."""

    source: str = ""
    output: str = ""
    frames: int = 0  # sent
    edited: int = 0  # sent with an effect on
    dropped: int = 0
    sound: str = "absent"  # or re-encoded or dropped, as in `Report`
    notes: tuple[str, ...] = ()  # where the output differs from the source, or from what was asked
