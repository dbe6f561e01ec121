"""Make-up on shut eyes and mouths."""

import itertools

import cv2
import numpy as np
import pytest
from samples import SHARED, mannequin, needs_shared

from dmf_core.charts import place_chart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import OUTLINES, Face, head
from dmf_core.frame import ArrayFrame, Rect
from dmf_plugins.authoring.faces import bundled_portrait
from dmf_plugins.media.reading import read_frames
from dmf_plugins.tracker.closing import closed
from dmf_plugins.tracker.eyes import EyeReader
from dmf_plugins.tracker.tracking import MeshTracker

MOUTH = list(OUTLINES["mouth"])


def gap(mesh, first, second):
    return np.linalg.norm(mesh[first, :2] - mesh[second, :2])


def with_mouth_open_by(opening, scale=400):
    mesh = mannequin(scale=scale, centre=(256, 128)).mesh
    upper, lower = MOUTH[1:10], MOUTH[:10:-1]
    middle, half = (
        (mesh[upper] + mesh[lower]) / 2,
        np.outer(np.hanning(11)[1:-1], (0, opening * scale / 2, 0)),
    )
    mesh[upper], mesh[lower] = middle - half, middle + half
    return Face(mesh)


@pytest.mark.parametrize("lips", [(110, 70, 68), (205, 125, 120)], ids=["dark", "light"])
@pytest.mark.parametrize("teeth", [False, True])
def test_a_mouth_is_closed_over_a_dark_line_and_not_over_teeth(lips, teeth):
    face, pixels = with_mouth_open_by(0.04), np.full((512, 512, 3), lips, np.uint8)
    line = round(face.mesh[13, 1]) + 5
    pixels[line - 2 : line + 2] //= 3
    if teeth:
        pixels[line + 2 : line + 8] = 210, 200, 185
    mesh = closed(ArrayFrame(cv2.blur(pixels, (3, 3))), face, {})
    if teeth:
        assert (mesh[MOUTH] == face.mesh[MOUTH]).all()
    else:
        assert mesh[[13, 14], 1] == pytest.approx([line, line], abs=2.5)


def test_a_shut_mouth_shows_nothing_of_its_opening_in_a_close_up():
    face = with_mouth_open_by(0, 700)
    spec, (x, y) = ChartSpec("skin", (-1, -1, 1, 1), (200, 200)), face.mesh[13, :2].astype(int)
    heights = place_chart(spec, face).quick_points(Rect(x - 30, y - 20, x + 30, y + 20))[0][..., 1] / 100 - 1
    top, bottom = head.FLAT[[13, 14], 1]
    assert heights.min() < top < bottom < heights.max()
    assert not (np.abs(heights - (top + bottom) / 2) < (bottom - top) / 4).any()


def test_an_eye_is_read_again_only_when_it_looks_different():
    portrait, reader = bundled_portrait(), EyeReader("left")
    first = reader.read(portrait.frame, portrait.face)
    assert reader.read(ArrayFrame(cv2.add(portrait.pixels, (2, 2, 2, 0))), portrait.face) is first
    shut, outline = portrait.pixels.copy(), portrait.face.mesh[reader.outline, :2].round().astype(np.int32)
    cv2.fillPoly(shut, [outline], (255 * portrait.skin).tolist())
    assert reader.read(ArrayFrame(shut), portrait.face) is not first


@needs_shared
def test_lids_meet_in_a_blink_and_are_left_alone_before_it():
    tracker, gaps = MeshTracker(), []
    for frame in itertools.islice(read_frames(SHARED / "videos" / "grid_brbk7n.mpg"), 24):
        gaps += [
            [gap(f.mesh, 159, 145) for f in (face, tracker.refine(frame, face))]
            for face in tracker.track(frame)
        ]
    (before, refined_before), (blink, refined_blink) = gaps[10], min(gaps)
    assert refined_before == before and refined_blink < 0.5 * blink
