"""One effect on Stable Diffusion: the paper's two denoisers on the face crop."""

import math
from dataclasses import replace
from threading import Lock

import torch
from diffusers import UNet2DConditionModel
from torch import Tensor

from dmf_core import DmfError
from dmf_core.interfaces import Painter, View
from dmf_core.layer import Layer
from dmf_core.sampler import Denoise, Denoisers
from dmf_plugins.shared.face_crop import crop_chart
from dmf_plugins.stable_diffusion.lora import Lora
from dmf_plugins.stable_diffusion.matte import layer_between
from dmf_plugins.stable_diffusion.model import Model
from dmf_plugins.stable_diffusion.prompts import effect_prompt

MAX_BATCH, BATCH_PIXELS = 8, 8 * 256**2

_TOKENIZER = Lock()  # painters share one, and it keeps its padding as state


class StableDiffusionPainter(Painter):
    animated = False
    has_black_level = True  # it redraws the source

    def __init__(
        self,
        model: Model,
        image_unet: UNet2DConditionModel,
        lora: Lora,
        variant: str | None = None,
        default_variant: str | None = None,
    ) -> None:
        side = lora.size // model.latent_step
        self.chart = crop_chart(lora.size)
        self.latent_shape = (1, model.unet.config.out_channels, side, side)
        self.batch_size = min(MAX_BATCH, BATCH_PIXELS // lora.size**2)
        self._words = lora.identifier, variant, default_variant
        self._image_unet = image_unet
        self._model = replace(
            model,
            unet=lora.put_on("unet", model.unet),
            text_encoder=lora.put_on("text_encoder", model.text_encoder),
        )
        self._texts: dict[str, Tensor] = {}
        with _TOKENIZER:
            self._no_text = model.encode_text([""])
        signal = model.scheduler.alphas_cumprod
        self._sigmas = ((1 - signal) / signal).sqrt()

    def sigmas(self, steps: int) -> list[float]:
        """diffusers' "trailing" steps, which start from pure noise however few they are."""
        count = len(self._sigmas)
        return [self._sigmas[max(round(count - step * count / steps) - 1, 0)].item() for step in range(steps)]

    def denoisers(self, *views: View) -> Denoisers:
        sources = self._model.encode_sources([view.source for view in views])
        return Denoisers(
            text=self._denoiser(self._model.unet, self._text(views[0].prompt)),
            image=self._denoiser(self._image_unet, self._no_text, sources),
            blind=self._denoiser(self._image_unet, self._no_text, torch.zeros_like(sources)),
        )

    def decode(self, latent: Tensor, view: View) -> Layer:
        # The source makes the same trip through the VAE, so that what the VAE loses counts as no change.
        source = self._model.encode_sources([view.source])
        before, after = self._model.decode(
            torch.cat([source, latent / self._model.vae.config.scaling_factor])
        )
        if not math.isfinite(after.sum()):
            raise DmfError(f"The model {self._model.name} drew values that are not numbers.")
        return layer_between(before, after, self.chart.size)

    def _denoiser(self, unet: UNet2DConditionModel, text: Tensor, *sources: Tensor) -> Denoise:
        def denoise(latent: Tensor, sigma: float) -> Tensor:
            timestep = int((self._sigmas - sigma).abs().argmin())
            noisy = (latent / math.hypot(1, sigma)).to(text.dtype)
            noise = unet(torch.cat([noisy, *sources], 1), timestep, text.expand(len(latent), -1, -1)).sample
            return latent - sigma * noise.float()

        return denoise

    def _text(self, words: str) -> Tensor:
        with _TOKENIZER:
            if words not in self._texts:
                text, limit = effect_prompt(words, *self._words), self._model.max_tokens
                if (count := len(self._model.tokenizer(text, verbose=False).input_ids)) > limit:
                    raise DmfError(
                        f"With the effect's identifier the prompt has {count} tokens, "
                        f"and Stable Diffusion reads {limit}. Shorten it."
                    )
                self._texts[words] = self._model.encode_text([text])
            return self._texts[words]
