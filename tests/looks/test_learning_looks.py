import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import ROOT, changed, quick, run_dmf

from dmf_core import DmfError, Editor
from dmf_core.effects.effect import load_effect
from dmf_core.frame import Rect
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.authoring.pair_alignment import evened, face_area, reframed
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.authoring.reproduction import reproduced, texture_reproduced
from dmf_plugins.authoring.scores import GOOD_SHARE
from dmf_plugins.authoring.scoring import Trial
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.collection import largest_face
from dmf_plugins.looks.charts import CHARTS
from dmf_plugins.looks.training import planning
from dmf_plugins.looks.training.trainer import Edit
from dmf_plugins.mattes.segmenter import with_mattes
from dmf_plugins.publishing.scaffold import create_project

*PEOPLE, STRANGER = (replace(p, face=largest_face(p.pixels)) for p in varied_portraits(6, 3))


def hair_of(portrait):
    return with_mattes(portrait.frame, portrait.face).mattes.over("hair", Rect(0, 0, 512, 512))[..., None]


def dyed(portrait, colour=(0.4, 0.7, 1.4)):
    grey = portrait.pixels.mean(2, keepdims=True)
    return (
        (portrait.pixels + hair_of(portrait) * (grey * colour - portrait.pixels))
        .clip(0, 255)
        .astype(np.uint8)
    )


def retouched(portrait):
    smooth = cv2.bilateralFilter(portrait.pixels, 0, 24, 4)
    return np.where(face_area(portrait.face, smooth.shape)[..., None], smooth, portrait.pixels)


def speckled(portrait, seed=0):
    rng, specks = np.random.default_rng([seed, portrait.pixels.sum()]), np.zeros((512, 512), np.uint8)
    for place in (
        portrait.face.mesh[195, :2] + rng.normal(0, (0.2, 0.07), (120, 2)) * portrait.face.pose.scale
    ):
        cv2.circle(specks, place.astype(int).tolist(), 1, 100, -1, cv2.LINE_AA)
    return (portrait.pixels * (1 - specks[..., None] / 255)).astype(np.uint8)


def painted(portrait):
    cheek = portrait.face.mesh[[117, 101, 36, 205, 187], :2].astype(np.int32)
    return cv2.fillPoly(portrait.pixels.copy(), [cheek], (20, 60, 220))


def save(folder, **edits):
    for side, edit in {"before": lambda portrait: portrait.pixels, **edits}.items():
        (folder / side.replace("_", "-")).mkdir(parents=True)
        for number, portrait in enumerate(PEOPLE):
            Image.fromarray(edit(portrait)).save(
                folder / side.replace("_", "-") / f"{number}.png", compress_level=1
            )
    return folder


@quick
@given(st.floats(-8, 8), st.floats(0.98, 1.04), st.floats(-1, 1), st.floats(0.95, 1.05))
def test_framing_and_tone_are_undone_and_the_edit_stays(shift, zoom, turn, gamma):
    affine = cv2.getRotationMatrix2D((256 + 20 * shift, 256), turn, zoom)
    affine[:, 2] += shift
    after = cv2.warpAffine(painted(STRANGER), affine, (512, 512), flags=cv2.INTER_CUBIC)
    before, after = reframed(STRANGER, (255 * (after / 255) ** gamma).round().astype(np.uint8))
    left = evened(before.pixels, after, before.face).astype(int) - painted(before)
    assert np.median(np.abs(left)) <= 1 and np.mean(np.abs(left) > 12) < 0.01


@pytest.mark.parametrize(
    ("edit", "wanted"), [(dyed, "hair"), (retouched, "face"), (speckled, "marks"), (painted, None)]
)
def test_the_pairs_decide_the_model_and_the_steps(edit, wanted):
    plan = planning.plan_for(Edit([Pair(p, edit(p)) for p in PEOPLE]), lambda *_: None, print)
    assert (
        plan and ("marks" if plan.is_texture else {v: k for k, v in CHARTS.items()}[plan.chart])
    ) == wanted


