"""Paints the fire: fuel leaves the scalp and rises through swirling air, in a loop with no seam."""

import cv2
import numpy as np
from PIL import Image
from shapes import EFFECTS

ASSETS = EFFECTS / "burning-fire" / "assets"
SIDE, FRAMES, FPS = 288, 120, 50
WIDTH = 1.7  # face widths
CROWN_Y = 0.7  # the centre of the skull, below the picture's
LOOP_RISE = 4.0  # how far the air rises in one loop
TRACE_STEPS, TRACE_RISE = 22, 1.0
# sRGB at rising heat.
HEATS = (0, 0.18, 0.4, 0.7, 1.15)
PALETTES = {
    "orange": ((190, 40, 5), (240, 85, 8), (255, 150, 22), (255, 212, 80), (255, 248, 205)),
    "blue": ((20, 30, 185), (18, 80, 240), (30, 150, 255), (110, 215, 255), (225, 250, 255)),
    "green": ((5, 115, 35), (15, 175, 40), (70, 225, 50), (170, 250, 95), (240, 255, 215)),
}


def noise(rng, cells, falloff):
    """Random values over (time, y, x) that repeat along every axis; y spans one loop's rise."""
    t, y, x = np.meshgrid(
        np.fft.fftfreq(FRAMES, 1 / FRAMES), *[np.fft.fftfreq(256, 1 / 256)] * 2, indexing="ij", sparse=True
    )
    size = np.hypot(x, 1.9 * y) / cells
    spectrum = (
        size**2 / (1 + size**2) ** falloff * np.exp(-((size / 3.2) ** 2) - (t / (1.2 + 1.6 * size)) ** 2)
    )
    field = np.fft.ifftn(np.fft.fftn(rng.normal(size=spectrum.shape)) * spectrum).real
    return (field / field.std()).astype(np.float32)


def look_up(field, x, y, time):
    """The field moves up with the air."""
    frame, between = divmod(time * FRAMES % FRAMES, 1)
    now = field[int(frame) % FRAMES] * (1 - between) + field[(int(frame) + 1) % FRAMES] * between
    u, v = (x / LOOP_RISE * 256) % 256, ((y / LOOP_RISE + time) * 256) % 256
    return cv2.remap(
        now, u.astype(np.float32), v.astype(np.float32), cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP
    )


def heat_at(swirl, fuel, time):
    """Follow each pixel's air back down, adding up the fuel that it passed."""
    y, x = (np.indices((SIDE, SIDE), np.float32) + 0.5) / SIDE * WIDTH - WIDTH / 2
    y, step = y - CROWN_Y, TRACE_RISE / TRACE_STEPS
    heat = np.zeros_like(x)
    for n in range(TRACE_STEPS):
        then = time - n * step / LOOP_RISE
        radius = np.hypot(x / 0.5, y / 0.56)
        on_scalp = np.exp(-(((radius - 0.95) / 0.2) ** 2)) * np.clip((-y - 0.02) / 0.25, 0, 1)
        richness = look_up(fuel, x, y, then)
        heat += on_scalp * np.logaddexp(0, 1.1 * richness + 1.5) * np.exp(-n * step / 0.5) * step
        push = look_up(swirl, x, y, then) * np.clip(radius - 0.65, 0.15, 0.9)[..., None]
        x, y = x - step * (0.42 * push[..., 0] - 0.15 * x), y + step * (1 - 0.25 * push[..., 1])
    return heat


def flames():
    """Heat and opacity for each frame: three sheets of flame, each with a crisp, bright edge."""
    rng, sheets = np.random.default_rng(4), []
    for _ in range(3):
        stream = noise(rng, 6, 2.5)
        swirl = np.stack([np.roll(stream, 1, axis) - np.roll(stream, -1, axis) for axis in (1, 2)], -1) * (
            1,
            -1,
        )
        sheets.append(((swirl / swirl.std()).astype(np.float32), noise(rng, 12, 1.9)))
    y, x = (np.indices((SIDE, SIDE)) + 0.5) / SIDE * WIDTH - WIDTH / 2
    root = np.clip((np.hypot(x / 0.5, (y - CROWN_Y) / 0.56) - 0.6) / 0.42, 0, 1) ** 1.5
    top = np.clip((y + WIDTH / 2) / 0.3, 0, 1)
    for frame in range(FRAMES):
        heat, clear = 0, 1
        for swirl, fuel in sheets:
            burning = np.maximum(heat_at(swirl, fuel, frame / FRAMES) * top - 0.04 - 0.17 * root, 0)
            edge = 1 - np.exp(-((burning / 0.03) ** 1.5))
            heat = heat + edge * (0.13 + 0.09 * np.exp(-burning / 0.05) + 0.75 * burning)
            clear = clear * (1 - edge * np.clip(0.5 + 1.3 * burning, 0, 0.92))
        yield heat, (1 - clear) * root


def glow():
    """White, fading outwards from the brow."""
    y, x = (np.indices((256, 256)) + 0.5) / 128 - 1
    alpha = np.clip(1 - x**2 - y**2, 0, 1) ** 2
    return Image.fromarray(np.dstack([np.full((256, 256, 3), 255), alpha * 255]).round().astype(np.uint8))


if __name__ == "__main__":
    frames = list(flames())
    for name, palette in PALETTES.items():
        pictures = [
            Image.fromarray(
                np.dstack([*(np.interp(heat, HEATS, c) for c in zip(*palette, strict=True)), alpha * 255])
                .round()
                .astype(np.uint8)
            )
            for heat, alpha in frames
        ]
        pictures[0].save(
            ASSETS / f"{name}.webp",
            save_all=True,
            append_images=pictures[1:],
            duration=1000 // FPS,
            quality=88,
            alpha_quality=90,
            method=2,
        )
    glow().save(ASSETS / "glow.png")
