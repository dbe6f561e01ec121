"""One effect on the compact model, behind the sampler's interface."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from dmf_core import layer
from dmf_core.cache import cached
from dmf_core.effects.manifest import ChartSpec
from dmf_core.interfaces import Painter, Tolerance, View
from dmf_core.layer import Layer
from dmf_core.sampler import Denoisers, geometric_sigmas
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.conditioning import Condition
from dmf_plugins.compact.names import LATENT_SCALE, SIGMA_MAX, SIGMA_MIN
from dmf_plugins.compact.residue import without_residue
from dmf_plugins.compact.tolerance import measure_limits, tolerance_of
from dmf_plugins.shared.networks import Network

FAINTEST_REFINED = 0.06  # in a latent; the image model would speckle bare skin and eat into faint glass


class CompactPainter(Painter):
    uses_numpy = True

    def __init__(
        self,
        adapter: Adapter,
        chart: ChartSpec,
        variant: int,
        text_model: Network,
        image_model: Callable[[], Network],
    ) -> None:
        self.chart, self.grade, self.reads_source = chart, adapter.lut, adapter.mask.source
        self.latent_shape = (1, layer.CHANNELS, chart.size[1], chart.size[0])
        self._tokens = np.stack([adapter.identifier, adapter.variants[variant]])[None]
        self._mask, self._used = adapter.mask, adapter.channels.tolist()
        self._positions = adapter.positions
        self._text_model, self._image_model = text_model, image_model

    @cached_property
    def tolerance(self) -> Tolerance:  # type: ignore[override]
        def draw(view: View) -> Layer:
            return self.decode(self._drawn(np.zeros(self.latent_shape, np.float32), [view]), view)

        def measure() -> bytes:
            return measure_limits(draw, self.chart, self._mask).tobytes()

        stored = cached("tolerances", self.identity, measure) if self.identity else measure()
        return tolerance_of(np.frombuffer(stored))

    def sigmas(self, steps: int) -> list[float]:
        return geometric_sigmas(SIGMA_MAX, SIGMA_MIN, steps)

    def denoisers(self, *views: View) -> Denoisers:
        drawn: np.ndarray | None = None

        def text(latent: np.ndarray, _: float) -> np.ndarray:
            nonlocal drawn
            # The view decides an effect, so the best estimate is the same at every noise level. An adapter
            # that reads the latent at low noise feeds on its own errors.
            drawn = self._drawn(latent, views)
            return drawn

        def image(latent: np.ndarray, sigma: float, has_source: bool = True) -> np.ndarray:
            condition = replace(Condition.of(views), has_source=np.full((len(views), 1), has_source))
            clean = self._image_model()(latent, np.full(len(views), sigma), *vars(condition).values())
            if drawn is None:
                return clean
            return np.where(np.minimum(abs(clean), abs(drawn)) < FAINTEST_REFINED, drawn, clean)

        return Denoisers(text, image, partial(image, has_source=False))

    def decode(self, latent: np.ndarray, view: View) -> Layer:
        return without_residue(latent[0] / LATENT_SCALE, self._used)

    def _drawn(self, noise: np.ndarray, views: Sequence[View]) -> np.ndarray:
        condition = self._mask.apply(Condition.of(views))
        first = noise if self._positions is None else self._positions
        return self._text_model(first, self._tokens.repeat(len(views), 0), *vars(condition).values())
