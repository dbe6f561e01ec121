"""Cameras and microphones are FFmpeg's signal generators here, opened and read as devices are."""

import sys

import cv2
import numpy as np
import pytest
from live.rtmp import wait_until
from live.stand_ins import Painter, in_background
from media.clips import ORANGE, PATCHES, chart, gap, make_video, patches_of

from dmf_core import DmfError
from dmf_plugins.live import devices
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.live.session import LiveSession

RED = "color=0xC82828:96x64:30"
# A generator takes its size and rate from its name.
pytestmark = pytest.mark.filterwarnings("ignore:.*video_size:av.error.UnusedOptionWarning")


@pytest.fixture
def generators(monkeypatch):
    monkeypatch.setattr(devices, "CAMERA_DRIVER", devices.Driver("lavfi", "{},realtime", RED))
    monkeypatch.setattr(devices, "MICROPHONE_DRIVER", devices.Driver("lavfi", "{},arealtime", "sine"))


def rgb(frame):
    return cv2.cvtColor(
        frame, cv2.COLOR_YUV2RGB_I420
    )  # BT.601 with limited range, as a camera's users assume


def run_until(session, condition):
    running = in_background(session)
    wait_until(lambda: condition() or running.done())
    session.stop()
    return running.result(60)


@pytest.mark.parametrize("pixels", ["yuyv422", "yuvj422p", "nv12", "bgr0"])
def test_a_camera_reaches_the_virtual_camera_in_its_own_colours(generators, shown, pixels):
    report = run_until(LiveSession(Painter(), f"camera:{RED},format={pixels}"), lambda: len(shown) > 2)
    assert (report.frames, report.output) == (len(shown), "the virtual camera stand-in")
    assert gap(rgb(shown[-1])[3, 3], ORANGE) < 8
    assert gap(rgb(shown[-1])[40, 40], (200, 40, 40)) < 6


def test_a_cameras_time_counts_from_its_first_frame(generators, shown):
    run_until(LiveSession(painter := Painter(), "camera"), lambda: len(shown) > 2)
    assert painter.times[0] == 0 < painter.times[2]


def test_an_hd_file_of_odd_size_is_converted_for_the_virtual_camera(shown, tmp_path):
    clip = make_video(tmp_path / "in.mkv", [chart(97, 65)] * 4, codec="ffv1", sound=["aac"])
    assert LiveSession(Painter(), clip).run().sound == "dropped"
    assert rgb(shown[-1]).shape == (66, 98, 3)
    assert gap(patches_of(rgb(shown[-1])), PATCHES) < 6


def test_a_microphone_goes_on_air_on_the_cameras_clock(generators, server, url):
    viewer = server.watch("out")
    session = LiveSession(Painter(), "camera", f"{url}/out", LiveOptions(microphone="default", timeout=60))
    report = run_until(session, lambda: len(viewer.audio) > 60)
    lags = [np.median([at - p.pts / 1000 for at, p in track]) for track in (viewer.video, viewer.audio)]
    assert report.sound == "re-encoded" and abs(lags[0] - lags[1]) < 0.5
    peaks = [sound.to_ndarray().max() for _, packet in viewer.audio for sound in packet.decode()]
    tone = np.median([peak for peak in peaks if peak > 0.01])
    assert tone == pytest.approx(1 / 8 / np.sqrt(2), rel=0.1)  # the generator's, shared by two channels


def test_a_camera_that_is_unplugged_is_an_error(generators, shown):
    with pytest.raises(DmfError, match="Lost the camera"):
        LiveSession(Painter(), f"camera:{RED},trim=duration=0.5").run()


def test_a_missing_camera_or_driver_is_named(monkeypatch, shown, tmp_path):
    with pytest.raises(DmfError, match=r"Cannot open the camera .*nothing"):
        LiveSession(Painter(), f"camera:{tmp_path / 'nothing'}").run()
    monkeypatch.setattr(devices, "CAMERA_DRIVER", devices.Driver("absent", "{}", "0"))
    with pytest.raises(DmfError, match="lacks the camera driver absent"):
        LiveSession(Painter()).run()


def test_a_missing_virtual_camera_says_how_to_get_one(generators, tmp_path):
    pytest.importorskip("pyvirtualcam")
    with pytest.raises(DmfError, match="modprobe v4l2loopback") as caught:
        LiveSession(Painter(), "camera", f"virtual-camera:{tmp_path / 'nothing'}").run()
    assert "\n" not in str(caught.value)


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvirtualcam", None)
    with pytest.raises(DmfError, match=r'pip install "\.\[live\]"'):
        LiveSession(Painter())
