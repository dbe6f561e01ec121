"""Shrinks a net onto a prop whose size is 1, by rounds of matching and least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from dmf_core.charts import ShellChart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import head
from dmf_plugins.authoring.faces import posed
from dmf_plugins.authoring.shells.net import (
    MIRROR,
    NODES,
    PLACES,
    TO_PLACES,
    ellipsoid_around,
    rays_by_cell,
    shell_spec,
    tension_of,
)
from dmf_plugins.authoring.shells.samples import View
from dmf_plugins.authoring.shells.spacing import respaced

ROUNDS = 28
# In the first round and the last. Weights are for each node, against a tension of 1.
HOLDING, DAMPING = (100.0, 600.0), (0.1, 2.0)
STRIDE = 0.08, 0.008  # a node that moved further could pass through the far side of a thin prop
CLINGING, NEAR = 12.0, 0.03  # what lies further inside pulls no harder
FRONT_RELIEF = 0.85  # the front is seldom an outline, so it keeps this much less clearance
DETAIL, SIDE = 128, 1024  # pixels: across the prop, and across a stand-in chart
LEAST_COVERED, COARSEST = 0.99, 6.0  # the latter is the area that a chart would span at the usual density


class Wrapping(NamedTuple):
    grid: np.ndarray  # rows x columns x 3
    aspect: float


def wrapped(held: np.ndarray, views: Sequence[View], clearance: float, symmetric: bool) -> Wrapping | None:
    """It keeps `clearance` from the held points and clings to what the views show. None if it tangles."""
    nodes = ellipsoid_around(held, clearance)
    first, last = np.transpose([HOLDING, DAMPING, STRIDE])
    for holding, damping, stride in np.geomspace(first, last, ROUNDS):
        places = TO_PLACES @ nodes
        outward = np.cross(*np.gradient(places.reshape(*PLACES, 3), axis=(0, 1))).reshape(-1, 3)
        areas = np.linalg.norm(outward, axis=1) + 1e-12
        seen, entries = _entries(nodes, views)
        matches = np.r_[KDTree(places).query(held)[1], entries]
        normals = outward[matches] / areas[matches, None]
        heights = ((np.vstack([held, seen]) - places[matches]) * normals).sum(1)
        heights += clearance * (1 - FRONT_RELIEF * normals[:, 2].clip(max=0) ** 2)
        pushes = (heights[: len(held)] > 0) * holding / len(held)
        weights = len(nodes) * np.r_[pushes, CLINGING / len(seen) / (1 + abs(heights[len(held) :]) / NEAR)]
        tension = tension_of(nodes, areas, entries)

        lifts = sparse.hstack([TO_PLACES[matches] * normal[:, None] for normal in normals.T], "csr")
        system = sparse.block_diag([tension + damping * sparse.eye_array(len(nodes))] * 3)
        forces = lifts.T @ (weights * heights) - (tension @ nodes).T.ravel()
        moves = spsolve((system + lifts.T @ (lifts * weights[:, None])).tocsc(), forces, "MMD_AT_PLUS_A")
        moves = moves.reshape(3, -1).T
        nodes += moves * stride / np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), stride)
        if symmetric:
            nodes[NODES] = (nodes[NODES] + nodes[NODES[:, ::-1]] * MIRROR) / 2
    is_covered = len(seen) >= LEAST_COVERED * sum(len(view.points) for view in views)
    rays = rays_by_cell(entries)
    rays = rays + rays[:, ::-1] if symmetric else rays
    is_fine = areas[entries].mean() * areas.size < COARSEST
    return Wrapping(*respaced(nodes[NODES], rays)) if is_covered and is_fine else None


def _entries(nodes: np.ndarray, views: Sequence[View]) -> tuple[np.ndarray, np.ndarray]:
    """The points that show through the net, and the places where their rays enter it."""
    spec = ChartSpec("billboard", (0, 0, 1, 1), (SIDE, SIDE), shell=shell_spec(nodes[NODES]))
    in_chart = np.concatenate(
        [_in_chart(ShellChart(spec, posed(head.POINTS, angles, DETAIL)), points) for angles, points in views]
    )
    shows = in_chart[:, 0] >= 0
    rows, columns = (in_chart[shows, ::-1] * PLACES / SIDE).astype(int).T
    return np.concatenate([view.points for view in views])[shows], rows * PLACES[1] + columns


def _in_chart(chart: ShellChart, points: np.ndarray) -> np.ndarray:
    rect = chart.reach()
    x, y = (chart.face.pose.place(points)[:, :2] - rect[:2]).astype(int).T
    return chart.chart_points(rect)[y.clip(0, rect.height - 1), x.clip(0, rect.width - 1)]
