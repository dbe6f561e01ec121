"""Scores effects on people whom neither the shared model nor an adapter was trained on.

python benchmarks/quality.py FACES_FOLDER EFFECT_FOLDER... [--count 18] [--sheets FOLDER]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from dmf_core import DmfError, Sampling
from dmf_core.effects.choice import Choice
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.scoring import CHANGED_LEVELS, drawn_on, psnr_inside, try_on
from dmf_plugins.authoring.sheets import head_tile, save_sheet
from dmf_plugins.collection import list_photos, person_of, read_portrait
from dmf_plugins.compact.backbone import CompactBackbone
from dmf_plugins.shared.portraits import Portrait, split_by_person

SAMPLES = 16  # paths for each quarter of a pixel
PAPER_EVERY = 6  # the paper's preset is eighty times the work
TONES = {"Dark": (0, 42), "Medium": (42, 62), "Light": (62, 101)}  # CIE L* of the skin in the photo
STEEPEST_YAW = np.radians(45)


def tone_of(portrait):
    lightness = cv2.cvtColor(np.float32(portrait.skin)[None, None], cv2.COLOR_RGB2Lab)[0, 0, 0]
    return next(name for name, (low, high) in TONES.items() if low <= lightness < high)


def held_out_portraits(folder, count):
    _, held_out = split_by_person([Portrait(person_of(path), path, None) for path in list_photos(folder)])
    portraits = []
    for index in np.random.default_rng(0).permutation(len(held_out)):
        try:
            portraits.append(read_portrait(held_out[index].pixels))
        except DmfError:
            continue
        if len(portraits) == count:
            break
    return portraits


def as_many_of_each_tone(folder, count):
    usable = [p for p in held_out_portraits(folder, 5 * count) if abs(p.face.pose.yaw) <= STEEPEST_YAW]
    groups = ([portrait for portrait in usable if tone_of(portrait) == tone] for tone in TONES)
    return [portrait for group in groups for portrait in group[: count // len(TONES)]]


def sharpness(trials):
    """The drawn pictures' gradient over the rendered ones', inside the effect."""
    totals = np.zeros(2)
    for _, background, *pictures in trials:
        inside = np.abs(pictures[0].astype(int) - background).max(2) > CHANGED_LEVELS
        greys = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32) for picture in pictures)
        totals += [np.square(np.gradient(grey)).sum(0)[inside].sum() for grey in greys]
    return np.sqrt(totals[1] / totals[0])


def score(project, portraits, sheets):
    backbone, renderer = CompactBackbone(), Renderer.of_pack(read_pack(project.assets), project.assets)
    choices = [Choice(project.effect, variant) for variant in renderer.variants or [None]]
    fast, paper = (
        [LoadedEffect(c, backbone, Sampling.preset(name)) for c in choices] for name in ("fast", "paper")
    )
    trials, presets = [], []
    for index, portrait in enumerate(portraits):
        variant, phase = index % len(choices), index / len(portraits)
        trials.append(trial := try_on(portrait, renderer, fast[variant], phase, SAMPLES))
        if index % PAPER_EVERY == 0:
            presets.append(
                (trial.background, trial.drawn, drawn_on(portrait, paper[variant], phase * renderer.period))
            )
    if sheets:
        save_sheet(
            [head_tile(t.drawn, t.portrait.face) for t in trials], 4, sheets / f"{project.effect.name}.png"
        )
    groups = [trials, *([t for t in trials if tone_of(t.portrait) == tone] for tone in TONES)]
    scores = [f"{psnr_inside([trial[1:] for trial in group]):.1f}" if group else "" for group in groups]
    return [*scores, f"{sharpness(trials):.2f}", f"{psnr_inside(presets):.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path)
    parser.add_argument("effects", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=18)
    parser.add_argument("--sheets", type=Path, help="write a contact sheet for each effect here")
    arguments = parser.parse_args()
    portraits = as_many_of_each_tone(arguments.faces, arguments.count)
    print(f"| Effect | All | {' | '.join(TONES)} | Sharpness | `paper` against `fast` |")
    print("|---" * (4 + len(TONES)) + "|")
    for project in map(Project, arguments.effects):
        cells = [project.effect.name, *score(project, portraits, arguments.sheets)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
