"""Says, for each place in a chart, how far each of the person's mattes lies in front of it."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from dmf_core.charts import Chart, ShellChart, place_atlas
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face, MatteName, Pose, head
from dmf_core.frame import remap
from dmf_plugins.camera.skin import normals_of
from dmf_plugins.seating.hairdo import MIDDLE

STEP = 4  # chart pixels along the side of a block
# Each pair is where a share begins to grow and where it is whole, in face widths.
SHELL_BEHIND, PANEL_BEHIND = (0.05, 0.1), (0.2, 0.23)  # the head's middle; a panel's depth is only a mean
LINING_BEHIND = (-0.11, -0.03)
OPENING, OPENING_LEAD = (0.9, 0.35), 0.5  # hair falls from a hat's opening, so there it lies further forward
LINING, INNER_LINING = (0.3, 0.1), (-0.2, -0.4)  # see `_facing`; only the first takes in the brim's edge
CUT_OUT = (0.8, 0.7)  # from the line of sight through the head's middle
BEHIND_HINGES, BELOW_CROWN, ON_TEMPLES = (-0.05, 0.03), (-0.35, -0.25), (0.66, 0.58)

Shares = dict[MatteName, np.ndarray]  # from 0 to 1, for each block of a chart

_INSIDE_HEAD = np.array([0, 0.1, 0.5])


def ramp(values: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    return ((values - ends[0]) / (ends[1] - ends[0])).clip(0, 1).astype(np.float32, copy=False)


def shares_at(shares: np.ndarray, points: np.ndarray, outside: float | None = None) -> np.ndarray:
    return remap(shares, points, outside, scale=1 / STEP)


def prop_shares(chart: Chart, long_hair: Callable[[], np.ndarray]) -> Shares:
    """A nod does not count, or looking up would sink all that stands on the head into the hair."""
    on_shell = isinstance(chart, ShellChart)
    back = Pose.turned(chart.face.pose.yaw, 0).rotation[2]
    behind = ramp(_along(chart.spec, on_shell, back), SHELL_BEHIND if on_shell else PANEL_BEHIND)
    shares: Shares = {"person": behind}
    if (on_shell or chart.spec.wings) and (arms := _arms(chart.spec, on_shell)).any():
        shares |= {"hair": np.tensordot(long_hair().astype(np.float32), arms, 1), "headwear": arms.sum(0)}
    return shares


def lining_behind(chart: Chart) -> np.ndarray:
    """The part of a hat that goes behind the person. Its outside covers the hair, however far back it is."""
    across, _, back = chart.face.pose.rotation
    lead = OPENING_LEAD * ramp(np.abs(_along(chart.spec, True, across)), OPENING) ** 2
    return _facing(chart.spec, LINING) * ramp(_along(chart.spec, True, back) + lead, LINING_BEHIND)


def cut_out(chart: Chart) -> np.ndarray:
    """Where the canonical head may have hidden a hat's lining from the model."""
    across, down = (_along(chart.spec, True, axis) for axis in chart.face.pose.rotation[:2])
    return _facing(chart.spec, INNER_LINING) * ramp(cv2.magnitude(across, down), CUT_OUT)


def _along(spec: ChartSpec, on_shell: bool, axis: np.ndarray) -> np.ndarray:
    """From the head's middle."""
    return cv2.transform(_places(spec, on_shell), np.append(axis, -MIDDLE @ axis)[None])


@lru_cache(64)
def _places(spec: ChartSpec, on_shell: bool) -> np.ndarray:
    """In head space, from a front view and a side view. A billboard is all at its centre."""

    def seen(yaw: float) -> np.ndarray:
        atlas = place_atlas(spec, Face(Pose.turned(yaw, 0).place(head.POINTS)))
        return (atlas.paint if on_shell else atlas.anchor).frame_points(STEP)

    places = np.dstack([seen(0), seen(np.pi / 2)[..., 0]])
    if spec.anchor == "billboard" and not on_shell:
        places[:] = spec.centre
    return places


@lru_cache(64)
def _arms(spec: ChartSpec, on_shell: bool) -> np.ndarray:
    """What runs back along the left temple, and the right. Headphones stand further off than that."""
    x, y, z = _places(spec, on_shell).transpose(2, 0, 1)
    if on_shell:
        arms = ramp(z, BEHIND_HINGES) * ramp(y, BELOW_CROWN) * ramp(np.abs(x), ON_TEMPLES)
    else:
        arms = ramp(z - spec.centre[2], (0.02, 0.1)) * ramp(y, BELOW_CROWN)
    return np.array([arms * (x < 0), arms * (x >= 0)])


@lru_cache(64)
def _facing(spec: ChartSpec, ends: tuple[float, float]) -> np.ndarray:
    """What faces the head, as the underside of a brim does, by how far the head lies behind its plane."""
    places = _places(spec, True)
    return ramp((normals_of(places) * (places - _INSIDE_HEAD)).sum(2), ends)
