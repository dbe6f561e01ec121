"""The adapters of props on shells."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file
from samples import quick

from dmf_core import DmfError
from dmf_core.layer import CHANNELS
from dmf_plugins.authoring.lighting import lit_layers
from dmf_plugins.authoring.lora import full_rank_lora
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.authoring.viewpoints import viewpoint
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.names import BASE_FILE, LATENT_SCALE
from dmf_plugins.compact.shallow import ShallowDrawer
from dmf_plugins.compact.training.adapter import train_adapter
from dmf_plugins.compact.training.examples import Examples
from dmf_plugins.compact.weights import model_of
from dmf_plugins.shared.adapter_file import LoraWeights

HEIGHT, WIDTH = 32, 64


def sliding_bar(yaws, width=WIDTH):
    """Its stripes stay where they are, and its outline moves with the yaw."""
    x, layers = torch.arange(float(width)), torch.zeros(len(yaws), CHANNELS + 1, HEIGHT, width)
    alpha = (12 - (x - 32 - 20 * yaws[:, None]).abs()).clamp(0, 1)[:, None]
    layers[:, 3, 8:24], layers[:, 0, 8:24], layers[:, 2, 8:24] = alpha, alpha * (x % 5 < 2), alpha * 0.6
    zeros = torch.zeros(len(yaws), 1)
    angles, mask = torch.cat([yaws[:, None], zeros, zeros], 1), torch.tensor([False, True, False, True])
    light = torch.ones(1, 5)
    return Examples(
        layers, angles, zeros, zeros, zeros[:, 0].long(), None, light, light, mask, 1 + 0 * layers[:, :1]
    )


def trained(folder, steps, start=None, width=WIDTH):
    examples, checkpoint = sliding_bar(torch.linspace(-0.5, 0.5, 40), width), folder / f"{steps}-{width}.pt"
    return train_adapter(examples, None, Budget(1, steps), checkpoint, lambda *_: None, start)[0]


def error_of(adapter):
    """On poses and in a light that it was not trained on."""
    examples, light = sliding_bar(torch.tensor([-0.31, 0.22])), torch.tensor([[0.9, 0.7, 0.5, 0.6, 0]] * 2)
    drawer = ShallowDrawer(model_of(adapter.merged_into(load_file(BASE_FILE))))
    tokens = torch.tensor(np.stack([adapter.identifier, adapter.variants[0]])).expand(2, -1, -1)
    drawn = drawer(
        torch.tensor(adapter.positions), tokens, None, light, examples.angles, examples.phases, None
    )
    wanted = lit_layers(examples.layers, light)
    return ((drawn / LATENT_SCALE - wanted).square().sum() / wanted.square().sum()).item()


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shallow")
    trained(folder, 150).save(folder / "adapter")
    return folder / "adapter"


def test_it_learns_new_poses_in_any_light_and_training_goes_on_from_its_file(stored, tmp_path):
    adapter = Adapter.load(stored, load_file(BASE_FILE), 1, (WIDTH, HEIGHT))
    assert error_of(adapter) < 0.03
    assert error_of(trained(tmp_path, 1, adapter)) < 0.1 < error_of(trained(tmp_path, 2))
    assert trained(tmp_path, 1, adapter, 2 * WIDTH).positions.shape[1:3] == (4, 16)


def test_a_chart_of_another_size_is_refused(stored):
    with pytest.raises(DmfError, match="positions should have the shape"):
        Adapter.load(stored, load_file(BASE_FILE), 1, (WIDTH, 2 * HEIGHT))


@quick
@given(st.integers(1, 30), st.integers(1, 5), st.sampled_from([(), (1, 1), (3, 3)]))
def test_a_full_rank_lora_makes_exactly_its_change(outputs, inputs, taps):
    weight, change = np.random.default_rng(0).normal(size=(2, outputs, inputs, *taps))
    merged = LoraWeights(*full_rank_lora({"layer": change})).merged_into({"layer.weight": weight})
    assert merged["layer.weight"] == pytest.approx(weight + change)


@pytest.mark.parametrize("variants", [1, 2, 3, 4])
def test_every_variant_is_seen_from_all_sides_and_in_all_phases(variants):
    views = [viewpoint(index) for index in range(variants - 1, 120 * variants, variants)]
    turns = np.array([view.angles[:2] for view in views])
    assert np.histogram2d(*turns.T, [[-2, -0.2, 0, 0.2, 2], [-2, 0, 2]])[0].min() >= 8
    assert np.diff(sorted(view.phase for view in views)).max() < 0.025


def test_a_shell_can_be_taught_steeper_views_and_the_usual_ones_stay():
    usual, steep = (np.array([viewpoint(index, yaw).angles for index in range(200)]) for yaw in (1.15, 1.36))
    assert abs(usual[:, 0]).max() <= 1.15 < 1.3 < abs(steep[:, 0]).max() <= 1.36
    assert (usual[:, 1:] == steep[:, 1:]).all() and (usual == steep).all(1).mean() > 0.7
