"""Takes an effect away wherever part of the person lies in front of it."""

import cv2
import numpy as np

from dmf_core.charts import Atlas, Chart, ShellChart, SkinChart
from dmf_core.compositing import Element, Patch
from dmf_core.face import Mattes
from dmf_core.frame import Frame, Rect
from dmf_core.interfaces import Finisher, Sighting
from dmf_plugins.seating.depth import Shares, prop_shares, shares_at
from dmf_plugins.seating.grid import Grid, cell_side, rects_around
from dmf_plugins.seating.hairdo import Ears
from dmf_plugins.seating.lining import put_lining_behind
from dmf_plugins.seating.skin import skin_shares
from dmf_plugins.seating.warp import confined, slims
from dmf_plugins.seating.wearing import wearing_of

FAINTEST = 0.15  # of a coarse matte; refining brings nothing out of less


class Holdout(Finisher):
    def __init__(self) -> None:
        self._ears = Ears()
        self._slimming: set[object] = set()  # effects; one that has slimmed once stays free, or it would flicker
        self._frame: Frame | None = None
        self._on_skin: list[Patch] = []  # this frame's paint, which a later warp must carry along

    def finish(self, sighting: Sighting, atlas: Atlas, element: Element) -> Element:
        face, mattes = sighting.face, sighting.face.mattes
        if not mattes or atlas.anchor.spec.matte:
            return element
        if sighting.frame is not self._frame:
            self._frame, self._on_skin = sighting.frame, []
        for chart in atlas.charts:
            paint = element.paint if chart is atlas.paint else None
            beneath = (element.tint, element.retouch) if chart is atlas.anchor else ()
            if patches := [patch for patch in (paint, *beneath) if patch]:
                self._hold_out(sighting, mattes, chart, patches, paint)
        if warp := element.displacement:
            if sighting.effect in self._slimming or slims(warp, face):
                self._slimming.add(sighting.effect)
                return element
            return confined(element, warp, face, mattes, self._on_skin)
        if element.paint and isinstance(atlas.paint, SkinChart):
            self._on_skin.append(element.paint)
        return element

    def _hold_out(
        self, sighting: Sighting, mattes: Mattes, chart: Chart, patches: list[Patch], paint: Patch | None
    ) -> None:
        if paint and isinstance(chart, ShellChart) and wearing_of(sighting.effect).is_hat:
            put_lining_behind(paint, chart, sighting.face, mattes)
            return
        long_hair = self._ears.covered(sighting.frame.time, sighting.face, mattes)
        if isinstance(chart, SkinChart):
            shares = skin_shares(sighting.effect, paint is not None, long_hair)
        else:
            shares = prop_shares(chart, long_hair)
        _hide(patches, chart, mattes, shares)


def _hide(patches: list[Patch], chart: Chart, mattes: Mattes, shares: Shares) -> None:
    """Mattes are refined only where their coarse forms meet the effect."""
    if not (shares := {name: share for name, share in shares.items() if share.any()}):
        return
    whole, step = Rect.around(np.array([patch.rect for patch in patches])), cell_side(chart.face)
    cells = Grid.over(whole, step)
    drawn = np.bitwise_or.reduce([cells.drawn(patch) for patch in patches])
    drawn, points = cv2.dilate(drawn, None) > 0, cells.chart_points(chart)
    for name, share in shares.items():
        hidden = drawn & (cells.matte(mattes, name) * shares_at(share, points, 0) > FAINTEST)
        for rect in rects_around(hidden, whole, step):
            matte = mattes.over(name, rect) * shares_at(share, Grid.over(rect).chart_points(chart))
            for patch in patches:
                _fade(patch, rect, matte)


def _fade(patch: Patch, rect: Rect, hidden: np.ndarray) -> None:
    part = Rect(*map(max, patch.rect[:2], rect[:2]), *map(min, patch.rect[2:], rect[2:]))
    if not part.empty:
        values, hidden = patch.values[part.relative_to(patch.rect).slices], hidden[part.relative_to(rect).slices]
        values[:] = cv2.blendLinear(values, np.full_like(values, patch.blank), 1 - hidden, hidden)
