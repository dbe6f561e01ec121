"""The diffusion sampler, and the threads that it runs on."""

from dmf_core.sampler.equations import (
    Denoise,
    Denoisers,
    Latent,
    geometric_sigmas,
    numpy_noise,
    sample,
    seeded_noise,
)
from dmf_core.sampler.threads import in_background, keep_freed_memory

__all__ = [
    "Denoise",
    "Denoisers",
    "Latent",
    "geometric_sigmas",
    "in_background",
    "keep_freed_memory",
    "numpy_noise",
    "sample",
    "seeded_noise",
]
