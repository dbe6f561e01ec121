"""Runs the diffusion model for one effect."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np
import torch

from dmf_core.charts import Chart, blank_source
from dmf_core.effects.choice import Choice
from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.grade import Grade
from dmf_core.haze import measure_haze
from dmf_core.interfaces import Backbone, Tolerance, View
from dmf_core.layer import Layer
from dmf_core.sampler import sample, seeded_noise
from dmf_core.sampling import Sampling

# Each face's animation starts this much further on, so that two people's flames differ.
PHASE_PER_FACE = 0.382
ANIMATION_RATE = 120  # steps a second; 24, 30 and 60 frames a second each land on them


class LoadedEffect:
    def __init__(self, choice: Choice, backbone: Backbone, sampling: Sampling) -> None:
        self.painter = backbone.load(choice.effect, choice.variant)
        self.choice = choice if getattr(self.painter, "animated", True) else _stilled(choice)
        self.period = self.choice.effect.manifest.period
        self.grade = None if self.painter.grade is None else Grade(self.painter.grade)
        self.batch_size: int = getattr(self.painter, "batch_size", 1)
        text_alone = sampling.text_weight == 1 and not sampling.image_steps
        self.tolerance: Tolerance | None = getattr(self.painter, "tolerance", None) if text_alone else None
        self._reads_source = not text_alone or getattr(self.painter, "reads_source", True)
        self._sampling, self._sigmas = sampling, self.painter.sigmas(sampling.steps)
        # Every frame starts from the same noise, which is half of what keeps the effect still.
        self._noise = seeded_noise(self.painter.latent_shape, sampling.seed).to(backbone.device)

    def phase(self, time: float, face: Face) -> float:
        if not self.period:
            return 0.0
        steps = max(1, round(self.period * ANIMATION_RATE))
        head_start = round(PHASE_PER_FACE * steps) * (face.number - 1)
        return (round(time / self.period * steps) + head_start) % steps / steps

    def view(self, frame: Frame, chart: Chart, light: np.ndarray, haze: np.ndarray | None = None) -> View:
        phase = self.phase(frame.time, chart.face)
        source = chart.source(frame) if self._reads_source else blank_source(chart.spec)
        haze = measure_haze(frame, chart.face) if haze is None else haze
        return View(source, light, chart.face.pose.angles, phase, self.choice.prompt, haze)

    def draw(self, view: View) -> Layer:
        return self.draw_batch([view])[0]

    @torch.inference_mode()
    def draw_batch(self, views: Sequence[View]) -> list[Layer]:
        """At most `batch_size` views."""
        noise = self._noise.expand(len(views), *self._noise.shape[1:]) if len(views) > 1 else self._noise
        latents = sample(self.painter.denoisers(*views), noise, self._sigmas, self._sampling)
        rows = latents.split(1) if len(views) > 1 else [latents]
        return [self.painter.decode(latent, view) for latent, view in zip(rows, views, strict=True)]


def _stilled(choice: Choice) -> Choice:
    manifest = msgspec.structs.replace(choice.effect.manifest, period=0.0)
    return replace(choice, effect=replace(choice.effect, manifest=manifest))
