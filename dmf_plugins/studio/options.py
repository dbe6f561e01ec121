"""Whom the studio serves, and within which limits."""

import ipaddress
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from dmf_core import DmfError

if TYPE_CHECKING:
    from dmf_core.interfaces import CodecName

MEGABYTE = 1_000_000
FASTEST_RATE = 60  # a video may have this many frames for each second that is allowed
UPLOADS_HELD = 20  # all visitors' files together may take as much as this many of the largest upload
# With the others, a small upload can become gigabytes.
SMALL_CODECS: tuple["CodecName", ...] = ("h264", "hevc", "vp9")


@dataclass(frozen=True)
class Limits:
    megabytes: float
    seconds: float
    video_pixels: float = math.inf
    photo_pixels: float = math.inf
    idle_seconds: float = math.inf  # for which an open page may do nothing
    away_seconds: float = 30 * 60  # for which files are kept while no page is open
    cameras: int = 4
    codecs: tuple["CodecName", ...] = (*SMALL_CODECS, "prores", "ffv1")

    @property
    def upload_bytes(self) -> int:
        return round(self.megabytes * MEGABYTE)

    @property
    def stored_bytes(self) -> int:
        return self.upload_bytes * UPLOADS_HELD

    @property
    def frames(self) -> int:
        return math.ceil(self.seconds * FASTEST_RATE)


@dataclass(frozen=True)
class StudioOptions:
    """The fields mean what the options of `dmf studio` do."""

    port: int = 7860
    effects: tuple[str | Path, ...] = ()
    host: str = "127.0.0.1"
    password: str | None = field(default=None, repr=False)
    public: bool = False
    title: str = "dmf studio"
    max_megabytes: float | None = None
    max_seconds: float | None = None
    projects: Path = Path()

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise DmfError(f"The port must be from 0 to 65535, not {self.port}.")
        if self.password == "":
            raise DmfError("The password is empty. Give one, or --public to let anyone in.")
        if self.password and self.public:
            raise DmfError("Give a password or --public, not both.")
        if not is_loopback(self.host) and not self.shared:
            raise DmfError(
                f"Other machines could reach {self.host!r}. Add --password, or --public to let anyone in."
            )
        for name, limit in (("--max-megabytes", self.max_megabytes), ("--max-seconds", self.max_seconds)):
            if limit is not None and not 0 < limit <= 100_000:
                raise DmfError(f"{name} must be above 0 and at most 100,000, not {limit:g}.")

    @property
    def shared(self) -> bool:
        """Whether visitors may come from other machines, directly or through a proxy."""
        return bool(self.password or self.public)

    @property
    def audience(self) -> bool:
        return bool(self.effects) or self.shared

    @property
    def limits(self) -> Limits:
        if self.audience:
            return Limits(
                self.max_megabytes or 100,
                self.max_seconds or 60,
                video_pixels=4096 * 2304,
                photo_pixels=51_000_000,
                idle_seconds=30 * 60,
                away_seconds=5 * 60,
                codecs=SMALL_CODECS,
            )
        return Limits(self.max_megabytes or 4000, self.max_seconds or 3600)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
