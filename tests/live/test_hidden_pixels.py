"""What a video hides stays off the air, whether it is a file or on a server."""

import cv2
import numpy as np
import pytest
from live.stand_ins import Painter
from live.web import serving
from media.clips import PATCHES, chart, gap, make_video, patches_of
from media.test_hidden_pixels import add_clap, framed

from dmf_plugins.live.session import LiveSession


@pytest.fixture(params=["file", "http"])
def watch(request, tmp_path, shown):
    def last_picture(clip):
        with serving(tmp_path) as (port, _):
            source = clip if request.param == "file" else f"http://127.0.0.1:{port}/{clip.name}"
            report = LiveSession(Painter(), source).run()
        return cv2.cvtColor(shown[-1], cv2.COLOR_YUV2RGB_I420), report.notes

    return last_picture


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"), [("in.webm", "libvpx-vp9", "yuva420p"), ("in.mov", "qtrle", "argb")]
)
def test_transparent_parts_are_black(tmp_path, watch, name, codec, pix_fmt):
    half = np.dstack([chart(), np.repeat([255, 0], 32 * 96).reshape(64, 96).astype(np.uint8)])
    picture, notes = watch(make_video(tmp_path / name, [half] * 30, codec=codec, pix_fmt=pix_fmt))
    assert gap(patches_of(picture), [PATCHES[0], np.zeros((3, 3))]) < 10
    assert notes == ("transparent parts are sent as black",)


def test_a_containers_crop_holds(tmp_path, watch):
    margins = 20, 6, 4, 10
    picture, _ = watch(add_clap(make_video(tmp_path / "in.mov", [framed(*margins)] * 30), *margins))
    assert picture.shape == chart().shape and gap(patches_of(picture), PATCHES) < 10
