"""Checks the triggers and the irises against MediaPipe's landmarker and blendshapes.

python benchmarks/reactions.py DATA_FOLDER [--photos 400]

The teacher says yes above one weight and no below another; frames between are not judged.
"""

import argparse
import time
from collections import Counter, defaultdict
from itertools import groupby, islice, pairwise
from pathlib import Path

import cv2
import numpy as np
from expression_teacher import IRISES, Teacher

from dmf_core import Settings
from dmf_core.frame import ArrayFrame
from dmf_core.interfaces import Sighting
from dmf_core.light import NEUTRAL
from dmf_core.plugins import named
from dmf_plugins.media.reading import read_frames
from dmf_plugins.reactions.anchors import PAIRS, on_face
from dmf_plugins.reactions.rig import FaceRig
from dmf_plugins.shared.trackers import new_tracker

NO_AND_YES = {"mouth-open": (0.1, 0.4), "blink": (0.3, 0.6), "smile": (0.2, 0.7), "brows-raised": (0.2, 0.6)}
CLIPS = "grid_*", "intel_smile*", "intel_head*", "intel_two*", "pexels*"
CHATTER_SECONDS = 0.1  # a switch that comes on again sooner than this after going off


class Tally:
    def __init__(self, teacher):
        self._teacher = teacher
        self.counts, self.iris_errors, self.seconds = Counter(), [], Counter()

    def add(self, frames):
        """One clip, or one photo."""
        tracker, followed, states = new_tracker("all"), {}, defaultdict(list)
        for frame in frames:
            for face in tracker.track(frame):
                if face.fresh or face.number not in followed:
                    stabilizers = [named("dmf_stabilizers", name)() for name in Settings.stabilizers]
                    followed[face.number] = stabilizers, FaceRig()
                stabilizers, rig = followed[face.number]
                label, seen = self._teacher.label(frame, face), Sighting(frame, face, NEUTRAL)
                for stabilizer in stabilizers:
                    seen = stabilizer.steady_face(seen)
                for trigger in NO_AND_YES:
                    is_on = self._timed(trigger, rig.is_on, trigger, seen)
                    states[trigger, face.number].append((frame.time, is_on, label.weights[trigger]))
                if label.weights["blink"] < NO_AND_YES["blink"][0]:
                    for name, truth in zip(PAIRS["irises"], label.points[IRISES], strict=True):
                        found = rig.eye(name, seen)
                        guesses = np.array([found.iris, on_face(name, seen.face)[:2]])
                        self.iris_errors.append(np.linalg.norm(guesses - truth, axis=1) / found.radius)
        for (trigger, _), rows in states.items():
            self._judge(trigger, rows)

    def _timed(self, name, function, *arguments):
        started = time.thread_time()
        result = function(*arguments)
        self.seconds[name] += time.thread_time() - started
        self.counts[name] += 1
        return result

    def _judge(self, trigger, rows):
        no, yes = NO_AND_YES[trigger]
        for _, is_on, weight in rows:
            if not no <= weight <= yes:
                self.counts[trigger, weight > yes, is_on] += 1
        runs = [(is_on, next(run)[0]) for is_on, run in groupby(rows, lambda row: row[1])]
        self.counts[trigger, "on"] += sum(is_on for is_on, _ in runs)
        for (_, went_off), (is_on, came_on) in pairwise(runs[1:]):
            self.counts[trigger, "chatter"] += is_on and came_on - went_off < CHATTER_SECONDS

    def show(self, title):
        print(title)
        for trigger in NO_AND_YES:
            hit, missed, false, quiet = (
                self.counts[trigger, t, o] for t in (True, False) for o in (True, False)
            )
            print(
                f"  {trigger}: on for {hit} of {hit + missed} yes, and for {false} of {false + quiet} no; "
                f"{self.counts[trigger, 'on']} onsets, {self.counts[trigger, 'chatter']} of them chatter"
            )
        for name, errors in zip(("iris", "the eye's middle"), np.transpose(self.iris_errors), strict=True):
            print(
                f"  {name}: off by {np.median(errors):.2f} radii, 95% under {np.quantile(errors, 0.95):.2f}"
            )
        for name, seconds in self.seconds.items():
            print(f"  {name}: {1000 * seconds / self.counts[name]:.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", type=int, default=400)
    arguments = parser.parse_args()
    teacher = Teacher(arguments.data / "teachers")
    clips, photos = Tally(teacher), Tally(teacher)
    for pattern in CLIPS:
        for path in sorted((arguments.data / "videos").glob(pattern)):
            clips.add(read_frames(path))
    clips.show("Clips")
    paths = sorted(path for path in arguments.data.glob("faces/*/*") if "profile" not in path.name)
    for path in islice(np.random.default_rng(1).permutation(paths), arguments.photos):
        photos.add([ArrayFrame(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))])
    photos.show("Photos")
