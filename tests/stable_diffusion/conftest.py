from types import SimpleNamespace

import pytest
import torch
from stable_diffusion.tiny import imported_effect, tiny_pipeline

from dmf_plugins.stable_diffusion.backbone import StableDiffusionBackbone
from dmf_plugins.stable_diffusion.training.base import widen


@pytest.fixture(scope="package")
def folders(tmp_path_factory):
    root, pipeline = tmp_path_factory.mktemp("models"), tiny_pipeline()
    pipeline.save_pretrained(root / "plain")
    widen(pipeline.unet)
    torch.nn.init.normal_(pipeline.unet.conv_in.weight, std=0.2)
    pipeline.unet.save_pretrained(root / "image" / "unet")
    return SimpleNamespace(plain=root / "plain", image=root / "image")


@pytest.fixture(autouse=True)
def local_models(folders, monkeypatch):
    monkeypatch.setenv("DMF_SD_MODEL", str(folders.plain))
    monkeypatch.setenv("DMF_SD_IMAGE_MODEL", str(folders.image))


@pytest.fixture(scope="package")
def backbone(folders):
    return StableDiffusionBackbone("cpu", folders.plain, folders.image, torch.float32)


@pytest.fixture
def effect(local_models, tmp_path):
    return imported_effect(tmp_path, text=True)
