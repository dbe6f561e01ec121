"""From a sitter's raw labels to the planes that scenes are made of."""

from pathlib import Path

import cv2
import hands
import numpy as np
from sitters import FACE, SIDE, Sitter
from things import thing_sprite

from dmf_core.face import OUTLINES, Face
from dmf_plugins.image_control.window import area_of, fill, hull_of, sketch_of

# The planes, after red, green, blue and the six mattes: where labels are in doubt, and the sketch.
EYEWEAR_DOUBT, HEAD_DOUBT, FRONT_DOUBT, SKIN_DOUBT, FILMED, SKETCH = range(9, 15)
ROUGH_MESH_YAW = 0.95  # radians

_NOT_SKIN = [list(OUTLINES[name]) for name in ("lips", "left-eye", "right-eye", "left-brow", "right-brow")]
_TURNS = np.linspace(0, 2 * np.pi, 24)
_SKULL = np.array(
    [
        (0.5 * np.cos(up) * np.cos(turn), -0.3 - 0.62 * np.sin(up), 0.42 + 0.56 * np.cos(up) * np.sin(turn))
        for up in np.linspace(0, np.pi / 2, 6)
        for turn in _TURNS
    ]
)
_CHIN = [164, 167, 393, 200, 199, 175, 208, 428, 171, 396]  # and the upper lip
_BEARD = np.array([(x, y, z) for x in (-0.54, 0.54) for y in (0.22, 1.5) for z in (-0.2, 0.35)])
_GLASSES = np.array([(x, y, z) for x in (-0.62, 0.62) for y in (-0.26, 0.34) for z in (-0.25, 0.6)])


def planes_of(sitter: Sitter) -> np.ndarray:
    """15 x SIDE x SIDE, from 0 to 255."""
    pose, mesh, tags = Face(sitter.mesh).pose, sitter.mesh[:, :2], sitter.tags
    nothing = np.zeros((SIDE, SIDE), np.float32)
    hair, person, headwear, front = (
        sitter.labels.get(name, nothing) / np.float32(255) for name in ("hair", "person", "headwear", "front")
    )
    face, front = hull_of(mesh, SIDE), (front * 3 - 1.3).clip(0, 1)
    skull = cv2.GaussianBlur(
        hull_of(np.vstack([mesh, pose.place(_SKULL)[:, :2]]), SIDE).astype("f"), (3, 3), 0
    )
    headwear = (headwear * 3 - 1.2).clip(0, 1)
    head_doubt = (1 - cv2.erode(face, np.ones((15, 15)))) * (1 - headwear) * ("poorly-outlined" in tags)
    hair = (hair * 1.25 - 0.125).clip(0, 1) * (1 - headwear) * (1 - front)
    beard = _beard_area(sitter, hair)
    person = np.max([(person * 2 - 0.5).clip(0, 1), hair, headwear, cv2.erode(face, np.ones((7, 7)))], 0)
    hair = hair * (1 - beard)
    skin = np.ones((SIDE, SIDE), np.uint8)
    for outline in _NOT_SKIN:
        fill(skin, mesh[outline], 0)
    skin = skin * skull * (person - hair - headwear - front).clip(0)
    eyewear_doubt = hull_of(pose.place(_GLASSES)[:, :2], SIDE) * ("glasses" in tags)
    front_doubt = cv2.dilate(front, np.ones((5, 5))) * (1 - front) + ("something-in-front" in tags)
    skin_doubt = np.maximum(eyewear_doubt, abs(pose.yaw) > ROUGH_MESH_YAW)
    doubts = [eyewear_doubt, head_doubt, front_doubt, skin_doubt, area_of(sitter.corners, SIDE)]
    shares = np.array([hair, person, skin, nothing, headwear, front, *doubts], np.float32).clip(0, 1)
    return np.concatenate(
        [sitter.pixels.transpose(2, 0, 1), (shares * 255).round().astype(np.uint8), [sketch_of(mesh, SIDE)]]
    )


def _beard_area(sitter: Sitter, hair: np.ndarray) -> np.ndarray:
    """The teacher takes some beards for hair and others not, which would teach a patchy matte."""
    x, y = sitter.mesh[_CHIN, :2].astype(int).T
    if hair[y, x].mean() < 0.15:
        return np.zeros_like(hair)
    return hull_of(Face(sitter.mesh).pose.place(_BEARD)[:, :2], SIDE)


def skin_of(sitter: Sitter) -> np.ndarray:
    x, y = sitter.mesh[[205, 50, 425, 280, 4, 151], :2].astype(int).T
    return np.median(sitter.pixels[y, x], 0) / 255


def head_of(sitter: Sitter) -> np.ndarray:
    """The 3x4 map from head space to face widths from the sitter's middle."""
    pose = Face(sitter.mesh).pose
    return np.column_stack([pose.rotation * pose.scale, pose.offset - (SIDE / 2, SIDE / 2, 0)]) / FACE


def drawn_sprite(seed: int, is_hand: bool) -> np.ndarray:
    """Planes: three factors on the skin's colour, the share that is not skin, and opacity."""
    rng = np.random.default_rng([seed, is_hand])
    shade, redness, other, opacity = cv2.split(hands.hand_sprite(rng) if is_hand else thing_sprite(rng))
    colour = 1 + redness[..., None] * np.array([0.02, -0.1, -0.08]) * rng.random()
    colour *= 1 + (shade.clip(max=1) - 1)[..., None] * np.array([-0.2, 0.15, 0.22]) * rng.random() * is_hand
    return _blurred(rng, np.dstack([colour * shade[..., None], other, opacity]))


def real_sprite(seed: int, sitter: Sitter) -> np.ndarray:
    """A sitter's own hand, cut out so that it can be put before others."""
    rng = np.random.default_rng(seed)
    opacity = (sitter.labels["front"] / np.float32(255) * 3 - 1.4).clip(0, 1)
    rows, columns = np.nonzero(opacity > 0.5)
    colour = sitter.pixels / (np.percentile(sitter.pixels[rows, columns], 60, 0) + 1)
    middle = np.array([np.median(columns), np.percentile(rows, 25)])
    linear = np.diag(rng.uniform(0.85, 1.15, 2)) * hands.UNIT / FACE
    placing = np.column_stack([linear, hands.SIDE / 2 - linear @ middle])
    planes = [*cv2.split(colour.astype(np.float32)), opacity * 0, opacity]
    placed = [cv2.warpAffine(p, placing, (hands.SIDE,) * 2, borderMode=cv2.BORDER_REPLICATE) for p in planes]
    return _blurred(rng, np.dstack(placed))


def _blurred(rng: np.random.Generator, sprite: np.ndarray) -> np.ndarray:
    sprite = sprite.astype(np.float32)
    if rng.random() < 0.3:  # it moves, or is nearer than the focus
        streak, end = np.zeros((15, 15), np.float32), rng.integers(-7, 8, 2)
        cv2.line(streak, 7 - end, 7 + end, (1,), int(rng.integers(1, 4)))
        sprite = np.dstack([cv2.filter2D(plane, -1, streak / streak.sum()) for plane in cv2.split(sprite)])
    return sprite.transpose(2, 0, 1).astype(np.float16)


def read_panoramas(folder: Path) -> list[np.ndarray]:
    return [cv2.imread(str(path)) for path in sorted(folder.glob("panorama-*.jpg"))]
