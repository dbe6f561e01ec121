"""Blur and grain: measuring them, and giving them to paint."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import mannequin, quick

from dmf_core.compositing import Patch
from dmf_core.face import Face
from dmf_core.frame import ArrayFrame, Rect
from dmf_plugins.authoring.faces import bundled_portrait
from dmf_plugins.camera.blur import blurred
from dmf_plugins.camera.grain import add_grain, measure_grain
from dmf_plugins.camera.optics import Optics
from dmf_plugins.camera.sensor import Sensor
from dmf_plugins.camera.smoothing import Average

FRAME = Rect(0, 0, 400, 400)


def followed(follower, pictures, faces):
    for index, (picture, face) in enumerate(zip(pictures, faces, strict=False)):
        follower.observe(ArrayFrame(picture, index / 30), face)
    return follower


def noisy(pixels, level, seed=0, channels=1):
    noise = np.random.default_rng(seed).normal(0, level, (*pixels.shape[:2], channels))
    return (pixels + noise).round().clip(0, 255).astype(np.uint8)


def square(left=150, top=150, side=100):
    values = np.full((side, side, 4), (128, 128, 128, 255), np.uint8)
    return Patch(Rect(left, top, left + side, top + side), values)


@pytest.mark.parametrize("brightness", [1, 0.35])
@pytest.mark.parametrize("sigma", [1, 2, 3.5])
def test_added_blur_is_found_in_spite_of_noise_and_darkness(sigma, brightness):
    portrait = bundled_portrait()
    soft = noisy(cv2.GaussianBlur(portrait.pixels, (0, 0), sigma) * brightness, 2)
    after, before = (followed(Optics(), [each], [portrait.face]).variance for each in (soft, portrait.pixels))
    assert (after - before) ** 0.5 == pytest.approx(sigma, rel=0.25)


@pytest.mark.parametrize("length", [1, 13])
def test_the_shutter_is_found_from_the_streaks_of_a_moving_head(length):
    portrait, step = bundled_portrait(), 20
    streaked = cv2.blur(portrait.pixels, (length, 1))
    shifts = [step * (abs((index + 2) % 10 - 5) - 2) for index in range(42)]  # turns between measurements
    faces = [Face(portrait.face.mesh + np.array([-shift, 0, 0])) for shift in shifts]
    optics = followed(Optics(), [np.roll(streaked, -shift, 1) for shift in shifts], faces)
    assert optics.streak(*faces[-1].pose.offset[:2]) == pytest.approx((length, 0), abs=3)


def test_a_head_at_rest_or_after_a_gap_has_no_streak():
    optics, picture = Optics(), np.zeros((256, 256, 3), np.uint8)
    for time, x in (0, 100), (0.03, 100), (5, 160):
        optics.observe(ArrayFrame(picture, time), mannequin(centre=(x, 110)))
        assert optics.streak(100, 100) == pytest.approx((0, 0), abs=1e-6)


@quick
@given(st.floats(0, 60), st.floats(-30, 30), st.floats(-30, 30))
def test_blur_keeps_paint_in_place_and_spreads_it_as_asked(variance, x, y):
    def moments(patch):
        weights = patch.values[..., 3].ravel().astype(float)
        points = np.indices(patch.values.shape[:2])[::-1].reshape(2, -1)
        return (
            weights.sum(),
            points @ weights / weights.sum() + patch.rect[:2],
            np.cov(points, aweights=weights),
        )

    patch = blurred(square(), variance, (x, y), FRAME)
    (mass, middle, spread), before = moments(patch), moments(square())
    assert (
        patch.values.shape[:2] == (patch.rect.height, patch.rect.width) and patch.values[..., 3].max() == 255
    )
    assert mass == pytest.approx(before[0], rel=0.01) and middle == pytest.approx(before[1], abs=0.05)
    wanted = variance * np.eye(2) + np.outer((x, y), (x, y)) / 12
    assert spread - before[2] == pytest.approx(wanted, abs=1 + 0.2 * wanted.max())


@quick
@given(st.floats(0, 30), st.integers(128, 255), st.integers(1, 40))
def test_a_blank_tint_stays_blank_and_within_the_frame(variance, blank, side):
    tint = Patch(Rect(0, 0, side, side), np.full((side, side, 4), blank, np.uint8), blank)
    patch = blurred(tint, variance, (5, 0), Rect(0, 0, 42, 42))
    assert (patch.values == blank).all() and patch.rect == patch.rect.within(42, 42)


@pytest.mark.parametrize("grain", [[[16, 0], [0, 0]], [[0, 0], [25, 0]], [[9, 30], [9, 0]]])
def test_grain_that_is_given_is_measured_again_in_level_size_and_colour(grain):
    add_grain(paint := square(side=200), np.array(grain, float), 1.0)
    assert np.sqrt(measure_grain(paint.values[..., :3])) == pytest.approx(np.sqrt(grain), abs=0.9)


def test_grain_is_found_on_a_face_but_texture_that_holds_still_is_not_grain():
    portrait = bundled_portrait()

    def level(*seeds):
        pictures = [noisy(portrait.pixels, 6, seed) for seed in seeds]
        return followed(Sensor(), pictures, [portrait.face] * len(seeds)).grain(9)[:, 0].sum() ** 0.5

    assert level(0) == pytest.approx(6, rel=0.15) and level(*range(40)) == pytest.approx(6, rel=0.15)
    assert level(*[0] * 40) < 1


@quick
@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 150), st.floats(-10, 1e5))
def test_grain_depends_on_time_and_place_alone_and_leaves_clear_pixels(left, top, side, time):
    whole, part, later = square(0, 0, 450), square(left, top, side), square(0, 0, 450)
    whole.values[:, 0] = part.values[:, 0] = 0
    for paint, when in (whole, time), (part, time), (later, time + 0.02):
        add_grain(paint, np.full((2, 2), 9.0), when)
    assert (whole.values[part.rect.slices][:, 1:] == part.values[:, 1:]).all()
    assert not part.values[:, 0].any() and (whole.values[:, 1:, 3] == 255).all()
    assert (whole.values != later.values).mean() > 0.5


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_an_average_follows_a_change_without_a_jump_at_any_frame_rate(fps):
    average, shown = Average(0.4, 0), []
    for index in range(3 * fps):
        if index % (fps // 3) == 0:
            average.add(index / fps, index >= fps)
        shown.append(float(average.at(index / fps)))
    assert (
        shown[fps - 1] == 0
        and shown[-1] > 0.97
        and 0 <= np.diff(shown).min() <= np.diff(shown).max() < 6 / fps
    )
