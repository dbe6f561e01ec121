"""Flames that are drawn round the head rise from its outline, and light it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import quick
from seating.sitters import (
    FACE,
    RED,
    Shapes,
    Toy,
    X,
    Y,
    face_with,
    head_of,
    inner,
    is_colour,
    painted,
    seated,
)

from dmf_core.charts import place_atlas
from dmf_core.compositing import Patch, Sprite
from dmf_core.effects.manifest import ChartSpec, ColourSpec
from dmf_core.frame import ArrayFrame, Rect, remap
from dmf_core.interfaces import Sighting
from dmf_core.light import NEUTRAL
from dmf_plugins.camera.firelight import firelight
from dmf_plugins.camera.flames import steepened
from dmf_plugins.seating.fit import Fit
from dmf_plugins.seating.roots import BEARINGS, HEIGHTS, RootedChart

ROUND_HEAD = ChartSpec("billboard", (-0.9, -1.4, 0.9, 0.4), (128, 128), (0, -0.2, 0.5))
FLAME = ColourSpec("#ff0000", "flame")
RING = head_of(0.68) & ~head_of(0.6) & (Y < -0.3)  # on the usual hair's outline
PLUME = (abs(X) < 0.05) & (Y < -0.8)


def test_flames_follow_a_lopsided_outline_but_other_paint_does_not():
    hair = (head_of(0.58) | head_of(0.9) & (X > 0)) & ~FACE

    def radii(colour):
        ring = is_colour(seated(Toy(ROUND_HEAD, RING, 1, colour), Shapes(hair=hair), finishers=[Fit()]), RED)
        return [np.hypot(X, Y + 0.2)[ring & (side * X > 0.45)].mean() for side in (-1, 1)]

    assert radii(FLAME) == pytest.approx([0.58, 0.9], abs=0.04)
    assert np.ptp(radii(None)) < 0.02


def test_flames_lie_in_front_of_the_crown_and_behind_the_face():
    hair = head_of(0.64) & ~FACE
    pixels = seated(Toy(ROUND_HEAD, None, 1, FLAME), Shapes(hair=hair))
    assert painted(pixels, inner(hair) & (Y < -0.5)) == 1
    assert painted(pixels, inner(FACE) & (Y > -0.35)) == 0


def test_flames_stay_upright_on_a_tilted_head():
    def lean(colour):
        pixels = seated(Toy(ROUND_HEAD, PLUME, 1, colour), Shapes(hair=head_of(0.64)), (0, 0, 0.5), [Fit()])
        return abs(np.polyfit(Y[is_colour(pixels, RED)], X[is_colour(pixels, RED)], 1)[0])

    assert lean(FLAME) < 0.2 and lean(None) > 0.5


def test_flames_trail_a_moving_head_and_catch_up():
    toy, fit, tips = Toy(ROUND_HEAD, PLUME, 1, FLAME), Fit(), []
    for index in range(30):
        face = face_with(Shapes(hair=head_of(0.64)))
        face.mesh[:, 0] += 3 * min(index - 8, 0)
        sighting = Sighting(
            ArrayFrame(np.zeros((320, 320, 3), np.uint8), index / 30), face, NEUTRAL, effect=toy
        )
        column = fit.fit(sighting, place_atlas(ROUND_HEAD, face), Sprite.of(toy.layer)).paint.frame_points()[
            :, 64
        ]
        tips.append(column[0, 0] - column[-1, 0])
    assert tips[8] < -8 and abs(tips[-1]) < 1


@quick
@given(st.floats(0.55, 0.8), st.floats(-0.5, 0.5))
def test_a_rooted_chart_maps_both_ways_alike(radius, trail):
    radii, trails = 0.64 + (radius - 0.64) * np.sin(BEARINGS), np.outer(HEIGHTS, (trail, 0))
    chart = RootedChart(ROUND_HEAD, face_with(None), radii, trails)
    back = remap(chart.chart_points(Rect(0, 0, 320, 320)), chart.frame_points(8)[1:10])
    assert abs(back[..., 0] - np.arange(4, 128, 8)).max() < 2


def test_firelight_has_the_flames_colour_flickers_and_falls_off_down_the_face():
    mattes = Shapes(hair=head_of(0.64) & ~FACE)
    sighting = Sighting(ArrayFrame(mattes.picture()), face_with(mattes), NEUTRAL)
    flames = Patch(Rect(100, 30, 220, 120), np.full((90, 120, 4), (0, 60, 255, 255), np.uint8))

    def gains(flicker, row):
        tint = firelight(flames, flicker, sighting)
        return tint.values[row - tint.rect.top, 160 - tint.rect.left, :3] / tint.blank

    red, _, blue = gains(1, 130)
    assert blue > 1.2 and red < 1
    assert gains(1.5, 130)[2] > blue > gains(1, 165)[2] > 1


def test_steepening_narrows_an_edge_without_ringing():
    edge = (
        np.interp(np.arange(32), (12, 20), (40, 200))
        .astype(np.uint8)[None, :, None]
        .repeat(8, 0)
        .repeat(4, 2)
    )
    steep = steepened(edge)
    assert (steep.min(), steep.max()) == (40, 200)
    assert np.diff(steep[0, :, 0].astype(int)).max() > 1.3 * 20
