"""How often the tracker gives two strangers one number, and one person two.

python benchmarks/identity.py DATA [thresholds] [cuts] [dissolves] [others] [clips]

DATA holds faces/london, faces/us_congress, faces/webcam and videos. Thresholds are chosen on every other
person of the London set, and the other figures are for the rest.
"""

import random
import sys
from functools import cache, lru_cache
from itertools import combinations, product
from pathlib import Path

import cv2
import numpy as np

from dmf_core.frame import ArrayFrame
from dmf_core.media import read_frames, read_photo
from dmf_core.resample import warp
from dmf_plugins.recognition.embedders import dlib_embedder
from dmf_plugins.tracker import networks
from dmf_plugins.tracker.tracking import MeshTracker

RATE = 25
VIEWS = [
    ("front", "front"),
    ("front", "left_3quarter"),
    ("left_3quarter", "left_3quarter"),
    ("left_3quarter", "right_3quarter"),
    ("front", "left_profile"),
]
photo = cache(read_photo)


def remember_detections():
    """The same pictures come up in many pairs."""
    detect, shape = networks.run_model, (networks.INPUT_SIDE, networks.INPUT_SIDE, 3)
    known = lru_cache(1500)(lambda name, data: detect(name, np.frombuffer(data, np.float32).reshape(shape)))
    networks.run_model = lambda name, image: (
        known(name, image.tobytes()) if "detection" in name else detect(name, image)
    )


def numbers(pictures):
    tracker = MeshTracker()
    return [{face.number for face in tracker.track(ArrayFrame(p, n / RATE))} for n, p in enumerate(pictures)]


def share_merged(clips):
    """Of the clips with a face at both ends, those in which it has one number."""
    ends = [(found[0], found[-1]) for found in map(numbers, clips) if found[0] and found[-1]]
    return sum(bool(first & last) for first, last in ends), len(ends)


def told(count, total):
    return f"{count} of {total} ({count / max(total, 1):.2%})"


def london(data, half):
    people = sorted({path.name[:3] for path in (data / "faces" / "london").glob("*.jpg")})[half::2]
    return people, lambda *name: photo(data / "faces" / "london" / f"{'_'.join(name)}.jpg")


def thresholds(data):
    (people, shot), embedder, chips = london(data, 0), dlib_embedder(), []
    for name in product(people, ("neutral", "smiling"), ("front", "left_3quarter", "right_3quarter")):
        [face] = MeshTracker().track(ArrayFrame(shot(*name)))
        chips.append(warp(shot(*name), embedder.alignment(face.mesh), (embedder.side,) * 2))
    vectors = np.vstack([embedder.embed([chip]) for chip in chips])
    first, second = np.triu_indices(len(vectors), 1)
    similarity, same = (vectors @ vectors.T)[first, second], first // 6 == second // 6
    for threshold in (0.92, 0.93, 0.94, 0.95, 0.96):
        merged, split = (similarity[~same] >= threshold).mean(), (similarity[same] < threshold).mean()
        print(f"{threshold}: strangers above {merged:.2%}, one person below {split:.1%}")


def cuts(data):
    people, shot = london(data, 1)
    for one, other in VIEWS:
        pairs = combinations(people, 2)
        merged = share_merged([shot(a, "neutral", one), shot(b, "neutral", other)] for a, b in pairs)
        moods = [("neutral", "smiling"), ("smiling", "neutral")]
        kept, total = share_merged([shot(p, a, one), shot(p, b, other)] for p in people for a, b in moods)
        print(f"{one} to {other}: merged {told(*merged)}, split {told(total - kept, total)}", flush=True)


def dissolves(data):
    people, shot = london(data, 1)
    pairs = random.Random(0).sample(list(combinations(people, 2)), 100)
    for seconds in (0.4, 2):
        shares = [*np.linspace(0, 1, round(seconds * RATE)), *[1] * (RATE // 2)]
        ends = ((shot(a, "neutral", "front"), shot(b, "neutral", "front")) for a, b in pairs)
        merged = share_merged((cv2.addWeighted(a, 1 - s, b, s, 0) for s in shares) for a, b in ends)
        print(f"dissolve of {seconds} s: merged {told(*merged)}", flush=True)


def others(data):
    for folder in ("us_congress", "webcam"):
        paths = sorted((data / "faces" / folder).iterdir())[:160]
        pairs = random.Random(0).sample(list(combinations(paths, 2)), 1000)
        print(f"{folder}: merged {told(*share_merged(map(photo, pair) for pair in pairs))}", flush=True)


def clips(data):
    for path in sorted((data / "videos").iterdir()):
        tracker = MeshTracker()
        found = {face.number for frame in read_frames(path) for face in tracker.track(frame)}
        print(f"{path.name}: {len(found)} numbers", flush=True)


if __name__ == "__main__":
    remember_detections()
    parts = {part.__name__: part for part in (thresholds, cuts, dissolves, others, clips)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
