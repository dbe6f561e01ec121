"""Scores effects on people whom neither the shared model nor an adapter was trained on.

python benchmarks/quality.py FACES_FOLDER EFFECT_FOLDER... [--count 24] [--sheets FOLDER]
"""

import argparse
from pathlib import Path

import numpy as np

from dmf_core import DmfError, Sampling
from dmf_core.drawing import LoadedEffect
from dmf_core.effects.choice import Choice
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.scoring import drawn_on, psnr_inside, try_on
from dmf_plugins.authoring.sheets import head_tile, save_sheet
from dmf_plugins.collection import list_photos, person_of, read_portrait
from dmf_plugins.compact.backbone import CompactBackbone
from dmf_plugins.portraits import Portrait, split_by_person

PAPER_EVERY = 4  # the paper's preset is eighty times the work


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


def score(project, portraits, sheets):
    backbone, renderer = CompactBackbone(), Renderer.of_pack(read_pack(project.assets), project.assets)
    choices = [Choice(project.effect, variant) for variant in renderer.variants or [None]]
    fast, paper = (
        [LoadedEffect(c, backbone, Sampling.preset(name)) for c in choices] for name in ("fast", "paper")
    )
    trials, presets = [], []
    for index, portrait in enumerate(portraits):
        variant, phase = index % len(choices), index / len(portraits)
        trials.append(trial := try_on(portrait, renderer, fast[variant], phase))
        if index % PAPER_EVERY == 0:
            presets.append(
                (trial.background, trial.drawn, drawn_on(portrait, paper[variant], phase * renderer.period))
            )
    if sheets:
        save_sheet(
            [head_tile(t.drawn, t.portrait.face) for t in trials], 4, sheets / f"{project.effect.name}.png"
        )
    return psnr_inside([trial[1:] for trial in trials]), psnr_inside(presets)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path)
    parser.add_argument("effects", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--sheets", type=Path, help="write a contact sheet for each effect here")
    arguments = parser.parse_args()
    portraits = held_out_portraits(arguments.faces, arguments.count)
    for project in map(Project, arguments.effects):
        rendered, presets = score(project, portraits, arguments.sheets)
        print(f"{project.effect.name:26} renderer {rendered:.1f} dB, paper against fast {presets:.1f} dB")


if __name__ == "__main__":
    main()
