import contextlib
import os
import select
import socket
import struct

import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media.clips import SquareEditor, beep, decode, make_video, moving, run

from dmf_core import DmfError

CUTTABLE = {
    "fast.mp4": {"container_options": {"movflags": "faststart"}, "sound": ["aac"]},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "a.mkv": {"sound": ["aac"]},
    "live.webm": {"codec": "libvpx", "container_options": {"live": "1"}},
    "a.avi": {"codec": "mpeg4"},
    "a.flv": {},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
}


def assert_refused_early(path, message, **options):
    editor, before = SquareEditor(), set(path.parent.iterdir())
    with pytest.raises(DmfError, match=message) as caught:
        run(path, "out.mp4", editor, **options)
    assert "\n" not in str(caught.value)
    assert editor.calls == 0
    assert set(path.parent.iterdir()) == before


def test_files_that_are_no_video(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video\n" * 50)
    os.mkfifo(tmp_path / "pipe.mp4")
    assert_refused_early(tmp_path / "empty.mp4", "is empty")
    assert_refused_early(tmp_path / "text.mp4", "not a supported video or photo")
    assert_refused_early(tmp_path / "pipe.mp4", "not a regular file")
    assert_refused_early(tmp_path / "missing.mp4", "No such file")


@pytest.mark.parametrize(
    ("name", "encoder"), [("a.m4a", "aac"), ("a.mp3", "libmp3lame"), ("a.wav", "pcm_s16le")]
)
def test_a_sound_file_is_refused_as_one(tmp_path, name, encoder):
    with av.open(str(tmp_path / name), "w") as output:
        stream = output.add_stream(encoder, 48000, layout="mono")
        output.mux([*stream.encode(beep(0.3)), *stream.encode(None)])
    assert_refused_early(tmp_path / name, "only sound")


@pytest.mark.parametrize("name", CUTTABLE)
def test_a_truncated_video_is_refused_but_its_whole_part_can_be_edited(tmp_path, name):
    clip = make_video(tmp_path / name, moving(50, 32, 32), rate=25, **CUTTABLE[name])
    assert run(clip, "whole.mp4").frames == 50
    data = clip.read_bytes()
    clip.write_bytes(data[: len(data) * 9 // 10])
    assert_refused_early(clip, "truncated.*--end")
    assert run(clip, "part.mp4", end=0.5).frames in range(10, 14)


def test_frames_hidden_by_an_edit_list_are_not_truncation(tmp_path):
    clip = make_video(tmp_path / "in.mp4", moving(30))
    data = bytearray(clip.read_bytes())
    length_at = data.index(b"elst") + 12
    struct.pack_into(">I", data, length_at, struct.unpack_from(">I", data, length_at)[0] // 2)
    clip.write_bytes(data)
    assert run(clip, "out.mp4").frames == len(decode(clip)[0]) == 15


def test_a_download_whose_end_is_still_zeros_is_not_passed_as_whole(tmp_path):
    clip = make_video(tmp_path / "in.mp4", moving(60), container_options={"movflags": "faststart"})
    data = clip.read_bytes()
    clip.write_bytes(data[: len(data) * 2 // 3].ljust(len(data), b"\0"))
    with pytest.raises(DmfError, match="truncated or damaged"):
        run(clip, "out.mp4")
    assert list(tmp_path.iterdir()) == [clip]


def test_a_damaged_frame_in_the_middle_is_reported(tmp_path):
    clip = make_video(tmp_path / "in.mp4", moving(30), options={"g": "1"})
    with av.open(str(clip)) as container:
        position = container.streams.video[0].index_entries[10].pos
    data = bytearray(clip.read_bytes())
    data[position : position + 8] = b"\xff" * 8
    clip.write_bytes(data)
    report = run(clip, "out.mp4")
    assert report.frames == 29
    assert "damaged" in report.notes[0]


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "list.mp4"])
def test_a_playlist_reaches_no_other_file_and_no_server(tmp_path, name):
    secret = make_video(tmp_path / "secret.ts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in (secret.name, f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"):
            for text in (
                f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
                f"ffconcat version 1.0\nfile {target}\n",
            ):
                (tmp_path / name).write_text(text)
                assert_refused_early(tmp_path / name, "not a supported video")
        assert select.select([server], [], [], 0)[0] == []


def test_a_title_that_is_not_utf_8_becomes_valid_text(tmp_path):
    clip = make_video(tmp_path / "in.mkv", prepare=lambda output, _: output.metadata.update(title="cafe"))
    clip.write_bytes(clip.read_bytes().replace(b"cafe", b"caf\xe9"))
    with av.open(run(clip, "out.mkv").output) as output:
        assert output.metadata["title"] == "caf\ufffd"


def test_huge_frames_are_refused_from_the_header(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n")
    assert_refused_early(tmp_path / "a.y4m", "limit")
    (tmp_path / "a.gif").write_bytes(
        b"GIF89a" + struct.pack("<HH", 15000, 15000) + bytes(3) + b",\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    )
    assert_refused_early(tmp_path / "a.gif", "limit")


def test_a_pixel_shape_cannot_blow_a_small_frame_up(tmp_path):
    def prepare(_, stream):
        stream.cctx.sample_aspect_ratio = av.AVRational(60, 1)

    assert_refused_early(make_video(tmp_path / "a.mp4", moving(1, 640, 128), prepare=prepare), "38400x128")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return {
        name: make_video(folder / name, moving(4, 16, 16), **kind).read_bytes()
        for name, kind in CUTTABLE.items()
    }


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    st.sampled_from(list(CUTTABLE)), st.dictionaries(st.integers(0, 1500), st.integers(0, 255), min_size=1)
)
def test_a_mangled_video_gives_a_whole_result_or_one_error(tmp_path_factory, samples, name, changes):
    data = bytearray(samples[name])
    for position, value in changes.items():
        data[position % len(data)] = value
    clip = tmp_path_factory.mktemp("mangled") / name
    clip.write_bytes(data)
    expected = {clip}
    with contextlib.suppress(DmfError):
        report = run(clip, "out.mp4")
        assert len(decode(report.output)[0]) == report.frames
        expected.add(report.output)
    assert set(clip.parent.glob("[!.]*")) == expected
