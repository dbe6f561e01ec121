"""Hands in random poses, drawn as a relief of tapered capsules. Lengths are in face widths."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

SIDE, UNIT = 224, 64  # a sprite's pixels, and those in a face width
FAR = -3.0
KNUCKLES = np.array([[0.2, -0.02, 0], [0.065, -0.05, -0.02], [-0.065, -0.02, -0.01], [-0.185, 0.05, 0.02]])
FINGER_LENGTHS, PHALANGES = (0.64, 0.7, 0.66, 0.53), (0.47, 0.3, 0.23)
WRIST = np.array([0, 0.56, 0.02])


class Bone(NamedTuple):
    start: np.ndarray  # x, y down, z away; the fingers point up and the back of the hand faces the camera
    end: np.ndarray
    radii: tuple[float, float]
    kind: str = "flesh"  # or finger, tip, cloth
    back: np.ndarray = np.zeros(3)  # the side that a nail is on


def mottle(rng: np.random.Generator, cells: int, side: int = SIDE) -> np.ndarray:
    return cv2.resize(
        rng.standard_normal((cells, cells), np.float32), (side, side), None, 0, 0, cv2.INTER_CUBIC
    )


def hand_sprite(rng: np.random.Generator) -> np.ndarray:
    """SIDE x SIDE x 4: shading, redness, the share that is not skin, and opacity."""
    yaw = rng.choice([0, np.pi], p=[0.65, 0.35]) + rng.normal(0, rng.choice([0.4, 1.1]))
    turn = Rotation.from_euler("yx", [yaw, rng.normal(0, 0.5)]).as_matrix()
    height, marks = np.full((SIDE, SIDE), FAR, np.float32), np.zeros((3, SIDE, SIDE), np.float32)
    creases, nails, polished = rng.uniform(0, 0.22), rng.uniform(-0.1, 0.3), rng.random() < 0.12
    for bone in _skeleton(rng):
        bone = bone._replace(start=turn @ bone.start, end=turn @ bone.end, back=turn @ bone.back)
        _draw(bone, height, marks, creases, nails, polished)
    for bone in _forearm(rng, turn @ WRIST):
        _draw(bone, height, marks, creases, nails, polished)
    solid = (height > FAR).astype(np.float32)
    shade = _shading(rng, height, solid) * (1 + marks[0])
    shade *= 1 + mottle(rng, 14) * rng.uniform(0, 0.09) + mottle(rng, 70) * rng.uniform(0, 0.035)
    redness = marks[1] + 0.45 * mottle(rng, 10)
    # Colours go on a little past the outline, so that resampling brings in no dark rim.
    spread = cv2.blur(solid, (7, 7)) + 1e-4
    planes = [np.where(solid, p, cv2.blur(p * solid, (7, 7)) / spread) for p in (shade, redness, marks[2])]
    return cv2.merge([*planes, cv2.GaussianBlur(solid, (3, 3), 0.6)])


def _skeleton(rng: np.random.Generator) -> list[Bone]:
    girth, fan = rng.uniform(0.055, 0.078), rng.choice([0, 0.05, 0.2]) + rng.normal(0, 0.03)
    curls = np.full(4, rng.choice([0.05, 0.2, 0.45, 0.8, 1.4], p=[0.17, 0.2, 0.2, 0.2, 0.23]))
    if rng.random() < 0.25:
        curls[:] = 1.4
        curls[: rng.integers(1, 3)] = rng.choice([0.1, 0.1, 0.7])
    bones = []
    for finger, knuckle in enumerate(KNUCKLES * (girth / 0.066, 1, 1)):
        bones.append(Bone(WRIST + knuckle * (0.45, 0, 0), knuckle, (0.125, girth * 1.35)))
        bends = np.cumsum(curls[finger] * rng.uniform(0.6, 1.2, 3) * (0.9, 1.1, 0.7) + rng.normal(0, 0.08, 3))
        aside = Rotation.from_euler("z", fan * (1.5 - finger) + rng.normal(0, 0.05)).as_matrix()
        radii = girth * np.array([1.1, 1, 0.9, 0.76]) * (0.88 if finger == 3 else 1)
        bones += _digit(knuckle, aside, bends, FINGER_LENGTHS[finger] * np.array(PHALANGES), radii)
    aside = Rotation.from_euler("yz", [-1.1, rng.uniform(0.3, 1.4)]).as_matrix()
    aside = Rotation.from_euler("x", -rng.uniform(0, 0.8)).as_matrix() @ aside
    bends, radii = np.cumsum(rng.uniform(-0.15, 0.5, 3)), girth * np.array([2, 1.35, 1.12, 0.9])
    return bones + _digit(
        WRIST + np.array([0.08, -0.06, 0.04]), aside, bends, np.array([0.3, 0.23, 0.17]), radii
    )


def _digit(
    joint: np.ndarray, aside: np.ndarray, bends: np.ndarray, lengths: np.ndarray, radii: np.ndarray
) -> list[Bone]:
    bones = []
    for i, kind in enumerate(("flesh", "finger", "tip")):
        sin, cos = np.sin(bends[i]), np.cos(bends[i])
        end = joint + lengths[i] * aside @ (0, -cos, sin)
        bones.append(Bone(joint, end, (radii[i], radii[i + 1]), kind, aside @ (0, -sin, -cos)))
        joint = end
    return bones


def _forearm(rng: np.random.Generator, wrist: np.ndarray) -> list[Bone]:
    angle = np.arctan2(wrist[0], abs(wrist[1])) + rng.normal(0, 0.5)
    along, girth = np.array([np.sin(angle), np.cos(angle), 0]), rng.uniform(0.16, 0.24)
    wrist = wrist + along * 0.08 + (0, 0, 0.06)
    bones = [Bone(wrist, wrist + along * 2, (girth, girth * 1.8))]
    if rng.random() < 0.25:
        bones.append(Bone(wrist + along * rng.uniform(0.3, 0.8), wrist + along * 2, (0.28, 0.42), "cloth"))
    return bones


def _draw(
    bone: Bone, height: np.ndarray, marks: np.ndarray, creases: float, nails: float, polished: bool
) -> None:
    ends = np.stack([bone.start, bone.end])[:, :2] * UNIT + SIDE / 2
    reach = max(bone.radii) * UNIT + 1
    (left, top), (right, bottom) = np.clip([ends.min(0) - reach, ends.max(0) + reach], 0, SIDE).astype(int)
    x = ((np.arange(left, right) - ends[0, 0]) / UNIT).astype(np.float32)
    y = ((np.arange(top, bottom) - ends[0, 1]) / UNIT).astype(np.float32)[:, None]
    dx, dy, dz = (bone.end - bone.start).tolist()
    along = ((x * dx + y * dy) / (dx * dx + dy * dy + 1e-6)).clip(0, 1)
    x, y, radius = x - along * dx, y - along * dy, np.interp(along, (0, 1), bone.radii).astype(np.float32)
    bulge = np.sqrt((radius**2 - x * x - y * y).clip(0))
    surface, box = bulge - float(bone.start[2]) - along * dz, np.s_[top:bottom, left:right]
    front = (bulge > 0) & (surface > height[box])
    np.copyto(height[box], surface, where=front)
    new = np.zeros((3, *along.shape), np.float32)
    new[2] = bone.kind == "cloth"
    if bone.kind in ("finger", "tip"):
        facing = (x * bone.back[0] + y * bone.back[1] - bulge * bone.back[2]) / radius
        nail = (facing > 0.65) & (along > 0.55) & (bone.kind == "tip")
        new[0] = nails * nail - creases * np.exp(-5 * along) * (1 + np.sin(along * 28))
        new[1], new[2] = 0.3 + 0.6 * along * (bone.kind == "tip"), nail * polished
    np.copyto(marks[:, top:bottom, left:right], new, where=front)


def _shading(rng: np.random.Generator, height: np.ndarray, solid: np.ndarray) -> np.ndarray:
    def smooth(sigma: float) -> np.ndarray:
        return cv2.GaussianBlur(height * solid, (0, 0), sigma) / (
            cv2.GaussianBlur(solid, (0, 0), sigma) + 1e-5
        )

    # The back of the hand is one smooth surface, which the capsules under it must not show through.
    palm = cv2.GaussianBlur(cv2.erode(solid, np.ones((13, 13), np.uint8)), (0, 0), 3)
    palm *= np.clip((np.arange(SIDE, dtype=np.float32)[:, None] - SIDE / 2 + 3) / 8, 0, 1)
    broad = smooth(3.5)
    relief = smooth(rng.uniform(0.5, 1.1)) * (1 - palm) + broad * palm
    down, across = (np.clip(gradient * UNIT, -3, 3) for gradient in np.gradient(relief))
    light_x, light_y = rng.normal(0, 0.6, 2).tolist()
    lit = (1 - across * light_x - down * light_y) / np.sqrt(1 + across**2 + down**2)
    lit = lit.clip(0) / (1 + light_x**2 + light_y**2) ** 0.5
    hollow = np.exp(-(broad - relief).clip(0, 0.09) * rng.uniform(1, 16))
    shade = (1 + rng.uniform(0.1, 0.65) * (lit - 1) + rng.uniform(0, 0.15) * lit**12) * hollow
    if rng.random() < 0.5:  # a lamp overhead or a window behind
        angle = rng.normal(0, 1)
        grazing = (down * np.cos(angle) + across * np.sin(angle)) / np.sqrt(1 + across**2 + down**2)
        shade += ((grazing - rng.uniform(0, 0.5)).clip(0) * rng.uniform(0.3, 1.3)).astype(np.float32)
    return shade / float(np.percentile(shade[solid > 0], 60))
