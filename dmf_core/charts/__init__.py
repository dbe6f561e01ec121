"""Charts: views fixed to the head, in which the model draws. Tracking carries the motion."""

from dmf_core.charts.atlas import Atlas, place_atlas, place_chart
from dmf_core.charts.chart import SOURCE_STEP, Chart, blank_source
from dmf_core.charts.panel import WING_DENSITY, lean_of
from dmf_core.charts.raster import OUTSIDE, rasterize
from dmf_core.charts.shell import ShellChart
from dmf_core.charts.skin import SkinChart

__all__ = [
    "Atlas",
    "place_atlas",
    "place_chart",
    "SOURCE_STEP",
    "Chart",
    "blank_source",
    "WING_DENSITY",
    "lean_of",
    "OUTSIDE",
    "rasterize",
    "ShellChart",
    "SkinChart",
]
