"""Checks the finishers `fit` and `holdout` against the teachers' mattes, and their cost; prints Markdown.

python benchmarks/seating.py DATA_FOLDER SELFIE_MODEL [photos] [clips] [steady] [cost] [--count 60]

Figures in brackets are with `--finish none`.
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from functools import cache
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from clips import SAMPLE, make_clip
from consistency import trial_photo
from quality import TONES, as_many_of_each_tone, tone_of

from dmf_core import Editor, Settings
from dmf_core.compositing.compositor import blend
from dmf_core.face import head
from dmf_core.frame import ArrayFrame, Rect, pixel_centres
from dmf_core.light import TRUE_BLACK
from dmf_plugins.evaluation.trials import shimmer
from dmf_plugins.media.reading import read_frames
from dmf_plugins.seating.fit import Fit
from dmf_plugins.seating.holdout import Holdout
from dmf_plugins.shared.portraits import Portrait

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "scripts" / "image_control"))

from photos import teacher_labels  # noqa: E402
from teachers import Teachers  # noqa: E402

HAT, CREAM, WARP = "white-straw-hat", "creamy-facial-mask", "fat-face"
TIMED = (HAT, CREAM, WARP, "black-full-frame-glasses", "man-beard", "green-bow")
MEASURES = (
    "Hair on the face under cream",
    "The same above the cheeks, so without beards",
    "Hair beside the eyes under the hat",
    "Hair that the back of the brim would cover",
    "Hair that shows above the brim",
    "Background lines that a warp bends",
)
CLIP_FRAMES, CLIP_STEP = 21, 10
BESIDE_EYES, ABOVE_BRIM = 0.15, -0.6  # face widths from the eyes
LINES_APART, TEACHERS_ERROR = 0.08, 0.02  # face widths


@cache
def editor_of(effect, finished=True):
    settings = Settings(faces="largest") if finished else Settings(faces="largest", finishers=())
    return Editor(ROOT / "effects" / effect, settings=settings)


def elements_of(editor, pictures):
    """For each (seconds, picture), the face and the element that are to be blended, or None."""
    blended = {}
    with patch(
        "dmf_core.pipeline.composite.blend", lambda frame, *rest: blended.update({frame.time: rest[:2]})
    ):
        list(editor.edit(ArrayFrame(pixels, seconds) for seconds, pixels in pictures))
    return [blended.get(seconds) for seconds, _ in pictures]


def shown_on(grey, face, element):
    frame = ArrayFrame(cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2RGB))
    blend(frame, face, element, TRUE_BLACK)
    return frame.pixels[..., 1].astype(int)


def covered_by(face, element, shape):
    """Where the footage is over half replaced. A shadow does not count."""
    black, white = (shown_on(np.full(shape, level), face, element._replace(tint=None)) for level in (0, 255))
    return white - black < 128


def back_of_brim(hat, places, face):
    """On a head that looks up, it is what lies below the line between the hat's two ends."""
    if face.pose.pitch > 0 or not hat.any():
        return np.zeros_like(hat)
    ends = places[hat][[places[hat][:, 0].argmin(), places[hat][:, 0].argmax()]]
    return hat & (places[..., 1] > np.interp(places[..., 0], *ends.T))


