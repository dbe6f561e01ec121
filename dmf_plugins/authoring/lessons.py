"""Renders the examples that an adapter learns from."""

import time
from collections.abc import Sequence

import numpy as np
import torch

from dmf_core import head
from dmf_core.charts import place_chart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.layer import CHANNELS
from dmf_plugins.authoring.faces import posed, random_angles
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.compact.training.adapter import Examples
from dmf_plugins.compact.training.loop import Progress
from dmf_plugins.portraits import Portrait


def render_examples(
    renderer: Renderer,
    spec: ChartSpec,
    portraits: Sequence[Portrait],
    views: int,
    seconds: float,
    progress: Progress,
) -> Examples:
    """Up to `views` layers, or as many as `seconds` allow.

    Poses are drawn at random on the canonical head, since photos hold few of the steep ones.
    """
    rng, variants = np.random.default_rng(0), renderer.variants or (None,)
    chosen = [portraits[i] for i in rng.permutation(len(portraits))[:views]]
    sources = [place_chart(spec, portrait.face).source(portrait.frame) for portrait in chosen]
    layers = torch.empty(views, CHANNELS + 1, spec.size[1], spec.size[0], dtype=torch.float16)
    rows, started = [], time.monotonic()
    for index in range(views):
        angles, photo, variant = random_angles(rng), index % len(chosen), index % len(variants)
        phase = rng.random() if renderer.period else 0.0
        shot = Shot(variants[variant], phase, side=float(np.clip(rng.normal(0, 0.55), -1, 1)))
        chart = place_chart(spec, posed(head.POINTS, angles, 100))
        layer = renderer.in_chart(chart, shot, sources[photo], chosen[photo].skin)
        layers[index] = torch.from_numpy(layer).permute(2, 0, 1)
        rows.append((*angles, phase, shot.side, variant, photo))
        done = max(len(rows) / views, (time.monotonic() - started) / seconds)
        progress("Rendering", min(done, 1))
        if done >= 1 and len(rows) >= len(variants):
            break
    table = torch.tensor(rows, dtype=torch.float32)
    return Examples(
        layers=layers[: len(rows)].clone() if len(rows) < views else layers,
        angles=table[:, :3],
        phases=table[:, 3:4],
        sides=table[:, 4:5],
        variants=table[:, 5].long(),
        photos=table[:, 6].long() if renderer.reads_source else None,
        sources=torch.from_numpy(np.stack(sources)).permute(0, 3, 1, 2),
        lights=torch.from_numpy(np.stack([portrait.light for portrait in chosen])),
    )
