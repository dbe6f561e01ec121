"""What is known of the model without loading it."""

from pathlib import Path

NAME = "compact"
BASE_ID = "compact-1"
BASE_FILE = Path(__file__).with_name("compact-1.safetensors")
TEXT_GRAPH, SHALLOW_GRAPH, IMAGE_GRAPH = (
    Path(__file__).with_name(f"{name}.onnx") for name in ("text", "shallow", "image")
)

LATENT_SCALE = 2.0  # a latent is a layer times this, channels first
SIGMA_MAX, SIGMA_MIN = 80.0, 1e-4
TOKEN_WIDTH = 64
PATCH = 8
POSITION_PLANES, POSITION_WIDTH = 4, 96
