"""Prints the tables of docs/consistency.md.

python benchmarks/consistency.py VIDEOS_FOLDER EFFECT_FOLDER... [--frames 64] [--jobs 2] [--parts ...]

The first effect is the one for the table of clips, the ablation, the control and the trials.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import torch
from consistency_control import against_renderer

from dmf_core import Editor, OutputOptions, Settings
from dmf_core.frame import warp
from dmf_plugins.evaluation import trials
from dmf_plugins.evaluation.comparison import compare
from dmf_plugins.evaluation.identity import mean_of
from dmf_plugins.evaluation.reference import references
from dmf_plugins.media.formats import VIDEO_SUFFIXES
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.media.reading import read_frames
from dmf_plugins.media.timeline import Span
from dmf_plugins.media.video.reader import VideoSource
from dmf_plugins.recognition.embedders import dlib_embedder

PORTRAIT = Path(__file__).parents[1] / "dmf_plugins" / "shared" / "portrait.jpg"
PARTS = ("effects", "ablation", "control", "trials")
BOTH = Settings().stabilizers
CHAINS = {"none": (), "flow": ("flow",), "lowpass": ("lowpass",), "flow,lowpass": BOTH}
COLUMNS = {
    "tl_id": ("TL-ID", ".4f"),
    "tg_id": ("TG-ID", ".4f"),
    "identity": ("Identity", ".3f"),
    "edited_share": ("Edited", ".0%"),
    "sharpness": ("Sharpness", ".2f"),
    "warp_error": ("Warping error", ".2f"),
    "effect_warp_error": ("In the effect", ".2f"),
}


@cache
def editor_for(effect, stabilizers=BOTH, strength=1.0, occluder=Settings.occluder):
    return Editor(effect, settings=Settings(stabilizers=stabilizers, strength=strength, occluder=occluder))


def middle(clip, count):
    times = [frame.time for frame in read_frames(clip)]
    first = max(len(times) - count, 0) // 2
    return OutputOptions(True, start=times[first], end=(*times, None)[min(first + count, len(times))])


def score_clip(clip, edits, frames, control):
    """The source is tracked and embedded once, for all its edits."""
    options, scores = middle(clip, frames), {}
    video = VideoSource(clip, Span.of(options))
    sources = list(references(video.frames(), dlib_embedder()))
    with tempfile.TemporaryDirectory() as folder:
        for edit in edits:
            output = editor_for(*edit).apply_file(clip, Path(folder, "edit.mp4"), options).output
            scores[edit] = compare(zip(sources, read_frames(output), strict=True), dlib_embedder()).overall
    if control:  # the renderer knows nothing of hands
        scores |= against_renderer(video, sources, editor_for(control, occluder="none"), control)
    return scores


def trial_photo():
    """The bundled portrait, enlarged to a face about 140 pixels wide."""
    return warp(read_photo(PORTRAIT), np.array([[1 / 1.5, 0, 40], [0, 1 / 1.5, 0]]), (560, 360))


def run_trials(effect, chain):
    editor, photo = editor_for(effect, CHAINS[chain]), trial_photo()
    slips = [f"{trials.slip(editor, photo, 1.6, fps):.2%}" for fps in (12, 30, 60)]
    return [f"`{chain}`", f"{trials.shimmer(editor, photo):.2f}", *slips]


def print_table(header, rows):
    print("\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), end="\n\n")


def print_scores(title, rows):
    """Each row has the scores of some clips, and shows their mean and the two that are farthest from 1."""

    def cells(scores):
        values = {field: np.array([getattr(one, field) for one in scores], float) for field in COLUMNS}
        texts = {field: format(mean_of(values[field]), form) for field, (_, form) in COLUMNS.items()}
        for field in ("tl_id", "tg_id") if len(scores) > 1 else ():
            texts[field] += f" ({max(values[field], key=lambda value: abs(value - 1)):.4f})"
        return [text.replace("nan", "-") for text in texts.values()]

    header = [title, *(label for label, _ in COLUMNS.values())]
    print_table(header, [[name, *cells(scores)] for name, scores in rows.items()])


def one_thread():
    cv2.setNumThreads(1)
    torch.set_num_threads(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path)
    parser.add_argument("effects", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=64, help="from the middle of each clip")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    first, parts = arguments.effects[0], arguments.parts
    clips = sorted(path for path in arguments.videos.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES)
    effects = {effect.name: (effect, BOTH) for effect in dict.fromkeys(arguments.effects)}
    tables = {
        "effects": ("Effect", effects | {"No effect, encoded again": (first, BOTH, 0.0)}),
        "ablation": ("Stabilizers", {f"`{name}`": (first, chain) for name, chain in CHAINS.items()}),
    }
    edits = list(dict.fromkeys(edit for part in tables if part in parts for edit in tables[part][1].values()))
    tables["control"] = "Drawn by", {name: name for name in ("The renderer", "The model")}
    control = first if "control" in parts else None
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn"), one_thread) as pool:
        score = partial(score_clip, edits=edits, frames=arguments.frames, control=control)
        scoring = pool.map(score, clips if edits or control else [])
        tried = pool.map(partial(run_trials, first), CHAINS if "trials" in parts else [])
        results, trial_rows = list(scoring), list(tried)
    if edits:
        print_scores(
            "Clip", {clip.name: [own[first, BOTH]] for clip, own in zip(clips, results, strict=True)}
        )
    for title, rows in (tables[part] for part in tables if part in parts):
        print_scores(title, {name: [own[key] for own in results] for name, key in rows.items()})
    if trial_rows:
        print_table(["Stabilizers", "Shimmer, levels", "Slip at 12 fps", "30 fps", "60 fps"], trial_rows)


if __name__ == "__main__":
    main()
