"""Fine-tunes Stable Diffusion into the paper's two denoisers."""
