"""What the backbone and its base are called."""

from dmf_plugins.shared import extras

NAME = "stable-diffusion"
# The architecture that every 1.x checkpoint shares. A manifest never says which weights to fetch.
BASE_ID = "stable-diffusion-1"
MODEL_VARIABLES = {"model": "DMF_SD_MODEL", "image_model": "DMF_SD_IMAGE_MODEL"}


def need_extra() -> None:
    extras.need_extra(NAME, "Stable Diffusion", "accelerate", "diffusers", "peft", "torch", "transformers")
