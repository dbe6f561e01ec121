"""How often the tracker gives two strangers one number, and one person two.

python benchmarks/identity.py DATA [thresholds] [cuts] [dissolves] [crossings] [parade] [others] [clips]

DATA holds faces/london, faces/us_congress, faces/webcam and videos. Thresholds are chosen on every other
person of the London set, and the other figures are for the rest.
"""

import random
import sys
import zlib
from functools import cache
from itertools import combinations, product
from pathlib import Path

import cv2
import numpy as np

from dmf_core.frame import ArrayFrame, warp
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.media.reading import read_frames
from dmf_plugins.recognition.dlib_network import DlibNetwork
from dmf_plugins.recognition.embedders import dlib_embedder
from dmf_plugins.shared.trackers import new_tracker
from dmf_plugins.tracker import networks

RATE = 25
VIEWS = [
    ("front", "front"),
    ("front", "left_3quarter"),
    ("left_3quarter", "left_3quarter"),
    ("left_3quarter", "right_3quarter"),
    ("front", "left_profile"),
]
photo = cache(read_photo)


def remembered(network):
    """The same pictures come up in many pairs."""
    answers = {}

    def answer(model, image):
        key = model, zlib.crc32(data := np.ascontiguousarray(image)), zlib.adler32(data)
        if key not in answers:
            answers[key] = network(model, image)
        return answers[key]

    return answer


def some_pairs(items, count):
    return random.Random(0).sample(list(combinations(items, 2)), count)


def numbers(pictures):
    tracker = new_tracker("numbered")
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
    """All pairs of photos but the profiles, by their embeddings alone."""
    embedder = dlib_embedder()
    for half, title in enumerate(("chosen on", "held out")):
        (people, shot), vectors = london(data, half), []
        for name in product(people, ("neutral", "smiling"), ("front", "left_3quarter", "right_3quarter")):
            [face] = new_tracker("all").track(ArrayFrame(shot(*name)))
            chip = warp(shot(*name), embedder.alignment(face.mesh), (embedder.side,) * 2)
            vectors.append(embedder.embed(chip))
        first, second = np.triu_indices(len(vectors), 1)
        similarity, same = np.inner(vectors, vectors)[first, second], first // 6 == second // 6
        for threshold in (0.93, 0.94, 0.95, 0.96):
            merged, split = (similarity[~same] >= threshold).mean(), (similarity[same] < threshold).mean()
            print(f"{title}, {threshold}: strangers above {merged:.2%}, one person below {split:.1%}")


def cuts(data):
    people, shot = london(data, 1)
    for one, other in VIEWS:
        pairs = some_pairs(people, 300)
        merged = share_merged([shot(a, "neutral", one), shot(b, "neutral", other)] for a, b in pairs)
        moods = [("neutral", "smiling"), ("smiling", "neutral")]
        kept, total = share_merged([shot(p, a, one), shot(p, b, other)] for p in people for a, b in moods)
        print(f"{one} to {other}: merged {told(*merged)}, split {told(total - kept, total)}", flush=True)


def dissolves(data):
    people, shot = london(data, 1)
    pairs = some_pairs(people, 100)
    for seconds in (0.4, 2):
        shares = [*np.linspace(0, 1, round(seconds * RATE)), *[1] * (RATE // 2)]
        ends = ((shot(a, "neutral", "front"), shot(b, "neutral", "front")) for a, b in pairs)
        merged = share_merged((cv2.addWeighted(a, 1 - s, b, s, 0) for s in shares) for a, b in ends)
        print(f"dissolve of {seconds} s: merged {told(*merged)}", flush=True)


def crossings(data):
    """One head passes in front of another; at the end each must have its first number."""
    people, shot = london(data, 1)
    outline = cv2.ellipse(np.zeros((200, 200), np.uint8), (100, 95), (48, 68), 0, 0, 360, 1, -1)
    swapped = renumbered = 0
    for pair in (pairs := some_pairs(people, 30)):
        heads = [
            cv2.resize(shot(p, "neutral", "front"), (200, 200), interpolation=cv2.INTER_AREA) for p in pair
        ]
        tracker = new_tracker("numbered")
        for n, x in enumerate([*range(0, 200, 8), *[200] * RATE]):
            wall = np.full((200, 400, 3), 200, np.uint8)
            for head, left in zip(heads, (200 - x, x), strict=True):
                cv2.copyTo(head, outline, wall[:, left : left + 200])
            faces = tracker.track(ArrayFrame(wall, n / RATE))
        order = [face.number for face in sorted(faces, key=lambda face: face.pose.offset[0])]
        swapped += order[0] == 1 or order[-1] == 2
        renumbered += order != [2, 1]
    print(f"crossings: swapped {told(swapped, len(pairs))}, any other number {told(renumbered, len(pairs))}")


def parade(data):
    """Everyone in turn, twice: each newcomer is held against all who came before."""
    people, shot = london(data, 1)
    found = numbers(shot(person, mood, "front") for mood in ("neutral", "smiling") for person in people)
    first, second = found[: len(people)], found[len(people) :]
    kept = sum(before == after for before, after in zip(first, second, strict=True))
    print(f"parade of {len(people)}: {len(set().union(*first))} numbers, {kept} given back")


def others(data):
    for folder in ("us_congress", "webcam"):
        paths = sorted((data / "faces" / folder).iterdir())[:160]
        pairs = some_pairs(paths, 300)
        print(f"{folder}: merged {told(*share_merged(map(photo, pair) for pair in pairs))}", flush=True)


def clips(data):
    for path in sorted((data / "videos").iterdir()):
        tracker = new_tracker("numbered")
        found = {face.number for frame in read_frames(path) for face in tracker.track(frame)}
        print(f"{path.name}: {len(found)} numbers", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    networks.run_model, DlibNetwork.__call__ = (
        remembered(networks.run_model),
        remembered(DlibNetwork.__call__),
    )
    parts = {part.__name__: part for part in (thresholds, cuts, dissolves, crossings, parade, others, clips)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
