"""Works out the chart that holds an effect."""

import itertools

import numpy as np
from msgspec.structs import replace

from dmf_core import DmfError
from dmf_core.charts import WING_DENSITY, ShellChart, place_chart
from dmf_core.effects.manifest import Anchor, ChartSpec, ShellSpec
from dmf_core.face import head
from dmf_core.frame import remap
from dmf_core.interfaces import MAX_ANGLES
from dmf_core.layer import ALPHA, TINT
from dmf_plugins.authoring.faces import posed
from dmf_plugins.authoring.pack import Model, Pack, Sticker
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.rendering.stickers import StickerDrawer, centre_of

PROBE_REACH, PROBE_SIDE = 3.2, 256
VISIBLE, PAINTED = 0.01, 0.1
MARGIN = 0.02
SIDE_STEP = 32  # the network halves its grid of 8-pixel patches twice
ON_LIDS_AND_LIPS = [27, 257, 12, 15]  # points of the mesh
LEAST_COVERED = 0.9


def fit_chart(renderer: Renderer) -> ChartSpec:
    pack, hints = renderer.pack, renderer.pack.chart
    props: list[Sticker | Model] = [*pack.sticker, *pack.model]
    anchor: Anchor = "skin"
    if props and not (pack.makeup or pack.warp):
        anchor = "plane" if not pack.model and all(s.facing == "head" for s in pack.sticker) else "billboard"
    anchor = hints.anchor or anchor
    centre = hints.centre or (0.0, 0.0, 0.0)
    if props and anchor != "skin" and not hints.centre:
        centre = tuple(
            np.average([centre_of(p) for p in props], 0, [p.width for p in props]).round(3).tolist()
        )
    everywhere = (-PROBE_REACH,) * 2 + (PROBE_REACH,) * 2
    probe = ChartSpec(anchor, everywhere, (PROBE_SIDE,) * 2, centre, lead=hints.lead)
    if anchor == "billboard":
        probe = replace(probe, bend=_bend(renderer, centre))
    if hints.shell:
        _check_cover(renderer, probe, hints.shell)
    left, top, right, bottom = hints.box or _drawn_box(renderer, probe)
    if pack.symmetric:
        if abs(centre[0]) > MARGIN:
            raise DmfError("The pack says `symmetric = true`, but its parts lie to one side.")
        left, right = -max(-left, right), max(-left, right)
    chart = sized_chart(anchor, (left, top, right, bottom), centre, hints.resolution, hints.wings)
    chart = replace(chart, lead=probe.lead, bend=probe.bend, shell=hints.shell)
    if anchor != "skin" and _wants_shell(pack):
        chart = _on_fitted_shell(chart, renderer)
    chart = replace(chart, size=hints.size or chart.size)
    return replace(chart, lids_and_lips=anchor == "skin" and _paints_lids_or_lips(renderer))


def _wants_shell(pack: Pack) -> bool:
    """Wings, a lead and a still texture are remedies for a flat chart, so whoever uses them gets one."""
    hints, only_models = pack.chart, len(pack.parts) == len(pack.model) > 0
    is_flat = hints.wings or hints.lead or any(part.still_texture for part in pack.model)
    return only_models and hints.fit_shell and not (hints.shell or is_flat)


def _on_fitted_shell(chart: ChartSpec, renderer: Renderer) -> ChartSpec:
    from dmf_plugins.authoring.rendering.models import ModelDrawer  # Mitsuba is slow to import
    from dmf_plugins.authoring.shells.fitting import fit_shell

    meshes = [mesh for part in renderer.parts if isinstance(part, ModelDrawer) for mesh in part.meshes]
    if not (shell := fit_shell(meshes, renderer.pack.symmetric)):
        return chart
    return replace(chart, shell=shell.spec, size=_size_for(shell.aspect, renderer.pack.chart.resolution))


