import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from authoring.packs import renderer, square
from PIL import Image, ImageDraw
from samples import ROOT, changed, run_dmf

from dmf_core import DmfError
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.authoring.pair_files import read_pairs
from dmf_plugins.authoring.pairs import learn_from_pairs
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.collection import largest_face

*PEOPLE, STRANGER = (replace(p, face=largest_face(p.pixels)) for p in varied_portraits(7, 3))


def paint(portrait):
    """A blue cheek, drawn on the mesh without our charts or renderer."""
    picture = Image.fromarray(portrait.pixels)
    ImageDraw.Draw(picture).polygon(
        [tuple(p) for p in portrait.face.mesh[[117, 101, 36, 205, 187], :2]], (20, 60, 220)
    )
    return np.asarray(picture)


def save_pairs(folder, edit):
    for side in ("before", "After"):
        (folder / side).mkdir()
    for n, portrait in enumerate(PEOPLE):
        Image.fromarray(portrait.pixels).save(folder / "before" / f"IMG {n}.png")
        after, exif = (
            Image.fromarray(edit(portrait)).resize((448, 448) if n % 2 else (512, 512)),
            Image.Exif(),
        )
        if n == 0:
            after, exif[0x0112] = after.transpose(Image.Transpose.ROTATE_90), 6
        after.save(folder / "After" / f"img {n}.JPG", quality=85, exif=exif)


def learn(folder):
    notes = []
    quiet = lambda *_: None, notes.append
    taught, chart = learn_from_pairs(read_pairs(folder, *quiet), *quiet)
    return taught.on_photo(STRANGER, Shot()), chart, "\n".join(notes)


def overlap(first, second):
    first, second = (changed(STRANGER.pixels, picture, 25) for picture in (first, second))
    return (first & second).sum() / (first | second).sum()


def test_messy_pairs_teach_paint_and_each_bad_pair_is_named(tmp_path):
    save_pairs(tmp_path, paint)
    before, after = tmp_path / "before", tmp_path / "After"
    (before / ".DS_Store").write_text("stray")
    (after / "notes.txt").write_text("stray")
    for name in ("lonely", "same", "other", "broken", "cropped"):
        shutil.copy(before / "IMG 0.png", before / f"{name}.png")
    shutil.copy(before / "IMG 0.png", after / "same.png")
    shutil.copy(before / "IMG 1.png", after / "other.png")
    (after / "broken.jpg").write_text("not a photo")
    Image.fromarray(PEOPLE[0].pixels[:400]).save(after / "cropped.png")

    drawn, chart, notes = learn(tmp_path)
    assert chart.anchor == "skin"
    assert overlap(drawn, paint(STRANGER)) > 0.75
    assert np.median(drawn[changed(STRANGER.pixels, drawn, 25)], 0) == pytest.approx((20, 60, 220), abs=30)
    for line in (
        "lonely: after/ has no",
        "same: nothing changed",
        "other: the two are not",
        "broken: Cannot",
        "cropped: the photos have",
    ):
        assert line in notes
    assert "img" not in notes


def test_a_prop_beside_the_head_gets_a_panel(tmp_path):
    crown = {
        "file": square(tmp_path / "a.png"),
        "at": "hairline",
        "width": 0.5,
        "offset": [0, -0.6, 0.4],
        "facing": "camera",
    }
    truth = renderer(tmp_path, sticker=[crown])
    save_pairs(tmp_path, lambda portrait: truth.on_photo(portrait, Shot()))
    drawn, chart, _ = learn(tmp_path)
    assert chart.anchor == "billboard"
    assert overlap(drawn, truth.on_photo(STRANGER, Shot())) > 0.8


def test_a_warp_and_a_filter_are_learnt_too(tmp_path):
    (tmp_path / "dim.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n0.8 0.8 0.9")
    truth = renderer(
        tmp_path, warp=[{"at": "mouth", "radius": 0.4, "scale": 1.4}], filter={"file": "dim.cube"}
    )
    save_pairs(tmp_path, lambda portrait: truth.on_photo(portrait, Shot()))
    wanted = truth.on_photo(STRANGER, Shot())
    unwarped = replace(truth, parts=[]).on_photo(STRANGER, Shot())
    drawn = learn(tmp_path)[0]
    assert np.abs(drawn.astype(int) - wanted).mean() < 2
    assert changed(drawn, wanted, 20).sum() < 0.3 * changed(unwarped, wanted, 20).sum()


def test_too_few_pairs_are_refused(tmp_path):
    save_pairs(tmp_path, lambda portrait: portrait.pixels)
    with pytest.raises(DmfError, match="0 usable pairs"):
        learn(tmp_path)


def smoothed(portrait):
    """An edit that depends on each photo's own detail, so that no one layer holds it."""
    face = cv2.fillConvexPoly(
        np.zeros((512, 512), np.uint8), cv2.convexHull(portrait.face.mesh[:, :2].astype(int)), 1
    )
    return np.where(face[..., None], cv2.GaussianBlur(portrait.pixels, (0, 0), 4), portrait.pixels)


@pytest.mark.parametrize("smooth", [False, True])
def test_the_score_is_against_held_out_after_photos(tmp_path, capfd, smooth):
    project = shutil.copytree(ROOT / "examples" / "dmf-effect-whiskers", tmp_path / "project")
    whiskers = CreatorData(project / "assets").renderer
    save_pairs(tmp_path, smoothed if smooth else lambda portrait: whiskers.on_photo(portrait, Shot()))
    out = run_dmf(capfd, "effects", "score", project, "--pairs", tmp_path)[1]
    assert "on 1 held-out after photo" in out and ("failed to learn" in out) == smooth, out
    data = CreatorData(project / "assets", tmp_path)
    assert len({pair.before.person for pair in data.pairs + data.held_out_pairs}) == len(data.pairs) + 1 == 6
