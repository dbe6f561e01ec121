"""Paints the cat's ears that a new effect starts with."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from shapes import curve

SCALE = 4

if __name__ == "__main__":
    picture = Image.new("RGBA", (640 * SCALE, 280 * SCALE))
    ear = curve(
        [(20, 260), (22, 130), (48, 22), (75, 20), (165, 80), (240, 160), (130, 190)], 200, closed=True
    )
    for shrink, colour in ((1, "#3b2f33"), (0.92, "#57474c"), (0.62, "#f2a3b3"), (0.36, "#fbd0d8")):
        outline = (95, 140) + (ear - np.array([95, 140])) * shrink
        ImageDraw.Draw(picture).polygon([tuple(point) for point in outline * SCALE], colour)
    picture.alpha_composite(ImageOps.mirror(picture))
    picture.reduce(SCALE).save(Path(__file__).parents[2] / "dmf_plugins/authoring/starter/ears.png")
