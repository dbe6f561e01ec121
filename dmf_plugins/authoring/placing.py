"""Gives each of a pack's charts its place, its size and its rig."""

import dataclasses
import math
from typing import TypeVar

from msgspec.structs import replace

from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec, Manifest, PartSpec
from dmf_plugins.authoring.fitting import fit_chart, sized_chart
from dmf_plugins.authoring.pack import ChartHints
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.splitting import rigged

DENSEST = 400  # pixels in a face width; more would only slow a small part down

Charted = TypeVar("Charted", Manifest, PartSpec)


def charts_for(renderer: Renderer) -> list[ChartSpec]:
    """For one of `Renderer.for_each_chart`: its chart, and for a pair the other side's too."""
    chart, pack = fit_chart(renderer), renderer.pack
    left, top, right, bottom = chart.box
    enough = round(DENSEST * math.sqrt((right - left) * (bottom - top)))
    is_apart = rigged(chart, pack)[0].rig or any(part.chart for part in pack.parts)
    if is_apart and pack.chart == ChartHints() and enough < pack.chart.resolution:
        chart = replace(chart, size=sized_chart(chart.anchor, chart.box, chart.centre, enough).size)
    return rigged(chart, pack)


def triggered(effect: Effect) -> Effect:
    """With every part out, whatever the face does, for a still picture of it."""
    manifest = replace(_untied(effect.manifest), parts=tuple(map(_untied, effect.manifest.parts)))
    return dataclasses.replace(effect, manifest=manifest)


def _untied(part: Charted) -> Charted:
    if not (part.chart and part.chart.rig):
        return part
    return replace(part, chart=replace(part.chart, rig=replace(part.chart.rig, when=None)))
