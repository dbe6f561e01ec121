"""Through nginx."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from live.rtmp import number_of, publishing, wait_until
from live.stand_ins import LOW_DELAY, Painter, in_background, numbered_clip
from media.clips import ORANGE, PATCHES, gap, make_video
from samples import GLASSES, changed, photo

from dmf_core import DmfError
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.live.session import LiveSession

PATIENT = LiveOptions(timeout=60)


def check_picture_and_sound(viewer, tone_at):
    _, times, pictures = zip(*viewer.pictures(), strict=True)
    offsets = np.subtract(times, [number_of(picture) / 30 for picture in pictures])
    assert np.ptp(offsets) < 0.003  # whatever was dropped, every frame keeps its time
    assert viewer.tone_onset() - offsets[0] == pytest.approx(tone_at, abs=0.03)
    assert gap(pictures[-1][3, 3], ORANGE) < 25
    assert gap(pictures[-1][32, 96], PATCHES[0, 1]) < 6


@pytest.mark.parametrize(
    ("codec", "layout", "fate"),
    [("aac", "stereo", "copied"), ("aac", "mono", "re-encoded"), ("libmp3lame", "mono", "re-encoded")],
)
def test_a_stream_is_edited_and_its_sound_stays_in_step(server, url, tmp_path, codec, layout, fate):
    clip, viewer = numbered_clip(tmp_path / "in.mp4", 12, sound=[codec], layout=layout), server.watch("out")
    session = LiveSession(Painter(), f"{url}/in", f"{url}/out", PATIENT)
    running = in_background(session)
    with publishing(clip, f"{url}/in"):
        wait_until(lambda: session.report.frames or running.done())
        wait_until(lambda: running.done() or len(viewer.audio) > 220)
        session.stop()
        report = running.result(60)
    assert (report.sound, report.edited) == (fate, report.frames)
    check_picture_and_sound(viewer, 6)


@pytest.mark.parametrize(("name", "codec"), [("in.mp4", "aac"), ("in.mkv", "libopus"), ("in.ts", "aac")])
def test_a_file_plays_at_its_own_pace_with_its_sound(server, url, tmp_path, name, codec):
    clip, viewer = numbered_clip(tmp_path / name, 2, sound=[codec], options={}), server.watch("out")
    began = time.monotonic()
    report = LiveSession(Painter(), clip, f"{url}/out", PATIENT).run()
    assert time.monotonic() - began > 1.9
    assert report.frames + report.dropped == 60
    wait_until(lambda: len(viewer.video) >= report.frames * 0.6)
    check_picture_and_sound(viewer, 1)


def test_a_slow_editor_drops_frames_and_keeps_up(server, url, tmp_path):
    clip = numbered_clip(tmp_path / "in.flv", 30, sound=["aac"])
    before, after = server.watch("in"), server.watch("out")
    session = LiveSession(Painter(seconds_a_frame=0.2), f"{url}/in", f"{url}/out", PATIENT)
    running = in_background(session)
    with publishing(clip, f"{url}/in"):
        wait_until(lambda: len(after.video) >= 20 or running.done())
        session.stop()
        report = running.result(60)
    went_in = {number_of(picture): arrival for arrival, _, picture in before.pictures()}
    *_, (arrival, _, last) = after.pictures()
    assert np.diff([packet.pts for _, packet in after.audio]).max() < 25  # no sound is dropped
    assert report.dropped > 3 * report.frames
    assert arrival - went_in[number_of(last)] < 2  # queueing would have cost over three seconds


def test_a_server_that_stops_reading_is_given_up_on(server, url, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (8, 240, 320, 3), np.uint8)
    clip = make_video(
        tmp_path / "in.mp4", [*noise] * 25, rate=8, options={"preset": "ultrafast", "crf": "35"}
    )
    session = LiveSession(Painter(), clip, f"{url}/out", LiveOptions(bitrate=4000, timeout=2))
    running = in_background(session)
    wait_until(lambda: session.report.frames or running.done())
    server.process.send_signal(signal.SIGSTOP)
    with pytest.raises(DmfError, match=r"Lost the connection.*timed out"):
        running.result(60)


def test_a_stream_is_joined_between_key_frames_and_at_its_present(server, url, tmp_path):
    clip = numbered_clip(tmp_path / "in.flv", 30, sound=["aac"], options={**LOW_DELAY, "g": "150"})
    before, after = server.watch("in"), server.watch("out")
    with publishing(clip, f"{url}/in"):
        wait_until(lambda: before.video)
        running = in_background(session := LiveSession(Painter(), f"{url}/in", f"{url}/out", PATIENT))
        wait_until(lambda: after.video or running.done())
        session.stop()
        running.result(60)
    assert number_of(next(after.pictures())[2]) > 160  # the key frame that it joined at is 150


def test_a_sender_that_restarts_is_followed(server, url, tmp_path):
    clip, viewer = numbered_clip(tmp_path / "in.flv", 30, sound=["aac"]), server.watch("out")
    session = LiveSession(Painter(), f"{url}/in", f"{url}/out", PATIENT)
    running = in_background(session)
    for frames in (30, 60):
        with publishing(clip, f"{url}/in"):
            wait_until(lambda frames=frames: len(viewer.video) > frames or running.done())
    session.stop()
    running.result(60)
    _, times, pictures = zip(*viewer.pictures(), strict=True)
    assert min(np.diff([number_of(picture) for picture in pictures])) < 0
    assert min(np.diff(times)) > 0.02
    assert viewer.audio[-1][1].pts / 1000 == pytest.approx(times[-1], abs=1)


@pytest.mark.parametrize("fault", ["sender stops", "source's server dies", "output's server dies"])
def test_a_dropped_stream_ends_with_an_error_that_keeps_the_key_secret(server, tmp_path, fault):
    url, clip = server.url, numbered_clip(tmp_path / "in.flv", 30)
    source = clip if fault == "output's server dies" else f"{url}/in-SECRET"
    session = LiveSession(Painter(), source, f"{url}/out-SECRET", LiveOptions(timeout=3))
    running = in_background(session)
    with publishing(clip, f"{url}/in-SECRET"):
        wait_until(lambda: session.report.frames or running.done())
        if fault != "sender stops":
            server.process.kill()
    with pytest.raises(DmfError, match=r"(Lost|No picture).* rtmp://127.0.0.1") as caught:
        running.result(60)
    assert session.report.frames and "SECRET" not in f"{caught.value} {session.report}"


def test_the_command_draws_a_real_effect_and_stops_cleanly_at_ctrl_c(server, url, tmp_path):
    clip = make_video(tmp_path / "in.flv", [photo()] * 300, rate=5, options=LOW_DELAY)
    viewer = server.watch("SECRET")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on "ignore"
    arguments = ["live", f"{url}/in", "-e", GLASSES, "-o", f"{url}/SECRET", "--timeout", "60"]
    command = [sys.executable, "-c", "from dmf_core.cli import main; main()", *arguments]
    with (
        publishing(clip, f"{url}/in"),
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as live,
    ):
        try:
            wait_until(lambda: len(viewer.video) > 8 or live.poll() is not None)
        finally:
            live.send_signal(signal.SIGINT)
        out, err = live.communicate(timeout=60)
    assert (live.returncode, err) == (0, "")
    assert "Live from rtmp://127.0.0.1" in out and "of them edited" in out and "SECRET" not in out
    *_, (_, _, last) = viewer.pictures()
    drawn = changed(photo(), last, 60)
    assert drawn.sum() > 200 and not drawn[:90].any()
