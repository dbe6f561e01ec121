"""The schema of `assets/pack.toml`. Lengths are in face widths: x right, y down, z back."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from dmf_core import DmfError
from dmf_core.effects.manifest import (
    Anchor,
    ColourSpec,
    Coordinate,
    Hex,
    Response,
    ShellSpec,
    Side,
    Trigger,
    Word,
)
from dmf_core.face import KEY_POINTS
from dmf_core.files import read_toml
from dmf_plugins.reactions.anchors import ANCHORS, PAIRS
from dmf_plugins.shared.colour_names import rgb_of

PACK_NAME = "pack.toml"
MAX_PARTS, MAX_VARIANTS = 64, 24

Share = Annotated[float, Meta(ge=0, le=1)]
Length = Annotated[float, Meta(ge=0.01, le=6)]
Offset = Annotated[float, Meta(ge=-3, le=3)]
Move = Annotated[float, Meta(ge=-0.25, le=0.25)]
Degrees = Annotated[float, Meta(ge=-360, le=360)]
Blend = Literal["normal", "multiply", "screen", "overlay"]


class Part(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    variant: Word | None = None  # None: in every variant
    chart: Word | None = None  # parts with the same name are drawn together
    when: Trigger | None = None
    does: Response = "show"

    def __post_init__(self) -> None:
        if self.does != "show" and not self.when:
            raise ValueError('`does` needs a trigger, such as `when = "mouth-open"`')
        if self.does == "grow" and not isinstance(self, Sticker | Model):
            raise ValueError('only a sticker or a model can "grow"')
        if self.does.startswith("play") and not isinstance(self, Picture):
            raise ValueError(f'only an animated sticker or make-up can "{self.does}"')


class Art(Part, frozen=True, kw_only=True):
    file: str
    colour: Hex = "#ffffff"  # multiplies the art
    recolour: ColourSpec | None = None

    @property
    def rgb(self) -> np.ndarray:
        return rgb_of(self.colour)


class Picture(Art, frozen=True, kw_only=True):
    fps: Annotated[float, Meta(ge=1, le=120)] | None = None
    blend: Blend = "normal"
    opacity: Share = 1.0
    glow: Share = 0.0


class Sticker(Picture, frozen=True, kw_only=True):
    at: str
    width: Length
    offset: tuple[Offset, Offset, Offset] = (0.0, 0.0, 0.0)
    rotate: Degrees = 0.0
    facing: Literal["head", "camera"] = "head"
    upright: Share = 0.0
    hang: Share = 0.0
    behind_head: bool = False


class Makeup(Picture, frozen=True, kw_only=True):
    shading: Share = 0.0
    relief: str | None = None
    gloss: Share = 0.0
    avoid_teeth: bool = False


class Model(Art, frozen=True, kw_only=True):
    at: str
    width: Length
    offset: tuple[Offset, Offset, Offset] = (0.0, 0.0, 0.0)
    rotate: tuple[Degrees, Degrees, Degrees] = (0.0, 0.0, 0.0)
    shadow: Share = 0.8
    still_texture: bool = False
    hang: Share = 0.0
    behind_head: bool = False


class Warp(Part, frozen=True, kw_only=True):
    at: str
    radius: Annotated[float, Meta(ge=0.03, le=1)]
    offset: tuple[Offset, Offset] = (0.0, 0.0)
    move: tuple[Move, Move] = (0.0, 0.0)
    scale: Annotated[float, Meta(ge=0.5, le=2)] = 1.0


class Filter(Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    opacity: Share = 1.0


class ChartHints(Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out is worked out from the parts."""

    resolution: Annotated[int, Meta(ge=64, le=512)] = 256
    anchor: Anchor | None = None
    box: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    centre: tuple[Coordinate, Coordinate, Coordinate] | None = None
    wings: Annotated[float, Meta(ge=0, le=4)] = 0.0
    lead: Annotated[float, Meta(ge=-4, le=4)] = 0.0
    size: tuple[Side, Side] | None = None  # in place of `resolution`
    shell: ShellSpec | None = None
    fit_shell: bool = True  # round models, if none is written

    def __post_init__(self) -> None:
        if self.wings and (self.anchor != "plane" or self.box is None):
            raise ValueError('`wings` needs `anchor = "plane"` and a `box`')
        if self.box and min(self.box[2] - self.box[0], self.box[3] - self.box[1]) < 0.01:
            raise ValueError("`box` must be [left, top, right, bottom] and at least 0.01 wide and high")


class Pack(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    symmetric: bool = False  # left and right look alike, so each view also teaches its mirror image
    warp: tuple[Warp, ...] = ()
    makeup: tuple[Makeup, ...] = ()
    model: tuple[Model, ...] = ()
    sticker: tuple[Sticker, ...] = ()
    filter: Filter | None = None
    chart: ChartHints = ChartHints()
    charts: dict[Word, ChartHints] = {}

    @property
    def recolour(self) -> ColourSpec | None:
        return next((part.recolour for part in self.parts if isinstance(part, Art) and part.recolour), None)

    def hints_for(self, part: Part) -> ChartHints:
        return self.charts.get(part.chart, ChartHints()) if part.chart else self.chart

    @property
    def parts(self) -> tuple[Warp | Makeup | Model | Sticker, ...]:
        """From the bottom to the top."""
        return *self.warp, *self.makeup, *self.model, *self.sticker


_ANCHORS: dict[type, tuple[str, ...]] = {
    Sticker: ANCHORS,
    Model: tuple(name for name in ANCHORS if name not in PAIRS),  # each side has its own light and shadow
    Warp: tuple(KEY_POINTS),
}


def read_pack(assets: Path) -> Pack:
    path = assets / PACK_NAME
    pack = read_toml(path, Pack)
    if not pack.parts and not pack.filter:
        raise DmfError(
            f"{path}: it places nothing; add a [[sticker]], [[makeup]], [[model]], [[warp]] or [filter]"
        )
    if len(pack.parts) > MAX_PARTS:
        raise DmfError(f"{path}: more than the limit of {MAX_PARTS} parts")
    if len({part.variant for part in pack.parts if part.variant}) > MAX_VARIANTS:
        raise DmfError(f"{path}: more than the limit of {MAX_VARIANTS} variants")
    if unused := pack.charts.keys() - {part.chart for part in pack.parts}:
        raise DmfError(f'{path}: no part has `chart = "{min(unused)}"`')
    for part in pack.parts:
        if pack.hints_for(part).shell and not isinstance(part, Model):
            raise DmfError(f"{path}: a shell carries only [[model]] parts")
        known = _ANCHORS.get(type(part), ())
        if not isinstance(part, Makeup) and part.at not in known:
            raise DmfError(f"{path}: `at` is {part.at!r}, which is none of {', '.join(known)}")
    return pack
