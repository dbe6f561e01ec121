"""Measures the tracker on heads in profile, of people whom its pose map was not fitted on.

python benchmarks/profiles.py LONDON_FOLDER LABELS.npz

scripts/profiles/train.py writes the labels.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from dmf_core.face import Face, head
from dmf_core.frame import ArrayFrame
from dmf_core.interfaces import Sighting
from dmf_core.light import NEUTRAL
from dmf_core.stabilizers.flow import OpticalFlow
from dmf_core.stabilizers.lowpass import LowPass
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.portraits import HELD_OUT_SHARE, person_of, rank_of
from dmf_plugins.shared.trackers import new_tracker

SKULL = np.array([0, -0.3, 0.55])  # where a hat sits
ASTRAY = 0.25  # face widths
FILMED, FRAMES, NOISE_LEVELS = 6, 30, 3


def misses(path, label):
    """Of the skull's place in face widths, and of the size as a share."""
    true = Face(head.POINTS @ label[:, :3].T + label[:, 3]).pose
    poses = [face.pose for face in new_tracker("all").track(ArrayFrame(read_photo(path)))]
    return [
        (
            np.linalg.norm((pose.place(SKULL) - true.place(SKULL))[:2]) / true.scale,
            abs(pose.scale / true.scale - 1),
        )
        for pose in poses
    ]


def filmed(pixels):
    """The photo sways under sensor noise: the least presence, and the skull's slip in face widths."""
    tracker, stabilizers, rng = new_tracker("all"), (OpticalFlow(), LowPass()), np.random.default_rng(0)
    noise, places, presence = rng.normal(0, NOISE_LEVELS, pixels.shape).astype(np.int16), [], 1.0
    for index in range(FRAMES):
        move = cv2.getRotationMatrix2D((320, 500), 4 * np.sin(index / 6), 1)
        picture = cv2.warpAffine(pixels, move, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        frame = ArrayFrame(cv2.add(picture, np.roll(noise, 7 * index, 0), dtype=cv2.CV_8U), index / 30)
        if not (faces := tracker.track(frame)):
            return 0.0, np.nan
        sighting, presence = Sighting(frame, faces[0], NEUTRAL), min(presence, faces[0].presence)
        for stabilizer in stabilizers:
            sighting = stabilizer.steady_face(sighting)
        places.append(cv2.invertAffineTransform(move) @ (*sighting.face.pose.place(SKULL)[:2], 1))
    return presence, np.linalg.norm(np.diff(places, axis=0), axis=1).mean() / sighting.face.pose.scale


def main(folder, labels):
    labels = np.load(labels)
    paths = [folder / name for name in labels if rank_of(person_of(Path(name))) <= HELD_OUT_SHARE]
    profiles = [path for path in paths if "profile" in path.name]
    found = np.array([miss for path in profiles for miss in misses(path, labels[path.name])])
    right = found[found[:, 0] < ASTRAY]
    print(f"{len(profiles)} profiles: {len(right)} found, and {len(found) - len(right)} faces astray.")
    print("Mean miss of place and size:", right.mean(0).round(3))
    for view in "profile", "3quarter":
        chosen = [path for path in paths if view in path.name]
        results = np.array([filmed(read_photo(path)) for path in chosen[:: len(chosen) // FILMED][:FILMED]])
        print(f"Swaying, {view}: {int((results[:, 0] == 1).sum())} never fade; slip {results[:, 1].round(4)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
