"""What the denoiser is told of the person and of the chart. The meaning of these inputs never changes."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.charts import SOURCE_STEP, Chart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import OUTLINES, MatteName, head
from dmf_core.interfaces import View
from dmf_core.light import COLOURFULNESS, LUMA, WHITE
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE, Window, fill

CELL = 2  # the latent's pixels along the side of one of the network's
REGIONS = ("face", "eye", "brow", "lips", "mouth")  # of the face template
_PLACE_PLANES = 2 + len(REGIONS) + 8
PLANES = 4 + len(MATTES) + _PLACE_PLANES + 1
SCALARS = 9 + 9 + 2 + 2 + 4
_BROWS, _LEAST_HAIR = (
    np.array([105, 66, 52, 65, 334, 296, 282, 295]),
    20,
)  # they stand in for a bald head's hair


class Person(NamedTuple):
    """Each tensor starts with the batch. Planes have a value for each cell; colours run from 0 to 1."""

    pixels: Tensor
    mattes: Tensor
    colours: Tensor  # 3 x 3: of the hair, the skin and the light's white
    contrast: Tensor  # 2: the spread of the hair's brightness over its mean, and the footage's colourfulness

    def relit(self, gain: Tensor) -> "Person":
        """Under a light of another colour. The encoder is blind to that."""
        return self._replace(pixels=self.pixels * gain[..., None, None], colours=self.colours * gain[:, None])

    def matte(self, name: MatteName) -> Tensor:
        return self.mattes[:, MATTES.index(name), None]

    def rows(self, rows: Tensor) -> "Person":
        return Person(*(tensor.index_select(0, rows).float() for tensor in self))


class Place(NamedTuple):
    planes: Tensor  # x and y in face widths, `REGIONS`, and waves
    scalars: Tensor


class Condition(NamedTuple):
    planes: Tensor
    scalars: Tensor

    @classmethod
    def of(cls, person: Person, place: Place, footprint: Tensor, given: Tensor) -> "Condition":
        """`footprint` is how much the effect draws in each cell. `given` has three flags for each row.

        They are: a token, the person's colours, and their pixels.
        """
        token, colours, pixels = given[..., None, None].split(1, 1)
        skin = person.colours[:, 1].mean(1).view(-1, 1, 1, 1)
        relative = ((person.pixels.mean(1, keepdim=True) + 0.03) / (skin + 0.03)).log()
        seen = torch.cat([3 * person.pixels - 1.2, 1.5 * relative, 2 * person.mattes], 1) * pixels
        planes = [seen, place.planes.expand(len(given), -1, -1, -1), 2 * footprint * token]
        flat = person.colours.flatten(1)
        pooled = torch.cat([4 * flat - 2, (flat + 0.02).log() + 1, 2 * person.contrast - 1], 1)
        scalars = [pooled * colours[..., 0, 0], given[:, :2], place.scalars.expand(len(given), -1)]
        return cls(torch.cat(planes, 1), torch.cat(scalars, 1))


def coarseness(spec: ChartSpec) -> int:
    """Chart pixels along the side of a latent's. A matte brings its own edges."""
    return 2 if spec.matte else 1


def cells_of(spec: ChartSpec) -> tuple[int, int]:
    """Rows and columns."""
    return spec.size[1] // CELL // coarseness(spec), spec.size[0] // CELL // coarseness(spec)


def window_points(chart: Chart, window: Window, step: int) -> np.ndarray:
    """Where in the window each `step` x `step` block of the chart lies."""
    return cv2.transform(chart.frame_points(step), cv2.invertAffineTransform(window.to_frame))


def person_in(view: View, window: Window, logits: np.ndarray) -> Person:
    assert view.chart
    step = CELL * coarseness(view.chart.spec)
    grid = torch.from_numpy(window_points(view.chart, window, step) * np.float32(2 / SIDE) - 1)[None]
    mattes = torch.from_numpy(np.ascontiguousarray(logits)).sigmoid()
    seen = functional.grid_sample(mattes[None], grid, padding_mode="border", align_corners=False)
    pixels = functional.avg_pool2d(
        torch.tensor(view.source).permute(2, 0, 1)[None] / 255, step // SOURCE_STEP
    )
    hair, spread, skin = pooled_colours(window, *(mattes[MATTES.index(n)].numpy() for n in ("hair", "skin")))
    colours, contrast = (
        np.array([hair, skin, view.light[WHITE]]),
        np.append(spread, view.light[COLOURFULNESS]),
    )
    return Person(pixels, seen, *(torch.tensor(v[None]).float() for v in (colours, contrast)))


def pooled_colours(
    window: Window, hair: np.ndarray, skin: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """The mattes are sharpened, since their edges are mixed with what lies beside."""
    pixels = window.pixels[::2, ::2].reshape(-1, 3) / np.float32(255)
    hair, skin = (np.square((matte * window.filmed)[::2, ::2].ravel() ** 2) for matte in (hair, skin))
    columns, rows = window.mesh[_BROWS].clip(0, SIDE - 1).astype(int).T
    brows = np.quantile(window.pixels[rows, columns], 0.25, axis=0) / 255
    colour = (hair @ pixels + _LEAST_HAIR * brows) / (hair.sum() + _LEAST_HAIR)
    variance = hair @ (pixels @ LUMA - colour @ LUMA) ** 2 / (hair.sum() + _LEAST_HAIR)
    spread = variance**0.5 / (colour @ LUMA + 0.03)
    return colour, float(spread), (skin @ pixels + 0.5) / (skin.sum() + 1)


@lru_cache(16)
def place_of(spec: ChartSpec) -> Place:
    (rows, columns), (low, high) = cells_of(spec), np.reshape(spec.box, (2, 2))
    x, y = np.meshgrid(
        *(a + (np.arange(n) + 0.5) * (b - a) / n for a, b, n in zip(low, high, (columns, rows), strict=True))
    )
    on_skin, regions = spec.anchor == "skin", np.zeros((len(REGIONS), 4 * rows, 4 * columns), np.uint8)
    for name, outline in OUTLINES.items() if on_skin else ():
        points = (head.FLAT[list(outline)] - low) / (high - low) * (4 * columns, 4 * rows)
        fill(regions[REGIONS.index(name.split("-")[-1])], points, 1)
    angles = np.array([x, y, 2.5 * x, 2.5 * y]) * (6 if on_skin else 2)
    shares = regions.reshape(-1, rows, 4, columns, 4).mean((2, 4))
    planes = np.array([x, y, *shares, *np.sin(angles) / 2, *np.cos(angles) / 2], np.float32)
    density = np.log(columns / (high[0] - low[0]) / 40)
    scalars = [on_skin, spec.matte == "hair", spec.matte == "person", density]
    return Place(torch.from_numpy(planes)[None], torch.tensor([scalars]).float())
