"""What a creator has entered on the Create tab."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from dmf_core.effects.manifest import Response, Trigger
from dmf_core.face import KEY_POINTS, head

MOST = 10_000  # minutes or examples, as in `dmf effects train`
POINTS = {name: head.POINTS[list(indices)].mean(0) for name, indices in KEY_POINTS.items()}
# Above the hairline the skull curves away, and a sticker there belongs on top of it.
SKULL_GRADIENT, SKULL_DEPTH = 1.45, 0.55

Offset = Annotated[float, Meta(ge=-2.5, le=2.5)]


class Design(Struct, frozen=True, forbid_unknown_fields=True):
    """Lengths are in face widths from between the eyes, as in a pack."""

    in_view: bool = False  # nothing is drawn for the tab until it is opened
    kind: Literal["art", "pairs", "own"] = "art"  # "own" is what the named project holds
    x: Offset = 0.0
    y: Offset = round(float(POINTS["hairline"][1]) - 0.38, 2)
    width: Annotated[float, Meta(ge=0.1, le=2.5)] = 1.25
    rotate: Annotated[float, Meta(ge=-180, le=180)] = 0.0
    depth: Annotated[float, Meta(ge=-0.8, le=0.8)] = 0.0
    facing: Literal["head", "camera"] = "head"
    when: Trigger | None = None
    does: Response = "show"
    name: Annotated[str, Meta(max_length=200)] = ""
    author: Annotated[str, Meta(max_length=200)] = ""
    minutes: Annotated[float, Meta(gt=0, le=MOST)] = 6.0
    views: Annotated[int, Meta(gt=0, le=MOST)] | None = None

    def as_part(self, is_model: bool) -> dict[str, object]:
        """The keys of a `[[sticker]]` or a `[[model]]`, but for its file."""
        at = min(POINTS, key=lambda name: np.hypot(*(POINTS[name][:2] - (self.x, self.y))))
        behind = np.clip(SKULL_GRADIENT * (POINTS["hairline"][1] - self.y), 0, SKULL_DEPTH)
        offset = self.x - POINTS[at][0], self.y - POINTS[at][1], behind + self.depth
        place = {"at": at, "offset": [round(float(length), 3) for length in offset], "width": self.width}
        # A model's z points at the viewer, so it turns the other way.
        turn = (
            {"rotate": [0, 0, -self.rotate]} if is_model else {"rotate": self.rotate, "facing": self.facing}
        )
        return {**place, **turn, **({"when": self.when, "does": self.does} if self.when else {})}
