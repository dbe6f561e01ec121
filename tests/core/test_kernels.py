import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import quick

from dmf_core.frame import fade, mix_in, remap, remap_cubic, weighted_sum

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


@quick
@given(st.integers(0, 99), st.sampled_from([None, 0]), st.sampled_from([1, 0.5]), st.integers(1, 70))
def test_cubic_sampling_is_opencvs_wherever_it_is_wanted(seed, outside, scale, width):
    rng = np.random.default_rng(seed)
    image, points = rng.integers(0, 256, (11, 23, 4), np.uint8), rng.uniform(-9, 40, (6, width, 2))
    points[0, 0], wanted = -1e4, (rng.random((6, width)) < 0.2).view(np.uint8)
    wanted[3], result = 0, np.full((6, width, 4), 7, np.uint8)
    remap_cubic(result, wanted, image, points - 2 / scale, outside, scale, origin=(2, 2))
    expected = remap(image.astype(np.float32), points, outside, cubic=True, scale=scale).clip(0, 255)
    assert abs(result - expected)[wanted > 0].max(initial=0) < 0.6
    assert (result[3] == 7).all()


def test_cubic_sampling_stays_inside_the_image_whatever_the_points():
    points = np.array([[[np.nan, 1], [np.inf, -np.inf], [1e30, 1e30]]])
    result, image = np.zeros((1, 3, 4), np.uint8), np.full((2, 2, 4), 9, np.uint8)
    remap_cubic(result, np.ones((1, 3), np.uint8), image, points)
    assert (result == 9).all()


@quick
@given(st.integers(0, 99), st.floats(0, 1), st.floats(0, 1))
def test_a_weighted_sum_is_near_the_exact_one_and_keeps_what_both_have(seed, share, total):
    first, second = np.random.default_rng(seed).integers(0, 256, (2, 5, 41, 4), np.uint8)
    shares = share * total, (1 - share) * total
    exact = shares[0] * first + shares[1] * second
    assert abs(weighted_sum(first, shares[0], second, shares[1]) - exact).max() <= 1.5  # three roundings
    assert (weighted_sum(first, share, first, 1 - share) == first).all()