def _check_cover(renderer: Renderer, probe: ChartSpec, shell: ShellSpec) -> None:
    """What lies beside the shell would be cut off, and nothing in training would tell."""
    face = posed(head.POINTS, np.zeros(3), 100)
    placed = ShellChart(replace(probe, shell=shell), face)
    on_shell = (placed.chart_points(placed.reach())[..., 0] >= 0).astype(np.float32)
    covered = remap(on_shell, place_chart(probe, face).frame_points() - placed.reach()[:2], outside=0)
    for layer in _small_views(renderer, probe, np.zeros(3)):
        if np.vdot(layer[..., ALPHA], covered) < LEAST_COVERED * layer[..., ALPHA].sum():
            raise DmfError(
                "The pack's shell does not cover its models from the front. "
                "There its line must run from left to right, and its rows from top to bottom."
            )


def _paints_lids_or_lips(renderer: Renderer) -> bool:
    spec = ChartSpec("skin", (-1, -1, 1, 1), (PROBE_SIDE,) * 2)
    places = (head.FLAT[None, ON_LIDS_AND_LIPS] + 1) * PROBE_SIDE / 2
    layers = _small_views(renderer, spec, np.zeros(3))
    return any(np.abs(remap(layer, places)[..., : TINT.stop]).max() > PAINTED for layer in layers)


def _bend(renderer: Renderer, centre: tuple) -> tuple[float, float]:
    """The chart bends as an upright sticker does, so that the model need not."""
    for part in renderer.parts:
        if isinstance(part, StickerDrawer) and part.part.upright:
            foot = centre_of(part.part)[1] + part.height / 2 - centre[1]
            curve = min(part.part.upright / part.height / 2, 50)
            return round(float(np.clip(foot, -8, 8)), 3), round(curve, 4)
    return 0.0, 0.0


def sized_chart(anchor: Anchor, box: tuple, centre: tuple, resolution: int, wings: float = 0.0) -> ChartSpec:
    """A chart of about `resolution` squared pixels, in the box's own proportions."""
    aspect = (box[2] - box[0] + 2 * WING_DENSITY * wings) / (box[3] - box[1])
    return ChartSpec(anchor, box, _size_for(aspect, resolution), centre, wings)


def _size_for(aspect: float, resolution: int) -> tuple[int, int]:
    width, height = (
        int(np.clip(round(resolution * aspect**power / SIDE_STEP), 1, 32)) * SIDE_STEP
        for power in (0.5, -0.5)
    )
    return width, height


def box_around(drawn: np.ndarray, probe: ChartSpec) -> tuple[float, ...]:
    """The box of the true pixels of a mask in the chart `probe`, with a margin."""
    if not drawn.any():  # as with a filter alone
        return -0.5, -0.5, 0.5, 0.5
    rows, columns = np.nonzero(drawn)
    low, high = np.reshape(probe.box, (2, 2))
    corners = np.array([[columns.min() - 1, rows.min() - 1], [columns.max() + 2, rows.max() + 2]])
    box = low + corners * (high - low) / probe.size + np.array([[-MARGIN], [MARGIN]])
    return tuple(box.ravel().round(3).tolist())


def _drawn_box(renderer: Renderer, spec: ChartSpec) -> tuple[float, ...]:
    """Draw the effect small, from the extreme angles, and see how far it reaches."""
    drawn = np.zeros((PROBE_SIDE,) * 2, bool)
    for index, corner in enumerate(itertools.product((-1, 0, 1), (-1, 0, 1), (-1, 1))):
        layers = _small_views(renderer, spec, np.multiply(corner, MAX_ANGLES), index / 18)
        drawn |= np.abs(layers).max((0, 3)) > VISIBLE
    return box_around(drawn, spec)


def _small_views(renderer: Renderer, spec: ChartSpec, angles: np.ndarray, phase: float = 0) -> np.ndarray:
    """A quick layer of each variant, on a grey face."""
    chart, grey = place_chart(spec, posed(head.POINTS, angles, 100)), np.full((8, 8, 3), 128, np.uint8)
    return renderer.in_each_variant(chart, Shot(phase=phase, samples=4), grey, grey[0, 0] / 255)
