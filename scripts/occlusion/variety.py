"""What changes a portrait without hiding it: glasses, beards, light and a camera's faults."""

import cv2
import hands
import numpy as np

from dmf_core.face import OUTLINES, head, roll_matrix
from dmf_core.light import LUMA
from dmf_plugins.occlusion.window import SIDE, area_of, fill

_BEARD = [*head.OVAL[8:29], 207, 203, 2, 423, 427]
_EYES = [list(OUTLINES[name]) for name in ("left-eye", "right-eye")]


def planes(colour: np.ndarray) -> np.ndarray:
    return colour.astype(np.float32)[:, None, None]


class Variety:
    """Pictures are three planes of values from 0 to 1."""

    def __init__(self, rng: np.random.Generator, fields: int) -> None:
        self.rng = rng
        self.fields = [hands.mottle(rng, rng.integers(2, 7), SIDE) for _ in range(fields)]
        self.noise = rng.standard_normal((2 * SIDE, SIDE, 3), np.float32)

    def field(self) -> np.ndarray:
        return self.fields[self.rng.integers(len(self.fields))]

    def with_glasses(self, picture: np.ndarray, mesh: np.ndarray) -> np.ndarray:
        rng, (rims, lenses) = self.rng, np.zeros((2, SIDE, SIDE), np.uint8)
        eyes = [mesh[eye].mean(0) + np.array([0, 1.5]) for eye in _EYES]
        ring = roll_matrix(np.linspace(0, 2 * np.pi, 20))[0].T
        ring = np.sign(ring) * np.abs(ring) ** rng.uniform(0.4, 1) * rng.uniform((0.38, 0.22), (0.46, 0.4))
        rings = [(eye + ring * np.linalg.norm(eyes[0] - eyes[1])).astype(np.int32) for eye in eyes]
        arms = [np.array(pair, np.int32) for pair in zip(eyes, mesh[[127, 356]], strict=True)]
        thickness = int(rng.integers(1, 3))
        cv2.polylines(rims, [*arms, np.array(eyes, np.int32)], False, (255,), thickness, cv2.LINE_AA)
        cv2.fillPoly(lenses, rings, (255,))
        rims = cv2.polylines(rims & ~lenses, rings, True, (255,), thickness, cv2.LINE_AA)
        picture += (rng.random() ** 4 - picture) * lenses * np.float32(rng.random() ** 3 / 255)
        return picture + (planes(rng.random() ** 3 * rng.uniform(0.6, 1, 3)) - picture) * rims / np.float32(
            255
        )

    def with_beard(self, picture: np.ndarray, mesh: np.ndarray) -> np.ndarray:
        rng, outline = self.rng, mesh[_BEARD] + self.rng.normal(0, 1, (len(_BEARD), 2))
        outline[:, 1] += (outline[:, 1] - mesh[13, 1]).clip(0) * rng.uniform(0, 1.2)
        area = fill(area_of(outline), mesh[list(OUTLINES["lips"])], 0).astype(np.float32)
        hair = cv2.blur(self.noise[rng.integers(SIDE) :][:SIDE, :, 0], (1, int(rng.integers(1, 6))))
        opacity = (cv2.blur(area, (7, 5)) * (1.3 + 0.5 * hair)).clip(0, 1) * rng.uniform(0.6, 1)
        colour = planes(rng.uniform(0.2, 0.9) ** 2 * np.array([1, 0.8, 0.6]) ** rng.uniform(0, 1.3))
        shade = 1 + hair * rng.uniform(0.1, 0.35) + 0.15 * self.field()
        return picture + (colour * shade.clip(0) - picture) * opacity

    def filmed(self, picture: np.ndarray) -> np.ndarray:
        rng = self.rng
        picture *= (1 + self.field() * rng.uniform(0, 0.2)) * (255 * np.exp(rng.normal(0, 0.15)))
        pixels = cv2.convertScaleAbs(cv2.merge(list(picture)))
        pixels = cv2.LUT(
            pixels, (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.3))).astype(np.uint8)
        )
        colourful, gain = rng.uniform(0.4, 1.25) * (rng.random() > 0.08), rng.uniform(0.3, 1)
        mix = (colourful * np.eye(3) + (1 - colourful) * LUMA) * np.exp(rng.normal(0, 0.07, (3, 1)))
        pixels = cv2.transform(
            pixels, np.column_stack([mix * gain, np.full(3, rng.uniform(0, 120) * (1 - gain))])
        )
        if rng.random() < 0.5:
            pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.4, 1.4))
        if rng.random() < 0.4:
            noise = self.noise[rng.integers(SIDE) :][:SIDE]
            pixels = cv2.addWeighted(pixels, 1, noise, rng.uniform(0, 5) * gain, 0, dtype=cv2.CV_8U)
        if rng.random() < 0.3:
            _, file = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))))
            pixels = cv2.imdecode(file, cv2.IMREAD_COLOR)
        return pixels