def counts(labels, face, elements, plain):
    """For each of `MEASURES`, the pixels at fault and all that could be."""
    hair, person, shape = labels["hair"] > 0.5, labels["person"], labels["hair"].shape
    centres = pixel_centres(Rect(0, 0, *shape[::-1]))
    places = (centres - face.pose.offset[:2]) @ np.linalg.inv(face.pose.screen_axes).T
    height = places[..., 1]
    oval = cv2.fillPoly(np.zeros(shape, np.uint8), [face.mesh[head.OVAL, :2].astype(np.int32)], 1) > 0
    cream, hat = (covered_by(face, elements[name], shape) for name in (CREAM, HAT))

    lines = (centres // 2 % round(LINES_APART * face.pose.scale / 2) == 0).any(2) * 255
    bent = abs(shown_on(lines, face, elements[WARP]) - lines) > 64
    margin = np.ones((2 * round(TEACHERS_ERROR * face.pose.scale) + 1,) * 2, np.uint8)
    moved_person = shown_on(255 * np.maximum(person, labels["hair"]), face, plain[WARP]) > 127
    behind = cv2.dilate(moved_person.view(np.uint8), margin) == 0
    near = np.linalg.norm(centres - face.mesh[head.OVAL, :2].mean(0), axis=2) < face.pose.scale
    pairs = (
        (cream, hair & oval),
        (cream, hair & oval & (height < BESIDE_EYES)),
        (hat, hair & ~oval & (abs(height) < BESIDE_EYES)),
        (hat, hair & ~oval & back_of_brim(covered_by(face, plain[HAT], shape), places, face)),
        (~hat, hair & (height < ABOVE_BRIM)),
        (bent, behind & near & (lines > 0)),
    )
    return [
        ((fault & area).sum() / face.pose.scale**2, area.sum() / face.pose.scale**2) for fault, area in pairs
    ]


def trials_of(pictures, step, teachers):
    """For every `step`th picture, its tone and its counts with the finishers and without."""
    names, ways = (HAT, CREAM, WARP), (True, False)
    drawn = {(name, way): elements_of(editor_of(name, way), pictures) for name in names for way in ways}
    for index in range(0, len(pictures), step):
        if all(each[index] for each in drawn.values()):
            pixels, face = pictures[index][1], drawn[WARP, False][index][0]
            labels = teacher_labels(pixels, face, teachers)
            finished, plain = ({name: drawn[name, way][index][1] for name in names} for way in ways)
            yield (
                tone_of(Portrait("", pixels, face)),
                [counts(labels, face, each, plain) for each in (finished, plain)],
            )


def print_shares(trials):
    groups = {"All": [each for _, each in trials]}
    groups |= {name: group for name in TONES if (group := [each for tone, each in trials if tone == name])}
    print("| |", " | ".join(f"{name} ({len(group)})" for name, group in groups.items()), "|")
    print("|---" * (len(groups) + 1) + "|")
    totals = [np.sum(group, 0) for group in groups.values()]
    for row, measure in enumerate(MEASURES):
        pairs = (total[:, row].T for total in totals)
        cells = ("{:.1%} ({:.1%})".format(*fault / area) if area.all() else "" for fault, area in pairs)
        print(f"| {measure} |", " | ".join(cells), "|")


def teachers_of(arguments):
    return Teachers(arguments.data / "teachers" / "hair_segmentation.tflite", arguments.selfie_model)


def photos(arguments):
    teachers, portraits = (
        teachers_of(arguments),
        as_many_of_each_tone(arguments.data / "faces", arguments.count),
    )
    print_shares([trial for each in portraits for trial in trials_of([(0.0, each.pixels)], 1, teachers)])


def clips(arguments):
    teachers, trials = teachers_of(arguments), []
    for path in sorted((arguments.data / "videos").iterdir()):
        frames = islice(read_frames(path), CLIP_FRAMES)
        trials += trials_of(
            [(f.time, f.read(Rect(0, 0, f.width, f.height))) for f in frames], CLIP_STEP, teachers
        )
    print_shares(trials)


def steady(arguments):
    """The hat's size over each clip, and shimmer as in docs/consistency.md."""
    fit, sizes = Fit.fit, defaultdict(list)

    def noted(finisher, sighting, *rest):
        atlas = fit(finisher, sighting, *rest)
        sizes[finisher].append(atlas.paint.face.pose.scale / sighting.face.pose.scale)
        return atlas

    print("| Clip | Size of the hat | Largest step between frames |\n" + "|---" * 3 + "|")
    for path in sorted((arguments.data / "videos").iterdir()):
        sizes.clear()
        with patch.object(Fit, "fit", noted):
            sum(1 for _ in editor_of(HAT).edit(islice(read_frames(path), 60)))
        size = max(sizes.values(), key=len)
        print(f"| {path.name} | {min(size):.3f} to {max(size):.3f} | {abs(np.diff(size)).max():.2%} |")
    print("\n| Effect | Shimmer, levels |\n|---|---|")
    for effect in TIMED:
        both = (shimmer(editor_of(effect, way), trial_photo()) for way in (True, False))
        print("| {} | {:.2f} ({:.2f}) |".format(effect, *both))


def cost(arguments):
    """In one thread's milliseconds for each frame, without the first. Refining the mattes is included."""
    spent = defaultdict(float)

    def timed(method):
        def call(finisher, sighting, *rest):
            started = time.thread_time()
            result = method(finisher, sighting, *rest)
            spent[sighting.frame.time] += time.thread_time() - started
            return result

        return call

    print("| Clip at 720p |", " | ".join(TIMED), "|\n" + "|---" * (len(TIMED) + 1) + "|")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as patches:
        for finisher, name in ((Fit, "fit"), (Fit, "finish"), (Holdout, "finish")):
            patches.enter_context(patch.object(finisher, name, timed(getattr(finisher, name))))
        for source in (SAMPLE, arguments.data / "videos" / "pexels_expressions.mp4"):
            make_clip(source, (1280, 720), 60, clip := Path(folder, source.name))
            cells = []
            for effect in TIMED:
                spent.clear()
                sum(1 for _ in editor_of(effect).edit(read_frames(clip)))
                cells.append(f"{1000 * np.mean(list(spent.values())[1:]):.2f}")
            print(f"| {source.name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    parts = {"photos": photos, "clips": clips, "steady": steady, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("selfie_model", type=Path, help="MediaPipe's selfie_segmentation.tflite")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--count", type=int, default=60, help="of photos")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for part in arguments.parts:
        parts[part](arguments)
        print(flush=True)
