"""The `front` occluder with the shipped encoder, on the bundled portrait."""

import subprocess
import sys
from functools import cache
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import GLASSES, SHARED, changed, mannequin, needs_shared, photo, quick

from dmf_core import Editor, Settings
from dmf_core.face import Face
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.plugins import named
from dmf_plugins.collection import largest_face
from dmf_plugins.media.reading import read_frames
from dmf_plugins.occlusion.front import Front

WHOLE = Rect(0, 0, 256, 256)


@cache
def face():
    return Face(largest_face(photo()).mesh)


def with_card(top=150, left=132, colour=(40, 90, 170)):
    """The portrait behind a card that comes from below, and where the card is."""
    picture, card = photo(), np.zeros((256, 256), bool)
    card[top:, left : left + 50] = True
    picture[card] = colour
    return picture, card


def with_hand():
    """Four shaded fingers of the face's own colour, over the mouth and one cheek."""
    picture, hand = photo(), np.zeros((256, 256), np.uint8)
    skin = np.median(picture[150:165, 100:112], (0, 1))
    for finger, top in enumerate((176, 164, 160, 168)):
        ends = (84 + 12 * finger, 256), (106 + 12 * finger, top)
        for width, shade in ((13, 0.6), (10, 0.85), (6, 1)):
            cv2.line(picture, *ends, (skin * shade).tolist(), width, cv2.LINE_AA)
        cv2.line(hand, *ends, 1, 13)
    return picture, hand > 0


def hidden(picture, front=None, time=0.0, seen=None):
    found = (front or Front()).find(ArrayFrame(picture, time), [seen or face()])
    return found[1].over(WHOLE) if found else np.zeros((256, 256), np.float32)


def on_face():
    hull = cv2.convexHull(face().mesh[:, :2].astype(np.int32))
    return cv2.fillConvexPoly(np.zeros((256, 256), np.uint8), hull, 1) > 0


def overlap(mask, truth):
    return ((mask > 0.5) & truth)[on_face()].sum() / ((mask > 0.5) | truth)[on_face()].sum()


def noisy(picture, seed):
    return (picture + np.random.default_rng(seed).normal(0, 6, picture.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("scene", [with_card, with_hand])
def test_a_photo_is_hidden_where_the_thing_is(scene):
    picture, thing = scene()
    assert overlap(hidden(picture), thing) > 0.75


@quick
@given(st.floats(0.2, 1.2), st.floats(0, 1), st.floats(-0.5, 0.5))
def test_no_light_makes_holes_in_a_clear_face(exposure, colourfulness, side):
    grey = photo().mean(2, keepdims=True)
    lit = (
        (grey + colourfulness * (photo() - grey)) * exposure * np.exp(side * np.linspace(-2, 2, 256))[:, None]
    )
    assert not hidden(lit.clip(0, 255).astype(np.uint8)).any()


def test_a_thing_beside_the_head_hides_nothing():
    assert not hidden(with_card(top=100, left=190)[0]).any()


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_the_mask_comes_and_goes_on_the_same_frame_as_the_thing(fps):
    front, (picture, card) = Front(), with_card()
    masks = [hidden(p, front, i / fps) for i, p in enumerate([photo(), photo(), picture, picture, photo()])]
    assert not masks[1].any() and overlap(masks[2], card) > 0.75
    assert masks[4][on_face()].mean() < 0.02


def test_the_mask_is_smoothed_under_noise():
    front, pictures = Front(), [noisy(with_hand()[0], seed) for seed in range(10)]
    smoothed = [hidden(picture, front, i / 30) for i, picture in enumerate(pictures)]
    alone = [hidden(picture) for picture in pictures]
    assert np.abs(np.diff(smoothed[3:], axis=0)).sum() < 0.6 * np.abs(np.diff(alone[3:], axis=0)).sum()


def test_a_fresh_face_has_no_past():
    front, later = Front(), with_card(top=155)[0]
    hidden(with_card()[0], front)
    assert (hidden(later, front, 0.03, Face(face().mesh, fresh=True)) == hidden(later)).all()


def test_each_face_has_its_own_mask():
    faces = [Face(face().mesh, 4), Face(face().mesh + np.array([256, 0, 0]), 7)]
    assert list(Front().find(ArrayFrame(np.hstack([photo(), with_card()[0]])), faces)) == [7]


@quick
@given(st.floats(-3.2, 3.2), st.floats(8, 3000), st.integers(-400, 600), st.integers(1, 256))
def test_any_face_in_any_frame_gives_a_valid_mask(roll, scale, x, height):
    front, seen = Front(), mannequin((0, 0, roll), scale, (x, 140))
    for time in (1, 1, 0):
        mask = hidden(with_card()[0][:height], front, time, seen)
        assert ((mask >= 0) & (mask <= 1)).all()


def test_glasses_stay_behind_a_card_and_are_otherwise_the_same():
    picture, card = with_card(top=125)
    plain, behind = (
        Editor(GLASSES, settings=Settings(occluder=n)).apply_image(picture) for n in ("none", "front")
    )
    assert changed(picture, plain, 20)[card].sum() > 100
    assert changed(picture, behind, 20)[card].sum() < 10
    assert changed(picture, behind, 20)[:, :124].sum() > 100 and not changed(plain, behind, 1)[:, :124].any()


def test_it_needs_no_torch():
    code = "import sys, dmf_plugins.occlusion.front; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@needs_shared
@pytest.mark.parametrize(("index", "chin", "brow"), [(40, 0, 0), (120, 1, 0), (190, 1, 0), (280, 0, 0)])
def test_a_real_hand(index, chin, brow):
    frame = next(islice(read_frames(SHARED / "videos" / "pexels_expressions.mp4"), index, None))
    [seen] = named("dmf_trackers", "mesh")().track(frame)
    found, whole = Front().find(frame, [seen]), Rect(0, 0, frame.width, frame.height)
    mask = found[1].over(whole) if found else np.zeros((frame.height, frame.width))
    assert [round(mask[int(y), int(x)]) for x, y, _ in seen.mesh[[202, 334]]] == [chin, brow]
