"""What is known of the denoiser without torch: its file, its channels and its noise levels."""

from pathlib import Path

WEIGHTS = Path(__file__).with_name("denoiser-1.safetensors")
# A latent is a layer without its displacement, channels first.
PAINT, TINT, SOFTENING, GREYING = slice(0, 4), slice(4, 7), slice(7, 9), slice(9, 11)
CHANNELS = GREYING.stop
TOKEN_WIDTH = 64
SIGMA_MAX, SIGMA_DETAIL, SIGMA_MIN = 80.0, 4.0, 0.012  # pure noise; where specks begin to form; the least
SIGMA_LAST, SIGMA_DATA = 0.03, 0.2


def sigmas(steps: int) -> list[float]:
    """The first step draws the mean. No speck shows above `SIGMA_DETAIL`, so the rest lie below."""
    shares = [step / (steps - 1) for step in range(1, steps)] if steps > 2 else [0.5] * (steps - 1)
    return [SIGMA_MAX, *(SIGMA_DETAIL * (SIGMA_LAST / SIGMA_DETAIL) ** share for share in shares)]
