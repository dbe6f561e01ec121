import json
import shutil
from zipfile import ZipFile

import pytest
import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import LoraLayer
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from samples import FIRE, GLASSES, PORTRAIT, run_dmf
from stable_diffusion.tiny import foreign_lora, tiny_pipeline, unet_answer

from dmf_core import DmfError, Editor, Settings
from dmf_core.effects.catalog import listing_of
from dmf_core.effects.effect import load_effect
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.stable_diffusion import dmf_backbones
from dmf_plugins.stable_diffusion.backbone import StableDiffusionBackbone
from dmf_plugins.stable_diffusion.importing import import_lora
from dmf_plugins.stable_diffusion.lora_files import DIFFUSERS_FILE, PEFT_CONFIG, PEFT_FILE, read_lora

LAYER = "unet.mid_block.attentions.0.transformer_blocks.0.attn1.to_q"
GOOD = {f"{LAYER}.lora_A.weight": torch.ones(2, 16), f"{LAYER}.lora_B.weight": torch.ones(16, 2)}


def answer_with(path):
    lora, plain = read_lora(path, "it", "sks"), tiny_pipeline()
    plain.unet = lora.put_on("unet", plain.unet)
    plain.text_encoder = lora.put_on("text_encoder", plain.text_encoder)
    return unet_answer(plain)


@pytest.mark.parametrize(
    "config",
    [{}, {"lora_alpha": 5}, {"use_rslora": True, "rank_pattern": {"to_q": 3}, "alpha_pattern": {"to_v": 1}}],
)
def test_a_foreign_lora_keeps_its_strength_here_and_back_in_diffusers(tmp_path, config):
    trained = unet_answer(foreign_lora(tmp_path, text=True, **config))
    assert torch.allclose(answer_with(tmp_path / DIFFUSERS_FILE), trained, atol=1e-5)
    read_lora(tmp_path / DIFFUSERS_FILE, "it", "sks").save(ours := tmp_path / "ours.safetensors")
    plain = tiny_pipeline()
    plain.load_lora_weights(ours)
    assert torch.allclose(unet_answer(plain), answer_with(ours), atol=1e-5)
    assert torch.allclose(unet_answer(plain), trained, atol=5e-3)  # it is stored in 16 bits


def saved_by_peft(folder, parts, **config):
    """In a folder for each part, as peft's DreamBooth example saves them."""
    pipeline = tiny_pipeline()
    torch.manual_seed(0)
    for part in parts:
        targets = {"unet": ["to_q", "to_v", "to_out.0", "conv1"], "text_encoder": ["q_proj", "fc1"]}[part]
        lora = LoraConfig(r=2, target_modules=targets, init_lora_weights=False, **config)
        get_peft_model(pipeline.components[part], lora).save_pretrained(folder / part)
    return unet_answer(pipeline)


@pytest.mark.parametrize(
    "config",
    [
        {"lora_alpha": 5},
        {"lora_alpha": 3, "use_rslora": True, "rank_pattern": {"to_q": 3}},
        {"alpha_pattern": {"attn1.to_v": 1, "to_q": 3, "fc1": 2}},
    ],
)
def test_what_peft_saves_keeps_its_strength(tmp_path, config):
    trained = saved_by_peft(tmp_path, ["unet", "text_encoder"], **config)
    assert torch.allclose(answer_with(tmp_path), trained, atol=1e-4)
    for part in ("unet", "text_encoder"):
        trained = saved_by_peft(tmp_path, [part], **config)
        for path in (tmp_path / part, tmp_path / part / PEFT_FILE):
            assert torch.allclose(answer_with(path), trained, atol=1e-4)
        (tmp_path / part / PEFT_CONFIG).unlink()
        assert not torch.allclose(answer_with(tmp_path / part), trained, atol=1e-4)


@pytest.mark.parametrize(
    ("config", "reason"),
    [("{", "adapter_config.json beside it"), ('{"init_lora_weights": "pissa"}', "'pissa' had changed")],
)
def test_a_peft_config_that_cannot_be_followed_is_refused(tmp_path, config, reason):
    save_file(GOOD, tmp_path / PEFT_FILE)
    (tmp_path / PEFT_CONFIG).write_text(config)
    with pytest.raises(DmfError, match=reason):
        read_lora(tmp_path, "it", "sks")


