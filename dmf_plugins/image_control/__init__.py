"""The shared image-control model: an encoder that sees the person, and a denoiser for looks."""
