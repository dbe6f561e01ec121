"""A warp moves a cut-out's outline with its colours."""

import av
import numpy as np
import pytest
from media.clips import gap
from samples import mannequin

from dmf_core.compositing import composite_flat
from dmf_core.frame import Rect
from dmf_core.layer import DISPLACEMENT, DISPLACEMENT_UNIT, empty_layer
from dmf_core.light import TRUE_BLACK
from dmf_core.occlusion import Behind, Occlusion
from dmf_plugins.media.colour import FULL, GBR, Colour
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.video.planar_frame import PlanarFrame

SECRET, SHOWN = (0, 255, 0), (200, 60, 160)
WHOLE = Rect(0, 0, 64, 32)


def as_photo(rgba):
    photo = Photo(rgba)
    return photo, lambda: photo.stored


def as_deep_photo(rgba):
    photo = Photo(rgba * np.uint16(257))
    return photo, lambda: photo.stored / 257


def as_video(rgba):
    image = av.VideoFrame.from_ndarray(rgba, "rgba").reformat(format="gbrap")
    return PlanarFrame(image, Colour(GBR, FULL), 0, 1), lambda: image.to_ndarray(format="rgba")


@pytest.mark.parametrize("make", [as_photo, as_deep_photo, as_video])
@pytest.mark.parametrize("fetch", [-6.5, 6.5])
def test_the_outline_moves_except_where_a_hand_is_in_front(make, fetch):
    rgba = np.full((32, 64, 4), (*SHOWN, 255), np.uint8)
    rgba[:, :32] = (*SECRET, 0)
    (frame, stored), face, layer = make(rgba.copy()), mannequin(), empty_layer(64, 32)
    layer[..., DISPLACEMENT] = np.linalg.solve(face.pose.screen_axes * DISPLACEMENT_UNIT, (fetch, 0))
    hand = Occlusion(Rect(0, 16, 64, 32), np.ones((16, 64), np.float32))
    composite_flat(Behind(frame, hand), WHOLE, face, layer, TRUE_BLACK)
    warped = stored()[:16]
    assert gap(warped[..., 3], 255 * np.clip(np.arange(64) + fetch - 31, 0, 1)) <= 4
    assert gap(warped[warped[..., 3] > 0][:, :3], SHOWN) <= 20  # cubic interpolation overshoots
    assert np.array_equal(stored()[16:], rgba[16:])
