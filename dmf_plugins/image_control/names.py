"""What is known of the model without loading it."""

from typing import get_args

from dmf_core.face import MatteName

BASE_ID = "image-control-1"
MATTES: tuple[MatteName, ...] = get_args(MatteName)  # in the encoder's order
