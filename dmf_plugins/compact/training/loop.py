"""Where the docs of release 0.3.0 have programs find the training loop."""

from dmf_plugins.authoring.optimizing import fit, training_device
from dmf_plugins.authoring.training_loop import Budget

__all__ = ["Budget", "fit", "training_device"]
