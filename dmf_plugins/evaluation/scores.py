"""The figures of an evaluation, and what they warn of."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

# The limits of the warnings.
LEAST_EDITED, LEAST_MOTION, LEAST_SHARPNESS = 0.9, 0.5, 0.7
FLICKER_TIMES, FLICKER_LEVELS = 1.5, 1.0
STILL_LEVELS = 0.3  # below this, a source's motion is its noise, which an encoder may remove


class Moment(NamedTuple):
    """One face in one frame. What needs the previous frame is NaN without one."""

    time: float
    tl_id: float
    identity: float
    edited: float
    sharpness: float
    motion: float
    warp_error: float
    effect_warp_error: float
    source_motion: float
    source_warp_error: float


@dataclass(frozen=True)
class Scores:
    """NaN where there was nothing to measure."""

    tl_id: float
    tg_id: float
    identity: float
    edited_share: float
    sharpness: float
    motion: float
    warp_error: float
    source_warp_error: float
    effect_warp_error: float
    frames: int  # that show the face, or any face

    def as_dict(self) -> dict[str, float | None]:
        return {name: None if math.isnan(value) else value for name, value in asdict(self).items()}


@dataclass(frozen=True)
class Evaluation:
    overall: Scores  # of the faces that were edited, so that bystanders can't dilute a fault
    faces: Mapping[int, Scores]
    moments: Mapping[int, np.ndarray]  # for each face, a row of `Moment`'s fields for each frame
    embedder: str
    same_person: float

    @property
    def warnings(self) -> dict[str, str]:
        """Reasons to distrust TL-ID and TG-ID, by name."""
        s = self.overall
        checks = {
            "unedited": (
                s.edited_share < LEAST_EDITED,
                f"only {s.edited_share:.0%} of the frames are edited",
            ),
            "frozen": (s.motion < LEAST_MOTION, "the edit moves far less than the source"),
            "flicker": (
                s.warp_error > FLICKER_TIMES * s.source_warp_error + FLICKER_LEVELS,
                "the edit changes in ways that the source does not: flicker, or an animation",
            ),
            "identity": (s.identity < self.same_person, "the face is another person's, or largely covered"),
            "blurred": (s.sharpness < LEAST_SHARPNESS, "the face has lost detail"),
        }
        return {name: reason for name, (applies, reason) in checks.items() if applies}

    def longest(self, count: int) -> list[int]:
        """The numbers of the faces that are longest in view."""
        return sorted(sorted(self.faces, key=lambda number: -self.faces[number].frames)[:count])

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        faces = [{"number": number, **scores.as_dict()} for number, scores in self.faces.items()]
        return {
            **self.overall.as_dict(),
            "embedder": self.embedder,
            "warnings": [*self.warnings],
            "faces": faces,
        }
