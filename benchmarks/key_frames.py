"""Holds key frames to the model run on every frame, and shows where a frame's processor time goes.

python benchmarks/key_frames.py VIDEO EFFECT... [--frames 150]

It takes that many frames from where the head turns most.
"""

import argparse
import itertools
import os
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from timing import first_frames, header, row

from dmf_core import Editor, Settings
from dmf_core.frame import Rect
from dmf_core.pipeline import LoadedEffect, stages
from dmf_plugins.authoring.scoring import psnr_inside, with_lut
from dmf_plugins.shared.trackers import new_tracker

IN_ORDER = (
    "track",
    "stabilize_faces",
    "segment",
    "cue",
    "draw",
    "stabilize_layers",
    "composite",
    "filter_shots",
)
STAGES = (*IN_ORDER, "network")
SEARCHED = 300  # frames
seconds, calls = Counter(), Counter()


def clocked(stage, function):
    def run(*arguments, **keywords):
        started = time.thread_time()
        result = function(*arguments, **keywords)
        seconds[stage] += time.thread_time() - started
        calls[stage] += 1
        return result

    return run


def clocked_stage(name, stage):
    """A stage's own time is what it takes to give a frame, less its wait for the stage before."""

    def run(states, *arguments):
        fetch = clocked(f"before {name}", partial(next, states, None))
        give = clocked(name, partial(next, stage(iter(fetch, None), *arguments), None))
        return iter(give, None)

    return run


def liveliest(video, count):
    """A function that decodes afresh the run of frames in which the head turns most."""
    tracker, angles = new_tracker("all"), [(0, 0)]
    for frame in first_frames(video, SEARCHED):
        angles.append(faces[0].pose.angles[:2] if (faces := tracker.track(frame)) else angles[-1])
    turns = np.linalg.norm(np.diff(angles[1:], axis=0), axis=1)
    start = int(np.convolve(turns, np.ones(min(count, len(turns))), "valid").argmax())
    return lambda: first_frames(video, start + count)[start:]


def pictures(frames):
    """Of every third frame."""
    return [
        frame.read(Rect(0, 0, frame.width, frame.height)) for frame in itertools.islice(frames, 0, None, 3)
    ]


def psnr_cells(editor, sources, reference, edited):
    """Over all the pictures, and in the worst."""
    backgrounds = (with_lut(source, editor.effects[0].painter.grade) for source in sources)
    trials = list(zip(backgrounds, reference, edited, strict=True))
    return f"{psnr_inside(trials):.1f} dB", f"{min(psnr_inside([trial]) for trial in trials):.1f} dB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("effects", nargs="+")
    parser.add_argument("--frames", type=int, default=150)
    arguments = parser.parse_args()
    os.cpu_count = lambda: 1  # or the time of the network's helper threads would go uncounted
    LoadedEffect.draw_batch = clocked("network", LoadedEffect.draw_batch)
    for name in IN_ORDER:
        setattr(stages, name, clocked_stage(name, getattr(stages, name)))

    frames = liveliest(arguments.video, arguments.frames)
    sources = pictures(frames())
    header("Effect", "Frames drawn", "Against every frame", "Worst frame", *STAGES)
    for effect in arguments.effects:
        plain, quick = (Editor(effect, settings=Settings(every_frame=every)) for every in (True, False))
        reference = pictures(frame for frame, _ in plain.edit(frames()))
        list(quick.edit(frames()[:2]))  # what is done once for each effect
        seconds.clear(), calls.clear()
        edited = pictures(frame for frame, _ in quick.edit(frames()))
        count = calls["track"] - 1  # the last call finds no frame
        cells = [
            quick.label,
            f"{calls['network'] / count:.0%}",
            *psnr_cells(quick, sources, reference, edited),
            *(f"{1000 * (seconds[stage] - seconds['before ' + stage]) / count:.1f}" for stage in STAGES),
        ]
        row(*cells)


if __name__ == "__main__":
    main()
