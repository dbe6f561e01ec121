"""Tiny models and LoRAs, made by diffusers and peft rather than by the code under test."""

import runpy

import numpy as np
import torch
from diffusers import StableDiffusionPipeline
from diffusers.utils import convert_state_dict_to_diffusers
from peft import LoraConfig, get_peft_model_state_dict
from samples import ROOT, photo

from dmf_core.interfaces import View
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.stable_diffusion.importing import import_lora

SIZE = 32
_MODELS = runpy.run_path(ROOT / "benchmarks" / "stable_diffusion_models.py")


def tiny_pipeline():
    return _MODELS["random_pipeline"](_MODELS["small"](8))


def foreign_lora(folder, seed=0, text=False, **config):
    """Saved as diffusers' DreamBooth script saves one. Gives the pipeline that it was "trained" in."""
    pipeline, layers = tiny_pipeline(), {}
    torch.manual_seed(seed)
    targets = {"unet": ["to_q", "to_v", "to_out.0", "proj_in", "conv1"], "text_encoder": ["q_proj", "fc1"]}
    for part in ["unet", "text_encoder"][: 1 + text]:
        network = getattr(pipeline, part)
        lora = LoraConfig(
            **{"r": 2, "lora_alpha": 2} | config, target_modules=targets[part], init_lora_weights=False
        )
        network.add_adapter(lora)
        layers[f"{part}_lora_layers"] = convert_state_dict_to_diffusers(get_peft_model_state_dict(network))
        if config:
            layers[f"{part}_lora_adapter_metadata"] = lora.to_dict()
    StableDiffusionPipeline.save_lora_weights(folder, **layers)
    return pipeline


def imported_effect(folder, name="toy", **options):
    foreign_lora(folder / name, **options)
    return import_lora(create_project(name, folder, "Ada"), folder / name, "sks", size=SIZE)


def view(shift=0, prompt=""):
    return View(np.ascontiguousarray(photo((shift, 0))[::8, ::8]), np.zeros(4), (0, 0, 0), 0, prompt)


def unet_answer(pipeline, prompt="a sks"):
    latent = torch.randn(1, 4, 8, 8, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        return pipeline.unet(latent, 500, pipeline.encode_prompt(prompt, "cpu", 1, False)[0]).sample
