"""The paper's whole recipe on a small model, from `dmf dataset` to `dmf apply`, and its ablation.

python benchmarks/stable_diffusion_small.py FACES_FOLDER CLIP WORK_FOLDER [--share 1]

A stage whose output is in WORK_FOLDER is skipped. Effects are installed in an environment in that folder.
"""

import argparse
import os
import subprocess
import sysconfig
import venv
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from stable_diffusion_stand_in import EFFECTS, make_project, pretrain

from dmf_core import DmfError, Sampling
from dmf_core.cli.app import build_app
from dmf_core.effects.choice import Choice
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.scoring import psnr_inside, try_on
from dmf_plugins.authoring.sheets import head_tile, save_sheet
from dmf_plugins.collection import list_photos, read_portrait
from dmf_plugins.evaluation.files import evaluate
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.stable_diffusion.backbone import StableDiffusionBackbone

BACKBONE = "--backbone", "stable-diffusion"
SIZE, MARGIN, PHOTOS, HELD_OUT, CLIP_SECONDS = 64, 100, 400, 12, 1
TRAINING = "--batch-size", 8, "--decay", "--mixed-precision", "no"
ABLATION = {"with e_T": 0.9, "without e_T": 0.0}


def dmf(*arguments):
    if build_app()([str(argument) for argument in arguments], standalone_mode=False):
        raise SystemExit(f"dmf {arguments[0]} failed")


def train(work, photos, share):
    def steps(count):
        return max(2, round(share * count))

    if not (faces := work / "faces").exists():
        faces.mkdir(parents=True)
        for index, photo in enumerate(photos[: max(20, steps(PHOTOS))]):
            # With a margin, or the crops of tight portraits would show larger faces than `apply` does.
            roomy = np.pad(read_photo(photo), ((MARGIN,), (MARGIN,), (0,)), "edge")
            Image.fromarray(roomy).save(faces / f"{index}.jpg", quality=92)
        for name in EFFECTS:
            make_project(name, work)
    projects = [work / f"dmf-effect-{name}" for name in EFFECTS]
    if not (work / "model").exists():
        dmf("dataset", *projects, "--faces", faces, "--size", SIZE, "-o", work / "data")
        pretrain(work / "data", work / "model", steps(1500), steps(1200))
    if not (work / "image-model").exists():
        options = "--steps", steps(2500), "--learning-rate", 2e-3, "-o", work / "image-model"
        dmf("base", "train", work / "data", *BACKBONE, *TRAINING, *options)
    for project in projects:
        if not (project / "dist").exists():
            options = "--faces", faces, "--size", SIZE, "--steps", steps(400), "--learning-rate", 5e-3
            dmf("effects", "train", project, *BACKBONE, *TRAINING, *options)
            Distribution(project).pack(project / "dist")  # `build` refuses a low score
    return projects


def score_photos(projects, photos, sheet):
    portraits, backbone, tiles = [], StableDiffusionBackbone("cpu"), []
    while len(portraits) < HELD_OUT:
        try:
            portraits.append(read_portrait(photos.pop()))
        except DmfError:
            continue
    print(f"On {HELD_OUT} held-out faces, against the renderer:")
    for project in map(Project, projects):
        renderer = Renderer.of_pack(read_pack(project.assets), project.assets)
        for label, weight in ABLATION.items():
            effect = LoadedEffect(
                Choice(project.effect), backbone, Sampling.preset("paper", text_weight=weight)
            )
            trials = [try_on(portrait, renderer, effect, 0) for portrait in portraits]
            drawn = psnr_inside([trial[1:] for trial in trials])
            print(
                f"  {project.effect.name} {label}: {drawn:.1f} dB inside the effect, "
                f"overlap {np.mean([_overlap(*trial[1:]) for trial in trials]):.2f}"
            )
            shown = [(t.rendered, t) for t in trials[:6]] * bool(weight) + [(t.drawn, t) for t in trials[:6]]
            tiles += [cv2.resize(head_tile(picture, t.portrait.face), (192, 192)) for picture, t in shown]
    save_sheet(tiles, 6, sheet)
    print(f"Rows of {sheet}, for each effect: the renderer, {', '.join(ABLATION)}.")


def _overlap(source, rendered, drawn):
    """Intersection over union of the pixels that each changes by more than 40 levels."""
    first, second = (cv2.absdiff(picture, source).max(2) > 40 for picture in (rendered, drawn))
    return (first & second).sum() / (first | second).sum()


def install_and_apply(work, projects, clip):
    venv.create(work / "env")
    paths = sysconfig.get_paths("venv", {"base": work / "env", "platbase": work / "env"})
    Path(paths["purelib"], "borrowed.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )

    def run(*arguments):
        command = Path(paths["scripts"], "python"), "-c", "from dmf_core.cli import main; main()", *arguments
        subprocess.run([str(part) for part in command], check=True)

    run("effects", "install", *(wheel for project in projects for wheel in project.glob("dist/*.whl")))
    options = *BACKBONE, "--end", CLIP_SECONDS
    for name in EFFECTS:
        for label, weight in ABLATION.items():
            if not (output := work / f"{name}-v{weight}.mp4").exists():
                run("apply", clip, "-e", name, *options, "--text-weight", weight, "-o", output)
            scores = evaluate(clip, output, end=CLIP_SECONDS).overall
            print(f"  {name} {label}: TL-ID {scores.tl_id:.3f}, TG-ID {scores.tg_id:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("faces", "clip", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--share", type=float, default=1, help="of the usual photos and steps")
    options = parser.parse_args()
    work, photos = options.work.resolve(), list_photos(options.faces)
    np.random.default_rng(0).shuffle(photos)
    os.environ.update(DMF_SD_MODEL=str(work / "model"), DMF_SD_IMAGE_MODEL=str(work / "image-model"))
    projects = train(work, photos[: -2 * HELD_OUT], options.share)
    score_photos(projects, photos[-2 * HELD_OUT :], work / "sheet.jpg")
    install_and_apply(work, projects, options.clip)
    print(f"CPU seconds: {sum(os.times()[:4]):.0f}")


if __name__ == "__main__":
    main()
