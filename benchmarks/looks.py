"""Trains looks from messy pairs as `dmf effects train` does, and measures them on other people and on clips.

python benchmarks/looks.py ../shared/data WORK_FOLDER [hair skin freckles stubble] [--pairs 10] [--minutes 4]

A project that WORK_FOLDER already holds is measured without training.
"""

import argparse
import itertools
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from look_samples import EDITS, TEXTURES, edited, frames_of, groups, measured, write_pairs

from dmf_core import Editor, Sampling, Settings
from dmf_core.charts import place_chart
from dmf_core.effects.effect import load_effect
from dmf_core.frame import ArrayFrame, Rect, remap
from dmf_plugins.authoring.training import train_effect
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.collection import largest_face
from dmf_plugins.mattes.segmenter import with_mattes
from dmf_plugins.publishing.scaffold import create_project

CLIP, FRAMES = "pexels_expressions.mp4", 8


def trained(options, name):
    folder = options.work / f"{options.pairs}-pairs-{options.steps or options.minutes}"
    if not (project := folder / f"dmf-effect-{name}").exists():
        create_project(name, folder)
    if not load_effect(project).manifest.adapters:
        pairs = write_pairs(options.data, name, options.pairs, options.work / f"{name}-{options.pairs}")
        started, budget = time.process_time(), Budget(options.minutes, options.steps)
        report = train_effect(project, budget, pairs=pairs, notify=print)
        print(*report.lines()[:2], f"{(time.process_time() - started) / 60:.1f} minutes of CPU in all.")
    return project


def likeness(chart, befores, afters):
    """The mean correlation of the marks, seen on the skin, between each picture and the next."""
    seen = []
    for before, after in zip(befores, afters, strict=True):
        tint = ((after - before.astype(np.float32)) / (before + 10.0)).mean(2).astype(np.float32)
        tint = remap(tint, place_chart(chart, largest_face(before)).frame_points())
        seen.append((tint - cv2.GaussianBlur(tint, (0, 0), 6)).ravel())
    return np.mean([np.corrcoef(first, second)[0, 1] for first, second in itertools.pairwise(seen)])


def seeds(data, project):
    def editor(seed):
        return Editor(project, settings=Settings(Sampling(seed=seed)))

    chart, frames = (
        load_effect(project).manifest.chart,
        list(itertools.islice(frames_of(data / "videos" / CLIP), FRAMES)),
    )
    fixed = list(editor(0).apply_frames((index / 24, frame) for index, frame in enumerate(frames)))
    fresh = [editor(seed).apply_image(frame) for seed, frame in enumerate(frames)]
    print(f"  consecutive frames' marks correlate by {likeness(chart, frames, fixed):.2f} with a fixed seed")
    print(f"  and by {likeness(chart, frames, fresh):.2f} with a fresh one on every frame")


def through_our_matte(subject):
    """The true dye, with dmf's hair matte in place of the teacher's: about the best that a look can do."""
    frame, ours = ArrayFrame(subject.photo), replace(subject)
    ours.hair = with_mattes(frame, subject.face).mattes.over("hair", Rect(0, 0, frame.width, frame.height))
    return edited(ours, EDITS["hair"])


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("edits", nargs="*", default=list(EDITS))
    parser.add_argument("--pairs", type=int, default=10)
    parser.add_argument("--minutes", type=float, default=4)
    parser.add_argument("--steps", type=int)
    return parser.parse_args()


def main():
    options = arguments(__doc__)
    for name in options.edits:
        print(name)
        editor = Editor(project := trained(options, name))
        pictures = {}

        def draw(subject, editor=editor, pictures=pictures):
            if id(subject) not in pictures:
                pictures[id(subject)] = editor.apply_image(subject.photo, allow_no_face=True)
            return pictures[id(subject)]

        for group, tests in groups(options.data, name).items():
            print(f"  {group} ({len(tests)}): {measured(name, tests, draw)}")
            if name == "hair" and group in ("photos", "clips"):
                print(f"    the true dye through our matte: {measured(name, tests, through_our_matte)}")
        if name in TEXTURES:
            seeds(options.data, project)


if __name__ == "__main__":
    main()
