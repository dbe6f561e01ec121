"""Places the charts that a manifest describes."""

from typing import NamedTuple

from dmf_core.charts.chart import Chart
from dmf_core.charts.panel import PanelChart
from dmf_core.charts.shell import ShellChart
from dmf_core.charts.skin import SkinChart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face


class Atlas(NamedTuple):
    """The charts of one layer on one face. Without a shell, both are the same."""

    anchor: Chart  # carries the source, the tint and the displacement
    paint: Chart

    @property
    def charts(self) -> list[Chart]:
        return list(dict.fromkeys(self))


def place_chart(spec: ChartSpec, face: Face) -> Chart:
    """The anchor's chart."""
    return (SkinChart if spec.anchor == "skin" else PanelChart)(spec, face)


def place_atlas(spec: ChartSpec, face: Face) -> Atlas:
    anchor = place_chart(spec, face)
    return Atlas(anchor, ShellChart(spec, face) if spec.shell else anchor)
