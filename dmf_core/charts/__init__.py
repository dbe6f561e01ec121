"""Charts: views fixed to the head, in which the model draws. Tracking carries the motion."""

from dmf_core.charts.atlas import Atlas, place_atlas, place_chart
from dmf_core.charts.chart import SOURCE_STEP, Chart, blank_source
from dmf_core.charts.panel import WING_DENSITY, PanelChart, lean_of
from dmf_core.charts.raster import OUTSIDE, rasterize
from dmf_core.charts.shell import ShellChart
from dmf_core.charts.skin import SkinChart

__all__ = [
    "OUTSIDE",
    "SOURCE_STEP",
    "WING_DENSITY",
    "Atlas",
    "Chart",
    "PanelChart",
    "ShellChart",
    "SkinChart",
    "blank_source",
    "lean_of",
    "place_atlas",
    "place_chart",
    "rasterize",
]
