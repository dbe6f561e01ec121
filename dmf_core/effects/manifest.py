"""The schema of `effect.toml`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from dmf_core.errors import DmfError
from dmf_core.files import convert_table, read_toml

FORMAT = 2  # 1 has no `parts`, `colour`, `chart.rig` or `chart.shell.grid`, and opens as it is
MANIFEST_NAME = "effect.toml"
LONGEST_SHELL = 16

Anchor = Literal["plane", "billboard", "skin"]
Trigger = Literal["mouth-open", "blink", "smile", "brows-raised"]
Response = Literal["show", "grow", "play", "play-and-hold"]
Landmark = Literal["nose", "tongue", "jaw", "left-iris", "right-iris", "left-lobe", "right-lobe"]
Word = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9]*(-[a-z0-9]+)*\Z", max_length=64)]
Line = Annotated[str, Meta(min_length=1, max_length=500)]
Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
Hex = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]
Outline = Literal["face", "lips", "mouth", "left-eye", "right-eye", "left-brow", "right-brow"]
Coordinate = Annotated[float, Meta(ge=-8, le=8)]
Point = tuple[Coordinate, Coordinate, Coordinate]
Side = Annotated[int, Meta(ge=32, le=1024, multiple_of=32)]
Period = Annotated[float, Meta(ge=0, le=600)]  # seconds in an animation; 0 for a still effect
_SHELL_POINTS = Meta(min_length=2, max_length=129)


class ShellSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, cache_hash=True):
    """A grid of points in head space, or a line swept through it. They are spread evenly over the chart."""

    line: Annotated[tuple[Point, ...], _SHELL_POINTS] = ()
    # How far each row scales the line, and then moves it in x, y and z.
    rows: Annotated[tuple[tuple[Coordinate, Coordinate, Coordinate, Coordinate], ...], _SHELL_POINTS] = ()
    grid: Annotated[tuple[Annotated[tuple[Point, ...], _SHELL_POINTS], ...], _SHELL_POINTS] = ()

    def __post_init__(self) -> None:
        if {bool(self.line), bool(self.rows)} != {not self.grid} or len(set(map(len, self.grid))) > 1:
            raise ValueError("a shell has either `line` and `rows`, or a `grid` of equally long rows")
        # Folded up, a few points could cover the frame thousands of times over.
        lines = [*(rows := self.points()), *zip(*rows, strict=True)]
        if max(sum(map(math.dist, line, line[1:])) for line in lines) > LONGEST_SHELL:
            raise ValueError(f"a shell may be at most {LONGEST_SHELL} face widths long, across and down")

    def points(self) -> Sequence[Sequence[Point]]:
        swept = [[(s * x + a, s * y + b, s * z + c) for x, y, z in self.line] for s, a, b, c in self.rows]
        return self.grid or swept


class RigSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How a chart answers the face. None of it changes what the model draws there."""

    pivot: Point = (0.0, 0.0, 0.0)  # it grows and hangs from here
    when: Trigger | None = None
    does: Response = "show"
    follows: Landmark | None = None  # the pivot stays on it
    hang: Annotated[float, Meta(ge=0, le=1)] = 0.0
    behind_head: bool = False


class ChartSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """Where the model draws. Lengths are in face widths from between the eyes: x right, y down, z back."""

    anchor: Anchor
    box: tuple[Coordinate, Coordinate, Coordinate, Coordinate]  # left, top, right, bottom
    size: tuple[Side, Side] = (256, 256)  # width, height in pixels
    centre: Point = (0.0, 0.0, 0.0)  # the box is measured from here
    wings: Annotated[float, Meta(ge=0, le=4)] = 0.0  # how far a plane folds back along the temples
    lead: Annotated[float, Meta(ge=-4, le=4)] = 0.0  # a billboard nods with a point this far ahead
    # A height above which a billboard bends back towards the vertical as the head rolls, and how fast.
    bend: tuple[Coordinate, Annotated[float, Meta(ge=0, le=50)]] = (0.0, 0.0)
    lids_and_lips: bool = False  # whether it paints them, so that the tracker must follow them closely
    shell: ShellSpec | None = None  # carries the paint; the tint stays on the anchor, and there is no shift
    matte: Literal["hair", "person"] | None = None  # confines the effect, along the frame's own edges
    rig: RigSpec | None = None

    def __post_init__(self) -> None:
        left, top, right, bottom = self.box
        if right - left < 0.01 or bottom - top < 0.01:
            raise ValueError("box must be [left, top, right, bottom] and at least 0.01 wide and high")


class ColourSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Which part of a chart takes any colour."""

    art: Hex  # the colour that it is drawn in, away from shadows and highlights
    kind: Literal["paint", "flame", "dye"] = "paint"
    variant: Word | None = None  # the one that has that colour, if not the first
    within: tuple[Outline, ...] = ()  # only there, on a skin chart
    tolerance: Annotated[float, Meta(ge=0, le=2)] = 0.0  # if given, only solid paint this near to `art`
    default: Literal["hair"] | None = None


class AdapterSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """An effect's weights for one backbone."""

    file: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+\.safetensors\Z", max_length=100)]
    sha256: Sha256
    base: Line


class PartSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """A further chart. Its keys take the place of the manifest's own."""

    chart: ChartSpec
    adapters: Annotated[dict[Word, AdapterSpec], Meta(max_length=16)]
    period: Period = 0.0
    colour: ColourSpec | None = None


class Manifest(Struct, frozen=True, forbid_unknown_fields=True):
    """Training writes `variants`, `period`, `chart`, `adapters` and `parts`; the creator writes the rest."""

    format: int
    name: Word
    summary: Line
    license: Line
    token: Annotated[str, Meta(min_length=1, max_length=80)]
    prompts: Annotated[tuple[Line, ...], Meta(min_length=1, max_length=100)]
    variants: Annotated[tuple[Word, ...], Meta(max_length=64)] = ()  # the first is the default
    period: Period = 0.0
    chart: ChartSpec | None = None
    colour: ColourSpec | None = None
    adapters: Annotated[dict[Word, AdapterSpec], Meta(max_length=16)] = {}
    parts: Annotated[tuple[PartSpec, ...], Meta(max_length=15)] = ()

    def __post_init__(self) -> None:
        if len(set(self.variants)) < len(self.variants):
            raise ValueError("`variants` names a word twice")
        if any(colour.variant not in (None, *self.variants) for colour in self.colours) and self.adapters:
            raise ValueError("`colour.variant` is not among the `variants`")

    @property
    def colours(self) -> list[ColourSpec]:
        return [colour for colour in (self.colour, *(part.colour for part in self.parts)) if colour]


def read_manifest(path: Path) -> Manifest:
    """Read and validate an `effect.toml`."""
    table = read_toml(path, dict[str, Any])
    # Before the keys, because another format may well have others.
    version = table.get("format")
    if isinstance(version, int) and not 1 <= version <= FORMAT:
        raise DmfError(f"{path}: `format` is not 1 or {FORMAT}, so it was made for another release of dmf")
    return convert_table(table, Manifest, str(path))
