"""What lies in front of an effect, and what it covers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from samples import changed, quick
from seating.sitters import (
    FACE,
    Shapes,
    Toy,
    X,
    Y,
    chart_of,
    head_of,
    inner,
    painted,
    seated,
)

from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import ArrayFrame
from dmf_core.layer import RETOUCH, TINT
from dmf_plugins.seating.holdout import Holdout

ON_SKIN = ChartSpec("skin", (-0.9, -1.0, 0.9, 1.0), (192, 192))
FRINGE = head_of(0.65) & (Y < -0.15)
SHORT = head_of(0.65) & ((Y < -0.35) | (abs(X) > 0.42) & (Y < 0.08))
LONG = head_of(0.7) & (Y < -0.35) | (abs(abs(X) - 0.55) < 0.18) & (abs(Y - 0.3) < 0.7)
RIMS = (abs(X) < 0.4) & (abs(Y - 0.1) < 0.03)


@pytest.mark.parametrize("name, area", [("hair", FRINGE), ("headwear", FRINGE), ("eyewear", RIMS)])
def test_paint_on_skin_goes_under_what_lies_on_the_face(name, area):
    mattes = Shapes(**{name: area})
    assert painted(seated(Toy(ON_SKIN, FACE), mattes, finishers=()), inner(area & FACE)) > 0.9
    pixels = seated(Toy(ON_SKIN, FACE), mattes)
    assert not changed(pixels, mattes.picture())[area].any()
    assert painted(pixels, inner(FACE & ~area, 4)) == 1


@pytest.mark.parametrize("channels, amount", [(TINT, -0.5), (RETOUCH, 1)])
def test_so_do_tint_and_retouching(channels, amount):
    effect, mattes = Toy(ON_SKIN), Shapes(hair=FRINGE)
    effect.layer = np.zeros((192, 192, RETOUCH.stop), np.float32)
    effect.layer[..., channels] = amount
    edited = changed(seated(effect, mattes), mattes.picture())
    assert not edited[FRINGE].any() and edited[inner(FACE & ~FRINGE)].all()


def test_a_drawn_beard_covers_a_real_one_and_goes_under_long_hair():
    jaw, lock = FACE & (Y > 0.3), inner(FACE & LONG & (Y > 0.3))
    for hair in (SHORT, LONG):
        assert painted(seated(Toy(ON_SKIN, jaw), Shapes(hair=hair | jaw)), inner(jaw, 4)) == 1
    assert painted(seated(Toy(ON_SKIN, jaw), Shapes(hair=LONG)), lock) == 0


def test_ears_in_a_skin_chart_stay_on_the_hair():
    ears, blush = (abs(X) < 0.3) & (abs(Y + 0.7) < 0.25), FACE & (abs(Y + 0.1) < 0.2)
    pixels = seated(Toy(ON_SKIN, ears | blush), Shapes(hair=FRINGE))
    assert painted(pixels, inner(ears)) == 1 and painted(pixels, blush & FRINGE) == 0


def test_a_chart_with_a_matte_is_left_to_the_core():
    pixels = seated(Toy(replace(ON_SKIN, matte="hair")), Shapes(hair=FRINGE))
    assert painted(pixels, inner(FRINGE)) == 1


WINGED = ChartSpec("plane", (-0.52, -0.2, 0.52, 0.2), (256, 64), (0, 0, -0.15), wings=0.7)


@pytest.mark.parametrize("spec", [chart_of("black-full-frame-glasses"), WINGED])
def test_arms_go_under_long_hair_and_over_short_while_fronts_stay_on_top(spec):
    level, turned = abs(Y + 0.025) < 0.035, (0.5, 0, 0)  # the height of the arms
    temple, front = level & (abs(X - 0.53) < 0.06), level & (abs(X) < 0.3)
    short, long = (Shapes(hair=head_of(1.2) & (ends > Y)) for ends in (0.08, 1))
    assert painted(seated(Toy(spec), short, turned), temple) == 1
    pixels = seated(Toy(spec), long, turned)
    assert painted(pixels, temple) == 0 and painted(pixels, front) == 1


@pytest.mark.parametrize("anchor", ["plane", "billboard"])
@pytest.mark.parametrize("depth, share", [(-0.2, 1), (0.45, 1), (1.0, 0)])
def test_a_panel_goes_behind_the_person_by_its_depth(anchor, depth, share):
    mattes, halo = Shapes(hair=LONG), head_of(1.1)
    pixels = seated(Toy(ChartSpec(anchor, (-1.2, -1.4, 1.2, 1), (64, 64), (0, 0, depth))), mattes)
    assert painted(pixels, inner(mattes.areas["person"] & halo)) == share
    assert painted(pixels, inner(halo & ~mattes.areas["person"])) == 1


def test_flames_stay_on_the_hair_when_the_head_looks_up():
    fire, mattes, up = Toy(chart_of("burning-fire"), period=1), Shapes(hair=head_of(0.9)), (0, -0.5, 0)
    plain = seated(fire, mattes, up, ())
    assert painted(plain, head_of(0.9)) > 0.3
    assert np.array_equal(seated(fire, mattes, up, [Holdout()]), plain)


def test_mattes_are_refined_only_where_they_meet_the_effect_and_not_for_every_still_frame():
    clear, fringed, holdout, cream = (
        Shapes(hair=FRINGE & (Y < -0.6)),
        Shapes(hair=FRINGE),
        Holdout(),
        Toy(ON_SKIN, FACE),
    )
    seated(cream, clear)
    first, second = (
        (
            seated(cream, fringed, finishers=[holdout], frame=ArrayFrame(fringed.picture(), n / 30)),
            fringed.asked,
        )
        for n in (0, 1)
    )
    assert not clear.asked and 0 < first[1] == second[1] < FACE.sum()
    assert np.array_equal(first[0], second[0])


@quick
@given(st.tuples(*[st.floats(-1.2, 1.2)] * 3), st.floats(0.4, 2), st.sampled_from([ON_SKIN, WINGED]))
def test_it_only_ever_gives_the_person_back(angles, radius, spec):
    mattes = Shapes(hair=head_of(radius))
    plain, held = (seated(Toy(spec), mattes, angles, finishers) for finishers in ((), [Holdout()]))
    assert not changed(plain, held)[~mattes.areas["person"]].any()
    assert not changed(mattes.picture(), held)[~changed(mattes.picture(), plain)].any()


def test_a_carried_mask_keeps_up_with_a_head_that_drifts():
    holdout, cream, moved = Holdout(), Toy(ON_SKIN, FACE), Shapes(hair=np.roll(FRINGE, 2, 0))
    seated(cream, Shapes(hair=FRINGE), finishers=[holdout])
    pixels = seated(cream, moved, finishers=[holdout], frame=ArrayFrame(moved.picture(), 0.03), drop=2)
    assert not moved.asked and np.array_equal(pixels, seated(cream, moved, drop=2))
