"""From a prop's meshes to its shell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dmf_core.effects.manifest import ShellSpec
from dmf_plugins.authoring.rendering.meshes import Mesh
from dmf_plugins.authoring.shells.net import MIRROR, shell_spec
from dmf_plugins.authoring.shells.samples import View, surface_points, thinned, views_of
from dmf_plugins.authoring.shells.wrapping import wrapped

HELD_ALONG = 45  # points along the prop's longest side
LEAST_SEEN = 300  # points in all views; a few leak through the head
CLEARANCE = 0.015  # face widths; an outline's blur must fit in
SIZES = 0.1, 4.0  # face widths; beyond them a shell would be all clearance, or longer than a manifest allows


class Shell(NamedTuple):
    spec: ShellSpec
    aspect: float  # its chart's width over its height, for square pixels


def fit_shell(meshes: Sequence[Mesh], symmetric: bool) -> Shell | None:
    """None if the prop is better drawn flat: it is tiny, huge or hidden, or it tangles the net."""
    points = surface_points(meshes)
    size, views = np.ptp(points, axis=0).max(), views_of(points)
    if not SIZES[0] < size < SIZES[1] or sum(len(view.points) for view in views) < LEAST_SEEN:
        return None
    if symmetric:
        points[::2] *= MIRROR
    middle = (points.min(0) + points.max(0)) / 2 * (not symmetric, 1, 1)
    views = [View(view.angles, (view.points - middle) / size) for view in views]
    try:
        net = wrapped(thinned((points - middle) / size, 1 / HELD_ALONG), views, CLEARANCE / size, symmetric)
        return Shell(shell_spec(net.grid * size + middle), net.aspect) if net else None
    except ValueError:  # too long for a shell
        return None
