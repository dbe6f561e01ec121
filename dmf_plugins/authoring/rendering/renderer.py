"""Draws a whole effect: in a chart to teach the model, or on a photo to judge it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import msgspec
import numpy as np

from dmf_core import DmfError
from dmf_core.charts import Chart, place_atlas
from dmf_core.compositing import composite_flat
from dmf_core.frame import ArrayFrame, Lut, Pixels, Rect, identity_table, pixel_centres
from dmf_core.layer import ALPHA, CHANNELS, COLOUR, PAINT, TINT, Layer, empty_layer
from dmf_core.light import SIDE, measure_black_level
from dmf_plugins.authoring.lighting import lit_layer
from dmf_plugins.authoring.pack import PACK_NAME, Pack
from dmf_plugins.authoring.rendering.canvas import Canvas, Drawable, Shot
from dmf_plugins.authoring.rendering.cube import read_cube
from dmf_plugins.authoring.rendering.makeup import MakeupDrawer
from dmf_plugins.authoring.rendering.pictures import asset
from dmf_plugins.authoring.rendering.stickers import StickerDrawer
from dmf_plugins.authoring.rendering.warps import WarpDrawer
from dmf_plugins.authoring.splitting import chart_key, split_pack
from dmf_plugins.reactions.anchors import PAIRS
from dmf_plugins.reactions.playing import ONCE_SPAN, PLAYS_ONCE
from dmf_plugins.shared.portraits import Portrait

NO_PACK = Pack(1)  # of an effect that was learnt from pairs


@dataclass(frozen=True)
class Renderer:
    parts: Sequence[Drawable]
    lut: np.ndarray | None = None
    period: float = 0.0
    pack: Pack = NO_PACK
    effect_variants: tuple[str, ...] = ()  # where it draws one chart of several

    @classmethod
    def of_pack(cls, pack: Pack, assets: Path) -> "Renderer":
        """All parts at once, each as if triggered, and where it lies on the canonical head."""
        sides = [(part, at) for part in pack.sticker for at in PAIRS.get(part.at, (part.at,))]
        stickers = tuple(msgspec.structs.replace(part, at=at) for part, at in sides)
        return cls._of(msgspec.structs.replace(pack, sticker=stickers), assets)

    @classmethod
    def for_each_chart(cls, pack: Pack, assets: Path) -> list["Renderer"]:
        variants = tuple(dict.fromkeys(part.variant for part in pack.parts if part.variant))
        return [replace(cls._of(each, assets), effect_variants=variants) for each in split_pack(pack)]

    @classmethod
    def _of(cls, pack: Pack, assets: Path) -> "Renderer":
        makeup = [MakeupDrawer(part, assets) for part in pack.makeup]
        stickers = [StickerDrawer(part, assets) for part in pack.sticker]
        models: list[Drawable] = []
        if pack.model:
            from dmf_plugins.authoring.rendering.models import ModelDrawer  # Mitsuba is slow to import

            models = [ModelDrawer(part, assets) for part in pack.model]
        pictures: list[MakeupDrawer | StickerDrawer] = [*makeup, *stickers]
        lut = None
        if pack.filter:
            change = read_cube(asset(assets, pack.filter.file)) - identity_table()
            lut = identity_table() + pack.filter.opacity * change
        parts: list[Drawable] = [*map(WarpDrawer, pack.warp), *makeup, *models, *stickers]
        return cls(parts, lut, _period_of(pictures, assets), pack)

    @property
    def variants(self) -> tuple[str, ...]:
        return self.effect_variants or tuple(dict.fromkeys(p.variant for p in self.parts if p.variant))

    @property
    def last_phase(self) -> float:
        return ONCE_SPAN if any(part.does in PLAYS_ONCE for part in self.pack.parts) else 1.0

    @property
    def reads_source(self) -> bool:
        """Whether a layer depends on the photo's pixels, beyond their light."""
        return any(part.shading or part.avoid_teeth for part in self.pack.makeup)

    def variant_for(self, index: int) -> str | None:
        """Goes round the variants, if there are any."""
        return self.variants[index % len(self.variants)] if self.variants else None

    def in_each_variant(self, chart: Chart, shot: Shot, source: Pixels, skin: np.ndarray) -> np.ndarray:
        """An unlit layer for each."""
        shots = [replace(shot, variant=variant) for variant in self.variants] or [shot]
        return np.stack([self.in_chart(chart, each, source, skin)[..., :CHANNELS] for each in shots])

    def in_chart(self, chart: Chart, shot: Shot, source: Pixels, skin: np.ndarray) -> np.ndarray:
        """An unlit layer with one more channel: how far each pixel glows."""
        atlas = place_atlas(chart.spec, chart.face)
        enlarged = cv2.resize(source, chart.spec.size).astype(np.float32) / 255
        # One drawing serves all charts, whose points lie one above another.
        points = np.vstack([each.frame_points() for each in atlas.charts])
        canvas = Canvas(chart.face, points, atlas.paint.density, enlarged, skin, chart)
        drawn = dict(zip(atlas.charts, np.vsplit(self._draw(canvas, shot), len(atlas.charts)), strict=True))
        layer, painted = drawn[atlas.anchor], drawn[atlas.paint]
        layer[..., PAINT], layer[..., CHANNELS:] = painted[..., PAINT], painted[..., CHANNELS:]
        return layer

    def on_photo(self, portrait: Portrait, shot: Shot) -> Pixels:
        """The effect at the photo's own resolution and in its light, with no chart and no model."""
        frame, face = ArrayFrame(portrait.pixels.copy()), portrait.face
        rect = Rect(0, 0, frame.width, frame.height)
        source = portrait.pixels.astype(np.float32) / 255
        canvas = Canvas(face, pixel_centres(rect), face.pose.scale, source, portrait.skin)
        unlit = self._draw(canvas, replace(shot, side=portrait.light[SIDE].item()))
        composite_flat(frame, rect, face, lit_layer(unlit, portrait.light), measure_black_level(frame, face))
        if self.lut is not None:
            frame.apply_lut(Lut(self.lut))
        return frame.pixels

    def _draw(self, canvas: Canvas, shot: Shot) -> np.ndarray:
        layer = empty_layer(*canvas.points.shape[1::-1])
        glow = np.zeros_like(layer[..., ALPHA])
        for part in self.parts:
            if part.variant in (None, shot.variant):
                top = part.draw(canvas, shot)
                layer, glow = over(top, layer), glow + top[..., ALPHA] * (part.glow - glow)
        return np.dstack([layer, np.minimum(glow / np.maximum(layer[..., ALPHA], 1e-6), 1)])


def _period_of(pictures: Sequence[MakeupDrawer | StickerDrawer], assets: Path) -> float:
    """The longest. One chart has one period."""
    charts: dict[object, float] = {}
    for drawer in pictures:
        period = round(drawer.frames.period, 3)
        if period and (other := charts.setdefault(chart_key(drawer.part), period)) != period:
            raise DmfError(
                f"{assets / PACK_NAME}: animations in one chart must be equally long, "
                f"not {sorted([other, period])} seconds"
            )
    return max(charts.values(), default=0.0)


def over(top: Layer, bottom: Layer) -> Layer:
    """One layer that looks like `top` composited after `bottom`, given that warps come first."""
    merged = top + bottom
    clear = 1 - top[..., ALPHA]
    merged[..., COLOUR] = top[..., COLOUR] + clear * (1 + top[..., TINT]) * bottom[..., COLOUR]
    merged[..., ALPHA] = top[..., ALPHA] + clear * bottom[..., ALPHA]
    merged[..., TINT] += top[..., TINT] * bottom[..., TINT]
    return merged
