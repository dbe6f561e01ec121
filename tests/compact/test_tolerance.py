import numpy as np
import pytest

from dmf_core.effects.manifest import ChartSpec
from dmf_core.layer import TINT, empty_layer
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.compact.tolerance import measure_limits, tolerance_of


def seconds_held(dependence, mask):
    def draw(view):
        layer = empty_layer(32, 32)
        layer[..., TINT] = -0.3 - dependence * view.source.mean() / 255
        return layer

    return tolerance_of(measure_limits(draw, ChartSpec("plane", (-1, -1, 1, 1), (32, 32)), mask)).hold[-1]


def test_a_layer_lasts_the_less_the_more_it_depends_on_the_source():
    none, slight, strong = (seconds_held(share, ConditioningMask()) for share in (0, 0.1, 0.6))
    assert none == 1 > slight > strong == pytest.approx(0.07)
    assert np.isinf(seconds_held(0, ConditioningMask(source=False)))
