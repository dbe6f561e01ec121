from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import changed, mannequin, photo, quick

from dmf_core import Sampling
from dmf_core.charts import place_atlas
from dmf_core.compositing import composite, detail_of
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.layer import RETOUCH, TINT
from dmf_plugins.looks.latents import in_range
from dmf_plugins.looks.training.examples import Samples
from dmf_plugins.looks.training.objectives import composited

EVERYWHERE = (-4, -4, 4, 4)


class LeftToRight:
    def over(self, name, rect):
        return np.tile(np.clip((np.arange(rect.left, rect.right) - 100) / 50, 0, 1), (rect.height, 1)).astype(
            np.float32
        )


def drawn(pixels, values, face, matte=None):
    layer = np.zeros((64, 64, RETOUCH.stop), np.float32)
    layer[..., : TINT.stop], layer[..., RETOUCH] = values[: TINT.stop], values[TINT.stop :]
    frame = ArrayFrame(pixels.copy())
    composite(frame, place_atlas(ChartSpec("billboard", EVERYWHERE, (64, 64), matte=matte), face), layer)
    return frame.pixels


@quick
@given(st.integers(0, 1000))
def test_training_composites_as_the_core_does_and_the_matte_confines(seed):
    rng, pixels, face = np.random.default_rng(seed), photo(), replace(mannequin(), mattes=LeftToRight())
    latent = in_range(torch.from_numpy(rng.uniform(-0.4, 0.8, (1, 11, 1, 1))).float())
    result = drawn(pixels, latent.ravel().numpy(), face, "hair")
    matte = 255 * face.mattes.over("hair", Rect(0, 0, 256, 256))
    planes = np.dstack([pixels, pixels, *detail_of(pixels, face.pose.scale), matte, matte]) / 255
    wanted = composited(latent, Samples.of(torch.from_numpy(planes).permute(2, 0, 1)[None]))
    assert np.abs(255 * wanted[0].permute(1, 2, 0).numpy() - result).mean() < 1
    assert not changed(pixels, result)[:, :100].any()


@pytest.mark.parametrize("width", [150, 600])
def test_softening_takes_blotches_and_leaves_edges_at_any_face_size(width):
    y, x = np.indices((width, width)) / width
    blotches = 5 * np.sin(70 * x) * np.sin(70 * y)
    plain = np.where(x < 0.5, 180, 60)
    pixels = cv2.merge([(plain + blotches).round().astype(np.uint8)] * 3)
    soft = drawn(pixels, np.eye(11)[7] + np.eye(11)[8], mannequin(scale=width, centre=(width / 2,) * 2))[
        ..., 0
    ]
    assert (soft - plain)[x < 0.35].std() < 0.3 * blotches.std()
    assert np.abs(soft - plain).max() < 20  # a plain blur would move the edge by 60


def test_an_effects_own_steps_yield_to_any_that_are_given():
    assert [each.with_default_steps(12).steps for each in (Sampling(seed=3), Sampling.preset("fast"))] == [
        12,
        12,
    ]
    given_steps = Sampling(1), Sampling.preset("fast", steps=1), Sampling.preset("paper")
    assert [each.with_default_steps(12).steps for each in given_steps] == [1, 1, 50]
    assert repr(Sampling()) != repr(Sampling(1))  # or a job would resume the other's work
