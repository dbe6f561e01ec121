"""Measures the footage's grain, and adds the same to paint.

Grain is four variances: of fine and of coarse noise (rows), in luma and in chroma (columns).
"""

from functools import cache, lru_cache

import cv2
import numpy as np

from dmf_core.compositing import Patch
from dmf_core.face import Face
from dmf_core.frame import Frame, Rect
from dmf_core.light import LUMA

NO_GRAIN = np.zeros((2, 2), np.float32)
COARSE_SIGMA = 1.0  # pixels
STRIP_WIDTHS, STRIP_HEIGHT = (192, 448), 64  # pixels
BLOCK, FEWEST_BLOCKS = 8, 12
CLIPPED = 10  # levels from black or white, where grain is cut off
FLAT_SHARE, FLAT_SPREAD = 0.04, 1.9  # a block is flat if its detail is within that factor of the flattest
EVEN_SHARES = 0.1, 0.25  # grain makes many blocks alike; if fewer are flat, their detail is texture
FAINTEST, STRONGEST = 1.0, 20.0  # levels; less is rounding and a codec's residue
UNSEEN = 0.5  # levels; less would be rounded away
TEXTURE = 0.1  # of the fine variance; about this much coarse detail hides in blocks that seem flat
TILE, PIECE = 192, 128  # pixels of noise, and of each random cut from it

_CHEEKS = np.array([0, 0.2, 0.1])
# Luma, and two axes of chroma on which independent noise in red, green and blue is equal and uncorrelated.
_CHROMA = np.array([[1, 0, -1], [1, -2, 1]]) / np.sqrt([[2], [6]])
_FROM_RGB = np.vstack([LUMA, _CHROMA]).astype(np.float32)
_TO_RGBA = np.vstack([np.linalg.inv(_FROM_RGB), np.zeros(3)])


def strip_across(frame: Frame, face: Face) -> Rect:
    """Through the cheeks and what lies beside them. It may be empty."""
    half = np.array([np.clip(2 * face.pose.scale, *STRIP_WIDTHS), STRIP_HEIGHT]) / 2
    centre = face.pose.place(_CHEEKS)[:2]
    return Rect.around(np.array([centre - half, centre + half])).within(frame.width, frame.height)


def measure_grain(pixels: np.ndarray, earlier: np.ndarray | None = None) -> np.ndarray | None:
    """What is left in the flattest blocks. With the frame before, only what changed since then counts."""
    rows, columns = (side - side % BLOCK for side in pixels.shape[:2])
    if rows * columns < FEWEST_BLOCKS * BLOCK**2:
        return None
    values = cv2.transform(pixels[:rows, :columns].astype(np.float32), _FROM_RGB)
    usable = np.abs(_block_means(values)[:, 0] - 127.5) < 127.5 - CLIPPED
    if usable.sum() < FEWEST_BLOCKS:
        return None
    energies = _flat_energies(values, usable)
    if earlier is not None:
        change = values - cv2.transform(earlier[:rows, :columns].astype(np.float32), _FROM_RGB)
        energies = np.minimum(energies, _flat_energies(change, usable) / 2)
    mixed = np.linalg.solve(_responses(), energies)
    mixed[1] -= TEXTURE * abs(mixed[0])
    mixed = np.maximum(mixed, 0)  # grain beyond the two sizes is taken for the nearer one
    return mixed * energies.sum(0) / np.maximum(_responses().sum(0) @ mixed, 1e-6)


def visible_part(grain: np.ndarray) -> np.ndarray:
    levels = grain.sum(0) + 1e-6
    return grain * np.clip(levels - FAINTEST**2 * np.array([1, 3]), 0, STRONGEST**2) / levels


def add_grain(paint: Patch, grain: np.ndarray, time: float) -> None:
    """In place, piece by piece of the frame. The pattern depends on the time and the place alone."""
    if grain.sum() < UNSEEN**2:
        return
    tile, rect = _tile(tuple(np.sqrt(grain).round(1).flat)), paint.rect
    starts = np.random.default_rng(round(time * 1000) % 2**32).integers(TILE - PIECE, size=(8, 8, 2)).tolist()
    for top in range(rect.top - rect.top % PIECE, rect.bottom, PIECE):
        for left in range(rect.left - rect.left % PIECE, rect.right, PIECE):
            piece = Rect(left, top, left + PIECE, top + PIECE).relative_to(rect)
            piece = piece.within(rect.width, rect.height)
            values = paint.values[piece.slices]
            if cv2.hasNonZero(alpha := cv2.extractChannel(values, 3)):
                x, y = starts[top // PIECE % 8][left // PIECE % 8]
                noise = tile[y + max(rect.top - top, 0) :, x + max(rect.left - left, 0) :]
                cover = cv2.cvtColor(alpha, cv2.COLOR_GRAY2RGBA)
                noise = cv2.multiply(noise[: piece.height, : piece.width], cover, None, 1 / 255, cv2.CV_8S)
                cv2.add(values, noise, values, dtype=cv2.CV_8U)


@lru_cache(8)
def _tile(levels: tuple[float, ...]) -> np.ndarray:
    sizes = zip(_noises(), np.reshape(levels, (2, 2))[:, [0, 1, 1]], strict=True)
    fine, coarse = (cv2.transform(noise, _TO_RGBA * level) for noise, level in sizes)
    return cv2.add(fine, coarse, dtype=cv2.CV_8S)


def _block_means(values: np.ndarray) -> np.ndarray:
    return cv2.resize(values, None, fx=1 / BLOCK, fy=1 / BLOCK, interpolation=cv2.INTER_AREA).reshape(-1, 3)


def _energies(values: np.ndarray) -> np.ndarray:
    """Of a fine and a coarse band: bands x blocks x channels."""
    soft = cv2.GaussianBlur(values, (3, 3), 0)
    bands = values - soft, soft - cv2.GaussianBlur(soft, (5, 5), 0)
    return np.stack([_block_means(band * band) for band in bands])


def _flat_energies(values: np.ndarray, usable: np.ndarray) -> np.ndarray:
    energies = _energies(values)[:, usable]
    detail = energies[0, :, 0] + 4 * energies[1, :, 0]
    flat = detail <= FLAT_SPREAD * np.sort(detail)[int(FLAT_SHARE * len(detail))]
    in_luma_and_chroma = np.median(energies[:, flat], 1) @ np.array([[1, 0], [0, 0.5], [0, 0.5]])
    return in_luma_and_chroma * np.interp(flat.mean(), EVEN_SHARES, (0, 1))


@cache
def _noises() -> tuple[np.ndarray, np.ndarray]:
    """Fine and coarse noise of variance 1."""
    fine, other = np.random.default_rng(0).standard_normal((2, TILE, TILE, 3), np.float32)
    coarse = cv2.GaussianBlur(other, (0, 0), COARSE_SIGMA)
    return fine, coarse / coarse.std()


@cache
def _responses() -> np.ndarray:
    """The energy in each band (rows) of each noise (columns)."""
    return np.column_stack([np.median(_energies(noise), (1, 2)) for noise in _noises()])
