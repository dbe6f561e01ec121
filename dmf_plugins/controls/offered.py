"""Which controls an effect has, and the values that each takes."""

from typing import Any, NamedTuple

from dmf_core.effects.manifest import ChartSpec, Manifest


class Range(NamedTuple):
    least: float
    most: float
    default: float | None
    unit: str


PLACING = {
    "size": Range(0.2, 3, 1, "a factor"),
    "x": Range(-2, 2, 0, "face widths to the right"),
    "y": Range(-2, 2, 0, "face widths down"),
    "rotate": Range(-360, 360, 0, "degrees clockwise"),
}
FADING = {
    "strength": Range(0, 1, 1, "a share"),
    "from": Range(0, 10**7, 0, "seconds"),
    "to": Range(0, 10**7, None, "seconds"),
}


def controls_of(manifest: Manifest) -> dict[str, dict[str, Any]]:
    """As plain data, by each control's name."""
    colour = {"variants": list(manifest.variants), "any": bool(manifest.colours)}
    numbers = {name: limits._asdict() for name, limits in ranges_of(manifest).items()}
    return {"colour": colour, **numbers} if any(colour.values()) else numbers


def ranges_of(manifest: Manifest) -> dict[str, Range]:
    charts = (manifest.chart, *(part.chart for part in manifest.parts))
    return PLACING | FADING if any(chart and is_movable(chart) for chart in charts) else FADING


def is_movable(chart: ChartSpec) -> bool:
    """What lies on the skin, the hair or an iris must stay in register with it."""
    on_iris = chart.rig and chart.rig.follows in ("left-iris", "right-iris")
    return not (chart.anchor == "skin" or chart.matte or on_iris)
