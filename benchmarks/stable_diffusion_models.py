"""Stable Diffusion's real classes with random weights, at any size. The tests use them too."""

import torch
from diffusers import AutoencoderKL, PNDMScheduler, StableDiffusionPipeline, UNet2DConditionModel
from tokenizers.pre_tokenizers import ByteLevel
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

from dmf_plugins.stable_diffusion import architecture

FULL = {
    "unet": architecture.UNET,
    "text": architecture.TEXT_ENCODER,
    "vae": {"block_out_channels": (128, 256, 512, 512), "layers_per_block": 2},
}


def small(width: int) -> dict:
    """Two levels, with a latent a quarter of the picture's side."""
    unet = {
        "block_out_channels": (width, 2 * width),
        "down_block_types": ("DownBlock2D", "CrossAttnDownBlock2D"),
        "up_block_types": ("CrossAttnUpBlock2D", "UpBlock2D"),
        "layers_per_block": 1,
        "attention_head_dim": 2,
        "cross_attention_dim": 32,
        "norm_num_groups": 4,
        "sample_size": 16,
    }
    text = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
    vae = {"block_out_channels": (8, 16, width), "norm_num_groups": 1, "mid_block_add_attention": False}
    return {"unet": unet, "text": text | {"vocab_size": 514}, "vae": vae}


def random_pipeline(sizes: dict) -> StableDiffusionPipeline:
    torch.manual_seed(0)
    letters = sorted(ByteLevel.alphabet())
    tokens = ["<|startoftext|>", "<|endoftext|>", *letters, *(f"{letter}</w>" for letter in letters)]
    levels = len(sizes["vae"]["block_out_channels"])
    blocks = {
        "down_block_types": ("DownEncoderBlock2D",) * levels,
        "up_block_types": ("UpDecoderBlock2D",) * levels,
    }
    betas = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
    pipeline = StableDiffusionPipeline(
        vae=AutoencoderKL(**sizes["vae"], **blocks),
        text_encoder=CLIPTextModel(CLIPTextConfig(**sizes["text"], bos_token_id=0, eos_token_id=1)).eval(),
        tokenizer=CLIPTokenizer({token: i for i, token in enumerate(tokens)}, [], model_max_length=77),
        unet=UNet2DConditionModel(**sizes["unet"]),
        scheduler=PNDMScheduler(**betas, skip_prk_steps=True, steps_offset=1),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )
    pipeline.set_progress_bar_config(disable=True)
    return pipeline