def test_a_lora_saved_from_the_unet_alone_is_read(tmp_path):
    pipeline = foreign_lora(tmp_path / "whole", lora_alpha=5)
    pipeline.unet.save_lora_adapter(tmp_path)
    assert all(not key.startswith("unet.") for key in load_file(tmp_path / DIFFUSERS_FILE))
    assert torch.allclose(answer_with(tmp_path), unet_answer(pipeline), atol=1e-5)


@pytest.mark.parametrize("prefix", ["", "unet."])
def test_an_attention_processors_lora_is_read_as_diffusers_reads_it(tmp_path, prefix):
    processor, tensors = LAYER.removeprefix("unet.").replace("to_q", "processor"), {}
    torch.manual_seed(0)
    for name in ("to_q", "to_k", "to_v", "to_out"):
        tensors[f"{processor}.{name}_lora.down.weight"] = torch.randn(2, 16)
        tensors[f"{processor}.{name}_lora.up.weight"] = torch.randn(16, 2)
    save_file({prefix + key: tensor for key, tensor in tensors.items()}, tmp_path / DIFFUSERS_FILE)
    pipeline = tiny_pipeline()
    pipeline.unet.load_lora_adapter(tensors, prefix=None)
    assert torch.allclose(answer_with(tmp_path), unet_answer(pipeline), atol=1e-5)
    assert not torch.allclose(unet_answer(tiny_pipeline()), unet_answer(pipeline), atol=1e-3)


def test_a_lora_in_kohyas_names_is_read(tmp_path):
    pipeline, tensors = foreign_lora(tmp_path, text=True, lora_alpha=1), {}
    for prefix, network in (("lora_unet_", pipeline.unet), ("lora_te_text_model_", pipeline.text_encoder)):
        for name, layer in network.named_modules():
            if isinstance(layer, LoraLayer):
                key = prefix + name.removeprefix("text_model.").replace(".", "_")
                tensors[f"{key}.lora_down.weight"] = layer.lora_A["default"].weight
                tensors[f"{key}.lora_up.weight"] = layer.lora_B["default"].weight
                tensors[f"{key}.alpha"] = torch.tensor(1.0)
    save_file(tensors, tmp_path / "kohya.safetensors")
    assert torch.allclose(answer_with(tmp_path / "kohya.safetensors"), unet_answer(pipeline), atol=1e-5)


@pytest.mark.parametrize(
    ("tensors", "metadata", "reason"),
    [
        ({}, {}, "changes nothing"),
        ({key.replace("unet.", "model."): value for key, value in GOOD.items()}, {}, "it holds model.mid"),
        (GOOD | {f"{LAYER}.lora_magnitude_vector": torch.ones(16)}, {}, "lora_magnitude_vector"),
        (dict(list(GOOD.items())[:1]), {}, "lacks lora_A or lora_B"),
        ({key.replace("to_q", "to_z"): value for key, value in GOOD.items()}, {}, "has no layer"),
        (GOOD | {f"{LAYER}.lora_A.weight": torch.ones(2, 17)}, {}, r"is \(\(2, 17\)"),
        (GOOD | {f"{LAYER}.lora_A.weight": torch.ones(())}, {}, r"has the shape \(\)"),
        (GOOD | {f"{LAYER}.lora_A.weight": torch.full((2, 16), torch.nan)}, {}, "not numbers"),
        (GOOD | {f"{LAYER}.lora_A.weight": torch.full((2, 16), 1e6)}, {}, "too large"),
        ({"lora_unet_x.lora_down.weight": torch.ones(2, 2)}, {}, "lacks lora_down or lora_up"),
        (GOOD, {"dmf": '{"size": 99999}'}, "size"),
        (GOOD, {"lora_adapter_metadata": "[" * 99999}, "not a plain"),
        (GOOD, {"lora_adapter_metadata": '{"unet.alpha_pattern": {"(a*)*b": 1}}'}, "expression"),
    ],
)
def test_a_lora_that_would_not_work_whole_is_refused(tmp_path, tensors, metadata, reason):
    project = create_project("toy", tmp_path, "Ada")
    save_file(tensors, tmp_path / "bad.safetensors", metadata or None)
    with pytest.raises(DmfError, match=f"bad.safetensors.*{reason}"):
        import_lora(project, tmp_path / "bad.safetensors", "sks")
    assert not load_effect(project).manifest.adapters


def test_a_strangers_peft_config_is_not_passed_on(tmp_path):
    config = {"unet.megatron_config": {"a": 1}, "unet.megatron_core": "a_strangers_module"}
    save_file(GOOD, tmp_path / "lora.safetensors", {"lora_adapter_metadata": json.dumps(config)})
    lora = read_lora(tmp_path / "lora.safetensors", "it", "sks")
    assert lora.put_on("unet", tiny_pipeline().unet).peft_config["default"].megatron_config is None
    lora.save(tmp_path / "ours.safetensors")
    with safe_open(tmp_path / "ours.safetensors", "pt") as file:
        assert "stranger" not in str(file.metadata())


