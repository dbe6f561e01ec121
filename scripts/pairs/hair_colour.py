"""Makes the pairs of the effect hair-colour."""

from functools import partial

import numpy as np
from making import LUMA, Subject, main

# Each dye in shadow, in the hair's usual light, and where it shines.
DYES = {
    "pink": ((70, 14, 40), (205, 92, 140), (255, 196, 216)),
    "blue": ((6, 14, 48), (40, 84, 160), (150, 196, 245)),
    "purple": ((28, 8, 48), (106, 54, 150), (206, 166, 235)),
    "red": ((40, 4, 8), (146, 26, 32), (240, 116, 104)),
    "copper": ((48, 16, 6), (164, 78, 34), (248, 178, 112)),
    "blonde": ((66, 44, 24), (184, 150, 102), (252, 234, 194)),
    "silver": ((46, 46, 52), (152, 152, 160), (238, 238, 244)),
    "green": ((4, 32, 26), (28, 120, 92), (146, 226, 190)),
}


def has_hair(subject: Subject) -> bool:
    return subject.hair.sum() > 0.3 * subject.width**2


def dyed(subject: Subject, _: np.random.Generator, dye: tuple) -> np.ndarray:
    """A gradient map over the hair's own shading. Dark hair and dim light make it deeper."""
    grey, core = subject.pixels @ LUMA, subject.hair**4
    usual = subject.mean(core) @ LUMA + 0.015
    shading = (grey + 0.015) / usual
    spread = np.sqrt((core * np.log(shading) ** 2).sum() / (core.sum() + 1e-6))
    shading = shading ** np.clip(0.5 / (spread + 1e-3), 0.7, 1.25)
    light = min(1, np.quantile(subject.pixels.max(2), 0.97) / 0.8)
    depth = min(1.1, (usual / (0.3 * light)) ** 0.16)
    stops = np.array([(0, 0, 0), *dye, dye[2]]) / 255 * light
    mapped = np.dstack([np.interp(shading * depth, (0, 0.3, 1, 2.8, 9), stop) for stop in stops.T])
    # A pixel on the edge is part hair and part what lies behind. Only the hair's part changes.
    nearby = subject.blur(grey * core, 0.04) / (subject.blur(core, 0.04) + 1e-4)
    solid = np.dstack([np.interp(nearby / usual * depth, (0, 0.3, 1, 2.8, 9), stop) for stop in stops.T])
    edge = subject.pixels + subject.hair[..., None] * (solid - nearby[..., None])
    inside = subject.hair[..., None] ** 3
    return edge + inside * (mapped - edge)


if __name__ == "__main__":
    main({f"after-{name}": partial(dyed, dye=dye) for name, dye in DYES.items()}, 24, has_hair)
