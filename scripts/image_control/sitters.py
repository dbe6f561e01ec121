"""A sitter is a training photo, levelled and with room round the encoder's window, and its labels."""

import pickle
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from dmf_plugins.shared.portraits import HELD_OUT_SHARE, person_of, rank_of

SIDE, SPAN = 288, 4.0  # pixels and face widths
FACE = SIDE / SPAN
LEVELS = 15  # of a stored label; fewer than 255 pack much smaller


class Sitter(NamedTuple):
    """Points are in its own pixels. Labels run from 0 to 255."""

    name: str
    pixels: np.ndarray
    mesh: np.ndarray  # 468 x 3
    corners: np.ndarray  # of the photo
    labels: dict[str, np.ndarray]  # of hair and person; of headwear and front where there is any
    tags: frozenset[str] = frozenset()


def held_out(sitter: Sitter) -> bool:
    return rank_of(person_of(Path(sitter.name))) <= HELD_OUT_SHARE


def save_sitters(sitters: list[Sitter], path: Path) -> None:
    def packed(sitter: Sitter) -> tuple:
        planes = np.vstack(list(sitter.labels.values())) / np.float32(255) * LEVELS
        return (
            sitter.name,
            cv2.imencode(".webp", sitter.pixels, (cv2.IMWRITE_WEBP_QUALITY, 88))[1].tobytes(),
            sitter.mesh.astype(np.float16),
            sitter.corners,
            list(sitter.labels),
            cv2.imencode(".webp", planes.round().astype(np.uint8))[1].tobytes(),
            sitter.tags,
        )

    path.write_bytes(pickle.dumps(list(map(packed, sitters))))


def load_sitters(path: Path) -> list[Sitter]:
    def unpacked(name, picture, mesh, corners, names, planes, tags) -> Sitter:
        pixels = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
        planes = cv2.imdecode(np.frombuffer(planes, np.uint8), cv2.IMREAD_GRAYSCALE) * np.uint8(255 // LEVELS)
        labels = dict(zip(names, planes.reshape(-1, SIDE, SIDE), strict=True))
        return Sitter(name, pixels, mesh.astype(float), corners, labels, tags)

    return [unpacked(*row) for row in pickle.loads(path.read_bytes())]
