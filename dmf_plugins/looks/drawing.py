"""Draws with an adapter that is not in a package yet."""

from dmf_core import Sampling
from dmf_core.charts import place_atlas
from dmf_core.compositing import composite
from dmf_core.frame import ArrayFrame, Pixels
from dmf_core.interfaces import View
from dmf_core.sampler import numpy_noise, sample
from dmf_plugins.looks.painter import LookPainter
from dmf_plugins.mattes.segmenter import with_mattes
from dmf_plugins.shared.portraits import Portrait


def painted(portrait: Portrait, painter: LookPainter, sampling: Sampling) -> Pixels:
    atlas = place_atlas(painter.chart, with_mattes(portrait.frame, portrait.face))
    view = View(
        atlas.anchor.source(portrait.frame), portrait.light, portrait.face.pose.angles, 0, chart=atlas.anchor
    )
    noise = numpy_noise(painter.latent_shape, sampling.seed)
    sampling = sampling.with_default_steps(painter.steps)
    latent = sample(
        painter.denoisers(view), noise, painter.sigmas(sampling.steps), sampling, painter.second_order
    )
    composite(frame := ArrayFrame(portrait.pixels.copy()), atlas, painter.decode(latent, view))
    return frame.pixels
