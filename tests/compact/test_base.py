from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import photo, quick, run_dmf
from torch import nn

from dmf_core import DmfError
from dmf_core.effects.effect import file_sha256
from dmf_plugins.authoring import training_loop
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.compact.names import BASE_FILE, LATENT_SCALE
from dmf_plugins.compact.training import loop
from dmf_plugins.compact.training.base import PretrainingTask, Sources, train_base
from dmf_plugins.compact.weights import load_base
from dmf_plugins.shared.portraits import Portrait, split_by_person


def test_the_released_base_never_changes():
    """Every published adapter depends on these exact weights. A new model needs a new id beside it."""
    assert file_sha256(BASE_FILE) == "4b677a69521542e7f791d5bc65c8a4f78bf6cc02d65dbedf1cc7a16769c36b85"
    assert BASE_FILE.stat().st_size <= 25e6


@torch.no_grad()
def test_the_base_denoises_unseen_layers_and_the_source_changes_its_answer():
    torch.manual_seed(0)
    model, sources = load_base(), Sources(varied_portraits(2, 0), torch.device("cpu"))
    layers, _, condition, tokens = PretrainingTask(model).examples(sources, 16, 0)
    clean, condition = layers * LATENT_SCALE, replace(condition, has_source=torch.ones(16, 1))
    noisy = clean + 2 * torch.randn_like(clean)

    def answer(**changes):
        return model(noisy, torch.full((16,), 2.0), replace(condition, **changes), tokens)

    assert (answer() - clean).abs().mean() < 0.5 * clean.abs().mean()
    assert (answer(source=1 - condition.source) - answer()).abs().mean() > 0.01 * clean.abs().mean()
    bright, dim = (
        answer(light=torch.tensor([[w, w, w, 1, 0]]).expand(16, 5))[:, :3].mean() for w in (1, 0.2)
    )
    assert dim < 0.98 * bright


@quick
@given(st.lists(st.text(max_size=3), min_size=2, max_size=40).filter(lambda names: len(set(names)) > 1))
def test_no_person_is_on_both_sides_of_the_split(names):
    training, held_out = split_by_person([Portrait(name, None, None) for name in names])
    assert training and held_out and len(training) + len(held_out) == len(names)
    assert not {p.person for p in training} & {p.person for p in held_out}


def test_training_learns_and_goes_on_after_an_interruption(tmp_path, monkeypatch):
    monkeypatch.setattr(training_loop, "CHECKPOINT_SECONDS", 0)
    seen = []

    def train(stop_after, steps=120):
        def progress(stage, done):
            seen.append(done)
            if len(seen) == stop_after:
                raise KeyboardInterrupt

        def loss():
            x = torch.randn(64, 4)
            return (model(x) - x.flip(1) - 0.3).square().mean()

        model = nn.Linear(4, 4)
        loop.fit(model, loss, 0.15, loop.Budget(1, steps=steps), tmp_path / "checkpoint.pt", progress)
        return loss()

    with pytest.raises(KeyboardInterrupt):
        train(stop_after=100)
    with pytest.raises(DmfError, match="taken 100 steps"):
        train(stop_after=None, steps=99)
    assert train(stop_after=None) < 0.01
    assert seen == [step / 120 for step in range(1, 121)]


def test_base_train_writes_a_model_that_loads(tmp_path, capfd):
    for name, zoom in (("1_a", 1), ("1_b", 1.1), ("2_a", 1.2)):
        Image.fromarray(photo(zoom=zoom)).save(tmp_path / f"{name}.png")
    status, out, _ = run_dmf(
        capfd, "base", "train", tmp_path, "--steps", 2, "-o", tmp_path / "new.safetensors"
    )
    assert status == 0 and "after 2 steps" in out
    assert load_base(tmp_path / "new.safetensors").unet.conv_out.weight.any()
    with pytest.raises(DmfError, match="exists"):
        train_base([], tmp_path / "new.safetensors", loop.Budget(1), print)
