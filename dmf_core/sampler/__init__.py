"""The diffusion sampler, and the devices that it runs on. Importing it imports torch."""

from dmf_core.sampler.devices import fast_dtype, inference_dtype, keep_freed_memory, pick_device
from dmf_core.sampler.equations import Denoise, Denoisers, geometric_sigmas, sample, seeded_noise

__all__ = [
    "Denoise",
    "Denoisers",
    "fast_dtype",
    "geometric_sigmas",
    "inference_dtype",
    "keep_freed_memory",
    "pick_device",
    "sample",
    "seeded_noise",
]
