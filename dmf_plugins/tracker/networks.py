"""MediaPipe's face detector and face mesh."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from dmf_core.face import Face, Pose, roll_matrix
from dmf_core.frame import Frame, Pixels, Rect, pixel_centres, warp
from dmf_plugins.recognition.embedders import dlib_embedder
from dmf_plugins.tracker.appearance import colours_of, texture_of
from dmf_plugins.tracker.litert import run_model

INPUT_SIDE = 192
DETECTOR_CELL = 4
CROP_MARGIN = 1.5
OUTER_EYE_CORNERS, HAIRLINE_AND_CHIN = (33, 263), (10, 152)
EYES_IN_LINE = (0.7, 0.95)  # sines of the yaw between which the eyes cease to tell the roll
MAX_FITS, HOPELESS_LOGIT, SURE_LOGIT = 4, -7.0, 12.0
FITTING_DISTANCE, SETTLED_DISTANCE = 0.04, 0.015  # between a crop and the one that its mesh asks for

_CELLS = pixel_centres(Rect(0, 0, *(INPUT_SIDE // DETECTOR_CELL,) * 2)).reshape(-1, 1, 2) * DETECTOR_CELL
_CELL_CENTRES = _CELLS * (np.arange(8) > 0)[:, None]  # all but the size is measured from there


@dataclass(frozen=True)
class Crop:
    """A square of the frame, turned by `roll` radians so that the head is upright."""

    centre: np.ndarray
    side: float
    roll: float

    @classmethod
    def around(cls, mesh: np.ndarray) -> "Crop":
        left_eye, right_eye, top, chin = mesh[[*OUTER_EYE_CORNERS, *HAIRLINE_AND_CHIN]]
        across, (x, y, _) = right_eye - left_eye, chin - top
        turned = np.interp(abs(across[2]) / (math.hypot(*across) + 1e-9), EYES_IN_LINE, (0, 1))
        roll = _angle((1 - turned) * across[:2] + turned * np.array([y, -x]))
        turn = roll_matrix(roll)
        level = turn.T @ mesh[:, :2].T
        low, high = level.min(1), level.max(1)
        return cls(turn @ (low + high) / 2, CROP_MARGIN * float((high - low).max()), roll)

    def overlaps(self, other: "Crop") -> bool:
        """Whether both are on the same face."""
        return self.gap(other) < 0.25

    def gap(self, other: "Crop") -> float:
        """The distance between the centres, in sides of the larger."""
        return math.dist(self.centre, other.centre) / max(self.side, other.side)

    def distance(self, other: "Crop") -> float:
        """How far apart the two squares' corners are, roughly, in sides of this one."""
        turn = abs(math.remainder(self.roll - other.roll, math.tau))
        return (math.dist(self.centre, other.centre) + abs(self.side - other.side)) / self.side + turn / 2

    @property
    def to_frame(self) -> np.ndarray:
        """The 2x3 map from the network's input to the frame."""
        linear = roll_matrix(self.roll) * self.side / INPUT_SIDE
        return np.column_stack([linear, self.centre - linear @ np.full(2, INPUT_SIDE / 2)])


@dataclass(frozen=True, eq=False)
class Fit:
    """What the mesh network made of one view."""

    mesh: np.ndarray  # 468 points in frame pixels, with depth on the same scale
    logit: float  # that they are a face
    view: Pixels
    in_view: np.ndarray  # the points in the view's pixels
    profile_share: float = 0.0  # how far the points are a head in profile, in place of the network's

    @cached_property
    def crop(self) -> Crop:
        return Crop.around(self.mesh)

    @cached_property
    def pose(self) -> Pose:
        return Face(self.mesh).pose

    @property
    def width(self) -> float:
        return self.pose.scale

    @cached_property
    def colours(self) -> np.ndarray:
        return colours_of(self.view, self.in_view)

    @cached_property
    def texture(self) -> np.ndarray:
        return texture_of(self.view, self.in_view)

    @cached_property
    def embedding(self) -> np.ndarray:
        embedder = dlib_embedder()
        return embedder.embed(warp(self.view, embedder.alignment(self.in_view), (embedder.side,) * 2))

    def colour_distance(self, other: "Fit") -> float:
        return float(np.abs(self.colours - other.colours).mean())


def run_detector(picture: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, a logit and eight pairs: a box's size and centre, the eyes, nose, mouth and ears."""
    boxes, logits = run_model("face_detection_full_range_sparse", picture.astype(np.float32) / 127.5 - 1)
    return logits[:, 0], boxes.reshape(-1, 8, 2)[:, [1, 0, *range(2, 8)]] + _CELL_CENTRES


def detect(picture: Pixels, min_score: float) -> list[Crop]:
    """Faces in a picture of 192x192."""
    logits, boxes = run_detector(picture)
    scores = _sigmoid(logits)
    cells = np.flatnonzero(scores > min_score)
    sizes, centres, left_eyes, right_eyes = boxes[cells, :4].transpose(1, 0, 2)
    corners_and_sizes = np.column_stack([centres - sizes / 2, sizes])
    kept = cv2.dnn.NMSBoxes(corners_and_sizes.tolist(), scores[cells].tolist(), min_score, 0.3)
    sides, eye_lines = CROP_MARGIN * sizes.max(1), right_eyes - left_eyes
    return [Crop(centres[i], sides[i], _angle(eye_lines[i])) for i in kept]


def run_mesh(frame: Frame, crop: Crop) -> Fit:
    to_frame = crop.to_frame
    view = frame.view(to_frame, (INPUT_SIDE, INPUT_SIDE))
    points, logit = run_model("face_landmark", np.multiply(view, np.float32(1 / 255)))
    points = points.reshape(-1, 3)
    mesh = points.astype(float) * (crop.side / INPUT_SIDE)
    mesh[:, :2] = points[:, :2] @ to_frame[:, :2].T + to_frame[:, 2]
    return Fit(mesh, logit.item(), view, points[:, :2])


def fit_mesh(
    frame: Frame, crop: Crop, within: float = FITTING_DISTANCE, once: Callable[[Frame, Crop], Fit] = run_mesh
) -> Fit:
    """A mesh is only accurate from a crop that fits it, so after a jump it is taken again."""
    for _ in range(MAX_FITS):
        fit = once(frame, crop)
        enough = within if fit.logit > SURE_LOGIT else 2 * within  # an unsure mesh never quite settles
        if fit.logit < HOPELESS_LOGIT or fit.crop.distance(crop) < enough:
            break
        crop = fit.crop
    return fit


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _angle(direction: np.ndarray) -> float:
    return math.atan2(direction[1], direction[0])
