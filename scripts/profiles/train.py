"""Learns dmf_plugins/tracker/profiles.npy, the map from the detector's key points to a head's pose.

python scripts/profiles/train.py LONDON_FOLDER LABELS.npz

The labels are made once and kept in that file. The people whom `split_by_person` holds out are only scored.
"""

import sys
from pathlib import Path

import numpy as np
from outline_fit import profile_face

from dmf_core.face import Face, head
from dmf_core.frame import ArrayFrame
from dmf_plugins.collection import largest_face
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.portraits import HELD_OUT_SHARE, person_of, rank_of
from dmf_plugins.tracker.networks import Crop
from dmf_plugins.tracker.profiles import WEIGHTS, key_points
from dmf_plugins.tracker.search import Scan, search

WORST_MISS = 0.02  # face widths; a fringe or a beard has then misled the label
CROPS = 4  # of each photo
RIDGE = 1e-6
SKULL = np.array([0, -0.3, 0.55])  # where a hat sits
MIRROR = np.diag([-1.0, 1, 1])


def labelled(folder):
    """The pose in each turned photo, as a 3x4 matrix."""
    faces = {}
    for path in sorted(folder.glob("*_front.jpg")):
        front = largest_face(read_photo(path))
        for name, side in ("left", 1), ("right", -1):
            turned, profile = (
                path.name.replace("front", f"{name}_{view}") for view in ("3quarter", "profile")
            )
            faces[turned], pixels = largest_face(read_photo(folder / turned)), read_photo(folder / profile)
            for crop in search(ArrayFrame(pixels), [Scan()])[:1]:
                face, miss = profile_face(pixels, front, side, crop.centre)
                faces[profile] = face if miss < WORST_MISS else None
    poses = {name: face.pose for name, face in faces.items() if face}
    return {name: np.column_stack([pose.scale * pose.rotation, pose.offset]) for name, pose in poses.items()}


def examples(pixels, matrix, rng):
    """Key points and the pose's affine map in their units, from crops as wrong as a tracker's."""
    for index in range(CROPS):
        frame, true = ArrayFrame(pixels), matrix
        if index % 2:
            frame = ArrayFrame(pixels[:, ::-1].copy())
            true = MIRROR @ np.column_stack([matrix[:, :3] @ MIRROR, matrix[:, 3] - (frame.width, 0, 0)])
        crop = Crop.around(head.POINTS @ true[:, :3].T + true[:, 3])
        shift, growth, roll = rng.normal(0, 0.06, 2) * crop.side, rng.normal(0, 0.18), rng.normal(0, 0.22)
        if points := key_points(
            frame, Crop(crop.centre + shift, crop.side * np.exp(growth), crop.roll + roll)
        ):
            centred = true[:2] - np.outer(points.to_frame[:, 2], (0, 0, 0, 1))
            yield points, np.linalg.solve(points.to_frame[:, :2], centred).ravel(), true


def solved(rows):
    features, targets = np.array([row[0].features for row in rows]), np.array([row[1] for row in rows])
    penalty = RIDGE * len(rows) * np.diag(features.std(0) > 0)
    return np.linalg.solve(features.T @ features + penalty, features.T @ targets)


def report(view, rows, weights):
    errors = []
    for points, _, true in rows:
        found, label = points.pose(weights), Face(head.POINTS @ true[:, :3].T + true[:, 3]).pose
        miss = np.linalg.norm((found.place(SKULL) - label.place(SKULL))[:2]) / label.scale
        turns = np.degrees(np.subtract(found.angles, label.angles))
        errors.append(np.abs([miss, found.scale / label.scale - 1, *turns]))
    print(
        f"{view}: {len(rows)} crops; mean error of place, size, yaw, pitch and roll",
        np.mean(errors, 0).round(3),
    )


def main(folder, labels):
    if not labels.exists():
        np.savez(labels, **labelled(folder))
    rng, training, held_out = np.random.default_rng(0), [], {"3quarter": [], "profile": []}
    for name, matrix in np.load(labels).items():
        path = folder / name
        rows = held_out[path.stem.split("_")[-1]] if rank_of(person_of(path)) <= HELD_OUT_SHARE else training
        rows += examples(read_photo(path), matrix, rng)
    weights = np.array([solved([row for row in training if row[0].side == side]) for side in (0, 1)])
    np.save(WEIGHTS, weights.astype(np.float32))
    for view, rows in held_out.items():
        report(view, rows, weights)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
