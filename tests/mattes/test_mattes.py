"""The mattes, with the shipped encoder, on the bundled portrait."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import GLASSES, PORTRAIT, SHARED, mannequin, needs_shared, photo, quick, run_dmf

from dmf_core import DmfError, Editor
from dmf_core.face import Face
from dmf_core.frame import ArrayFrame, Rect
from dmf_plugins.collection import largest_face, read_portrait
from dmf_plugins.image_control import encoder
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE, Window
from dmf_plugins.mattes import following
from dmf_plugins.mattes.mattes import Answer, WindowMattes
from dmf_plugins.mattes.people import find_mattes, follow_people
from dmf_plugins.mattes.segmenter import MatteSegmenter, with_mattes

WHOLE = Rect(0, 0, 256, 256)
PLACES = {
    "crown": (0, -0.75, 0.2),
    "cheek": (0.27, 0.28, -0.05),
    "chest": (0, 1.1, 0.3),
    "wall": (1.1, -0.6, 0.3),
}


@cache
def face():
    return Face(largest_face(photo()).mesh)


def at(matte, place, seen=None):
    x, y, _ = (seen or face()).pose.place(np.array(PLACES[place]))
    return matte[int(y), int(x)]


def noisy(picture, seed):
    return (picture + np.random.default_rng(seed).normal(0, 6, picture.shape)).clip(0, 255).astype(np.uint8)


def hair_through(pictures, segmenter=None):
    frames = (ArrayFrame(picture, index / 30) for index, picture in enumerate(pictures))
    return np.array(
        [(segmenter or MatteSegmenter()).segment(f, [face()])[0].mattes.over("hair", WHOLE) for f in frames]
    )


def with_logits(picture, seen, hair, wider=None):
    """Mattes whose hair has the given logits, as a function of the place in the frame."""
    window = Window.of(frame := ArrayFrame(picture), seen)
    x, y = np.tensordot(window.to_frame, [*(np.mgrid[:SIDE, :SIDE][::-1] + 0.5), np.ones((SIDE, SIDE))], 1)
    logits = np.stack([hair(x, y).clip(-6, 6)] * len(MATTES)).astype(np.float32)
    return WindowMattes(frame, window, Answer(window, logits), wider)


@pytest.mark.parametrize(
    ("name", "inside"),
    [("hair", {"crown"}), ("skin", {"cheek"}), ("person", {"crown", "cheek", "chest"})]
    + [(name, set()) for name in ("eyewear", "headwear", "front")],
)
def test_each_matte_is_where_it_belongs(name, inside):
    matte = find_mattes(photo())[1][name]
    assert matte.shape == (256, 256) and {place for place in PLACES if at(matte, place) > 0.5} == inside


@quick
@given(st.floats(0.25, 1.2), st.floats(-0.2, 0.2))
def test_exposure_and_cast_hardly_move_the_hair(exposure, cast):
    lit = (photo() * exposure * np.exp([cast, 0, -cast])).clip(0, 255).astype(np.uint8)
    plain, relit = hair_through([photo(), lit]) > 0.5
    assert (plain & relit).sum() / (plain | relit).sum() > 0.85


def test_sunglasses_are_eyewear_and_no_skin():
    picture, lenses = photo(), np.zeros((256, 256), np.uint8)
    eyes = [face().pose.place(np.array([x, 0.02, -0.12]))[:2].astype(int) for x in (-0.24, 0.24)]
    cv2.line(picture, *eyes, (20, 20, 20), 3, cv2.LINE_AA)
    for eye in eyes:
        cv2.ellipse(picture, eye, (18, 14), 0, 0, 360, (25, 22, 30), -1, cv2.LINE_AA)
        cv2.ellipse(lenses, eye, (15, 11), 0, 0, 360, 1, -1)
    mattes = with_mattes(ArrayFrame(picture), face()).mattes
    assert (
        mattes.over("eyewear", WHOLE)[lenses > 0].mean()
        > 0.9
        > 9 * mattes.over("skin", WHOLE)[lenses > 0].mean()
    )


@quick
@given(st.floats(-5, 5), st.floats(-0.6, 0.6))
def test_an_edge_follows_the_frame_on_a_large_face(miss, slope):
    """One of the encoder's pixels is 11 of the frame's, and its edge is off by up to half of one."""
    y, x = np.mgrid[:400, :400] + 0.5
    dark = x - 200 < slope * (y - 200)
    picture = np.where(dark[..., None], (50, 35, 30), (200, 170, 150)).astype(np.uint8)
    seen = mannequin(scale=600, centre=(200, 200))
    mattes = with_logits(picture, seen, lambda x, y: (200 + miss + slope * (y - 200) - x) / 5)
    assert np.abs(mattes.over("hair", Rect(0, 0, 400, 400)) - dark)[50:-50].sum() / 300 < 1.5  # pixels a row


def test_only_hair_that_leaves_the_window_asks_for_a_wider_one():
    picture, seen, asked = np.full((600, 300, 3), 90, np.uint8), mannequin(scale=80, centre=(150, 150)), []

    class Wide:
        def over(self, name, rect):
            asked.append(name)
            return np.ones((rect.height, rect.width), np.float32)

    whole = Rect(0, 0, 300, 600)
    short = with_logits(picture, seen, lambda x, y: 40 - np.hypot(x - 150, y - 120), Wide).over("hair", whole)
    assert not asked and short[120, 150] == 1 and not short[200:].any()
    long = with_logits(picture, seen, lambda x, y: np.minimum(y - 100, 30 - abs(x - 150)), Wide).over(
        "hair", whole
    )
    assert asked == ["hair"] and long[120:, 150].min() > 0.99


def test_the_hair_holds_still_under_noise():
    pictures = [noisy(photo(), seed) for seed in range(20)]
    followed, alone = hair_through(pictures, MatteSegmenter()), hair_through(pictures)
    assert np.abs(np.diff(followed, axis=0)).sum() < 0.6 * np.abs(np.diff(alone, axis=0)).sum()


def test_the_encoder_rests_while_nothing_changes_and_wakes_at_once(monkeypatch):
    runs = []
    monkeypatch.setattr(
        following, "encode", lambda window: runs.append(window.time) or encoder.encode(window)
    )
    hair_through([*(noisy(photo(), seed) for seed in range(26)), photo(shift=(6, 0))], MatteSegmenter())
    assert len(runs) <= 6 and runs[-1] == 26 / 30


def test_a_bystanders_hair_is_not_this_persons():
    picture = np.hstack([photo()[:, :196], photo()[:, 70:]])
    [(_, faces)] = follow_people([ArrayFrame(picture)])
    first, second = sorted(faces, key=lambda each: each.pose.offset[0])
    hair = first.mattes.over("hair", Rect(0, 0, *picture.shape[1::-1]))
    assert at(hair, "crown", first) > 0.5 > at(hair, "crown", second)


@quick
@given(
    st.floats(-3.2, 3.2),
    st.floats(8, 3000),
    st.integers(-400, 600),
    st.integers(1, 256),
    st.sampled_from(MATTES),
)
def test_any_face_in_any_frame_gives_valid_mattes(roll, scale, x, height, name):
    mattes = with_mattes(ArrayFrame(photo()[:height]), mannequin((0, 0, roll), scale, (x, 140))).mattes
    for matte in (mattes.coarse(name), mattes.over(name, Rect(-9, -9, 300, 300))):
        assert ((matte >= 0) & (matte <= 1)).all()


def test_a_plugins_occluder_gets_the_mattes(monkeypatch):
    seen = []
    monkeypatch.setattr(
        "dmf_plugins.occlusion.front.Front.find",
        lambda _, frame, faces: seen.append(faces[0].mattes.over("hair", WHOLE)) or {},
    )
    Editor(GLASSES).apply_image(photo())
    assert at(seen[0], "crown") > 0.5


def test_python_refuses_what_is_no_picture():
    with pytest.raises(DmfError, match="uint8 RGB"):
        find_mattes(np.zeros((8, 8)))


def test_dmf_faces_draws_them(capfd, tmp_path):
    status, output, _ = run_dmf(capfd, "faces", PORTRAIT, "--mattes", "-o", tmp_path / "mattes.png")
    red, green, blue = np.moveaxis(np.asarray(Image.open(tmp_path / "mattes.png"), int), 2, 0)
    assert not status and "hair magenta" in output
    assert 0.03 < ((red - green > 100) & (blue - green > 60)).mean() < 0.3
    status, _, error = run_dmf(capfd, "faces", PORTRAIT, "--mattes")
    assert status and "-o" in error


@needs_shared
@pytest.mark.parametrize("name", ["sfhq_t2i/hats_r0c7_schnell.jpg", "sfhq_t2i/hats_r1c9_schnell.jpg"])
def test_headwear_is_not_hair(name):
    portrait = read_portrait(SHARED / "faces" / name)
    mattes, whole = (
        with_mattes(portrait.frame, portrait.face).mattes,
        Rect(0, 0, *portrait.pixels.shape[1::-1]),
    )
    assert (
        at(mattes.over("headwear", whole), "crown", portrait.face)
        > 0.5
        > at(mattes.over("hair", whole), "crown", portrait.face)
    )
