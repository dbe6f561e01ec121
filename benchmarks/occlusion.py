"""Scores an occluder: false hiding on clear faces, overlap with real hands, flicker and cost.

python benchmarks/occlusion.py DATA_FOLDER [--photos 200] [--clips PATTERN]

SAM 2 outlines the hands, so it is downloaded. The encoder has seen none of the clips.
"""

import argparse
import sys
import time
from collections import defaultdict
from functools import cache
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from quality import held_out_portraits

from dmf_core import Settings
from dmf_core.frame import ArrayFrame, Rect, warp
from dmf_core.plugins import named
from dmf_plugins.image_control.window import SIDE, Window, corners_of, moved
from dmf_plugins.mattes.segmenter import MatteSegmenter
from dmf_plugins.media.reading import read_frames

sys.path.append(str(Path(__file__).parents[1] / "scripts" / "image_control"))
import sitters
from outlines import Outliner

# Model-labelled: the frames in which something is at or over a face, and the face's place across the frame.
NOT_CLEAR = {
    "pexels_expressions": [(56, 232, 0, 1)],
    "intel_asl_bird": [(10, 45, 0, 1)],
    "intel_asl_sister": [(24, 40, 0, 1)],
    "four_people": [(14, 118, 0, 0.35), (588, 600, 0.35, 0.55)]
    + [(*span, 0.8, 1) for span in ((50, 130), (150, 240), (272, 350), (364, 390), (410, 478))],
}
# Model-labelled: points on the hand in some frames, in the pixels of a sitter of the largest face.
ON_HAND = {
    "pexels_expressions": {
        60: [(120, 188), (147, 173), (108, 200)],
        84: [(126, 188), (138, 164)],
        96: [(120, 158), (117, 179), (138, 161)],
        120: [(123, 155), (114, 176), (138, 170)],
        144: [(120, 161), (117, 185), (134, 176)],
        168: [(120, 170), (117, 194), (135, 191)],
        192: [(120, 170), (117, 194), (140, 188)],
        216: [(120, 170), (117, 191), (140, 188)],
        228: [(135, 200), (153, 190)],
    },
    "intel_asl_bird": {
        14: [(132, 185), (153, 164), (99, 206)],
        18: [(132, 176), (153, 158), (174, 154), (102, 203)],
        22: [(132, 176), (153, 158), (102, 203)],
        42: [(150, 191), (174, 191), (114, 227)],
    },
}
HOLE = 0.005  # of the face's area
NOISE_LEVELS = 3
outliner = cache(Outliner)


def masks_of(frames, name):
    """For each face in each frame: the index, the frame, the face, its window, its mask, and CPU times."""
    tracker, occluder = named("dmf_trackers", Settings().tracker)(), named("dmf_occluders", name)()
    segmenter = MatteSegmenter()
    for index, frame in enumerate(frames):
        started = time.process_time()
        faces = tracker.track(frame)
        tracked = time.process_time()
        found = occluder.find(frame, segmenter.segment(frame, faces))
        seconds = np.array([tracked - started, time.process_time() - tracked])
        for face in faces:
            window, mask = Window.of(frame, face), np.zeros((SIDE, SIDE), np.float32)
            if face.number in found:
                rect = Rect.around(moved(corners_of(SIDE, SIDE), window.to_frame))
                to_rect = window.to_frame - [[0, 0, rect.left], [0, 0, rect.top]]
                mask = warp(found[face.number].over(rect), to_rect, (SIDE, SIDE))
            yield index, frame, face, window, mask, (seconds / len(faces), bool(found))


def flicker(masks, area):
    """The share of the face whose mask moves and is back a frame later; steady motion scores 0."""
    steps = np.diff(masks, axis=0)
    undone = np.minimum(abs(steps[1:]), abs(steps[:-1])) * (steps[1:] * steps[:-1] < 0)
    return undone[:, area].mean()


def outlined(frame, face, points):
    """The hand, in the face's window."""
    wide = Window.of(frame, face, sitters.SPAN, side=sitters.SIDE)
    hand = outliner().hand(sitters.Sitter("", wide.pixels, wide.mesh, None, {}), np.array(points))
    to_wide = cv2.invertAffineTransform(wide.to_frame) @ np.vstack(
        [Window.of(frame, face).to_frame, (0, 0, 1)]
    )
    return warp(hand, to_wide, (SIDE, SIDE)) > 127


def overlap(hand, mask, area):
    return np.bincount(2 * hand[area] + (mask[area] > 0.5), minlength=4)


def score_clip(path, name):
    holes, flickers, costs, recent = [], [], defaultdict(list), defaultdict(list)
    overlaps = []
    for index, frame, face, window, mask, (seconds, any_hidden) in masks_of(read_frames(path), name):
        across, masks = face.pose.offset[0] / frame.width, recent[face.number]
        masks[:] = [*masks[-2:], mask]
        if not any(
            a <= index <= b and left <= across <= right for a, b, left, right in NOT_CLEAR.get(path.stem, [])
        ):
            holes.append(mask[window.face_area].mean() > HOLE)
        elif len(masks) == 3:
            flickers.append(flicker(masks, window.face_area))
        if (points := ON_HAND.get(path.stem, {}).get(index)) and across < 0.85:
            overlaps.append(overlap(outlined(frame, face, points), mask, window.face_area))
        if index:
            costs["hidden" if any_hidden else "clear"].append(seconds)
    line = f"{path.name:26} holes in {sum(holes)} of {len(holes)} clear faces"
    line += f", flicker {np.mean(flickers):.2%}" if flickers else ""
    if overlaps:
        shown, bare, painted, hidden = np.sum(overlaps, 0)
        line += (
            f", IoU {hidden / (hidden + bare + painted):.2f}, {painted / (painted + hidden):.1%} of the hand"
        )
        line += f" painted, {bare / (bare + shown):.1%} of the face bare"
    for kind, seconds in sorted(costs.items()):
        tracking, finding = np.mean(seconds, 0)
        line += f"; {kind} {1e3 * finding:.2f} ms of CPU a face ({finding / tracking:.2f}x the tracker)"
    print(line, flush=True)


def score_photos(portraits, name):
    rng = np.random.default_rng(0)
    looks = {
        "as they are": lambda pixels: pixels,
        "grey": lambda pixels: cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB),
        "dim and noisy": lambda pixels: noisy(pixels * 0.25, rng),
    }
    for label, look in looks.items():
        shares = [
            mask[window.face_area].mean()
            for portrait in portraits
            for *_, window, mask, _ in islice(masks_of([ArrayFrame(look(portrait.pixels))], name), 1)
        ]
        print(f"photos, {label}: holes in {np.sum(np.array(shares) > HOLE)} of {len(shares)}", flush=True)


def noisy(pixels, rng):
    return (
        (pixels + NOISE_LEVELS * rng.standard_normal(pixels.shape, np.float32)).clip(0, 255).astype(np.uint8)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the folders faces and videos")
    parser.add_argument("--occluder", default="front")
    parser.add_argument("--photos", type=int, default=200)
    parser.add_argument("--clips", default="*")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for path in sorted((arguments.data / "videos").glob(arguments.clips)):
        score_clip(path, arguments.occluder)
    portraits = held_out_portraits(arguments.data / "faces", arguments.photos)
    score_photos(portraits, arguments.occluder)


if __name__ == "__main__":
    main()
