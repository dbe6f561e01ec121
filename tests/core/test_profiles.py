"""Heads in profile, where the detector's key points stand in for the mesh."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import SHARED, changed, needs_shared, photo, quick

from dmf_core import Editor
from dmf_core.face import head
from dmf_core.frame import ArrayFrame
from dmf_plugins.authoring.faces import posed
from dmf_plugins.collection import largest_face
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.trackers import new_tracker
from dmf_plugins.tracker.networks import Crop
from dmf_plugins.tracker.profiles import STEEPEST_YAW, WEIGHTS, KeyPoints, key_points


def sitter(view):
    return read_photo(SHARED / "faces" / "london" / f"001_neutral_{view}.jpg")


@quick
@given(st.floats(-1.7, 1.7), st.floats(-0.4, 0.4), st.floats(-3, 3))
def test_a_pose_is_recovered_from_its_affine_map_and_held_short_of_edge_on(yaw, pitch, roll):
    true = posed(head.POINTS, np.array([yaw, pitch, roll]), 80, (30, 50)).pose
    affine = np.column_stack([true.scale * true.rotation, true.offset])[:2]
    pose = KeyPoints(0, affine.ravel(), 1, np.eye(2, 3)).pose(np.eye(8)[None])
    assert pose.angles == pytest.approx((np.clip(yaw, -STEEPEST_YAW, STEEPEST_YAW), pitch, roll), abs=1e-6)
    assert (pose.scale, *pose.offset[:2]) == pytest.approx((80, 30, 50))


@quick
@given(st.floats(-1.57, 1.57), st.floats(-0.3, 0.3))
def test_a_crop_stays_upright_when_the_eyes_line_up(yaw, pitch):
    assert abs(Crop.around(posed(head.POINTS, np.array([yaw, pitch, 0]), 100).mesh).roll) < 0.35


def test_the_key_points_place_a_head_where_the_mesh_does_and_none_on_a_wall():
    face = largest_face(photo())
    pose = key_points(ArrayFrame(photo()), Crop.around(face.mesh)).pose(np.load(WEIGHTS))
    assert pose.offset[:2] == pytest.approx(face.pose.offset[:2], abs=0.1 * face.pose.scale)
    assert key_points(ArrayFrame(photo() * 0 + 120), Crop.around(face.mesh)) is None


@needs_shared
@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_a_turn_to_full_profile_and_back_keeps_the_face_and_its_size(side, sign):
    tracker, views = new_tracker("all"), ["front", f"{side}_3quarter", f"{side}_profile", f"{side}_3quarter"]
    pictures = [picture for picture in map(sitter, views) for _ in range(5)]
    frames = [tracker.track(ArrayFrame(picture, index / 30)) for index, picture in enumerate(pictures)]
    assert [face.presence for [face] in frames] == [1] * 20
    [front], [profile] = frames[4], frames[14]
    assert sign * profile.pose.yaw > 1.2
    assert profile.pose.scale == pytest.approx(front.pose.scale, rel=0.15)


@needs_shared
def test_on_a_photo_in_profile_a_hat_shows_and_freckles_do_not():
    picture = sitter("left_profile")
    assert changed(picture, Editor("white-straw-hat@1").apply_image(picture), 30)[:260].mean() > 0.15
    assert (Editor("freckles").apply_image(picture) == picture).all()
    assert largest_face(picture) is None
