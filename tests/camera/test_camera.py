"""Real effects, with the finisher and without."""

from functools import cache

import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from samples import FIRE, GLASSES, ROOT, changed, photo

from dmf_core import Editor, Settings
from dmf_core.frame import ArrayFrame
from dmf_plugins.camera.glow import glow_of

HAT, CREAM = (ROOT / "effects" / name for name in ("white-straw-hat", "creamy-facial-mask"))
COLUMNS = np.arange(256)[:, None]


@cache
def editor(effect, *finishers):
    return Editor(effect, settings=Settings(finishers=finishers))


def without_and_with(effect, picture):
    return editor(effect).apply_image(picture), editor(effect, "camera").apply_image(picture)


def grainy(seed):
    return cv2.convertScaleAbs((photo() + np.random.default_rng(seed).normal(0, 7, (256, 256, 1))).clip(0))


def steepness(picture, where):
    return np.percentile(cv2.morphologyEx(picture[..., 1], cv2.MORPH_GRADIENT, np.ones((3, 3)))[where], 95)


def test_paint_is_soft_in_soft_footage_and_loses_nothing_in_sharp():
    def kept(picture):
        plain, finished = without_and_with(GLASSES, picture)
        assert not changed(picture, finished)[cv2.blur(changed(picture, plain) * 1.0, (15, 15)) < 1e-6].any()
        return steepness(finished, changed(picture, plain, 30)) / steepness(
            plain, changed(picture, plain, 30)
        )

    assert kept(cv2.resize(photo(), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)) > 0.9
    assert kept(cv2.GaussianBlur(photo(), (0, 0), 2)) < 0.5


@pytest.mark.parametrize("effect", [HAT, CREAM])
def test_paint_is_dark_on_the_side_where_the_face_is(effect):
    picture = (photo() * np.interp(COLUMNS, [115, 145], [1, 0.35])).astype(np.uint8)
    plain, finished = without_and_with(effect, picture)
    paint = plain[..., 2] > picture[..., 2] + 40.0
    left, right = (
        finished[paint & side].mean() / plain[paint & side].mean()
        for side in (COLUMNS.T < 115, COLUMNS.T > 145)
    )
    assert left > 0.85 and right < 0.8 * left


def test_back_light_darkens_a_hat_but_not_a_fire():
    picture = (photo() * 0.3).astype(np.uint8)
    picture[:, :30] = picture[:, -30:] = 255

    def kept(effect):
        plain, finished = without_and_with(effect, picture)
        return finished[changed(picture, plain, 60)].mean() / plain[changed(picture, plain, 60)].mean()

    assert kept(HAT) < 0.75 and kept(FIRE) > 0.95


def test_glow_is_told_by_the_adapter_alone():
    assert glow_of(editor(FIRE).effects[0]).min() == 1
    assert not glow_of(editor(GLASSES).effects[0]).any() and not glow_of(editor(CREAM).effects[0]).any()


@pytest.mark.parametrize("mark", ["has_black_level", "matte"])
def test_paint_that_is_made_from_the_footage_is_left_as_it_is(mark, monkeypatch):
    picture = (cv2.GaussianBlur(photo(), (0, 0), 1.5) * 0.5).astype(np.uint8)
    assert changed(*without_and_with(GLASSES, picture), 10).any()
    for painter in editor(GLASSES).effects[0].painter, editor(GLASSES, "camera").effects[0].painter:
        change = ("chart", replace(painter.chart, matte="person")) if mark == "matte" else (mark, True)
        monkeypatch.setattr(painter, *change)
    assert not changed(*without_and_with(GLASSES, picture)).any()


def test_a_resumed_job_gives_paint_the_same_grain():
    def last_frame(*finishers, **options):
        frames = [ArrayFrame(grainy(index), index / 15) for index in range(16)]
        list(editor(CREAM, *finishers).edit(frames, **options))
        return frames[-1].pixels.astype(float)

    plain, whole, resumed = last_frame(), last_frame("camera"), last_frame("camera", draw_from=1)
    inside = cv2.erode(changed(grainy(15), plain, 25).view(np.uint8), np.ones((3, 3))) > 0
    grain, difference = (
        (each - cv2.GaussianBlur(each, (0, 0), 2))[inside].std() for each in (whole - plain, whole - resumed)
    )
    assert grain == pytest.approx(7, rel=0.3) and difference < 1.5
