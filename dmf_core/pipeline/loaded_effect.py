"""Runs the diffusion model for one effect."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module

import msgspec
import numpy as np

from dmf_core.charts import Chart, blank_source
from dmf_core.effects.choice import Choice
from dmf_core.face import Face
from dmf_core.frame import Frame, Lut
from dmf_core.interfaces import Backbone, Painter, Tolerance, View
from dmf_core.layer import Layer
from dmf_core.light import TRUE_BLACK
from dmf_core.plugins import with_defaults
from dmf_core.sampler import numpy_noise, sample, seeded_noise
from dmf_core.sampler.threads import claim
from dmf_core.sampling import Sampling

# Each face's animation starts this much further on, so that two people's flames differ.
PHASE_PER_FACE = 0.382
ANIMATION_RATE = 120  # steps a second; 24, 30 and 60 frames a second each land on them


class LoadedEffect:
    def __init__(self, choice: Choice, backbone: Backbone, sampling: Sampling) -> None:
        self.device = backbone.device
        with claim(self.device):
            self.painter = painter = with_defaults(backbone.load(choice.effect, choice.variant), Painter)
            # Every frame starts from the same noise, which is half of what keeps the effect still.
            shape, seed = painter.latent_shape, sampling.seed
            self._noise = (
                numpy_noise(shape, seed) if painter.uses_numpy else seeded_noise(shape, seed).to(self.device)
            )
            self.sampling = sampling.with_default_steps(painter.steps)
            self._sigmas = painter.sigmas(self.sampling.steps)
        self.choice = choice if painter.animated else _stilled(choice)
        self.period = self.choice.effect.manifest.period
        self.lut = None if painter.grade is None else Lut(painter.grade)
        self.batch_size = painter.batch_size
        self._reads_source = sampling.uses_image_model or painter.reads_source

    @property
    def tolerance(self) -> Tolerance | None:
        with claim(self.device):
            return None if self.sampling.uses_image_model else self.painter.tolerance

    def phase(self, time: float, face: Face) -> float:
        if not self.period:
            return 0.0
        steps = max(1, round(self.period * ANIMATION_RATE))
        head_start = round(PHASE_PER_FACE * steps) * (face.number - 1)
        return (round(time / self.period * steps) + head_start) % steps / steps

    def view(self, frame: Frame, chart: Chart, light: np.ndarray) -> View:
        phase = self.phase(frame.time, chart.face)
        source = chart.source(frame) if self._reads_source else blank_source(chart.spec)
        return View(source, light, chart.face.pose.angles, phase, self.choice.prompt, chart=chart)

    def lift_for(self, black_level: np.ndarray) -> np.ndarray:
        """How far compositing must lift its paint's blacks, in footage of that black level."""
        return TRUE_BLACK if self.painter.has_black_level else black_level

    def draw(self, view: View) -> Layer:
        return self.draw_batch([view])[0]

    def draw_batch(self, views: Sequence[View]) -> list[Layer]:
        """At most `batch_size` views."""
        painter, count = self.painter, len(views)
        with (
            claim(self.device),
            nullcontext() if painter.uses_numpy else import_module("torch").inference_mode(),
        ):
            noise = self._noise[[0] * count] if count > 1 else self._noise
            latents = sample(
                painter.denoisers(*views), noise, self._sigmas, self.sampling, painter.second_order
            )
            rows = [latents[row : row + 1] for row in range(count)] if count > 1 else [latents]
            return [painter.decode(latent, view) for latent, view in zip(rows, views, strict=True)]


def _stilled(choice: Choice) -> Choice:
    manifest = msgspec.structs.replace(choice.effect.manifest, period=0.0)
    return replace(choice, effect=replace(choice.effect, manifest=manifest))
