"""Stable Diffusion behind the sampler's interface."""

from functools import cached_property
from pathlib import Path

import torch
from diffusers import UNet2DConditionModel

from dmf_core import DmfError
from dmf_core.effects.effect import Effect
from dmf_plugins.shared.torch_devices import fast_dtype, pick_device
from dmf_plugins.stable_diffusion.loading import image_model_name, model_name
from dmf_plugins.stable_diffusion.lora_files import effect_lora
from dmf_plugins.stable_diffusion.model import Model, load_unet
from dmf_plugins.stable_diffusion.painter import StableDiffusionPainter


class StableDiffusionBackbone:
    """Each model is a hub name or a folder. Neither is read until an effect's adapter has been."""

    def __init__(
        self,
        device: str = "auto",
        model: str | Path | None = None,
        image_model: str | Path | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        self.device = pick_device(device)
        self._names = model_name(model), image_model_name(image_model)
        self._dtype = dtype or (fast_dtype(self.device) if self.device.type == "cpu" else torch.float16)

    def load(self, effect: Effect, variant: str | None = None) -> StableDiffusionPainter:
        lora, variants = effect_lora(effect), effect.manifest.variants
        if variant is not None and variant not in variants:
            raise DmfError(f"The effect {effect.name} has no variant {variant!r}.")
        lora.check_fit("unet", self.model.unet)  # before the second download
        return StableDiffusionPainter(self.model, self.image_unet, lora, variant, next(iter(variants), None))

    @cached_property
    def model(self) -> Model:
        return Model.load(self._names[0], self.device, self._dtype)

    @cached_property
    def image_unet(self) -> UNet2DConditionModel:
        """Training leaves the VAE and CLIP frozen, so the first model's serve both."""
        unet = load_unet(self._names[1], self._dtype, widths=(2,))
        for key in ("out_channels", "cross_attention_dim"):
            if (own := unet.config[key]) != (wanted := self.model.unet.config[key]):
                raise DmfError(
                    f"The image-control model {self._names[1]} was not trained from a model like "
                    f"{self._names[0]}: its {key} is {own}, not {wanted}."
                )
        return unet.to(self.device)
