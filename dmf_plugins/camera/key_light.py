"""Fits one soft key light and an even fill to the face's shading.

A key is four numbers: the direction towards it (x right, y down, z away from the camera), which is shorter
than 1 as far as it is in doubt, and its contrast: the logarithm of its strength over the fill's. The fit is
made on logarithms, where the skin's tone is an offset that drops out.
"""

from functools import cache

import numpy as np

from dmf_core.face import Pose
from dmf_plugins.camera.skin import Skin, beard_zone, normals

GAMMA = 2.2
SOFTNESS = 0.2  # of the edge between light and shade, as a cosine
DIRECTIONS, CONTRASTS = 120, np.log([0.3, 0.8, 2, 5, 12, 30])
EVIDENCE = 14  # independent samples that a face is worth
ROUGHNESS = 0.05  # of skin under any light, as a logarithm
FALL_OFF = 0.3  # as a logarithm; under any light a face darkens towards its outline, where hair shades it
STUDIO_RISE, STUDIO_SWING = np.radians(34), np.radians(55)
STUDIO_LIT = 0.27  # its shading on the lit side of a face
_CELLS = np.s_[1::3, 2::3]  # the same on both sides of the face


def studio_key(side: float) -> np.ndarray:
    """The light that the renderer gives art, and so the one that the model's paint has already."""
    swing, level = side * STUDIO_SWING, np.cos(STUDIO_RISE)
    return np.array([level * np.sin(swing), -np.sin(STUDIO_RISE), -level * np.cos(swing), 0], np.float32)


def shading(normals: np.ndarray, key: np.ndarray, pose: Pose) -> np.ndarray:
    """The logarithm of the level of surfaces with those normals in head space; 0 under the fill alone."""
    return _shading(normals @ (key[:3] @ pose.rotation).astype(np.float32), key[3])


def fit_key(skin: Skin, pose: Pose) -> np.ndarray | None:
    """The mean of many keys, each weighed by how well it explains the face. The best one alone would jump."""
    levels = (np.log(skin.levels[_CELLS]) + FALL_OFF * normals()[_CELLS][..., 2]).ravel()
    seen = (skin.seen * (1 - 0.8 * beard_zone()))[_CELLS].ravel()
    if seen.sum() < EVIDENCE:
        return None
    keys, shadings, squares = _candidates()
    keys = np.column_stack([keys[:, :3] @ pose.rotation.T, keys[:, 3]])
    prior = keys[:, :3] @ studio_key(0)[:3] - 0.25 * keys[:, 3] ** 2 / 2
    weights = seen / seen.sum()
    for _ in range(2):
        centred = levels - weights @ levels
        errors = weights @ centred**2 - 2 * shadings @ (weights * centred)
        errors += squares @ weights - (shadings @ weights) ** 2
        logits = prior - EVIDENCE / 2 * np.log(errors + ROUGHNESS**2)
        shares = np.exp(logits - logits.max()).astype(np.float32)
        shares /= shares.sum()
        misses = centred - shares @ shadings
        misses -= weights @ misses
        weights = seen / (1 + misses**2 / (2 * weights @ misses**2 + ROUGHNESS**2))  # fringes and glints
        weights /= weights.sum()
    return shares @ keys


def _shading(cosines: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    return np.log1p(np.exp(contrast) * (cosines + np.hypot(cosines, SOFTNESS)) / 2) / GAMMA


@cache
def _candidates() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Keys all round the head, the shading that each gives the face, and its square."""
    across = (np.arange(DIRECTIONS) + 0.5) / DIRECTIONS * 2 - 1
    turn, radius = np.arange(DIRECTIONS) * np.pi * (3 - 5**0.5), np.sqrt(1 - across**2)
    directions = np.column_stack([across, radius * np.sin(turn), radius * np.cos(turn)])
    keys = np.array(
        [[*direction, contrast] for direction in directions for contrast in CONTRASTS], np.float32
    )
    shadings = _shading(keys[:, :3] @ normals()[_CELLS].reshape(-1, 3).T, keys[:, 3:])
    return keys, shadings, shadings**2
