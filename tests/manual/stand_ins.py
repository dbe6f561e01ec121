"""Tiny files under the names that the docs use, made in the current folder."""

import shutil
from pathlib import Path

import numpy as np
import torch
from media.clips import make_video
from PIL import Image
from safetensors.torch import save_file
from samples import GLASSES, PORTRAIT, ROOT, photo

from dmf_core.effects.effect import DISTRIBUTION_PREFIX, load_effect
from dmf_plugins.authoring.project import Project, add_adapter, chart_table
from dmf_plugins.compact import BASE_ID, NAME
from dmf_plugins.media.formats import VIDEO_SUFFIXES
from dmf_plugins.media.photo.formats import PHOTO_SUFFIXES
from dmf_plugins.media.sequence.pattern import Pattern, is_sequence
from dmf_plugins.publishing.registry_writing import update_registry
from dmf_plugins.publishing.scaffold import create_project

TWO_FACES = np.hstack([photo()[:, 48:208]] * 2)


def make_stand_in(name, start=0.0):
    """Nothing is made for a word that names no file. A video lasts until just after `start` seconds."""
    path = Path(name)
    if path.is_absolute() or ".." in path.parts or " " in name or path.exists():
        return
    if len(path.parts) == 2 and path.parts[0] == "effects" and (ROOT / path).is_dir():
        shutil.copytree(ROOT / path, path, ignore=shutil.ignore_patterns(".*"))
    elif name.startswith(DISTRIBUTION_PREFIX) and len(path.parts) == 1:
        _trained_project(name)
    elif path.suffix.lower() in VIDEO_SUFFIXES:
        assert not name.startswith("examples/") or (ROOT / path).is_file()
        path.parent.mkdir(parents=True, exist_ok=True)
        times = sorted({0, 40, round(start * 1000), round(start * 1000) + 40})
        make_video(path, [TWO_FACES] * len(times), times_ms=times)
    elif is_sequence(path):
        for number in (1, 2):
            _save(TWO_FACES, path.with_name(Pattern.of(path).name(number)))
    elif path.name == "frames":
        make_stand_in("frames/%04d.png")
    elif path.suffix.lower() in PHOTO_SUFFIXES:
        _save(TWO_FACES, path)
    elif maker := FOLDERS.get(path.name):
        maker(path)
    elif name.endswith("/"):
        _library(path)


def make_checkout():
    """As much of one as `dmf effects index` reads."""
    make_stand_in(GLASSES.relative_to(ROOT).as_posix())
    update_registry(Path("registry.toml"), Path("effects"))


def _save(pixels, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def _trained_project(name):
    """A new project that has borrowed the glasses' adapter."""
    project, donor = Project(create_project(name)), load_effect(GLASSES)
    keys = {"variants": list(donor.manifest.variants), "chart": chart_table(donor.manifest.chart)}
    weights = donor.intact_adapter_file(NAME)
    with project.changing() as draft:
        add_adapter(draft, NAME, BASE_ID, lambda path: shutil.copyfile(weights, path), keys)
        shutil.copy(donor.preview, draft)
    with project.changing() as draft:  # so that it has an earlier version
        shutil.copy(PORTRAIT, draft / "preview.jpg")


def _library(folder):
    make_stand_in((folder / "clip.mp4").as_posix())


def _photos(folder):
    for index in range(2):
        _save(photo((8 * index, 0)), folder / f"{index}.png")


def _pairs(folder):
    for index in range(3):
        _save(before := photo((8 * index, 0)), folder / "before" / f"{index}.png")
        before[150:166, 95 + 8 * index : 111 + 8 * index] = 0, 0, 255
        _save(before, folder / "after" / f"{index}.png")


def _lora(folder):
    layer = "unet.down_blocks.0.attentions.0.transformer_blocks.0.attn1.to_q"
    weights = {f"{layer}.lora_A.weight": torch.ones(1, 320), f"{layer}.lora_B.weight": torch.ones(320, 1)}
    folder.mkdir()
    save_file(weights, folder / "pytorch_lora_weights.safetensors")


FOLDERS = {"library": _library, "photos": _photos, "pairs": _pairs, "lora-output": _lora}
