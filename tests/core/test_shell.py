import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import changed, mannequin, quick

from dmf_core.charts import ShellChart, place_atlas, place_chart
from dmf_core.compositing import composite
from dmf_core.effects.manifest import ChartSpec, ShellSpec
from dmf_core.frame import ArrayFrame, Rect, pixel_centres, remap
from dmf_core.layer import PAINT, TINT, empty_layer

# A drum of radius 0.5 round the y axis, with its seam at the back.
RING = tuple((0.5 * np.sin(a), 0.0, -0.5 * np.cos(a)) for a in np.linspace(-np.pi, np.pi, 33))
DRUM = ShellSpec(RING, ((1, 0, -0.6, 0), (1, 0, 0, 0)))
SPEC = ChartSpec("billboard", (-0.3, 0.2, 0.3, 0.6), (128, 64), shell=DRUM)
GREY = np.full((256, 256, 3), 100, np.uint8)

angles = st.tuples(st.floats(-3, 3), st.floats(-0.6, 0.6), st.floats(-3, 3))


def put(layer, face):
    frame = ArrayFrame(GREY.copy())
    composite(frame, place_atlas(SPEC, face), layer)
    return frame.pixels


@quick
@given(angles)
def test_frame_to_shell_to_frame_comes_back(turn):
    shell, rect = ShellChart(SPEC, mannequin(turn)), Rect(0, 0, 256, 256)
    points = shell.chart_points(rect)
    misses = np.linalg.norm(remap(shell.frame_points(), points) - pixel_centres(rect), axis=2)
    assert np.quantile(misses[points[..., 0] >= 0], 0.9) < 0.3


@quick
@given(st.floats(-1, 1))
def test_a_mark_turns_with_the_head_and_the_back_stays_hidden(yaw):
    layer = empty_layer(128, 64)
    layer[:, 62:66, PAINT] = layer[:, :8, PAINT] = 1
    columns = np.nonzero(changed(GREY, put(layer, mannequin((yaw, 0, 0))), 20))[1] + 0.5
    assert columns.mean() == pytest.approx(128 - 50 * np.sin(yaw), abs=1)
    assert np.ptp(columns) < 14


def test_no_line_shows_where_a_closed_shell_meets_itself():
    layer = empty_layer(128, 64)
    layer[..., PAINT] = 1
    assert put(layer, mannequin((np.pi - 0.2, 0, 0)))[55:105, 85:171].min() == 255


@quick
@given(angles, st.floats(-300, 500), st.floats(8, 400))
def test_paint_lies_on_the_shell_and_tint_on_the_anchor_wherever_the_face_is(turn, x, scale):
    face, layer = mannequin(turn, scale, (x, 128)), empty_layer(128, 64)
    layer[..., PAINT], layer[..., TINT] = 1, -0.5
    picture, chart, rect = put(layer, face)[..., 0], place_chart(SPEC, face), Rect(0, 0, 256, 256)
    on_shell, in_box = ShellChart(SPEC, face).chart_points(rect)[..., 0] >= 0, chart.chart_points(rect)
    on_anchor = ((in_box > 0) & (in_box < SPEC.size)).all(2)
    assert ((picture > 177) != on_shell).sum() <= 3 * scale
    assert ((picture < 75) != (on_anchor & ~on_shell)).sum() <= 3 * scale


def test_what_a_nearer_fold_covers_counts_as_unseen():
    folded = ShellSpec(
        ((-1, 0, 0), (1, 0, 0)), ((1, 0, 0, 0.5), (1, 0, 0.6, 0.5), (1, 0, 0.3, 0), (1, 0, 0.9, 0))
    )
    seen = ShellChart(ChartSpec("plane", (0, 0, 1, 1), (64, 96), shell=folded), mannequin()).seen_areas()
    clear, covered, turned_away, in_front = seen[[8, 26, 48, 80], 32]
    assert (clear, covered, turned_away, in_front) == pytest.approx((1, 0, 0, 1), abs=0.1)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"line": [[0, 0, 0]]}, "length >= 2"),
        ({"rows": [[1, 0, 0], [1, 0, 1]]}, "length 4"),
        ({"grid": [[[0, 0, 0], [1, 0, 0]]] * 2}, "either"),
        ({"line": [[-8, 0, 0], [8, 0, 0]] * 60}, "16 face widths"),
        ({"rows": [[1, 0, -8, 0], [1, 0, 8, 0]] * 60}, "16 face widths"),
    ],
)
def test_a_shell_that_is_misshapen_or_huge_is_refused(change, reason):
    with pytest.raises(msgspec.ValidationError, match=reason):
        msgspec.convert({"line": [[0, 0, 0], [1, 0, 0]], "rows": DRUM.rows} | change, ShellSpec)
