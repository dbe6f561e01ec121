"""Stable Diffusion 1.x without its weights: enough to tell, offline, whether a LoRA fits."""

from pathlib import Path

import torch
from diffusers import UNet2DConditionModel

from dmf_plugins.stable_diffusion.loading import model_name, reading
from dmf_plugins.stable_diffusion.lora import Lora
from dmf_plugins.stable_diffusion.names import need_extra

# Where 1.x differs from the defaults of the libraries' classes.
UNET = {"sample_size": 64, "cross_attention_dim": 768}
TEXT_ENCODER = {"hidden_size": 768, "intermediate_size": 3072, "num_attention_heads": 12}


def check_fit(lora: Lora) -> None:
    """Against the model's own configs if it is a folder, and else against those of 1.x."""
    name = model_name()
    local = Path(name).is_dir()
    with reading(name, "unet"), torch.device("meta"):
        config = UNet2DConditionModel.load_config(name, subfolder="unet") if local else UNET
        lora.check_fit("unet", UNet2DConditionModel.from_config(config))
    if "text_encoder" in lora.parts:
        need_extra()
        from transformers import CLIPTextConfig, CLIPTextModel

        with reading(name, "text_encoder"), torch.device("meta"):
            text = CLIPTextConfig(**TEXT_ENCODER)
            text = CLIPTextConfig.from_pretrained(name, subfolder="text_encoder") if local else text
            lora.check_fit("text_encoder", CLIPTextModel(text))
