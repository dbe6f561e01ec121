"""Scores an occluder: false hiding on clear faces, overlap with pasted things, flicker and cost.

python benchmarks/occlusion.py DATA_FOLDER [--photos 200] [--pastes 30] [--clips PATTERN]

The pasted things are new draws from the generator that the occluder's network was trained with.
"""

import argparse
import sys
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from dmf_plugins.occlusion.window import SIDE, Window, corners_of, moved
from quality import held_out_portraits

from dmf_core import Settings
from dmf_core.face import roll_matrix
from dmf_core.frame import ArrayFrame, Rect, pixel_centres, warp
from dmf_core.plugins import named
from dmf_plugins.media.reading import read_frames

sys.path.append(str(Path(__file__).parents[1] / "scripts" / "occlusion"))
import hands
import things

# Model-labelled: the frames in which something is at or over a face, and the face's place across the frame.
NOT_CLEAR = {
    "pexels_expressions": [(56, 232, 0, 1)],
    "intel_asl_bird": [(10, 45, 0, 1)],
    "intel_asl_sister": [(24, 40, 0, 1)],
    "four_people": [(14, 118, 0, 0.35), (588, 600, 0.35, 0.55)]
    + [(*span, 0.8, 1) for span in ((50, 130), (150, 240), (272, 350), (364, 390), (410, 478))],
}
HOLE = 0.005  # of the face's area
FPS, NOISE_LEVELS = 30, 3
PATH = [1.2, 0.9, 0.6, 0.3] + [0] * 8  # face widths below where a pasted thing comes to rest


def masks_of(frames, name):
    """For each face in each frame: the frame's index, the face, its window, its mask there, and CPU times."""
    tracker, occluder = named("dmf_trackers", Settings().tracker)(), named("dmf_occluders", name)()
    for index, frame in enumerate(frames):
        started = time.process_time()
        faces = tracker.track(frame)
        tracked = time.process_time()
        found = occluder.find(frame, faces)
        seconds = np.array([tracked - started, time.process_time() - tracked])
        for face in faces:
            window, mask = Window.of(frame, face), np.zeros((SIDE, SIDE), np.float32)
            if face.number in found:
                rect = Rect.around(moved(corners_of(SIDE, SIDE), window.to_frame))
                to_rect = window.to_frame - [[0, 0, rect.left], [0, 0, rect.top]]
                mask = warp(found[face.number].over(rect), to_rect, (SIDE, SIDE))
            yield index, face, window, mask, (seconds / len(faces), bool(found))


def flicker(masks, area):
    """The share of the face whose mask moves and is back a frame later; steady motion scores 0."""
    steps = np.diff(masks, axis=0)
    undone = np.minimum(abs(steps[1:]), abs(steps[:-1])) * (steps[1:] * steps[:-1] < 0)
    return undone[:, area].mean()


def score_clip(path, name):
    holes, flickers, costs, recent = [], [], defaultdict(list), defaultdict(list)
    width = next(read_frames(path)).width
    for index, face, window, mask, (seconds, any_hidden) in masks_of(read_frames(path), name):
        across, masks = face.pose.offset[0] / width, recent[face.number]
        masks[:] = [*masks[-2:], mask]
        if not any(
            a <= index <= b and left <= across <= right for a, b, left, right in NOT_CLEAR.get(path.stem, [])
        ):
            holes.append(mask[window.face_area].mean() > HOLE)
        elif len(masks) == 3:
            flickers.append(flicker(masks, window.face_area))
        if index:
            costs["hidden" if any_hidden else "clear"].append(seconds)
    line = f"{path.name:26} holes in {sum(holes)} of {len(holes)} clear faces"
    line += f", flicker {np.mean(flickers):.2%}" if flickers else ""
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
            for _, _, window, mask, _ in islice(masks_of([ArrayFrame(look(portrait.pixels))], name), 1)
        ]
        print(f"photos, {label}: holes in {np.sum(np.array(shares) > HOLE)} of {len(shares)}", flush=True)


def noisy(pixels, rng):
    return (
        (pixels + NOISE_LEVELS * rng.standard_normal(pixels.shape, np.float32)).clip(0, 255).astype(np.uint8)
    )


def pasted(portrait, seed, lower):
    rng, pose = np.random.default_rng(seed), portrait.face.pose
    is_hand = rng.random() < 0.75
    sprite = hands.hand_sprite(rng) if is_hand else things.thing_sprite(rng)
    places = (pixel_centres(Rect(0, 0, *portrait.pixels.shape[1::-1])) - pose.offset[:2]) / pose.scale
    places = (places - rng.uniform((-0.55, -0.1), (0.55, 1.1)) - (0, lower)) @ roll_matrix(
        rng.uniform(-1.3, 1.3)
    )
    points = (places * hands.UNIT + hands.SIDE / 2).astype(np.float32)
    shade, _, _, cover = cv2.split(
        cv2.remap(sprite, points, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    )
    colour = 255 * shade[..., None] * (portrait.skin * rng.uniform(0.8, 1.25) if is_hand else rng.random(3))
    return portrait.pixels + cover[..., None] * (colour.clip(0, 255) - portrait.pixels), cover


def score_pastes(portraits, name):
    rng, sums, flickers = np.random.default_rng(0), defaultdict(float), []
    for seed, portrait in enumerate(portraits):
        scenes, resting = {lower: pasted(portrait, seed, lower) for lower in set(PATH)}, []
        frames = (ArrayFrame(noisy(scenes[lower][0], rng), i / FPS) for i, lower in enumerate(PATH))
        for index, _, window, mask, _ in masks_of(frames, name):
            cover, area = warp(scenes[PATH[index]][1], window.to_frame, (SIDE, SIDE)), window.face_area
            hidden, covered = mask[area] > 0.5, cover[area] > 0.5
            sums["at rest" if PATH[index] == 0 else "moving"] += np.bincount(
                2 * covered + hidden, minlength=4
            )
            resting += [mask] * (index > PATH.index(0))
        if len(resting) >= 3:
            flickers.append(flicker(resting, area))
    for state, (shown, bare, painted, hidden) in sums.items():
        print(
            f"pasted, {state}: IoU {hidden / (hidden + bare + painted):.2f}, "
            f"{painted / (painted + hidden):.1%} of the thing painted, "
            f"{bare / (bare + shown):.1%} of the face bare"
        )
    print(f"pasted, at rest: flicker {np.mean(flickers):.2%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the folders faces and videos")
    parser.add_argument("--occluder", default="front")
    parser.add_argument("--photos", type=int, default=200)
    parser.add_argument("--pastes", type=int, default=30)
    parser.add_argument("--clips", default="*")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for path in sorted((arguments.data / "videos").glob(arguments.clips)):
        score_clip(path, arguments.occluder)
    portraits = held_out_portraits(arguments.data / "faces", arguments.photos)
    score_photos(portraits, arguments.occluder)
    score_pastes(portraits[: arguments.pastes], arguments.occluder)


if __name__ == "__main__":
    main()
