import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import mannequin, quick

from dmf_core.charts import OUTSIDE, place_chart, rasterize
from dmf_core.charts.raster import far_to_near, rasterize_mesh
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face, head
from dmf_core.frame import Rect, pixel_centres, remap, warp

angles = st.tuples(st.floats(-1.1, 1.1), st.floats(-0.6, 0.6), st.floats(-3, 3))
BOX = (-0.6, -0.5, 0.6, 0.9)
SPECS = [ChartSpec(anchor, BOX, (96, 128)) for anchor in ("plane", "billboard", "skin")]
WINGED = ChartSpec("plane", BOX, (96, 128), wings=0.8)
BENT = ChartSpec("billboard", BOX, (96, 128), lead=0.5, bend=(0.9, 0.3))


@quick
@given(angles, st.floats(10, 900))
def test_a_pose_is_recovered_from_its_mesh(turn, scale):
    pose = mannequin(turn, scale).pose
    assert (*pose.angles, pose.scale) == pytest.approx((*turn, scale), abs=1e-6)


@quick
@given(angles, st.sampled_from([*SPECS, WINGED, BENT]))
def test_frame_to_chart_to_frame_comes_back(turn, spec):
    chart, rect = place_chart(spec, mannequin(turn)), Rect(0, 0, 256, 256)
    in_chart = chart.chart_points(rect)
    inside = ((in_chart > 1) & (in_chart < np.subtract(spec.size, 1))).all(2)
    misses = np.linalg.norm(remap(chart.frame_points(), in_chart) - pixel_centres(rect), axis=2)[inside]
    assert inside.sum() > 3000
    assert np.quantile(misses, 0.95) < 0.5


def test_a_plane_narrows_as_the_head_turns_and_a_billboard_does_not():
    plane, billboard = (place_chart(spec, mannequin((np.pi / 3, 0, 0))).frame_points() for spec in SPECS[:2])
    assert np.ptp(plane[..., 0]) == pytest.approx(60, abs=1)
    assert np.ptp(billboard[..., 0]) == pytest.approx(120, abs=2)


def test_a_bent_chart_leans_less_than_the_head_and_a_leading_one_nods_further():
    straight, bent = (place_chart(spec, mannequin((0, 0, 0.5))).frame_points() for spec in (SPECS[1], BENT))
    assert bent[-1] == pytest.approx(straight[-1], abs=0.01)
    assert straight[0, 48, 0] > 128 and bent[0, 48, 0] < straight[0, 48, 0] - 20
    middle, front = (place_chart(spec, mannequin((0, 0.4, 0))).frame_points() for spec in (SPECS[1], BENT))
    assert (front - middle).mean((0, 1)) == pytest.approx((0, 50 * np.sin(0.4)), abs=0.01)


def test_the_skin_follows_an_opening_jaw():
    mesh = mannequin().mesh + np.outer(head.FLAT[:, 1] > 0.495, (0, 12, 0))
    chin = (head.FLAT[175] - BOX[:2]) / (1.2, 1.4) * (96, 128)
    found = remap(place_chart(SPECS[2], Face(mesh)).frame_points(), chin[None, None])
    assert found[0, 0] == pytest.approx(mesh[175, :2], abs=0.3)


@quick
@given(st.integers(0, 1000))
def test_triangles_cover_exactly_the_pixel_centres_inside_them(seed):
    corners, rect = np.random.default_rng(seed).uniform(-10, 50, (1, 3, 2)), Rect(3, -2, 40, 37)
    centres = pixel_centres(rect)
    weights = np.dstack([centres, np.ones(centres.shape[:2])]) @ np.linalg.inv(np.c_[corners[0], np.ones(3)])
    expected = np.where((weights > 0).all(2, keepdims=True), 2 * centres, OUTSIDE)
    assert rasterize(corners, 2 * corners, rect) == pytest.approx(expected, abs=1e-2)


def test_a_mesh_shows_its_nearest_front():
    points = np.array([(x, y, z) for z in (1, 2, 0) for x, y in ((0, 0), (9, 0), (0, 9))])
    triangles = far_to_near(np.array([[0, 1, 2], [3, 4, 5], [6, 8, 7]]), points)
    for backs, depth in ((False, 1), (True, 0)):
        assert (rasterize_mesh(points, points[:, [2, 2]], triangles, Rect(0, 0, 3, 3), backs) == depth).all()


def test_a_mirrored_mesh_gets_a_rotation_and_no_reflection():
    assert np.linalg.det(Face(head.POINTS * (100, 100, -100)).pose.rotation) == pytest.approx(1)


@pytest.mark.parametrize("step", [0.5, 1, 1.7, 4.3])
def test_shrinking_moves_nothing(step):
    to_image = np.array([[step, 0, 30.2], [0, step, 21.0]])
    seen = warp(pixel_centres(Rect(0, 0, 201, 199)), to_image, (20, 20))
    assert seen == pytest.approx(pixel_centres(Rect(0, 0, 20, 20)) * step + (30.2, 21), abs=0.07)
