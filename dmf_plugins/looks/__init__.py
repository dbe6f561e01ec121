"""Looks: effects that depend on the person, drawn by the image-control model's denoiser."""
