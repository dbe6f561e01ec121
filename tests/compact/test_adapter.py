import copy
from dataclasses import replace

import msgspec
import pytest
import torch
from peft import LoraConfig, get_peft_model, set_peft_model_state_dict
from safetensors.torch import load_file
from samples import FIRE, GLASSES, ON_COMPACT_1, ROOT, altered_effect, changed, photo

from dmf_core import DmfError, Editor, Sampling
from dmf_core.effects.choice import Choice
from dmf_core.effects.effect import load_effect
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.authoring.faces import bundled_portrait
from dmf_plugins.authoring.scoring import drawn_on
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.backbone import CompactBackbone, read_adapter
from dmf_plugins.compact.training.lora import lora_for
from dmf_plugins.compact.training.losses import cost_of, gradient_of
from dmf_plugins.compact.weights import load_base

KEY = "base_model.model.unet.conv_in.lora_A.weight"


def as_tensors(arrays):
    return {name: torch.tensor(values) for name, values in arrays.items()}


def merged(adapter):
    return as_tensors(adapter.merged_into({name: t.numpy() for name, t in load_base().state_dict().items()}))


def test_our_merge_is_pefts():
    base, adapter = load_base(), read_adapter(load_effect(GLASSES))
    adapter = replace(adapter, shape=msgspec.structs.replace(adapter.shape, lora_alpha=48))
    theirs = get_peft_model(copy.deepcopy(base), LoraConfig(**msgspec.to_builtins(adapter.shape)))
    assert not set_peft_model_state_dict(theirs, as_tensors(adapter.lora)).unexpected_keys
    torch.testing.assert_close(merged(adapter), theirs.merge_and_unload().state_dict())


def test_a_b_a_gives_the_same_a_twice():
    backbone = CompactBackbone("cpu")
    effects = (
        LoadedEffect(Choice(load_effect(folder)), backbone, Sampling()) for folder in (GLASSES, FIRE, GLASSES)
    )
    first, other, again = (drawn_on(bundled_portrait(), effect) for effect in effects)
    assert (first == again).all() and (first != other).any()


def drop_token(tensors):
    tensors["identifier"][:], tensors["variants"][:] = load_base().no_text


@pytest.mark.parametrize("effect", ON_COMPACT_1, ids=lambda path: path.name)
def test_without_its_token_an_effect_is_gone(tmp_path, effect):
    def gone(tensors):
        tensors.pop("grade", None)
        drop_token(tensors)

    assert changed(photo(), Editor(altered_effect(effect, tmp_path, gone)).apply_image(photo()), 4).sum() < 10


@pytest.mark.parametrize(
    ("alter", "reason"),
    [
        (lambda tensors: tensors.pop(KEY), "missing"),
        (lambda tensors: tensors.update(extra=torch.zeros(1)), "unexpected"),
        (lambda tensors: tensors.update({KEY: torch.zeros(2, 2)}), "shape"),
        (lambda tensors: tensors[KEY].fill_(torch.nan), "not numbers"),
    ],
)
def test_an_adapter_that_does_not_fit_is_named(tmp_path, alter, reason):
    with pytest.raises(DmfError, match=f"black-full-frame-glasses.*{reason}"):
        Editor(altered_effect(GLASSES, tmp_path, alter)).apply_image(photo())


@pytest.mark.parametrize(
    ("old", "new", "reason"), [("compact-1", "compact-9", "another release"), ("", "", "damaged")]
)
def test_another_base_is_told_apart_from_damage(tmp_path, old, new, reason):
    package = altered_effect(GLASSES, tmp_path, lambda tensors: None)
    (package / "effect.toml").write_text((package / "effect.toml").read_text().replace(old, new))
    with (package / "compact.safetensors").open("ab") as file:
        file.write(b"" if old else b"!")
    with pytest.raises(DmfError, match=f"black-full-frame-glasses.*{reason}"):
        Editor(package).apply_image(photo())


def test_an_adapter_of_the_first_release_still_draws():
    """It has no `senses`, so it reads everything."""
    whiskers = load_effect(ROOT / "examples" / "dmf-effect-whiskers")
    assert "senses" not in load_file(whiskers.folder / "compact.safetensors")
    assert all(read_adapter(whiskers).mask)
    assert changed(photo(), Editor(whiskers.folder).apply_image(photo()), 30).sum() > 100


@pytest.mark.parametrize("effect", ON_COMPACT_1, ids=lambda path: path.name)
def test_training_goes_on_from_a_lora_of_any_rank_and_stores_what_it_used(effect):
    base = load_base()
    start = read_adapter(load_effect(effect))
    start = replace(start, shape=msgspec.structs.replace(start.shape, lora_alpha=48))
    lora = lora_for(base, start)
    stored = Adapter(*lora.stored(), start.identifier, start.variants, start.channels)
    expected = merged(start)
    torch.testing.assert_close(lora.weights(), {name: expected[name] for name in lora.weights()})
    torch.testing.assert_close(merged(stored), expected)


def test_the_explicit_gradient_is_autograds():
    error = (0.1 * torch.randn(2, 9, 8, 16, generator=torch.Generator().manual_seed(0))).requires_grad_()
    (cost_of(error) + 3 * error.square().mean()).backward()
    torch.testing.assert_close(gradient_of(error.detach(), 3), error.grad, atol=1e-8, rtol=1e-4)
