"""Stable Diffusion's parts, and the ways between pictures, words and latents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from diffusers import AutoencoderKL, DDIMScheduler, UNet2DConditionModel
from diffusers.models.autoencoders.vae import DiagonalGaussianDistribution
from torch import Tensor
from transformers import CLIPTextModel, CLIPTokenizer

from dmf_core import DmfError
from dmf_core.frame import Pixels
from dmf_plugins.stable_diffusion.loading import load_network, reading


@dataclass(frozen=True)
class Model:
    name: str
    scheduler: DDIMScheduler
    tokenizer: CLIPTokenizer
    text_encoder: CLIPTextModel
    vae: AutoencoderKL
    unet: UNet2DConditionModel

    @classmethod
    def load(
        cls, name: str, device: torch.device, dtype: torch.dtype, widths: Sequence[int] = (1,)
    ) -> "Model":
        """`widths` are the numbers of latents that its UNet may take: 1 if plain, 2 if it sees a source."""
        with reading(name, "scheduler"):
            scheduler = DDIMScheduler.from_pretrained(name, subfolder="scheduler", clip_sample=False)
        if (predicts := scheduler.config.prediction_type) != "epsilon":
            raise DmfError(f"The model {name} is not Stable Diffusion 1.x: it predicts {predicts}.")
        unet = load_unet(name, dtype, widths).to(device)
        with reading(name, "tokenizer"):
            tokenizer = CLIPTokenizer.from_pretrained(name, subfolder="tokenizer")
        text_encoder = load_network(CLIPTextModel, name, "text_encoder", dtype).to(device)
        vae = load_network(AutoencoderKL, name, "vae", dtype).to(device)
        return cls(name, scheduler, tokenizer, text_encoder, vae, unet)

    @property
    def latent_step(self) -> int:
        """Pixels along one side of a latent's cell."""
        return 2 ** (len(self.vae.config.block_out_channels) - 1)

    @property
    def max_tokens(self) -> int:
        return self.text_encoder.config.max_position_embeddings

    def encode_text(self, texts: Sequence[str]) -> Tensor:
        tokens = self.tokenizer(
            list(texts),
            padding="max_length",
            max_length=self.max_tokens,
            truncation=True,
            return_tensors="pt",
        )
        return self.text_encoder(tokens.input_ids.to(self.unet.device))[0]

    def encode_sources(self, pictures: Sequence[Pixels]) -> Tensor:
        """As InstructPix2Pix does, so that its weights serve: the mode, without the VAE's scaling factor."""
        return self._encode(pictures).mode()

    def encode_targets(self, pictures: Sequence[Pixels], noise: Tensor) -> Tensor:
        """A sample of each picture's latent, at the scale at which the UNet denoises."""
        spread = self._encode(pictures)
        return (spread.mean + spread.std * noise) * self.vae.config.scaling_factor

    def decode(self, unscaled: Tensor) -> np.ndarray:
        """RGB from 0 to 1, pictures x height x width x 3."""
        pictures = self.vae.decode(unscaled.to(self.vae.dtype)).sample.float()
        return (pictures / 2 + 0.5).clamp(0, 1).permute(0, 2, 3, 1).contiguous().cpu().numpy()

    def _encode(self, pictures: Sequence[Pixels]) -> DiagonalGaussianDistribution:
        levels = torch.from_numpy(np.stack(pictures)).to(self.vae.device).permute(0, 3, 1, 2)
        return self.vae.encode((levels / 127.5 - 1).to(self.vae.dtype)).latent_dist


def load_unet(name: str, dtype: torch.dtype, widths: Sequence[int]) -> UNet2DConditionModel:
    """The small config comes first, so that the wrong kind of model costs no download."""
    with reading(name, "unet"):
        config = UNet2DConditionModel.load_config(name, subfolder="unet")
    if config.get("addition_embed_type") or config.get("class_embed_type"):
        raise DmfError(f"The model {name} is not Stable Diffusion 1.x: its UNet needs more than a prompt.")
    channels, wanted = config.get("in_channels", 4), [n * config.get("out_channels", 4) for n in widths]
    if channels not in wanted:
        kind = "plain Stable Diffusion" if 1 in widths else "an image-control model"
        raise DmfError(
            f"The model {name} is not {kind}: its UNet takes {channels} channels, not {wanted[0]}."
        )
    return load_network(UNet2DConditionModel, name, "unet", dtype)
