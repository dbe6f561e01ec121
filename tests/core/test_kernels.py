import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import quick

from dmf_core.frame import fade, mix_in

VIEWS = st.sampled_from(
    [np.s_[:], np.s_[2:7, 3:30], np.s_[::-1], np.s_[::2, ::-3], np.s_[4:5, 4:5], np.s_[:0]]
)


@quick
@given(VIEWS, st.integers(0, 99))
def test_kernels_change_any_view_of_a_picture_in_place_and_nothing_else(view, seed):
    rng = np.random.default_rng(seed)
    pixels, others, paint = (rng.integers(0, 256, (9, 37, channels), np.uint8) for channels in (3, 3, 4))
    shares, weights = rng.random((9, 37), np.float32), np.zeros((9, 37, 1))
    weights[view] = shares[view][..., None]
    mixed, faded = pixels + weights * (others - pixels.astype(float)), paint + weights * (100.0 - paint)
    mix_in(pixels[view], others[view], shares[view])
    fade(paint[view], 100, shares[view])
    assert abs(pixels - mixed).max() <= 0.501 and abs(paint - faded).max() <= 0.501
