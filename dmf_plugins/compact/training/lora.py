"""The ranks of a compact adapter's LoRA."""

from dmf_plugins.authoring.lora import Lora
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.network import Denoiser
from dmf_plugins.shared.adapter_file import adaptable_layers

RANK = 32
# The finest level and both ends carry the detail.
WIDE_RANK = 96
WIDE_LAYERS = ("unet.conv_", "unet.down_blocks.0.res", "unet.up_blocks.1.upsamplers", "unet.up_blocks.2")


def lora_for(base: Denoiser, start: Adapter | None = None) -> Lora:
    layers = adaptable_layers(base.state_dict()).items()
    wide = {name: WIDE_RANK for name, weight in layers if name.startswith(WIDE_LAYERS) and weight.ndim == 4}
    return Lora(base, RANK, start, wide, full_rank="unet.conv_in")
