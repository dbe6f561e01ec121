"""Training scenes: a portrait, things behind and in front of it, and a camera's faults."""

from typing import NamedTuple

import cv2
import hands
import numpy as np
from things import thing_sprite
from variety import Variety, planes

from dmf_core.face import roll_matrix
from dmf_plugins.occlusion.window import SIDE, SPAN, area_of, hull_of, moved, network_input

FACE = SIDE / SPAN  # pixels in a face width
_CASTS = [(), ("hand",), ("thing",), ("thing", "hand"), ("hand", "hand")]
_CAST_CHANCES = [0.24, 0.46, 0.12, 0.12, 0.06]


class Sitter(NamedTuple):
    """A portrait at the window's scale, with room around it. Points are in its pixels."""

    pixels: np.ndarray  # RGB, and how surely each pixel is the person
    mesh: np.ndarray
    corners: np.ndarray  # of the photo
    skin: np.ndarray


class Scenes:
    def __init__(self, sitters: list[Sitter], seed: int, sprites: int = 1500) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.sitters = sitters
        self.hands = [hands.hand_sprite(rng) for _ in range(sprites)]
        self.things = [thing_sprite(rng) for _ in range(sprites // 3)]
        self.variety = Variety(rng, sprites // 3)

    def draw(self, sitter: Sitter) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The network's input, how far each pixel is hidden, and how much each pixel matters."""
        rng = self.rng
        placing = self._placing(
            len(sitter.pixels), rng.normal(0, 0.07), np.exp(rng.normal(0, 0.07)), rng.normal(0, 2, 2)
        )
        *colours, person = cv2.split(_placed(sitter.pixels, placing))
        picture, mesh = np.array(colours, np.float32) / 255, moved(sitter.mesh, placing)
        oval, cover = hull_of(mesh), np.zeros((SIDE, SIDE), np.float32)
        weight = oval * np.float32(0.65) + np.float32(0.35)
        if rng.random() < 0.45:
            behind = self._texture() if rng.random() < 0.7 else picture.copy()
            if rng.random() < 0.4:
                self._paste(behind, sitter.skin, rng.random() < 0.7, rng.normal(0, 0.6, 2))
            picture += (behind - picture) * (1 - person / np.float32(255))
        if rng.random() < 0.1:
            picture = self.variety.with_glasses(picture, mesh)
        if rng.random() < 0.07:
            picture = self.variety.with_beard(picture, mesh)
        if rng.random() < 0.2:
            picture *= 1 + rng.uniform(-0.5, 0.5) * (self.variety.field() * rng.uniform(1, 5)).clip(0, 1)
        place = rng.normal((0, 0.3), (0.33, 0.36))
        for kind in _CASTS[rng.choice(len(_CASTS), p=_CAST_CHANCES)]:
            opacity = self._paste(picture, sitter.skin, kind == "hand", place)
            place = place + rng.normal((0, 0.1), (0.35, 0.2))
            cover += opacity * (1 - cover)
        if (cover * oval).sum() < 15:  # nothing tells whether what misses the face is in front of it
            weight *= 1 - cover
        corners = moved(sitter.corners, placing)
        filmed = area_of(
            corners.clip(rng.uniform(-300, 36, 2), rng.uniform((92, 94), (400, 170)))
            if rng.random() < 0.5
            else corners
        )
        error = rng.choice([0.6, 1.6]) * rng.normal(0, (0.03, 0.03, 0.9), (2, 3))
        slip = np.column_stack([np.eye(2), np.full(2, SIDE / 2)]) + error
        return (
            network_input(self.variety.filmed(picture), moved(mesh - SIDE / 2, slip), filmed),
            cover,
            weight * filmed,
        )

    def _any(self, items: list):
        return items[self.rng.integers(len(items))]

    def _placing(self, side: int, turn: float, scale: float, offset: np.ndarray) -> np.ndarray:
        linear = (
            roll_matrix(turn) * scale * (1 if self.rng.random() < 0.5 else -1, self.rng.uniform(0.95, 1.05))
        )
        return np.column_stack([linear, SIDE / 2 + offset - linear.sum(1) * side / 2])

    def _texture(self) -> np.ndarray:
        """An enlarged piece of any photo, off its face."""
        rng, pixels = self.rng, self._any(self.sitters).pixels
        zoom, away = rng.uniform(0.9, 3), roll_matrix(rng.uniform(0, 7))[0] * rng.uniform(45, 65)
        piece = _placed(
            pixels, self._placing(len(pixels), rng.uniform(0, 7), zoom, away * zoom), cv2.BORDER_REFLECT
        )
        order = rng.permutation(3) if rng.random() < 0.4 else np.arange(3)
        return np.array(cv2.split(piece), np.float32)[order] / 255

    def _paste(self, picture: np.ndarray, skin: np.ndarray, is_hand: bool, place: np.ndarray) -> np.ndarray:
        """Put a sprite and its shadow on the planes of a picture, and give its opacity."""
        rng = self.rng
        turn = rng.normal(0, 0.75) if rng.random() < 0.8 else rng.uniform(-2.4, 2.4)
        scale = FACE / hands.UNIT * np.exp(rng.normal(0.14, 0.17))
        sprite = _placed(
            self._any(self.hands if is_hand else self.things),
            self._placing(hands.SIDE, turn, scale, place * FACE),
        )
        if rng.random() < 0.2:
            sprite = cv2.blur(sprite, rng.integers(1, 9, 2))
        shade, redness, other, opacity = cv2.split(sprite)
        paint = planes(rng.beta(0.6, 0.7) + rng.normal(0, rng.choice([0.02, 0.2]), 3)).clip(0.02, 1)
        if not is_hand:
            colour = self._texture() if rng.random() < 0.5 else paint
        else:
            pale = rng.uniform(0, 0.45) * (rng.random() < 0.25)
            tone = (skin + pale * ((0.85, 0.66, 0.58) - skin)) * np.exp(
                rng.normal(-0.02, 0.13) + rng.normal(0, 0.025, 3)
            )
            colour = planes(tone) * (1 + redness * planes(np.array([0.02, -0.1, -0.08]) * rng.random()))
            colour *= 1 + (shade.clip(max=1) - 1) * planes(np.array([-0.2, 0.15, 0.22]) * rng.random())
            colour += (paint - colour) * other
        shadow = cv2.blur(opacity, (int(rng.integers(2, 12)),) * 2, borderType=cv2.BORDER_REPLICATE)
        shadow = cv2.warpAffine(shadow, np.column_stack([np.eye(2), rng.normal((0, 1), 2)]), (SIDE, SIDE))
        picture *= 1 - shadow * planes(max(0, rng.uniform(-0.2, 0.65)) * np.array([0.9, 1.03, 1.07]))
        picture += (colour * shade - picture) * opacity
        return opacity


def _placed(image: np.ndarray, placing: np.ndarray, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
    return cv2.warpAffine(image, placing, (SIDE, SIDE), borderMode=border)
