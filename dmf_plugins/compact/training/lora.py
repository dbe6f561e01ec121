"""The ranks of a compact adapter's LoRA."""

from dmf_plugins.authoring.lora import Lora
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.network import Denoiser
from dmf_plugins.shared.adapter_file import adaptable_layers

RANK = 32
# The finest level and both ends carry the detail.
WIDE_RANK = 96
WIDE_LAYERS = ("unet.conv_", "unet.down_blocks.0.res", "unet.up_blocks.1.upsamplers", "unet.up_blocks.2")
ENDS = "unet.conv_"  # they take few bytes, so they keep their rank
ENDS_SHARE = 0.075  # of a file's bytes, with its header and tokens


def lora_for(base: Denoiser, start: Adapter | None = None, charts: int = 1) -> Lora:
    """The adapters of an effect's `charts` together are no larger than one alone."""
    share = (1 / charts - ENDS_SHARE) / (1 - ENDS_SHARE)
    layers = adaptable_layers(base.state_dict()).items()
    wide = [name for name, weight in layers if name.startswith(WIDE_LAYERS) and weight.ndim == 4]
    ranks = {name: WIDE_RANK if name.startswith(ENDS) else int(WIDE_RANK * share) for name in wide}
    return Lora(base, int(RANK * share), start, ranks, full_rank="unet.conv_in")
