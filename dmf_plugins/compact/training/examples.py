"""Renders the examples that an adapter learns from."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dmf_core.charts import ShellChart, place_chart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import head
from dmf_core.frame import Pixels
from dmf_core.interfaces import MAX_ANGLES
from dmf_core.layer import CHANNELS, DISPLACEMENT, PAINT, TINT
from dmf_plugins.authoring.faces import posed
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.viewpoints import viewpoint
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.stages import StageProgress
from dmf_plugins.tracker.profiles import STEEPEST_YAW

NOTICEABLE = 0.03
SAMPLES = 4  # paths for each pixel; training averages noise away, so it gains more from more views


class Examples(NamedTuple):
    """Unlit layers with the conditions that they were rendered for, and photos to pair them with."""

    layers: Tensor  # with a tenth channel: glow
    angles: Tensor
    phases: Tensor
    sides: Tensor
    variants: Tensor
    photos: Tensor | None  # each layer's own photo, if it depends on one
    sources: Tensor
    lights: Tensor
    mask: Tensor  # see `ConditioningMask`
    seen: Tensor | None = None  # on a shell, how much of each pixel of paint shows

    def to(self, device: torch.device) -> "Examples":
        return Examples(*(None if tensor is None else tensor.to(device) for tensor in self))  # type: ignore[arg-type]

    def channels(self) -> np.ndarray:
        """See `Adapter`."""
        used = np.zeros(CHANNELS)
        for group in (PAINT, TINT, DISPLACEMENT):
            used[group] = float(self.layers[:, group].any())
        return used


def render_examples(
    renderer: Renderer,
    spec: ChartSpec,
    portraits: Sequence[Portrait],
    views: int,
    seconds: float,
    progress: StageProgress,
) -> Examples:
    """Up to `views` layers, or as many as `seconds` allow.

    Poses are taken on the canonical head, since photos hold few of the steep ones.
    """
    rng, variants = np.random.default_rng(0), renderer.variants or (None,)
    chosen = [portraits[i] for i in rng.permutation(len(portraits))[:views]]
    sources = [place_chart(spec, portrait.face).source(portrait.frame) for portrait in chosen]
    layers = torch.empty(views, CHANNELS + 1, spec.size[1], spec.size[0], dtype=torch.float16)
    seen = torch.empty_like(layers[:, :1]) if spec.shell else None
    rows, started = [], time.monotonic()
    for index in range(views):
        # The model is told no steeper yaw, but a shell turns further and shows what must be taught.
        angles, side, phase = viewpoint(index, STEEPEST_YAW) if spec.shell else viewpoint(index)
        photo, variant = index % len(chosen), index % len(variants)
        phase *= renderer.last_phase if renderer.period else 0.0
        shot = Shot(variants[variant], phase, side, SAMPLES)
        chart = place_chart(spec, posed(head.POINTS, angles, 100))
        layer = renderer.in_chart(chart, shot, sources[photo], chosen[photo].skin)
        layers[index] = torch.from_numpy(layer).permute(2, 0, 1)
        if seen is not None:
            seen[index, 0] = torch.from_numpy(ShellChart(spec, chart.face).seen_areas())
        rows.append((*angles.clip(np.negative(MAX_ANGLES), MAX_ANGLES), phase, shot.side, variant, photo))
        done = max(len(rows) / views, (time.monotonic() - started) / seconds)
        progress("Rendering", min(done, 1))
        if done >= 1 and len(rows) >= len(variants):
            break
    table = torch.tensor(rows, dtype=torch.float32)
    examples = Examples(
        layers=layers[: len(rows)].clone() if len(rows) < views else layers,
        angles=table[:, :3],
        phases=table[:, 3:4],
        sides=table[:, 4:5],
        variants=table[:, 5].long(),
        photos=table[:, 6].long() if renderer.reads_source else None,
        sources=torch.from_numpy(np.stack(sources)).permute(0, 3, 1, 2),
        lights=torch.from_numpy(np.stack([portrait.light for portrait in chosen])),
        mask=torch.tensor(_conditioning_mask(renderer, spec, sources[0], chosen[0].skin)),
        seen=None if seen is None else seen[: len(rows)].clone(),
    )
    return (
        _with_mirror_images(examples) if renderer.pack.symmetric and not renderer.reads_source else examples
    )


def _conditioning_mask(
    renderer: Renderer, spec: ChartSpec, source: Pixels, skin: np.ndarray
) -> ConditioningMask:
    """Changes one thing at a time, and sees whether the layer follows."""

    def layers(angles: tuple[float, float, float], side: float) -> np.ndarray:
        chart = place_chart(spec, posed(head.POINTS, np.array(angles), 100))
        return renderer.in_each_variant(chart, Shot(phase=0.3, side=side), source, skin)

    if renderer.pack.model:  # path tracing's noise would pass for change, and its lamps roll with the head
        return ConditioningMask(renderer.reads_source, roll=bool(renderer.pack.sticker))
    usual = layers((0, 0, 0), 0)
    others = layers((0.7, 0.3, 0), 0), layers((0, 0, 0.7), 0), layers((0, 0, 0), 0.9)
    return ConditioningMask(
        renderer.reads_source, *(bool(np.abs(other - usual).max() > NOTICEABLE) for other in others)
    )


def _with_mirror_images(examples: Examples) -> Examples:
    mirrored = examples.layers.flip(3)
    mirrored[:, DISPLACEMENT.start] *= -1
    return examples._replace(
        layers=torch.cat([examples.layers, mirrored]),
        angles=torch.cat([examples.angles, examples.angles * torch.tensor([-1, 1, -1])]),
        phases=examples.phases.repeat(2, 1),
        sides=torch.cat([examples.sides, -examples.sides]),
        variants=examples.variants.repeat(2),
        seen=None if examples.seen is None else torch.cat([examples.seen, examples.seen.flip(3)]),
    )
