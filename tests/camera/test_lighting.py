"""The light on a face, and what it does to paint."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import mannequin, quick

from dmf_core.charts import SkinChart
from dmf_core.face import OUTLINES
from dmf_core.frame import ArrayFrame, Rect, remap
from dmf_plugins.camera.lighting import Lighting
from dmf_plugins.camera.skin import PLACES, TEMPLATE, normals

DARK, LIGHT = (100, 76, 62), (205, 165, 145)
ACROSS, DOWN = PLACES[..., 0], PLACES[..., 1]
CHEEK = (np.abs(ACROSS - 0.27) < 0.07) & (np.abs(DOWN - 0.17) < 0.04)
CHIN = (np.abs(ACROSS) < 0.12) & (np.abs(DOWN - 0.7) < 0.04)


class Mattes(dict):
    """Each is a slice of the frame."""

    to_frame = np.eye(2, 3)

    def coarse(self, name):
        matte = np.zeros((256, 256), np.float32)
        matte[self.get(name, slice(0))] = 1
        return matte


def light_on(
    skin, lamp=(0, -0.3, -0.95), fill=1.0, level=1.0, marks=1.0, eyes=150, angles=(0, 0, 0), mattes=None
):
    """Of a matt head against a white wall. `marks` multiplies the skin, on the template."""
    face = replace(mannequin(angles, 150, (128, 70)), mattes=mattes)
    lit = (fill + (normals() @ face.pose.rotation.T @ lamp).clip(0)) / (fill + 1)
    colours = ((lit ** (1 / 2.2) * marks * level)[..., None] * skin).astype(np.float32)
    pixels = remap(colours, SkinChart(TEMPLATE, face).chart_points(Rect(0, 0, 256, 256)), 255).astype(
        np.uint8
    )
    for name in "left-eye", "right-eye":
        cv2.fillPoly(pixels, [face.mesh[list(OUTLINES[name]), :2].astype(np.int32)], (eyes * level,) * 3)
    lighting = Lighting()
    lighting.observe(ArrayFrame(pixels), face, paints_skin=True)
    return lighting.at(0)


@quick
@given(st.floats(-1.3, 1.3), st.floats(0, 0.7), st.floats(-0.4, 0.4), st.sampled_from([DARK, LIGHT]))
def test_the_key_is_found_on_any_skin_however_the_head_is_turned(swing, rise, turn, skin):
    lamp = np.array([np.sin(swing) * np.cos(rise), -np.sin(rise), -np.cos(swing) * np.cos(rise)])
    direction = light_on(skin, lamp, fill=0.15, angles=(turn, 0, turn)).key[:3]
    assert direction @ lamp / np.linalg.norm(direction) > np.cos(np.radians(30))


def test_less_fill_is_more_contrast():
    soft, hard = (light_on(LIGHT, (0.9, -0.3, -0.3), fill).key[3] for fill in (1, 0.1))
    assert soft == pytest.approx(np.log(1), abs=0.7) and hard == pytest.approx(np.log(10), abs=0.7)


def test_dark_skin_in_good_light_is_told_from_light_skin_that_is_as_dark_from_back_light():
    assert light_on(DARK).exposure > 0.97
    assert light_on(LIGHT, level=DARK[0] / LIGHT[0]).exposure < 0.7
    assert light_on(DARK, level=0.4).exposure < 0.5


def test_dark_lenses_do_not_make_dark_skin_pass_for_dim_light():
    assert light_on(DARK, eyes=15).exposure > 0.97


def test_white_clothes_show_that_the_light_is_good_but_a_white_wall_does_not():
    def exposure(person):
        return light_on(LIGHT, level=0.4, mattes=Mattes(skin=np.s_[:], person=person)).exposure

    assert exposure(np.s_[:]) == 1 and exposure(np.s_[:190]) < 0.6


def test_a_fringe_is_not_taken_for_a_shadow():
    def forehead(mattes):
        light = light_on(LIGHT, marks=np.where(DOWN < -0.2, 0.3, 1), mattes=mattes)
        return light.on_skin[(np.abs(ACROSS) < 0.2) & (np.abs(DOWN + 0.28) < 0.04)].mean()

    assert forehead(None) < -0.7 and forehead(Mattes(skin=np.s_[46:])) > -0.15


def test_the_skins_shading_has_a_cast_shadow_but_not_its_tone_freckles_or_beard():
    plain = light_on(LIGHT).on_skin
    shadowed = light_on(LIGHT, marks=np.where(ACROSS > 0.12, 0.5, 1)).on_skin
    assert (shadowed - plain)[CHEEK] == pytest.approx(np.log(0.5), abs=0.15)

    freckles = np.ones_like(ACROSS)
    freckles[::4, ::4] = 0.6
    assert np.abs(light_on(LIGHT, marks=freckles).on_skin - plain)[CHEEK].max() < 0.06
    assert np.abs(light_on(LIGHT, marks=np.where(DOWN > 0.36, 0.4, 1)).on_skin - plain)[CHIN].max() < 0.2
    assert np.abs(np.minimum(light_on(DARK).on_skin, 0) - np.minimum(plain, 0)).max() < 0.06


@quick
@given(st.integers(0, 255), st.integers(1, 80), st.floats(3, 900), st.floats(-300, 300), st.floats(-1.5, 1.5))
def test_any_face_on_any_frame_has_a_light(level, side, scale, x, yaw):
    lighting, frame = Lighting(), ArrayFrame(np.full((side, side, 3), level, np.uint8))
    lighting.observe(frame, mannequin((yaw, 0, 0), scale, (x, 20)), paints_skin=True)
    light = lighting.at(0)
    assert 0 < light.exposure <= 1 and np.isfinite(light.key).all() and np.isfinite(light.on_skin).all()
