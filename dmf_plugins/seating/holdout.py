"""Takes an effect away wherever part of the person lies in front of it."""

from collections import defaultdict

import numpy as np

from dmf_core.charts import Atlas, Chart, ShellChart, SkinChart
from dmf_core.compositing import Element, Patch
from dmf_core.face import Mattes
from dmf_core.frame import Frame, Rect, fade
from dmf_core.interfaces import Finisher, Sighting
from dmf_plugins.seating.carrying import Carrier
from dmf_plugins.seating.depth import Shares, prop_shares, ramp, shares_at
from dmf_plugins.seating.grid import Grid, cell_side, overlap, rects_around
from dmf_plugins.seating.hairdo import Length
from dmf_plugins.seating.lining import lining_masks, put_lining_behind
from dmf_plugins.seating.roots import RootedChart
from dmf_plugins.seating.skin import skin_shares
from dmf_plugins.seating.warp import slims, subject_of
from dmf_plugins.seating.wearing import wearing_of

FAINTEST = 0.2  # of a coarse matte; refining brings nothing out of less
SOLID = (0.12, 0.72)  # of the mattes; paint that half shows through hair looks like a ghost


class Holdout(Finisher):
    def __init__(self) -> None:
        self._length = Length()
        self._carriers: dict[object, Carrier] = defaultdict(Carrier)
        self._slimming: set[object] = set()  # effects; one that has slimmed stays free, or it would flicker
        self._frame: Frame | None = None
        self._on_skin: list[Patch] = []  # this frame's paint, which a later warp must carry along

    def finish(self, sighting: Sighting, atlas: Atlas, element: Element) -> Element:
        mattes = sighting.face.mattes
        if not mattes or atlas.anchor.spec.matte:
            return element
        if sighting.frame is not self._frame:
            self._frame, self._on_skin = sighting.frame, []
        for chart in atlas.charts:
            paint = element.paint if chart is atlas.paint else None
            is_covered = chart is atlas.anchor and not isinstance(chart, RootedChart)  # firelight is not
            beneath = (element.tint, element.retouch) if is_covered else ()
            if parts := [part for part in (paint, *beneath) if part]:
                self._hold_out(sighting, mattes, chart, parts, paint)
        if element.displacement:
            return element._replace(subject=self._subject(sighting, mattes, element.displacement))
        if element.paint and isinstance(atlas.paint, SkinChart):
            self._on_skin.append(element.paint)
        return element

    def _hold_out(
        self, sighting: Sighting, mattes: Mattes, chart: Chart, parts: list[Patch], paint: Patch | None
    ) -> None:
        effect, face, carrier = sighting.effect, sighting.face, self._carriers[sighting.effect, type(chart)]
        if paint and isinstance(chart, ShellChart) and wearing_of(effect).is_hat:
            lining = carrier.patches(sighting, lambda: lining_masks(paint, chart, face, mattes))
            put_lining_behind(paint, lining)
            return

        def masks() -> list[Patch]:
            now = sighting.frame.time, face, mattes
            if isinstance(chart, SkinChart):
                shares = skin_shares(effect, paint is not None, self._length.over_cheeks(*now))
            elif isinstance(chart, RootedChart):
                shares = chart.shares(face)
            else:
                shares = prop_shares(chart, lambda: self._length.over_ears(*now))
            return _masks(parts, chart, mattes, shares)

        for mask in carrier.patches(sighting, masks):
            for part in parts:
                if both := overlap(part, mask):
                    fade(both[0], part.blank, both[1])

    def _subject(self, sighting: Sighting, mattes: Mattes, warp: Patch) -> Patch | None:
        def subjects() -> list[Patch]:
            if sighting.effect in self._slimming or slims(warp, sighting.face):
                self._slimming.add(sighting.effect)
                return []
            return [subject_of(warp, sighting.face, mattes, self._on_skin)]

        subject = next(iter(self._carriers[sighting.effect].patches(sighting, subjects)), None)
        if subject and subject.rect != warp.rect:
            return Patch(warp.rect, Grid.over(warp.rect).patch(subject))
        return subject


def _masks(parts: list[Patch], chart: Chart, mattes: Mattes, shares: Shares) -> list[Patch]:
    """How far the parts are hidden. Mattes are refined only where their coarse forms meet the effect."""
    if not (shares := {name: share for name, share in shares.items() if share.any()}):
        return []
    whole, step = Rect.around(np.array([part.rect for part in parts])), cell_side(chart.face)
    cells = Grid.over(whole, step)
    drawn, points = np.bitwise_or.reduce([cells.drawn(part) for part in parts]) > 0, cells.chart_points(chart)
    coarse = {name: cells.matte(mattes, name) * shares_at(share, points, 0) for name, share in shares.items()}
    is_hidden = drawn & (sum(coarse.values()) > FAINTEST)
    if not (rects := rects_around(is_hidden, whole, step)):
        return []
    # They add up, since the encoder may be sure that something lies there, but not of what it is.
    hidden = np.zeros((whole.height, whole.width), np.float32)
    for name, share in shares.items():
        for rect in rects_around(is_hidden & (coarse[name] > FAINTEST), whole, step):
            in_front = shares_at(share, Grid.over(rect).chart_points(chart))
            hidden[rect.relative_to(whole).slices] += mattes.over(name, rect) * in_front
    return [Patch(rect, ramp(hidden[rect.relative_to(whole).slices], SOLID)) for rect in rects]
