"""Simulates the fire: fuel leaves the scalp, rises through eddies and burns away.

The air's motion repeats, and no fuel outlives a loop, so the second loop has no seam. Lengths are in face
widths from the middle of the skull.
"""

import cv2
import numpy as np
from PIL import Image
from scipy import fft
from shapes import EFFECTS

ASSETS = EFFECTS / "burning-fire" / "assets"
SIZE, LEFT, TOP, PIXEL = (384, 432), -0.9, -1.7, 1.8 / 384
SAVED_SCALE = 2 / 3
FRAMES, FPS = 96, 60
LOOP_RISE, CELLS = 3.2, 192  # how far the eddies rise in one loop, and the noise's cells in that length
# Each sheet of flame: the radii of its root, how far down that reaches, its fuel's seconds, its brightness.
SHEETS = [
    (0.60, 0.60, 0.32, 0.42, 1.1),
    (0.56, 0.56, 0.2, 0.42, 1.05),
    (0.50, 0.42, 0.16, 0.27, 0.95),
]
EMBERS = 16
# A channel's gain and power of the heat. As on a sensor, they clip one after another on the way to white.
FIRST, SECOND, LAST = (3.0, 1.0), (0.95, 1.25), (0.2, 2.4)
PALETTES = {
    "orange": (FIRST, SECOND, LAST),
    "blue": ((0.23, 2.1), SECOND, FIRST),
    "green": ((0.4, 1.9), (2.2, 1.0), (0.3, 1.7)),
}

Y, X = (np.indices(SIZE[::-1], np.float32) + 0.5) * PIXEL + np.float32([TOP, LEFT])[:, None, None]


def noise(rng, cells, falloff, stretch):
    """Random values over (time, y, x) that repeat along every axis, and are taller than wide."""
    t, y, x = np.meshgrid(
        *(fft.fftfreq(n, 1 / n) for n in (FRAMES, CELLS, CELLS)), indexing="ij", sparse=True
    )
    size = np.hypot(x, stretch * y) / cells
    spectrum = size**2 / (1 + size**2) ** falloff * np.exp(-((size / 2.6) ** 2) - (t / (1 + size)) ** 2)
    field = fft.ifftn(fft.fftn(rng.standard_normal(spectrum.shape, np.float32)) * np.float32(spectrum)).real
    return field / field.std()


def risen(field, frame):
    """The field moves up with the eddies."""
    zoom, now = CELLS / LOOP_RISE * PIXEL, np.roll(field[frame % FRAMES], -CELLS * frame // FRAMES, 0)
    return cv2.resize(now, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_CUBIC)[
        : SIZE[1], : SIZE[0]
    ]


def wind(stream):
    """Hot air speeds up and draws inwards, which stretches flames into tongues. Eddies are curl noise."""
    height = np.clip(np.hypot(X, np.minimum(Y, 0)) - 0.4, 0, 1.2)
    down, across = np.gradient(stream, PIXEL)
    swirl = 0.018 + 0.03 * height
    inwards = X * np.interp(Y, (-1.0, -0.45, 0.1), (-0.9, -0.3, 0.75)).astype(np.float32)
    return inwards + swirl * down, -1.2 - 1.9 * height - 0.6 * swirl * across


def sheet(rng, width, height, lowest, seconds, brightness):
    """Its light in each frame. A flame is a thin skin round unburnt fuel, and brightest seen edge-on."""
    stream, supply = noise(rng, 7, 2.1, 1.7), noise(rng, 16, 1.6, 3.4)
    radius = np.hypot(X / width, np.minimum(Y, 0) / height)
    root = np.exp(-(((radius - 1) / 0.13) ** 2)) * np.clip((lowest - Y) / 0.2, 0, 1)
    root *= 1 - 0.35 * np.clip(np.abs(X) / width, 0, 1) ** 3
    kindled = np.clip((radius - 0.86) / 0.26, 0, 1) ** 1.5 * np.clip((lowest - Y) / 0.25, 0, 1)
    rows, columns = np.indices(X.shape, np.float32)
    fuel = np.full_like(X, -0.2)
    for frame in range(FRAMES // 2, 2 * FRAMES):
        across, down = (speed / np.float32(FPS * PIXEL) for speed in wind(risen(stream, frame)))
        fuel = cv2.remap(fuel, columns - across, rows - down, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        fuel = cv2.GaussianBlur(fuel, (5, 5), 0.68)
        fed = root * (0.75 + 0.75 * np.tanh(0.8 * risen(supply, frame))) - 0.2
        fuel = np.maximum(fuel - (1 + 4 * np.clip(-1.3 - Y, 0, 1)) / (FPS * seconds), fed)
        if frame >= FRAMES:
            inside = np.maximum(fuel, 0)
            depth = inside / (np.hypot(*np.gradient(fuel, PIXEL)) + 0.6)
            skin = np.clip(depth / 0.007, 0, 1) * (0.24 + 0.6 * np.exp(-depth / 0.025))
            light = brightness * kindled * skin * (0.22 + 4.8 * inside)
            yield cv2.GaussianBlur(light, (1, 7), 1.3)  # the shutter


def embers(rng):
    """Sparks, as the streaks that a shutter makes of them."""
    start, side, sway, turn = rng.uniform((0, -0.6, 0.04, 0), (1, 0.6, 0.12, 6.3), (EMBERS, 4)).T
    for frame in range(FRAMES):
        canvas = np.zeros(X.shape, np.uint8)
        ages = (frame / FRAMES - start) % 1 / 0.55 + np.array([[0], [0.045]])
        xs = side * (1 + 0.2 * ages) + sway * ages * np.sin(turn + 6 * ages)
        paths = (np.dstack([xs.T - LEFT, -0.55 - ages.T - TOP]) / PIXEL * 16).astype(np.int32, "C")
        for path, age in zip(paths, ages[0], strict=True):
            if age < 1:
                cv2.polylines(canvas, [path], False, 255 * min(2.5 * (1 - age), 1), 1, cv2.LINE_AA, 4)
        yield cv2.GaussianBlur(canvas / np.float32(110), (0, 0), 0.8)


def picture(heat, palette):
    """With room below, so that its middle is the skull's."""
    heat = np.pad(heat, ((0, 3 * round(-2 * TOP / PIXEL / 3) - len(heat)), (0, 0)))
    light = np.dstack([1 - np.exp(-gain * heat**power) for gain, power in palette])
    light = cv2.resize(light, None, fx=SAVED_SCALE, fy=SAVED_SCALE, interpolation=cv2.INTER_AREA)
    alpha = light.max(2, keepdims=True)
    return Image.fromarray((np.dstack([light / (alpha + 1e-6), alpha]) * 255).round().astype(np.uint8))


def heats():
    rng = np.random.default_rng(4)
    border = np.clip((Y - TOP) / 0.12, 0, 1) * np.clip((-LEFT - np.abs(X)) / 0.06, 0, 1)
    layers = [*(sheet(rng, *each) for each in SHEETS), embers(rng)]
    return [border * sum(lights) for lights in zip(*layers, strict=True)]


if __name__ == "__main__":
    frames = heats()
    for name, palette in PALETTES.items():
        first, *rest = (picture(heat, palette) for heat in frames)
        first.save(
            ASSETS / f"{name}.webp", save_all=True, append_images=rest, quality=86, alpha_quality=76, method=2
        )
