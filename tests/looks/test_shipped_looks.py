import shutil

import cv2
import numpy as np
import pytest
import torch
from media.clips import make_video
from samples import GLASSES, ROOT, altered_effect, changed, photo, run_dmf

from dmf_core import DmfError, Editor, Sampling, Settings
from dmf_core.face import OUTLINES
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.light import LUMA
from dmf_plugins.collection import largest_face
from dmf_plugins.looks.painter import LookPainter
from dmf_plugins.mattes.segmenter import with_mattes

HAIR, SKIN, FRECKLES, STUBBLE = (
    ROOT / "effects" / n for n in ("hair-colour", "soft-skin", "freckles", "stubble")
)
PHOTO = cv2.resize(photo(), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
FACE = with_mattes(ArrayFrame(PHOTO), largest_face(PHOTO))
ON_HAIR = FACE.mattes.over("hair", Rect(0, 0, 512, 512))


def change(effect, prompt=None, pixels=PHOTO, sampling=None, **given):
    settings = Settings(sampling or Sampling(**given))
    return Editor(effect, prompt, settings).apply_image(pixels).astype(np.float32) - pixels


def speckle(values):
    return (values - cv2.GaussianBlur(values, (0, 0), 2)).mean(2).ravel()


def inside(*outlines):
    polygons = [FACE.mesh[list(OUTLINES[name]), :2].astype(np.int32) for name in outlines]
    return cv2.fillPoly(np.zeros((512, 512), np.uint8), polygons, 1) > 0


@pytest.mark.parametrize(("colour", "strongest"), [("blue", 2), ("green", 1), ("red", 0)])
def test_a_dye_keeps_to_the_hair_and_keeps_its_shading(colour, strongest):
    dyed = PHOTO + change(HAIR, f"{colour} hair")
    assert not changed(PHOTO, dyed)[ON_HAIR == 0].any()
    before, after = PHOTO[ON_HAIR == 1], dyed[ON_HAIR == 1]
    assert np.sort(after.mean(0))[1] + 15 < after.mean(0)[strongest]
    assert np.corrcoef(before @ LUMA, after @ LUMA)[0, 1] > 0.9


def test_soft_skin_softens_the_skin_alone_and_does_not_lighten_it():
    blotches = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 30, (512, 512, 1)), (0, 0), 2)[..., None]
    blotched = (PHOTO + blotches).clip(0, 255).astype(np.uint8)
    moved, skin = change(SKIN, pixels=blotched), inside("face") & ~inside("lips", "left-eye", "right-eye")

    def removed(where):
        return -(moved * blotches)[where].mean() / blotches.var()

    assert removed(skin) > 0.18 > 0.05 > removed(ON_HAIR == 1)
    assert moved[skin].mean() < 0.5


@pytest.mark.parametrize("effect", [FRECKLES, STUBBLE], ids=lambda path: path.name)
def test_marks_come_from_the_noise_in_several_steps(effect):
    first, again, other = (speckle(change(effect, seed=seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and np.corrcoef(first, other)[0, 1] < 0.4
    assert speckle(change(effect, steps=1)).std() < 0.5 * first.std()


def test_the_papers_settings_draw_marks_too():
    paper = speckle(change(FRECKLES, sampling=Sampling.preset("paper", steps=10, image_guidance=1.5)))
    assert 0.5 < paper.std() / speckle(change(FRECKLES)).std() < 1.5


def test_marks_are_drawn_once_for_a_face(monkeypatch):
    calls, decode = [], LookPainter.decode
    monkeypatch.setattr(LookPainter, "decode", lambda *given: calls.append(1) or decode(*given))
    frames = [(index / 4, photo((2 * index, 0))) for index in range(5)]
    edited = list(Editor(FRECKLES).apply_frames(frames))
    assert len(calls) == 1 and changed(frames[-1][1], edited[-1], 5).sum() > 50


def test_stubble_takes_the_colour_of_the_hair():
    dark = (PHOTO * (1 - 0.75 * ON_HAIR[..., None])).astype(np.uint8)
    assert change(STUBBLE, pixels=dark).sum() < 1.15 * change(STUBBLE).sum() < 0


def test_looks_stack_with_each_other_and_with_a_prop():
    alone = [np.abs(change(effect)).max(2) > 25 for effect in (HAIR, STUBBLE, GLASSES)]
    stacked = np.abs(change([HAIR, STUBBLE, GLASSES])).max(2) > 12
    assert all(stacked[each].mean() > 0.9 for each in alone)


def test_a_dye_does_not_colour_a_prop_that_lies_over_the_hair():
    dog = ROOT / "effects" / "dog-face"
    alone, dyed = (PHOTO + change(effects) for effects in (dog, [dog, f"{HAIR}:colour=blue"]))
    over_hair = changed(PHOTO, alone, 40) & (ON_HAIR > 0.9)
    assert over_hair.sum() > 50 and np.median(np.abs(dyed - alone).max(2)[over_hair]) < 15


@pytest.mark.parametrize(
    ("alter", "reason"),
    [
        (lambda tensors: tensors.pop("footprint"), "missing, such as footprint"),
        (lambda tensors: tensors.update(footprint=torch.ones(4, 4)), "footprint should have the shape"),
        (lambda tensors: tensors["steps"].fill_(999), "from 1 to 50"),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(tmp_path, alter, reason):
    with pytest.raises(DmfError, match=f"freckles does not fit.*{reason}"):
        change(altered_effect(FRECKLES, tmp_path, alter))


def test_the_preview_shows_the_trained_effect_also_on_a_clip(tmp_path, capfd):
    project = shutil.copytree(HAIR, tmp_path / "project", ignore=shutil.ignore_patterns(".*"))
    make_video(tmp_path / "me.mp4", [photo()] * 3)
    status, out, _ = run_dmf(capfd, "effects", "preview", project, "--clip", tmp_path / "me.mp4")
    assert status == 0 and "art" not in out.replace(str(tmp_path), "")
    assert (project / ".training" / "preview.mp4").is_file()
    blue, green, red = cv2.split(cv2.imread(str(project / ".training" / "preview.jpg")).astype(int))
    assert ((red > green + 60) & (blue > green + 25)).sum() > 3000  # the pink one
