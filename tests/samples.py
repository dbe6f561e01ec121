"""Faces and effects for tests, all from files in the repository."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from dmf_core.cli import main
from dmf_core.effects.effect import file_sha256, load_effect
from dmf_core.face import head
from dmf_core.frame import warp
from dmf_plugins.authoring.faces import posed
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.look_base import is_look

ROOT = Path(__file__).parents[1]
PORTRAIT = ROOT / "dmf_plugins" / "shared" / "portrait.jpg"
GLASSES = ROOT / "effects" / "black-full-frame-glasses"
FIRE = ROOT / "effects" / "burning-fire"
EFFECTS = sorted(path.parents[1] for path in ROOT.glob("effects/*/*/compact.safetensors"))
ON_COMPACT_1 = [effect for effect in EFFECTS if not is_look(load_effect(effect))]
ONE_STEP_LOOKS = [ROOT / "effects" / name for name in ("hair-colour", "soft-skin")]
SHARED = ROOT.parent / "shared" / "data"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the sample data in ../shared/data")
quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def photo(shift=(0, 0), zoom=1.0):
    """256x256, with a face about 90 pixels wide below the middle, moved by `shift` pixels."""
    corner = np.array([226, 90]) - (128 + np.array(shift)) / zoom
    return warp(read_photo(PORTRAIT), np.column_stack([np.eye(2) / zoom, corner]), (256, 256))


def mannequin(angles=(0, 0, 0), scale=100, centre=(128, 110)):
    return posed(head.POINTS, np.array(angles), scale, centre)


def changed(before, after, levels=0):
    return np.abs(before.astype(int) - after).max(2) > levels


def altered_effect(source, folder, alter):
    """A copy of an effect whose adapter's tensors `alter` has changed, with the hash put right."""
    package = shutil.copytree(next(source.glob("dmf_effect_*")), folder / "package")
    manifest = (package / "effect.toml").read_text()
    for path in package.glob("compact*.safetensors"):
        tensors, old_hash = (
            {name: tensor.clone() for name, tensor in load_file(path).items()},
            file_sha256(path),
        )
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
        alter(tensors)
        save_file(tensors, path, metadata)
        manifest = manifest.replace(old_hash, file_sha256(path))
    (package / "effect.toml").write_text(manifest)
    return package


def run_dmf(capfd, *arguments):
    """The command's exit status, standard output and standard error."""
    capfd.readouterr()
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code, *capfd.readouterr()
