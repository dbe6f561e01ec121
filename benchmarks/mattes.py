"""Scores the mattes against the teachers on held-out people and on the clips, with their flicker and cost.

python benchmarks/mattes.py DATA_FOLDER selfie_segmentation.tflite [--photos 400]

IoU is taken at the picture's own size, within the encoder's window, and over all pixels of a group together.
"""

import argparse
import sys
import time
import tomllib
from collections import defaultdict
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from quality import TONES, held_out_portraits, tone_of

from dmf_core.face import Face
from dmf_core.frame import Rect, warp
from dmf_plugins.collection import list_photos, person_of
from dmf_plugins.image_control.encoder import encode
from dmf_plugins.image_control.window import SIDE, SPAN, Window, corners_of, fill, moved
from dmf_plugins.mattes.people import follow_people
from dmf_plugins.mattes.segmenter import with_mattes
from dmf_plugins.media.reading import read_frames

SCRIPTS = Path(__file__).parents[1] / "scripts" / "image_control"
sys.path.append(str(SCRIPTS))
from photos import teacher_labels  # noqa: E402
from teachers import Teachers  # noqa: E402

CLIP_FRAMES, JUDGED_EVERY = 75, 15
CROWN = np.array([[-0.3, -0.7, 0.3], [0.3, -0.7, 0.3], [0.2, -0.9, 0.3], [-0.2, -0.9, 0.3]])


def compared(frame, face, labels, other=None):
    """For hair and for the person: our matte, or the `other`, and the teacher's, within the window."""
    whole = Rect(0, 0, frame.width, frame.height)
    outline = moved(corners_of(SIDE, SIDE), face.mattes.to_frame)
    inside = fill(np.zeros((frame.height, frame.width), np.uint8), outline, 1) > 0
    return {
        name: (
            ((other[name] if other else face.mattes.over(name, whole)) > 0.5) & inside,
            (label > 0.5) & inside,
        )
        for name, label in labels.items()
    }


def second_opinion(portrait, teachers):
    """The teachers' labels of the photo at the encoder's resolution: how sure they are of their own."""
    zoom = min(1, SIDE / SPAN / portrait.face.pose.scale)
    small = cv2.resize(portrait.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    labels = teacher_labels(small, Face(portrait.face.mesh * zoom), teachers)
    return {name: cv2.resize(label, portrait.pixels.shape[1::-1]) for name, label in labels.items()}


def counts(pairs):
    return np.array([[(ours & theirs).sum(), (ours | theirs).sum()] for ours, theirs in pairs.values()])


def report(label, rows):
    (hair, person), each = np.divide(*np.sum(rows, 0).T), [row[0, 0] / max(row[0, 1], 1) for row in rows]
    print(f"{label:12} {len(rows):4}: hair {hair:.3f} (median {np.median(each):.3f}), person {person:.3f}")


def score_photos(portraits, teachers, synthetic):
    """The teacher takes headwear for hair, so people with any are scored apart."""
    tags = tomllib.loads((SCRIPTS / "tags.toml").read_text())
    groups, own, crowns = defaultdict(list), defaultdict(list), []
    for portrait in portraits:
        face = with_mattes(portrait.frame, portrait.face)
        labels = teacher_labels(portrait.pixels, face, teachers)
        pairs = compared(portrait.frame, face, labels)
        if portrait.person in tags["headwear"]:
            crown = fill(np.zeros(portrait.pixels.shape[:2], np.uint8), face.pose.place(CROWN)[:, :2], 1) > 0
            crowns.append([crown.sum(), *(hair[crown].sum() for hair in pairs["hair"])])
        elif portrait.person not in tags["poorly-outlined"]:
            again = compared(portrait.frame, face, labels, second_opinion(portrait, teachers))
            kind = "Synthetic" if portrait.person in synthetic else "Real"
            for label in ("All", tone_of(portrait), kind, f"{kind}, {tone_of(portrait).lower()}"):
                groups[label].append(counts(pairs))
                own[label].append(counts(again))
    for label in ("All", *TONES, "Synthetic", "Real", *(f"Real, {tone.lower()}" for tone in TONES)):
        report(label, groups[label])
        report("teacher", own[label])
    area, ours, theirs = np.sum(crowns, 0)
    print(f"{len(crowns)} with headwear: {ours / area:.1%} of it taken for hair; teacher {theirs / area:.1%}")


def flicker(mattes):
    """The share of the matte that moves and is back a frame later; steady motion scores 0."""
    steps = np.diff(mattes, axis=0)
    undone = np.minimum(abs(steps[1:]), abs(steps[:-1])) * (steps[1:] * steps[:-1] < 0)
    return undone.mean() / np.mean(mattes)


def hair_in_window(frame, face):
    whole = Rect(0, 0, frame.width, frame.height)
    return warp(face.mattes.over("hair", whole), face.mattes.to_frame, (SIDE, SIDE))


def score_clips(paths, teachers):
    rows, flickers = [], []
    for path in paths:
        followed, alone = [], []
        for index, (frame, faces) in enumerate(follow_people(islice(read_frames(path), CLIP_FRAMES))):
            for face in (face for face in faces if face.number == 1):
                followed.append(hair_in_window(frame, face))
                alone.append(hair_in_window(frame, with_mattes(frame, face)))
                if index % JUDGED_EVERY == 0:
                    labels = teacher_labels(frame.read(Rect(0, 0, frame.width, frame.height)), face, teachers)
                    rows.append(counts(compared(frame, face, labels)))
        flickers.append([flicker(followed), flicker(alone)])
    report("Clips", rows)
    print("Flicker of the hair: {:.2%}; with each frame taken alone, {:.2%}".format(*np.mean(flickers, 0)))


def time_a_pass(portrait):
    window, seconds = Window.of(portrait.frame, portrait.face), []
    for _ in range(300):
        started = time.process_time()
        encode(window)
        seconds.append(time.process_time() - started)
    print(f"One pass: {1e3 * np.median(seconds):.2f} ms on one core")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the folders faces, videos and teachers")
    parser.add_argument("selfie_model", type=Path, help="from the MediaPipe 0.10.21 wheel")
    parser.add_argument("--photos", type=int, default=400)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    teachers = Teachers(options.data / "teachers" / "hair_segmentation.tflite", options.selfie_model)
    portraits = held_out_portraits(options.data / "faces", options.photos)
    score_photos(portraits, teachers, set(map(person_of, list_photos(options.data / "faces" / "sfhq_t2i"))))
    score_clips(sorted((options.data / "videos").iterdir()), teachers)
    time_a_pass(portraits[0])


if __name__ == "__main__":
    main()
