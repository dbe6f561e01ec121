"""Hats, and props that rest on the hair."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT, changed, quick
from seating.sitters import (
    FACE,
    HAIR,
    RED,
    WALL,
    Shapes,
    Toy,
    X,
    Y,
    chart_of,
    head_of,
    is_colour,
    painted,
    seated,
)

from dmf_core import Editor
from dmf_core.charts import blank_source
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Pose
from dmf_core.frame import ArrayFrame
from dmf_core.interfaces import View
from dmf_core.light import NEUTRAL
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.seating.fit import Fit
from dmf_plugins.seating.steadying import SteadyTurn
from dmf_plugins.seating.wearing import wearing_of

UP = (0, -0.2, 0)
PLANE = ChartSpec("plane", (-1.1, -1.3, 1.1, 0.9), (224, 224), (0, 0, 0.4))
CAP = head_of(0.66) & (Y < -0.35)
BOW = np.hypot(X - 0.3, Y + 0.7) < 0.15


@cache
def loaded(name):
    return Editor(ROOT / "effects" / name).effects[0]


@cache
def straw_hat():
    """As the model draws it on a head that looks up, with the canonical head cut out of its brim."""
    hat = Toy(chart_of("white-straw-hat"))
    hat.draw, hat.layer = loaded("white-straw-hat").draw, np.zeros_like(hat.layer)
    hat.layer[..., [0, 3]] = hat.draw(View(blank_source(hat.painter.chart), NEUTRAL, UP, 0))[..., 3:4]
    return hat


def hairdo(radius):
    return Shapes(hair=head_of(radius) & ~FACE)


def width_of(pixels):
    return np.ptp(np.nonzero(is_colour(pixels, RED))[1])


def test_how_the_bundled_effects_are_worn():
    names = ("white-straw-hat", "green-bow", "burning-fire", "half-frame-glasses", "man-beard")
    worn = [(is_hat, perch is not None) for is_hat, perch in map(wearing_of, map(loaded, names))]
    assert worn == [(True, False), (False, True), (False, True), (False, False), (False, False)]


@pytest.mark.parametrize("hat", [straw_hat, lambda: Toy(PLANE, CAP)])
def test_a_hat_takes_its_size_from_the_hair_within_reason(hat):
    plain = width_of(seated(hat(), hairdo(0.6), UP, ()))
    bald, usual, thick, huge = (width_of(seated(hat(), hairdo(r), UP)) / plain for r in (0.5, 0.64, 0.8, 1.3))
    assert 0.93 < bald < usual - 0.02 < thick - 0.08 < huge - 0.12 < 1.1
    assert width_of(seated(hat(), Shapes(headwear=head_of(0.8) & ~FACE), UP)) / plain == pytest.approx(
        thick, 0.01
    )


def test_a_cap_that_comes_with_glasses_is_not_moved():
    both = Toy(PLANE, CAP | (abs(X) < 0.5) & (abs(Y) < 0.1))
    assert np.array_equal(seated(both, hairdo(0.9)), seated(both, hairdo(0.9), finishers=()))


def test_the_size_holds_when_the_matte_wavers():
    fit, cap, widths = Fit(), Toy(PLANE, CAP), []
    for n in range(40):
        mattes = hairdo(0.7 + 0.08 * (n % 4 < 2))
        widths.append(
            width_of(seated(cap, mattes, finishers=[fit], frame=ArrayFrame(mattes.picture(), n / 10)))
        )
    assert width_of(seated(cap, hairdo(0.78))) - width_of(seated(cap, hairdo(0.7))) >= 6
    assert np.ptp(widths[15:]) <= 2


def test_the_back_of_the_brim_goes_behind_the_hair():
    mattes = hairdo(0.75)
    beside_eyes = mattes.areas["hair"] & (Y > -0.22) & (Y < 0)
    assert painted(seated(straw_hat(), mattes, UP, ()), beside_eyes) > 0.4
    assert painted(seated(straw_hat(), mattes, UP), beside_eyes) < 0.05


def test_no_wall_shows_between_the_brim_and_a_narrow_head():
    mattes = Shapes()
    mattes.areas["person"] = np.hypot(X / 0.42, Y / 0.8) < 1
    gap = (abs(X) < 0.6) & (abs(Y + 0.28) < 0.04)
    plain, finished = (
        is_colour(seated(straw_hat(), mattes, UP, each), WALL, 100)[gap].mean() for each in ((), None)
    )
    assert plain > 0.05 and finished == 0


@pytest.mark.parametrize("hat", [straw_hat, lambda: Toy(PLANE, CAP)])
def test_hair_above_the_hat_gives_way_to_the_wall_and_hair_below_stays(hat):
    mattes = hairdo(1.05)
    plain, fitted = (seated(hat(), mattes, UP, each) for each in ((), None))
    assert is_colour(plain, HAIR)[Y < -0.6].mean() > 0.1 and not is_colour(fitted, HAIR)[Y < -0.6].any()
    assert (is_colour(fitted, WALL, 5) | is_colour(fitted, RED))[Y < -0.6].mean() > 0.97
    assert not changed(fitted, mattes.picture())[Y > 0.2].any()


def test_hair_between_a_cap_and_its_strap_stays():
    strap, mattes = (abs(Y - 0.3) < 0.03) & (abs(abs(X) - 0.5) < 0.1), hairdo(0.64)
    pixels = seated(Toy(PLANE, CAP | strap), mattes)
    assert painted(pixels, strap) > 0.5
    assert not changed(pixels, mattes.picture())[(Y > -0.25) & (Y < 0.2)].any()


def test_the_hair_comes_back_as_the_hat_fades():
    tuft = head_of(1.05) & ~head_of(0.95) & (Y < -0.9)
    pixels = seated(Toy(PLANE, CAP), hairdo(1.05), strength=0.3)
    assert pixels[tuft].mean(0) == pytest.approx(0.3 * np.array(WALL) + 0.7 * np.array(HAIR), abs=4)


def test_tucked_hair_leaves_a_cut_out_transparent():
    mattes = hairdo(1.05)
    photo = Photo(np.dstack([mattes.picture(), mattes.areas["person"] * np.uint8(255)]))
    pixels = seated(Toy(PLANE, CAP), mattes, frame=photo)
    assert not photo.stored[(Y < -0.6) & ~head_of(0.9), 3].any()
    assert photo.stored[is_colour(pixels, RED, 5) | FACE, 3].min() > 245


def test_a_bow_rests_on_the_hair_and_keeps_its_size():
    def reach(radius):
        red = is_colour(seated(Toy(PLANE, BOW), hairdo(radius)), RED)
        assert red.sum() == pytest.approx(BOW.sum(), 0.15)
        return np.hypot(X[red].mean(), Y[red].mean() + 0.2)

    assert [reach(radius) - radius for radius in (0.56, 0.85)] == pytest.approx(
        [reach(0.64) - 0.64] * 2, abs=0.03
    )


@quick
@given(st.tuples(*[st.floats(-1.2, 1.2)] * 3), st.floats(0, 3), st.floats(0, 1))
def test_any_pose_and_hair_leave_the_far_background_alone(angles, radius, strength):
    mattes = hairdo(radius)
    edited = changed(seated(straw_hat(), mattes, angles, strength=strength), mattes.picture())
    assert not edited[(np.hypot(X, Y) > 2.1) & ~mattes.areas["person"]].any()


def test_a_tremor_of_the_pose_is_damped_and_a_turn_is_followed():
    def yaws(given):
        steady = SteadyTurn()
        return np.array([steady.pose(n / 30, Pose.turned(yaw, 0)).yaw for n, yaw in enumerate(given)])

    tremor, turn = np.random.default_rng(0).normal(0, 0.002, 90), np.linspace(0, 0.5, 90)
    assert yaws(tremor).std() < tremor.std() / 2
    assert abs(yaws(turn) - turn).max() < 0.007
