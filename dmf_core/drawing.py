"""Runs the diffusion model for one effect."""

from collections.abc import Sequence

import numpy as np
import torch

from dmf_core.charts import Chart
from dmf_core.effects.choice import Choice
from dmf_core.frame import Frame
from dmf_core.interfaces import Backbone, BatchPainter, View
from dmf_core.layer import Layer
from dmf_core.sampler import sample, seeded_noise
from dmf_core.sampling import Sampling

# Each face's animation starts this much further on, so that two people's flames differ.
PHASE_PER_FACE = 0.382


class LoadedEffect:
    def __init__(self, choice: Choice, backbone: Backbone, sampling: Sampling) -> None:
        self.choice, self._sampling = choice, sampling
        self.painter = backbone.load(choice.effect, choice.variant)
        self.batch_size = self.painter.batch_size if isinstance(self.painter, BatchPainter) else 1
        self._sigmas = self.painter.sigmas(sampling.steps)
        # Every frame starts from the same noise, which is half of what keeps the effect still.
        self._noise = seeded_noise(self.painter.latent_shape, sampling.seed).to(backbone.device)

    def view(self, frame: Frame, chart: Chart, light: np.ndarray) -> View:
        period = self.choice.effect.manifest.period
        phase = (frame.time / period + PHASE_PER_FACE * (chart.face.number - 1)) % 1 if period else 0.0
        return View(chart.source(frame), light, chart.face.pose.angles, phase, self.choice.prompt)

    def draw(self, view: View) -> Layer:
        return self.draw_batch([view])[0]

    @torch.inference_mode()
    def draw_batch(self, views: Sequence[View]) -> list[Layer]:
        """At most `batch_size` views."""
        noise = self._noise.expand(len(views), *self._noise.shape[1:]) if len(views) > 1 else self._noise
        latents = sample(self.painter.denoisers(*views), noise, self._sigmas, self._sampling)
        rows = latents.split(1) if len(views) > 1 else [latents]
        return [self.painter.decode(latent, view) for latent, view in zip(rows, views, strict=True)]
