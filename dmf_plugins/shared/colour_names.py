"""The names of colours."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

HAIR = "hair"  # the person's own

# Words for colours that people use and CSS lacks.
OTHER_NAMES = {
    "amber": "#ffbf00",
    "auburn": "#8a3420",
    "blond": "#d8b878",
    "blonde": "#d8b878",
    "bronze": "#a8702e",
    "burgundy": "#800020",
    "copper": "#b87333",
    "emerald": "#1fa870",
    "ginger": "#b8601e",
    "golden": "#e8b830",
    "lilac": "#c8a2c8",
    "mauve": "#b784a7",
    "peach": "#ffbf9c",
    "ruby": "#b0123c",
    "scarlet": "#ff2400",
}


def colour_names() -> dict[str, str]:
    from PIL import ImageColor

    # Pillow turns an entry into a tuple once it has been asked for.
    css = {name: "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(name)) for name in list(ImageColor.colormap)}
    return css | OTHER_NAMES


def as_hex(text: str) -> str | None:
    """`#rrggbb` for a name or for hex, with or without its `#`; None for what is no colour."""
    if digits := re.fullmatch(r"#?([0-9a-f]{6})|#([0-9a-f]{3})", text):
        return "#" + (digits[1] or "".join(digit * 2 for digit in digits[2]))
    return colour_names().get(re.sub(r"[ _-]", "", text))


def rgb_of(colour: str) -> "np.ndarray":
    """From 0 to 1, for `#rrggbb`."""
    import numpy as np

    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / np.float32(255)