def test_pickles_are_never_read(folders, effect, tmp_path):
    torch.save(GOOD, tmp_path / "lora.bin")
    with pytest.raises(DmfError, match="not a safetensors file"):
        read_lora(tmp_path / "lora.bin", "it", "sks")
    for part, name in (("unet", "diffusion_pytorch_model.bin"), ("text_encoder", "pytorch_model.bin")):
        model = shutil.copytree(folders.plain, tmp_path / part)
        [weights] = (model / part).glob("*.safetensors")
        torch.save(load_file(weights), weights.with_name(name))
        weights.unlink()
        with pytest.raises(DmfError, match=f"Cannot load {part}/"):
            StableDiffusionBackbone("cpu", model).load(effect)


def test_the_wrong_model_is_named(folders, effect, tmp_path):
    torn = shutil.copytree(folders.plain, tmp_path / "torn")
    [weights] = (torn / "text_encoder").glob("*.safetensors")
    save_file({key: value.clone() for key, value in list(load_file(weights).items())[1:]}, weights)
    for model, image_model, reason in [
        (torn, None, "lacks 1 weights"),
        (weights, None, "is a single file"),
        (tmp_path / "gone", None, "no folder"),
        (tmp_path, None, "has no scheduler/"),
        (None, folders.plain, "not an image-control model: its UNet takes 4 channels, not 8"),
    ]:
        with pytest.raises(DmfError, match=reason):
            StableDiffusionBackbone("cpu", model, image_model).load(effect)


def test_an_effect_without_an_adapter_gets_the_command_before_any_model(capfd, tmp_path, monkeypatch):
    monkeypatch.setenv("DMF_SD_MODEL", str(tmp_path))
    options = "-e", FIRE, "--backbone", "stable-diffusion", "-o", tmp_path / "out.png"
    status, _, error = run_dmf(capfd, "apply", PORTRAIT, *options)
    assert status == 1 and f"dmf effects train {FIRE} --backbone stable-diffusion" in error


def test_check_knows_the_real_architecture_without_its_weights(effect, monkeypatch, tmp_path):
    monkeypatch.delenv("DMF_SD_MODEL")
    with pytest.raises(DmfError, match="effect toy does not fit"):
        dmf_backbones()["stable-diffusion"].check(effect)
    real = {f"{LAYER}.lora_A.weight": torch.ones(2, 1280), f"{LAYER}.lora_B.weight": torch.ones(1280, 2)}
    save_file(real, tmp_path / "real.safetensors")
    with pytest.raises(DmfError, match="--overwrite"):
        import_lora(effect.folder, tmp_path / "real.safetensors", "sks")
    replaced = import_lora(effect.folder, tmp_path / "real.safetensors", "sks", overwrite=True)
    assert replaced.manifest.adapters != effect.manifest.adapters and listing_of(replaced).problem is None


def test_one_wheel_carries_an_adapter_for_each_backbone(capfd, tmp_path):
    project = shutil.copytree(
        GLASSES, tmp_path / "glasses", ignore=shutil.ignore_patterns(".*", "assets", "dist")
    )
    foreign_lora(tmp_path / "lora")
    assert run_dmf(capfd, "effects", "import-lora", project, tmp_path / "lora", "--token", "sks")[0] == 0
    status, entry, _ = run_dmf(capfd, "effects", "build", project)
    assert status == 0 and "adapters.compact" in entry and 'base = "stable-diffusion-1"' in entry
    [wheel] = (project / "dist").iterdir()
    assert sum(name.endswith(".safetensors") for name in ZipFile(wheel).namelist()) == 2


@pytest.mark.parametrize("variable", ["DMF_SD_MODEL", "DMF_SD_IMAGE_MODEL"])
def test_a_job_does_not_resume_under_a_model_that_the_environment_changed(effect, monkeypatch, variable):
    def fingerprint(**models):
        return Editor(effect.folder, settings=Settings(backbone="stable-diffusion", **models)).fingerprint

    before, named = fingerprint(), fingerprint(model="a", image_model="b")
    monkeypatch.setenv(variable, "another")
    assert fingerprint() != before and fingerprint(model="a", image_model="b") == named
    assert Settings().model is Settings().image_model is None
