import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import changed, mannequin, quick

from dmf_core.charts import Atlas, place_atlas, place_chart
from dmf_core.compositing import composite, composite_flat
from dmf_core.compositing.compositor import blend
from dmf_core.compositing.element import place
from dmf_core.compositing.sprite import Sprite
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import ArrayFrame, Lut, Rect, identity_table
from dmf_core.layer import ALPHA, COLOUR, DISPLACEMENT, DISPLACEMENT_UNIT, TINT, empty_layer
from dmf_core.light import TRUE_BLACK
from dmf_plugins.authoring.rendering.renderer import over
from dmf_plugins.media.photo.frame import Photo

NOISE = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
MIDDLE = np.s_[100:120, 118:138]


def patch(channels, value):
    layer = empty_layer(64, 64)
    layer[16:48, 16:48, channels] = value
    return layer


def put(layer, anchor="plane", face=None, frame=None):
    frame = frame or ArrayFrame(NOISE.copy())
    composite(
        frame, place_atlas(ChartSpec(anchor, (-0.5, -0.5, 0.5, 0.5), (64, 64)), face or mannequin()), layer
    )
    return frame.read(Rect(0, 0, 256, 256))


def test_colour_and_alpha_blend():
    result = put(patch(COLOUR, (0.5, 0.25, 0)) + patch(ALPHA, 0.5))
    assert result[MIDDLE] == pytest.approx(NOISE[MIDDLE] * 0.5 + (127.5, 63.75, 0), abs=0.6)


def test_a_tint_multiplies_and_so_keeps_texture():
    assert put(patch(TINT, (-0.5, 0, 0.5)))[MIDDLE] == pytest.approx(
        (NOISE[MIDDLE] * (0.5, 1, 1.5)).clip(0, 255), abs=0.6
    )


def test_a_shift_fetches_along_the_heads_own_axes():
    layer = patch(DISPLACEMENT, (0.05 / DISPLACEMENT_UNIT, 0))
    assert not changed(put(layer)[MIDDLE], np.roll(NOISE, -5, 1)[MIDDLE], 1).any()
    assert not changed(
        put(layer, face=mannequin((0, 0, np.pi / 2)))[MIDDLE], np.roll(NOISE, -5, 0)[MIDDLE], 1
    ).any()


@quick
@given(
    st.sampled_from(["plane", "billboard", "skin"]), st.floats(-300, 500), st.floats(-3, 3), st.floats(8, 400)
)
def test_pixels_away_from_the_layer_stay_exact_wherever_the_face_is(anchor, x, roll, scale):
    result = put(patch(slice(0, 9), 0.3), anchor, mannequin((0.3, 0.1, roll), scale, (x, 128)))
    rows, columns = np.nonzero(changed(NOISE, result))
    assert (np.hypot(columns - x, rows - 128) < 0.55 * scale + 5).all()
    assert len(rows) or not 0 < x < 256


@quick
@given(st.integers(0, 1000))
def test_over_equals_compositing_in_turn(seed):
    layers = np.random.default_rng(seed).random((2, 256, 256, 9), np.float32)
    layers[..., COLOUR] *= layers[..., ALPHA]
    layers[..., TINT] *= -1
    layers[..., DISPLACEMENT] = 0
    in_turn, at_once = ArrayFrame(NOISE.copy()), ArrayFrame(NOISE.copy())
    for frame, layer in ((in_turn, layers[0]), (in_turn, layers[1]), (at_once, over(layers[1], layers[0]))):
        composite_flat(frame, Rect(0, 0, 256, 256), mannequin(), layer, TRUE_BLACK)
    assert not changed(in_turn.pixels, at_once.pixels, 3).any()  # each layer is rounded to 8 bits


def test_paint_shows_on_a_transparent_photo_in_its_own_colour():
    photo = Photo(np.dstack([NOISE, np.zeros((256, 256), np.uint8)]))
    put(patch(COLOUR, (0.5, 0.25, 0)) + patch(ALPHA, 0.5), frame=photo)
    assert np.abs(photo.stored[MIDDLE].astype(int) - (255, 128, 0, 128)).max() <= 2
    assert not photo.stored[:60, :, 3].any()


@pytest.mark.parametrize("strength", [1, 0.5])
def test_a_grade_looks_up_every_channel(strength):
    frame = ArrayFrame(NOISE.copy())
    frame.apply_lut(Lut(identity_table()[..., [1, 2, 0]] * (1, 0.5, 1)), strength)
    assert not changed(
        NOISE + strength * (NOISE[..., [1, 2, 0]] * (1, 0.5, 1) - NOISE) + 0.5, frame.pixels, 1
    ).any()


@quick
@given(st.floats(-1, 20), st.floats(-1, 20), st.floats(0, 1), st.floats(0, 1))
def test_blended_sprites_composite_as_the_blended_layer_would(first, second, alpha, share):
    sprites = (Sprite.of(patch(TINT, tint) + patch(ALPHA, alpha)) for tint in (first, second))
    frame, chart = (
        ArrayFrame(NOISE.copy()),
        place_chart(ChartSpec("plane", (-0.5, -0.5, 0.5, 0.5), (64, 64)), mannequin()),
    )
    blend(frame, chart.face, place(frame, Atlas(chart, chart), Sprite.towards(*sprites, share)), TRUE_BLACK)
    factor = (1 + first + share * (second - first)) * (1 - round(alpha * 255) / 255)
    assert frame.pixels[MIDDLE] == pytest.approx((NOISE[MIDDLE] * factor).clip(0, 255), abs=3.5)
