"""What the denoiser is told of the person and of the chart. The meaning of these inputs never changes."""

from functools import lru_cache

import cv2
import numpy as np

from dmf_core.charts import SOURCE_STEP, Chart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import OUTLINES, head
from dmf_core.frame import remap
from dmf_core.interfaces import View
from dmf_core.light import COLOURFULNESS, LUMA, WHITE
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE, Window, fill

CELL = 2  # the latent's pixels along the side of one of the network's
REGIONS = ("face", "eye", "brow", "lips", "mouth")  # of the face template
PLACE_PLANES = 2 + len(REGIONS) + 8
_BROWS = np.array([105, 66, 52, 65, 334, 296, 282, 295])  # they stand in for a bald head's hair
_LEAST_HAIR = 20


def coarseness(spec: ChartSpec) -> int:
    """Chart pixels along the side of a latent's. A matte brings its own edges."""
    return 2 if spec.matte else 1


def cells_of(spec: ChartSpec) -> tuple[int, int]:
    """Rows and columns."""
    return spec.size[1] // CELL // coarseness(spec), spec.size[0] // CELL // coarseness(spec)


def window_points(chart: Chart, window: Window, step: int) -> np.ndarray:
    """Where in the window each `step` x `step` block of the chart lies."""
    return cv2.transform(chart.frame_points(step), cv2.invertAffineTransform(window.to_frame))


def person_arrays(view: View, window: Window, logits: np.ndarray) -> list[np.ndarray]:
    """The parts of a `Person`."""
    assert view.chart
    step = CELL * coarseness(view.chart.spec)
    points, mattes = window_points(view.chart, window, step), 0.5 + 0.5 * np.tanh(logits / 2)
    seen, zoom = [remap(matte, points) for matte in mattes], SOURCE_STEP / step
    pixels = cv2.resize(view.source / np.float32(255), None, None, zoom, zoom, cv2.INTER_AREA)
    hair, spread, skin = pooled_colours(window, *(mattes[MATTES.index(name)] for name in ("hair", "skin")))
    colours, contrast = [hair, skin, view.light[WHITE]], np.append(spread, view.light[COLOURFULNESS])
    return [np.array([part], np.float32) for part in (pixels.transpose(2, 0, 1), seen, colours, contrast)]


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
def place_arrays(spec: ChartSpec) -> tuple[np.ndarray, np.ndarray]:
    """The parts of a `Place`."""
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
    return planes[None], np.array([scalars], np.float32)
