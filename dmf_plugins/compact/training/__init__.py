"""Training for the shared model and for adapters."""
