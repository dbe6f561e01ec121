"""The sampler against denoisers whose answers are known in closed form."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import quick

from dmf_core import DmfError, Sampling
from dmf_core.sampler import Denoisers, geometric_sigmas, sample, seeded_noise

NOISE = seeded_noise((64,), 0).double()
means = st.floats(-2, 2)


def gaussian(mean, spread):
    """The exact denoiser for data drawn from N(mean, spread^2)."""
    return lambda latent, sigma: mean + (latent - mean) * spread**2 / (spread**2 + sigma**2)


def never(latent, sigma):
    raise AssertionError("a model with no weight was run")


def run(denoisers, sampling):
    return sample(denoisers, NOISE, geometric_sigmas(80, 1e-4, sampling.steps), sampling)


def test_fast_is_one_pass_of_the_text_model():
    assert run(Denoisers(gaussian(0.7, 0), never, never), Sampling.preset("fast")).eq(0.7).all()


@quick
@given(means, means, means, st.floats(0, 1), st.floats(1, 8), st.integers(1, 20))
def test_equations_3_and_4_mix_point_masses(text, image, blind, v, s, steps):
    result = run(Denoisers(*(gaussian(m, 0) for m in (text, image, blind))), Sampling(steps, 0, v, s))
    assert result.tolist() == pytest.approx([v * text + (1 - v) * (blind + s * (image - blind))] * 64)


def test_many_steps_reach_the_exact_flow_of_a_gaussian():
    exact = 0.3 + (80 * NOISE - 0.3) * 0.5 / math.hypot(0.5, 80)
    denoisers = Denoisers(gaussian(0.3, 0.5), never, never)
    coarse, fine = ((run(denoisers, Sampling(steps)) - exact).abs().max() for steps in (100, 1000))
    assert fine < 0.006
    assert coarse / fine == pytest.approx(10, rel=0.1)  # Euler's method is of first order


def test_second_order_steps_come_closer_to_it_also_on_arrays():
    noise, sigmas = NOISE.numpy(), geometric_sigmas(80, 1e-4, 100)
    exact, denoisers = (
        0.3 + (80 * noise - 0.3) * 0.5 / math.hypot(0.5, 80),
        Denoisers(gaussian(0.3, 0.5), never, never),
    )
    first, second = (
        abs(sample(denoisers, noise, sigmas, Sampling(100), order) - exact).max() for order in (False, True)
    )
    assert second < first / 5


def test_paper_gives_its_last_twenty_steps_to_the_image_model():
    calls = {"text": [], "image": []}

    def recording(name):
        return lambda latent, sigma: calls[name].append(sigma) or torch.zeros_like(latent)

    run(Denoisers(recording("text"), recording("image"), never), Sampling.preset("paper"))
    assert calls["image"] == geometric_sigmas(80, 1e-4, 50)
    assert calls["text"] == calls["image"][:30]


def test_the_last_steps_keep_what_the_text_model_drew_if_it_is_likely():
    denoisers = Denoisers(gaussian(1.0, 0), gaussian(0.0, 5.0), never)
    assert run(denoisers, Sampling.preset("paper")).mean() == pytest.approx(1.0, abs=0.02)


def test_the_seed_alone_decides_the_noise():
    assert seeded_noise((8,), 1).equal(seeded_noise((8,), 1))
    assert not seeded_noise((8,), 1).equal(seeded_noise((8,), 2))


def test_fewer_steps_keep_the_presets_share_of_image_steps():
    assert Sampling.preset("paper", steps=10) == Sampling(10, 4, 0.9)
    assert Sampling.preset("paper", steps=10, image_steps=0) == Sampling(10, 0, 0.9)


@pytest.mark.parametrize(
    "change",
    [{"steps": 0}, {"image_steps": 50}, {"text_weight": math.nan}, {"image_guidance": 0.5}, {"seed": -1}],
)
def test_impossible_settings_are_named(change):
    with pytest.raises(DmfError, match=next(iter(change)).replace("_", " ")):
        Sampling.preset("paper", **change)
