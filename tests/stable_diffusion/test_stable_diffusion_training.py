import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from diffusers import StableDiffusionInstructPix2PixPipeline
from PIL import Image
from safetensors.torch import load_file
from samples import changed, photo, run_dmf
from stable_diffusion.tiny import SIZE, tiny_pipeline, unet_answer, view

from dmf_core import DmfError
from dmf_core.charts import place_chart
from dmf_core.effects.effect import load_effect
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.project import Project
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.shared.face_crop import crop_chart, levelled
from dmf_plugins.stable_diffusion.importing import import_lora
from dmf_plugins.stable_diffusion.training.adapter import train_text_adapter
from dmf_plugins.stable_diffusion.training.base import train_image_model, widen
from dmf_plugins.stable_diffusion.training.recipe import IMAGE_CONTROL, TEXT_CONTROL
from dmf_plugins.stable_diffusion.training.trial import draw_trial

QUICK = IMAGE_CONTROL.but(steps=4, batch_size=2, checkpoint_steps=2, learning_rate=1e-3, mixed_precision="no")
BACKBONE = "--backbone", "stable-diffusion"


@pytest.fixture
def dataset(tmp_path):
    (split := tmp_path / "data" / "train").mkdir(parents=True)
    for shift in (0, 30, 60):
        Image.fromarray(view(shift).source).save(split / f"{shift}.png")
    records = [
        {"source_file_name": f"{s}.png", "edited_file_name": "0.png", "prompt": f"p{s}"} for s in (30, 60)
    ]
    (split / "metadata.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return split.parent


def weights_of(model):
    return load_file(model / "unet" / "diffusion_pytorch_model.safetensors")


def test_the_defaults_are_the_papers():
    assert [(r.steps, r.batch_size, r.learning_rate, r.decay) for r in (IMAGE_CONTROL, TEXT_CONTROL)] == [
        (30_000, 4, 5e-5, False),
        (400, 1, 5e-5, False),
    ]


def test_training_pictures_are_framed_as_applying_frames_them():
    portrait = turned(bundled_portrait(), np.array([0.3, 0.1, 0.4]))
    crop, seen = levelled(portrait, 256), place_chart(crop_chart(256), portrait.face).source(portrait.frame)
    again = place_chart(crop_chart(256), crop.face).source(crop.frame)
    assert changed(crop.pixels, seen, 20).mean() < 0.01 and changed(crop.pixels, again, 20).mean() < 0.01


def test_the_widened_unet_starts_out_equal_to_the_original():
    unet, latent, text = tiny_pipeline().unet, torch.randn(2, 4, 8, 8), torch.randn(2, 77, 32)
    before = unet(latent, 300, text).sample
    widen(unet)
    after = unet(torch.cat([latent, 10 * torch.randn_like(latent)], 1), 300, text).sample
    assert unet.config.in_channels == 8 and torch.allclose(before, after, atol=1e-5)


def test_a_resumed_run_equals_a_whole_one_and_loads_in_diffusers(dataset, tmp_path):
    def interrupt(_, done):
        if done > 0.5:
            raise KeyboardInterrupt

    train_image_model(dataset, tmp_path / "whole", QUICK)
    with pytest.raises(KeyboardInterrupt):
        train_image_model(dataset, tmp_path / "cut", QUICK, progress=interrupt)
    with pytest.raises(DmfError, match="other data or settings"):
        train_image_model(dataset, tmp_path / "cut", QUICK.but(seed=1))
    (old := tmp_path / "old.training" / "0123" / "step-000000001000").mkdir(parents=True)  # as in 0.3.0
    with pytest.raises(DmfError, match="earlier release"):
        train_image_model(dataset, tmp_path / "old", QUICK)
    assert old.exists()
    seen = []
    train_image_model(dataset, tmp_path / "cut", QUICK, progress=lambda _, done: seen.append(done))
    whole, cut = weights_of(tmp_path / "whole"), weights_of(tmp_path / "cut")
    assert seen == [0.75, 1] and all(torch.equal(whole[name], cut[name]) for name in whole)
    assert not (tmp_path / "cut.training").exists()
    assert (
        StableDiffusionInstructPix2PixPipeline.from_pretrained(tmp_path / "cut")
        .unet.conv_in.weight[:, 4:]
        .any()
    )
    with pytest.raises(DmfError, match="exists"):
        train_image_model(dataset, tmp_path / "cut", QUICK)


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_train_the_same_model_as_one(dataset, tmp_path):
    train_image_model(dataset, tmp_path / "one", QUICK)
    launch = "-m", "torch.distributed.run", "--nproc-per-node", 2, "--rdzv-backend", "c10d", "--no-python"
    loopback = "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"
    dmf = sys.executable, "-c", "from dmf_core.cli import main; main()", "base", "train", dataset, *BACKBONE
    options = "--steps", 4, "--batch-size", 2, "--learning-rate", 1e-3, "--mixed-precision", "no"
    command = map(str, (sys.executable, *launch, *loopback, *dmf, *options, "-o", tmp_path / "two"))
    environment = os.environ | {"ACCELERATE_USE_CPU": "1", "GLOO_SOCKET_IFNAME": "lo"}
    result = subprocess.run(list(command), env=environment, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0 and result.stdout.count("Wrote") == 1, result.stderr
    one, two = weights_of(tmp_path / "one"), weights_of(tmp_path / "two")
    learned = one["conv_in.weight"][:, 4:]
    assert (two["conv_in.weight"][:, 4:] - learned).abs().mean() < 0.01 * learned.abs().mean()


def test_training_keeps_the_text_and_drops_some_sources(dataset, tmp_path):
    calls, pipeline = [], tiny_pipeline()

    def watch(module, inputs):
        if type(module) is type(pipeline.unet):
            calls.append(inputs)

    with torch.nn.modules.module.register_module_forward_pre_hook(watch):
        train_image_model(dataset, tmp_path / "model", QUICK.but(steps=1, batch_size=40))
    [(latents, _, texts)] = calls
    prompts = pipeline.encode_prompt(["p30", "p60"], "cpu", 1, False)[0]
    assert all(any(torch.allclose(text, prompt, atol=1e-5) for prompt in prompts) for text in texts)
    assert 0 < sum(not latent[4:].any() for latent in latents) < 12


@pytest.mark.parametrize(
    ("line", "options", "reason"),
    [
        ("{", (), "line 1"),
        ("", (), "holds no record"),
        ('\ufeff{"source_file_name": "0.png", "edited_file_name": "gone.png", "prompt": ""}', (), "gone.png"),
        (None, ("--minutes", 1), "--backbone stable-diffusion takes no --minutes"),
        (None, ("--learning-rate", "nan"), "learning rate"),
        (None, ("--learning-rate", 1e30, "--steps", 3), "diverged"),
        (None, ("--backbone", "other"), "no trainer named 'other'"),
    ],
)
def test_base_train_refuses_bad_input(capfd, dataset, tmp_path, line, options, reason):
    if line is not None:
        (dataset / "train" / "metadata.jsonl").write_text(line, "utf-8")
    status, _, error = run_dmf(capfd, "base", "train", dataset, *BACKBONE, "-o", tmp_path / "model", *options)
    assert status == 1 and reason in error and not (tmp_path / "model").exists()


def test_an_effect_for_this_backbone_alone_is_trained_checked_and_applied(capfd, tmp_path):
    project, faces = create_project("toy", tmp_path, "Ada"), tmp_path / "faces"
    faces.mkdir()
    Image.fromarray(photo()).save(faces / "face.png")
    options = "--faces", faces, "--size", SIZE, "--views", 2, "--steps", 2, "--learning-rate", 0.01
    status, out, _ = run_dmf(capfd, "effects", "train", project, *BACKBONE, *options)
    effect = load_effect(project)
    assert (
        status == 0
        and "2 steps" in out
        and effect.preview
        and list(effect.manifest.adapters) == [BACKBONE[1]]
    )
    pipeline = tiny_pipeline()
    before = unet_answer(pipeline)
    pipeline.load_lora_weights(effect.folder / "stable-diffusion.safetensors")
    assert not torch.allclose(before, unet_answer(pipeline), atol=1e-3)
    status, _, error = run_dmf(capfd, "effects", "check", project)
    assert status == 1 and "failed to learn" in error and "failed to learn" in out  # its weights are random
    (project / "scores.toml").unlink()
    status, out, _ = run_dmf(capfd, "effects", "check", project)
    assert status == 0 and "Not scored" in out and "ready to publish" not in out

    source = shutil.copy(faces / "face.png", tmp_path)
    status, _, error = run_dmf(capfd, "apply", source, "-e", project)
    assert status == 1 and "It works with --backbone stable-diffusion" in error
    options = *BACKBONE, "--steps", 3, "--prompt", "a purple toy"
    assert run_dmf(capfd, "apply", source, "-e", project, *options)[0] == 0
    assert changed(photo(), read_photo(tmp_path / "face-toy.png"), 20).any()


def test_an_effects_run_outlives_other_settings_and_its_adapter_outlives_an_import(tmp_path):
    project, notes, seen = create_project("toy", tmp_path), [], []
    recipe = TEXT_CONTROL.but(steps=3, checkpoint_steps=1, learning_rate=0.01, mixed_precision="no")

    def progress(stage, done):
        seen.extend([done] * (stage == "Training"))
        if stage == "Training" and len(seen) == 1:
            raise KeyboardInterrupt

    def train(recipe):
        return train_text_adapter(project, recipe, views=1, size=SIZE, progress=progress, notify=notes.append)

    with pytest.raises(KeyboardInterrupt):
        train(recipe)
    train(recipe.but(steps=1, seed=1))
    assert any("it was begun with --seed 0" in note for note in notes)
    assert train(recipe).replaced == 1 and seen == [1 / 3, 1, 2 / 3, 1]
    trained = load_effect(project).manifest.adapters
    import_lora(project, project / ".training/history/1/stable-diffusion.safetensors", "toy", overwrite=True)
    assert load_effect(project).manifest.adapters != trained
    Project(project).restore(2)
    assert load_effect(project).manifest.adapters == trained and draw_trial(project).exists()


def test_the_score_is_drawn_with_the_image_model_that_is_given(tmp_path, folders, monkeypatch):
    monkeypatch.setenv("DMF_SD_IMAGE_MODEL", str(tmp_path / "nowhere"))
    project, recipe = create_project("toy", tmp_path), TEXT_CONTROL.but(steps=1, mixed_precision="no")
    assert train_text_adapter(project, recipe, image_model=folders.image, views=1, size=SIZE).score
