import numpy as np
import pytest
import torch
from diffusers import DDIMScheduler, EulerDiscreteScheduler, StableDiffusionInstructPix2PixPipeline
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import quick
from stable_diffusion.tiny import SIZE, imported_effect, tiny_pipeline, view

from dmf_core import DmfError, Sampling
from dmf_core.effects.choice import Choice
from dmf_core.layer import ALPHA, COLOUR
from dmf_core.pipeline import LoadedEffect
from dmf_core.sampler import sample, seeded_noise
from dmf_plugins.stable_diffusion.matte import layer_between
from dmf_plugins.stable_diffusion.prompts import effect_prompt

STEPS = 5
MIXED = Sampling(3, 1, 0.9, 1.5)


@torch.inference_mode()
def ours(painter, sampling, *views):
    noise = seeded_noise(painter.latent_shape, 0).repeat(len(views), 1, 1, 1)
    return sample(painter.denoisers(*views), noise, painter.sigmas(sampling.steps), sampling)


def theirs(pipeline, painter, scheduler, **options):
    config = {**pipeline.scheduler.config, "timestep_spacing": "trailing", "_use_default_values": []}
    noise = seeded_noise(painter.latent_shape, 0)
    if scheduler is DDIMScheduler:
        # Its latents have unit variance, signal and noise together, and it should end on a clean one.
        sigma = painter.sigmas(1)[0]
        noise, config = (
            noise * sigma / np.hypot(1, sigma),
            config | {"clip_sample": False, "set_alpha_to_one": True},
        )
    pipeline.scheduler = scheduler.from_config(config)
    pipeline.set_progress_bar_config(disable=True)
    return pipeline(num_inference_steps=STEPS, latents=noise, output_type="latent", **options).images


def assert_same(first, second):
    assert (first - second).abs().max() < 1e-4 * second.abs().max()


@pytest.mark.parametrize("scheduler", [DDIMScheduler, EulerDiscreteScheduler])
def test_text_control_alone_is_diffusers_pipeline_with_our_lora_file(backbone, effect, scheduler):
    pipeline, painter = tiny_pipeline(), backbone.load(effect)
    options = {"prompt": "a cat, sks", "guidance_scale": 1, "height": SIZE, "width": SIZE}
    without = theirs(pipeline, painter, scheduler, **options)
    pipeline.load_lora_weights(effect.folder / "stable-diffusion.safetensors")
    drawn = ours(painter, Sampling(STEPS, 0, 1), view(prompt="a cat"))
    assert_same(drawn, theirs(pipeline, painter, scheduler, **options))
    assert (drawn - without).abs().max() > 0.01 * without.abs().max()


@pytest.mark.parametrize("guidance", [1, 1.5])
def test_image_control_alone_is_instruct_pix2pix(backbone, effect, guidance):
    parts = tiny_pipeline().components | {"unet": backbone.image_unet, "requires_safety_checker": False}
    painter, source = backbone.load(effect), view(prompt="the text must not reach this model")
    # With an empty prompt its text term is zero at any scale, which leaves Eq. 3.
    options = {"prompt": "", "guidance_scale": 7.5, "image_guidance_scale": guidance}
    pipeline = StableDiffusionInstructPix2PixPipeline(**parts)
    expected = theirs(pipeline, painter, DDIMScheduler, image=Image.fromarray(source.source), **options)
    assert_same(ours(painter, Sampling(STEPS, 0, 0, guidance), source), expected)


def test_a_batch_equals_its_frames_and_the_text_is_encoded_once(backbone, effect):
    painter, views, calls = backbone.load(effect), [view(0), view(40)], []
    hook = painter._model.text_encoder.register_forward_hook(lambda *_: calls.append(1))
    batch, single = ours(painter, MIXED, *views), torch.cat([ours(painter, MIXED, one) for one in views])
    hook.remove()
    assert_same(batch, single)
    assert not torch.allclose(*batch) and len(calls) == 1
    assert LoadedEffect(Choice(effect), backbone, MIXED).batch_size == 8


def test_effects_leave_the_shared_weights_alone(backbone, effect, tmp_path):
    other = imported_effect(tmp_path, "other", seed=1)
    first, second, third = (ours(backbone.load(one), MIXED, view()) for one in (effect, other, effect))
    assert torch.equal(first, third) and not torch.allclose(first, second)
    assert not any("lora" in name for name, _ in backbone.model.unet.named_parameters())
    assert backbone.load(effect)._model.unet.conv_in.weight is backbone.model.unet.conv_in.weight


def test_a_prompt_that_would_lose_its_identifier_is_refused(backbone, effect):
    with pytest.raises(DmfError, match="reads 77"):
        backbone.load(effect).denoisers(view(prompt="x " * 74))


def test_any_number_of_steps_falls_from_pure_noise(backbone, effect):
    painter = backbone.load(effect)
    for steps in (1, 2, 61, 999, 1000):
        sigmas = painter.sigmas(steps)
        assert (
            len(sigmas) == steps and sigmas[0] == pytest.approx(14.61, abs=0.01) and all(np.diff(sigmas) < 0)
        )


@pytest.mark.parametrize(
    ("words", "variant", "prompt"),
    [
        ("", None, "a photo of a person with orange <fire>"),
        (" ", "blue", "a photo of a person with blue <fire>"),
        ("a man in purple flames", None, "a man in purple flames, <fire>"),
        ("a man in Blue <fire>", "blue", "a man in Blue <fire>"),
        ("a bluebird", "blue", "a bluebird, blue <fire>"),
    ],
)
def test_the_prompt_gets_what_it_lacks(words, variant, prompt):
    assert effect_prompt(words, "<fire>", variant, "orange") == prompt


@quick
@given(st.integers(0, 99), st.floats(0.75, 1.2), st.floats(-0.05, 0.05), st.integers(8, 30))
def test_the_layer_holds_the_change_and_not_a_cast(seed, gain, offset, side):
    rng = np.random.default_rng(seed)
    before = rng.uniform(0.1, 0.6, (8, 8, 3)).repeat(8, 0).repeat(8, 1).astype(np.float32)
    after = before.copy()
    after[16 : 16 + side, 16 : 16 + side] = (0.8, 0.1, 0.1)
    noisy = after * gain + offset + rng.normal(0, 0.005, after.shape)
    layer = layer_between(before, noisy.astype(np.float32), (128, 128))
    inside = layer[36 : 28 + 2 * side, 36 : 28 + 2 * side].copy()
    layer[28 : 36 + 2 * side, 28 : 36 + 2 * side] = 0
    assert not layer.any() and inside[..., ALPHA].min() > 0.95
    assert np.abs(inside[..., COLOUR].mean((0, 1)) - (0.8, 0.1, 0.1)).max() < 0.03
