"""How props take on the footage's light and contrast."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FIRE, GLASSES, changed, mannequin, photo, quick

from dmf_core import Editor, Settings
from dmf_core.compositing import composite_flat
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.interfaces import Sighting
from dmf_core.layer import PAINT, empty_layer
from dmf_core.light import NEUTRAL, WHITE, measure_black_level, measure_light, scene_of
from dmf_core.stabilizers.lowpass import LowPass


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
def test_the_black_level_is_bounded_on_a_blank_frame(level):
    black = measure_black_level(ArrayFrame(np.full((256, 256, 3), level, np.uint8)), mannequin())
    assert black == pytest.approx([0.22 * level / 255] * 3, abs=1e-4)


@quick
@given(st.integers(0, 1000), st.floats(0, 0.25))
def test_blacks_are_lifted_only_where_there_is_paint(seed, level):
    rng = np.random.default_rng(seed)
    alpha, layer, frame = (
        rng.integers(0, 256, (8, 8, 1)),
        empty_layer(8, 8),
        ArrayFrame(np.zeros((8, 8, 3), np.uint8)),
    )
    alpha[:4] = 0
    layer[..., PAINT] = np.dstack([rng.random((8, 8, 3)) * alpha, alpha]) / 255
    composite_flat(frame, Rect(0, 0, 8, 8), mannequin(), layer, np.full(3, level))
    lifted = frame.pixels
    assert not lifted[:4].any() and (lifted >= level * alpha - 0.501).all() and (lifted <= alpha).all()


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_the_black_level_follows_a_change_gradually_at_any_frame_rate(fps):
    filter_, frames = LowPass(), [ArrayFrame(photo(), n / fps) for n in range(fps + 1)]
    sightings = [
        Sighting(f, mannequin(), NEUTRAL, black_level=np.full(3, 0.2 * bool(f.time))) for f in frames
    ]
    shares = [filter_.steady_face(sighting).black_level[0] / 0.2 for sighting in sightings]
    assert shares[0] == 0 and shares[1] < 0.3 and 0.975 < shares[-1] <= 1


def test_a_kept_animation_takes_the_black_level_of_the_face_that_shows_it(monkeypatch):
    def shown(*levels):
        left = iter(levels)
        monkeypatch.setattr("dmf_core.pipeline.track.measure_black_level", lambda *_: next(left))
        times = np.arange(len(levels)) * fire.effects[0].period
        return list(fire.apply_frames((time, photo()) for time in times))[-1]

    fire, black, grey = Editor(FIRE, settings=Settings(stabilizers=())), np.zeros(3), np.full(3, 0.2)
    assert changed(shown(black, black), shown(grey, grey), 5).sum() > 400
    assert (shown(grey, black) == shown(black, black)).all()
