"""What streaming sites ask for. Frames are handed over without a clock, so none is dropped."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import av
import numpy as np
import pytest
from live.rtmp import wait_until
from live.stand_ins import Painter, numbered_clip
from live.web import serving
from media.clips import chart, make_video, moving
from media.tones import RATE, joined, pitch_at, samples_of, tone_clip, trim

from dmf_plugins.live.addresses import Address
from dmf_plugins.live.broadcast import MUXERS, Broadcast
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.live.recording import Recording
from dmf_plugins.live.session import LiveSession
from dmf_plugins.media.video.reader import VideoSource

FAST = {"preset": "ultrafast"}


def received(path, send):
    """Saves the MPEG-TS that `send(url)` sends, and gives its result."""

    def receive():
        with server.accept()[0] as connection, connection.makefile("rb") as stream:
            path.write_bytes(stream.read())

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(60)
        pool.submit(receive)
        return send(f"tcp://127.0.0.1:{server.getsockname()[1]}")


def send_picture(clip, url, **options):
    video = VideoSource(clip)
    with (
        closing(Recording(video)) as source,
        closing(Broadcast(Address(url, MUXERS, "output"), LiveOptions(**options), source)) as broadcast,
    ):
        for frame in video.frames():
            broadcast.show(frame)


def play(clip, **options):
    path = clip.with_name("out.ts")
    return path, received(path, lambda url: LiveSession(Painter(), clip, url, LiveOptions(**options)).run())


def test_a_silent_source_goes_out_at_a_constant_rate_with_key_frames_and_a_sound_track(server, tmp_path):
    clip = make_video(tmp_path / "in.mp4", [*[chart()] * 120, *moving(120)], options=FAST)
    viewer = server.watch("out")
    send_picture(clip, f"{server.url}/out", bitrate=200)
    wait_until(lambda: len(viewer.video) >= 230 and len(viewer.audio) > 350)
    video, audio = ([packet for _, packet in track] for track in (viewer.video, viewer.audio))
    kbits = [sum(p.size for p in video if p.pts // 1000 == second) * 8 / 1000 for second in range(1, 7)]
    assert kbits == pytest.approx([200] * 6, rel=0.2)
    assert [p.pts for p in video if p.is_keyframe] == [0, 2000, 4000, 6000]
    picture, sound = video[0].stream.cctx, audio[0].stream.cctx
    assert (picture.profile, sound.profile, sound.rate, sound.channels) == ("Main", "LC", 48000, 2)
    assert np.diff([p.pts for p in audio]).max() <= 22


@pytest.mark.parametrize(
    ("size", "sent"),
    [((2560, 1440), (1920, 1080)), ((1440, 2560), (1080, 1920)), ((1200, 1200), (1080, 1080))],
)
def test_a_large_fast_picture_is_held_within_the_limits(tmp_path, size, sent):
    clip = make_video(tmp_path / "in.mp4", [chart(*size)] * 2, rate=120, options=FAST)
    path, report = play(clip)
    with av.open(str(path)) as output:
        image = next(output.decode(video=0))
    assert (image.width, image.height) == sent
    assert b" rc=cbr " in path.read_bytes() and b" bitrate=6000 " in path.read_bytes()
    assert report.notes == (
        f"the source is {size[0]}x{size[1]}, and is sent at {sent[0]}x{sent[1]}",
        "the source has 120 frames a second, and is sent at 60",
    )


def test_size_and_rate_hold_for_a_file_and_a_virtual_camera(tmp_path, shown):
    clip = numbered_clip(tmp_path / "in.mp4", 1)
    report = LiveSession(Painter(), clip, options=LiveOptions(size="96x64", fps=10)).run()
    assert shown[0].shape == (64 * 3 // 2, 96) and len(shown) <= 12 and report.notes == ()


def test_what_cannot_be_done_as_asked_is_named(tmp_path):
    clip = numbered_clip(tmp_path / "in.mkv", 0.2, sound=["aac", "aac"])
    assert play(clip, size="1280x720", fps=60)[1].notes == (
        "the source is 192x128, and is sent at 192x128",
        "the source has 30 frames a second, and is sent at 30",
        "only the first of 2 sound tracks is sent",
    )


def sound_of(path):
    with av.open(str(path)) as output:
        frames = list(output.decode(audio=0))
    assert {(frame.rate, frame.layout.name) for frame in frames} == {(RATE, "stereo")}
    return samples_of(frames)


def test_sound_that_changes_midway_goes_out_in_stereo_at_its_pitch(tmp_path):
    clip = joined(tmp_path / "in.ts", {"layout": "5.1"}, {"rate": 22050, "pitches": (440, 440)})
    samples = sound_of(play(clip)[0])
    assert [pitch_at(samples, time) for time in (0.2, 1.2)] == [440, 440]


def test_sound_that_is_stored_seconds_after_its_picture_is_sent_with_it(tmp_path):
    with (
        av.open(str(tone_clip(tmp_path / "in.mp4", (440, 440, 440)))) as source,
        av.open(
            str(tmp_path / "0.mp4"), "w", container_options={"movflags": "empty_moov+frag_custom"}
        ) as copy,
    ):
        tracks = [copy.add_stream_from_template(track) for track in source.streams]
        for packet in source.demux():
            if packet.size:
                packet.stream = tracks[packet.stream_index]
                copy.mux(packet)
    (tmp_path / "in.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n0.mp4\n#EXT-X-ENDLIST\n")
    with serving(tmp_path) as (port, _):
        address = f"http://127.0.0.1:{port}/in.m3u8"
        received(tmp_path / "out.ts", lambda url: LiveSession(Painter(), address, url).run())
    assert pitch_at(sound_of(tmp_path / "out.ts"), 0.2) == 440


def test_sound_of_the_right_form_is_copied(tmp_path):
    clip = tone_clip(tmp_path / "in.mp4", (440, 880))
    path, report = play(clip)
    with av.open(str(clip)) as source:
        packets = [bytes(packet) for packet in source.demux(audio=0)]
    assert report.sound == "copied" and packets[20][:100] in path.read_bytes()
    assert [pitch_at(sound_of(path), time) for time in (0.2, 1.2)] == [440, 880]


def test_trimmed_sound_stays_off_the_air(tmp_path):
    clip = trim(tone_clip(tmp_path / "in.mp4", (3000, 440, 440)), 1.1, 3)
    assert pitch_at(sound_of(play(clip)[0]), 0) == 440


def test_silence_stands_in_for_sound_that_stops(tmp_path):
    clip = tone_clip(tmp_path / "in.mp4", frames=150)
    received(tmp_path / "out.ts", lambda url: send_picture(clip, url))
    assert pitch_at(sound_of(tmp_path / "out.ts"), 3.5) == 0