def test_a_gentle_retouch_is_a_change(tmp_path):
    data = CreatorData(tmp_path, save(tmp_path, after=retouched))
    assert len(data.pairs) == 4 and len(data.held_out_pairs) == 1


def test_a_score_is_the_share_reproduced_and_marks_may_fall_anywhere():
    def trials(wanted, drawn):
        return [Trial(STRANGER, STRANGER.pixels, wanted, drawn)]

    blue, specks = dyed(STRANGER), speckled(STRANGER)
    half = cv2.addWeighted(blue, 0.5, STRANGER.pixels, 0.5, 0)
    assert [reproduced(trials(blue, p)) for p in (blue, half, STRANGER.pixels)] == pytest.approx(
        [1, 0.75, 0], abs=0.02
    )
    blur = (STRANGER.pixels + cv2.GaussianBlur(specks - STRANGER.pixels.astype(float), (0, 0), 6)).round()
    assert (
        texture_reproduced(trials(specks, speckled(STRANGER, 1)))
        > 0.8
        > 0.3
        > texture_reproduced(trials(specks, blur))
    )


def test_a_score_does_not_blame_a_gentle_retouch_for_the_resampling_of_its_after_photo():
    gentle = cv2.addWeighted(retouched(STRANGER), 0.5, STRANGER.pixels, 0.5, 0)
    resampled = cv2.warpAffine(
        gentle, np.array([[1, 0, 0.15], [0, 1, 0.1]]), (512, 512), borderMode=cv2.BORDER_REPLICATE
    )
    right, nothing = (
        reproduced([Trial(STRANGER, STRANGER.pixels, resampled, drawn)])
        for drawn in (gentle, STRANGER.pixels)
    )
    assert right > GOOD_SHARE and nothing == 0


def test_dyes_are_learnt_as_variants_scored_and_built(tmp_path, capfd):
    pairs = save(tmp_path / "pairs", after_blue=dyed, after_red=lambda p: dyed(p, (1.4, 0.4, 0.4)))
    project = create_project("dye", tmp_path)
    status, out, said = run_dmf(capfd, "effects", "train", project, "--pairs", pairs, "--steps", 60)
    assert status == 0 and "a look of the hair" in said and "Score: " in out and "% of the edit" in out, (
        out + said
    )
    manifest = load_effect(project).manifest
    assert (manifest.variants, manifest.adapters["compact"].base) == (("blue", "red"), "image-control-1")
    drawn = Editor(project, "blue").apply_image(STRANGER.pixels)
    assert reproduced([Trial(STRANGER, STRANGER.pixels, dyed(STRANGER), drawn)]) > 0.85
    assert changed(drawn, Editor(project, "red").apply_image(STRANGER.pixels), 30).sum() > 5000
    assert run_dmf(capfd, "effects", "build", project)[0] == 0
    assert "--pairs" in run_dmf(capfd, "effects", "score", project)[2]


def test_a_look_that_does_not_fit_the_pairs_is_said_to_fail(tmp_path, capfd):
    project = shutil.copytree(ROOT / "effects" / "soft-skin", tmp_path / "project")
    assert (
        "failed to learn"
        in run_dmf(capfd, "effects", "score", project, "--pairs", save(tmp_path, after=dyed))[1]
    )
    assert run_dmf(capfd, "effects", "check", project)[0] == 1


def test_a_variant_needs_a_plain_name_and_pairs_of_its_own(tmp_path):
    (save(tmp_path, after_blue=dyed) / "after-red").mkdir()
    with pytest.raises(DmfError, match="0 usable pairs in red"):
        CreatorData(tmp_path, tmp_path)
    (tmp_path / "after-red").rename(tmp_path / "after-r d")
    with pytest.raises(DmfError, match="as after-pink"):
        CreatorData(tmp_path, tmp_path)
