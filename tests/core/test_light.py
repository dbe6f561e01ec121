"""How props take on the footage's light and contrast."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import GLASSES, changed, mannequin, photo, quick

from dmf_core import Editor
from dmf_core.frame import ArrayFrame
from dmf_core.layer import ALPHA, COLOUR
from dmf_core.light import WHITE, SteadyHaze, hazed, measure_haze, measure_light, scene_of


def white_for(skin, wall):
    frame, face = ArrayFrame(np.full((256, 256, 3), wall, np.uint8)), mannequin(scale=170)
    cv2.fillConvexPoly(frame.pixels, cv2.convexHull(face.mesh[:, :2].astype(np.int32)), skin)
    return measure_light(frame, face, scene_of(frame))[WHITE]


def test_a_ruddy_close_up_does_not_turn_white_pink_but_a_warm_room_warms_it():
    assert np.ptp(white_for((235, 150, 130), (110, 110, 110))) < 0.06
    red, _, blue = white_for((235, 150, 90), (200, 160, 110))
    assert red - blue > 0.15


def test_black_glasses_are_no_darker_than_washed_out_footage():
    def darkest(picture):
        edited = Editor(GLASSES).apply_image(picture)
        return np.percentile(edited[changed(picture, edited, 30)], 5)

    washed_out = (60 + 0.7 * photo()).astype(np.uint8)
    assert darkest(photo()) < 40 and darkest(washed_out) > 55


@pytest.mark.parametrize("level", [0, 255])
def test_haze_is_bounded_on_a_blank_frame(level):
    haze = measure_haze(ArrayFrame(np.full((256, 256, 3), level, np.uint8)), mannequin())
    assert haze == pytest.approx([0.22 * level / 255] * 3, abs=1e-4)


@quick
@given(st.integers(0, 1000), st.floats(0, 0.25))
def test_haze_touches_only_the_colour_of_paint(seed, haze):
    layer = np.random.default_rng(seed).random((8, 8, 9), np.float32)
    layer[:4, :, ALPHA] = 0
    layer[..., COLOUR] *= layer[..., ALPHA]
    result = hazed(layer, np.full(3, haze, np.float32))
    assert (result[..., COLOUR.stop :] == layer[..., COLOUR.stop :]).all() and not result[:4, :, COLOUR].any()
    assert (result[..., COLOUR] >= haze * layer[..., ALPHA] - 1e-6).all()


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_haze_follows_a_change_gradually_at_any_frame_rate(fps):
    steady, face = SteadyHaze(), mannequin()
    frames = [ArrayFrame(np.full((256, 256, 3), 200 if n else 0, np.uint8), n / fps) for n in range(fps + 1)]
    shares = [steady.measure(frame, face)[0] / measure_haze(frames[-1], face)[0] for frame in frames]
    assert shares[0] == 0 and shares[1] < 0.3 and shares[-1] == pytest.approx(0.98, abs=0.005)
