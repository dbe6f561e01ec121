"""Runs the diffusion model for one effect."""

import numpy as np
import torch

from dmf_core.charts import Chart
from dmf_core.effects.choice import Choice
from dmf_core.frame import Frame
from dmf_core.interfaces import Backbone, View
from dmf_core.layer import Layer
from dmf_core.sampler import sample, seeded_noise
from dmf_core.sampling import Sampling

# Each face's animation starts this much further on, so that two people's flames differ.
PHASE_PER_FACE = 0.382


class LoadedEffect:
    def __init__(self, choice: Choice, backbone: Backbone, sampling: Sampling) -> None:
        self.choice, self._sampling = choice, sampling
        self.painter = backbone.load(choice.effect, choice.variant)
        self._sigmas = self.painter.sigmas(sampling.steps)
        # Every frame starts from the same noise, which is half of what keeps the effect still.
        self._noise = seeded_noise(self.painter.latent_shape, sampling.seed).to(backbone.device)

    def view(self, frame: Frame, chart: Chart, light: np.ndarray) -> View:
        period = self.choice.effect.manifest.period
        phase = (frame.time / period + PHASE_PER_FACE * (chart.face.number - 1)) % 1 if period else 0.0
        return View(chart.source(frame), light, chart.face.pose.angles, phase)

    @torch.inference_mode()
    def draw(self, view: View) -> Layer:
        latent = sample(self.painter.denoisers(view), self._noise, self._sigmas, self._sampling)
        return self.painter.decode(latent, view)
