"""What an input hides under alpha, outside its crop or behind an edit list stays hidden."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from media.clips import (
    ORANGE,
    add_atom,
    atom,
    chart,
    decode,
    gap,
    make_video,
    picture_facts,
    run,
    stored_frames,
)
from PIL import Image

from dmf_core import DmfError
from dmf_core.frame import Rect
from dmf_plugins.media.reading import read_frames

SECRET, SHOWN = (0, 255, 0), (200, 60, 160)
WITH_ALPHA = {
    "vp9.webm": {"codec": "libvpx-vp9", "pix_fmt": "yuva420p", "options": {"lossless": "1"}},
    "vp9.mkv": {"codec": "libvpx-vp9", "pix_fmt": "yuva420p", "options": {"lossless": "1"}},
    "vp8.webm": {
        "codec": "libvpx",
        "pix_fmt": "yuva420p",
        "options": {"auto-alt-ref": "0", "b": "9M"},
        "matrix": "ITU601",
    },
    "prores.mov": {"codec": "prores_ks", "pix_fmt": "yuva444p10le"},
    "qtrle.mov": {"codec": "qtrle", "pix_fmt": "argb"},
    "png.mov": {"codec": "png", "pix_fmt": "rgba"},
    "ffv1.mkv": {"codec": "ffv1", "pix_fmt": "yuva422p10le"},
    "rgb.mkv": {"codec": "ffv1", "pix_fmt": "bgra"},
}


def cut_out(path):
    """From the left, thirds that are hidden, half clear and opaque."""
    picture = np.empty((64, 96, 4), np.uint8)
    picture[:, :32], picture[:, 32:64], picture[:, 64:] = (*SECRET, 0), (*SHOWN, 128), (*SHOWN, 255)
    return make_video(path, [picture] * 3, **WITH_ALPHA[path.name])


def thirds(picture):
    return picture[40, [16, 48, 80]]


def rgba(path):
    return stored_frames(path)[-1].to_ndarray(format="rgba")


class Painter:
    """Has `paint` edit each frame."""

    fingerprint = "painter"

    def __init__(self, paint):
        self.paint = paint

    def edit(self, frames, draw_from):
        for frame in frames:
            self.paint(frame)
            yield frame, True


def half_and_whole_paint(frame):
    rect = Rect(0, 0, 96, 32)
    cover = np.ones((32, 96), np.float32)
    cover[16:] = 0.5
    mixed = frame.read(rect) * (1 - cover[..., None]) + cover[..., None] * ORANGE
    frame.write(rect, mixed.round().astype(np.uint8), cover)


@pytest.mark.parametrize("name", WITH_ALPHA)
def test_alpha_is_kept_and_raised_under_paint(tmp_path, name):
    clip = cut_out(tmp_path / name)
    report = run(clip, "out" + clip.suffix, Painter(half_and_whole_paint))
    assert picture_facts(report.output) == picture_facts(clip)
    picture = rgba(report.output)
    assert gap(thirds(picture)[:, 3], (0, 128, 255)) <= 2
    assert gap(thirds(picture)[1:, :3], SHOWN) <= 6
    assert gap(picture[8, [16, 48, 80]], (*ORANGE, 255)) <= 6
    assert gap(picture[24, 16], (*ORANGE, 128)) <= 6  # no green shows through
    assert gap(picture[24, 48], (*(2 * np.array(ORANGE) + SHOWN) / 3, 191)) <= 6
    assert not any("alpha" in note for note in report.notes)


@pytest.mark.parametrize("suffix", [".mov", ".mkv", ".webm"])
@pytest.mark.parametrize("name", ["vp9.webm", "prores.mov", "qtrle.mov"])
def test_alpha_moves_to_another_container_that_holds_it(tmp_path, name, suffix):
    picture = rgba(run(cut_out(tmp_path / name), "out" + suffix, compare=True).output)
    for half in (picture[:, :96], picture[:, 96:]):
        assert gap(thirds(half)[:, 3], (0, 128, 255)) <= 2
        assert gap(thirds(half)[2, :3], SHOWN) <= 6


@pytest.mark.parametrize("name", WITH_ALPHA)
def test_without_alpha_hidden_pixels_are_black(tmp_path, name):
    clip, over_black = cut_out(tmp_path / name), np.outer((0, 0.5, 1), SHOWN)
    report = run(clip, "out.mp4", compare=True)
    picture = decode(report.output)[1][-1]
    assert gap([thirds(picture[:, :96]), thirds(picture[:, 96:])], over_black) <= 6
    assert "the result has no alpha, so transparent parts are black" in report.notes
    for frame in read_frames(clip):
        assert gap(thirds(frame.read(Rect(0, 0, 96, 64))), over_black) <= 6


def test_vp9_in_mp4_has_no_alpha_and_hides_all_the_same(tmp_path):
    assert (
        gap(thirds(decode(run(cut_out(tmp_path / "png.mov"), "o.mp4", codec="vp9").output)[1][0])[0], 0) <= 4
    )


@pytest.mark.parametrize("name", ["vp9.webm", "qtrle.mov", "prores.mov"])
def test_an_editor_sees_no_hidden_pixel_and_a_warp_pulls_none_in(tmp_path, name):
    seen = []

    def pull(frame):
        whole = frame.read(Rect(0, 0, 96, 64))
        seen.extend([whole, frame.thumbnail(7, 5), frame.view(np.array([[3.0, 0, 0], [0, 3, 0]]), (32, 21))])
        frame.write(Rect(32, 0, 96, 64), whole[:, :64])

    clip = cut_out(tmp_path / name)
    after = rgba(run(clip, "out" + clip.suffix, Painter(pull)).output)
    assert max(picture[..., 1].max() for picture in seen) < 90
    assert gap(thirds(after)[1], (0, 0, 0, 128)) <= 4


def test_a_gif_is_transparent_only_if_a_frame_is(tmp_path):
    solid = Image.fromarray(chart()).quantize(8)
    solid.putpalette([*solid.getpalette()[:21], *SECRET])
    holed = solid.copy()
    holed.paste(7, (0, 32, 32, 64))
    solid.save(tmp_path / "solid.gif")
    solid.save(tmp_path / "holed.gif", save_all=True, append_images=[holed], transparency=7, disposal=2)
    assert picture_facts(run(tmp_path / "solid.gif", "solid.mov").output)[0] == "h264"
    assert gap(rgba(run(tmp_path / "holed.gif", "out.webm").output)[48, [16, 48], 3], (0, 255)) <= 2
    assert gap(decode(run(tmp_path / "holed.gif", "out.mp4").output)[1][-1][48, 16], 0) <= 4


def test_soft_alpha_in_a_gif_is_on_or_off(tmp_path):
    report = run(cut_out(tmp_path / "prores.mov"), "out.gif")
    with Image.open(report.output) as gif:
        picture = np.array(gif.convert("RGBA"))
    assert thirds(picture)[[0, 2], 3].tolist() == [0, 255]
    assert gap(thirds(picture)[2, :3], SHOWN) <= 4
    assert any("opaque or clear" in note for note in report.notes)


def test_webm_alpha_keeps_the_containers_rotation(tmp_path):
    picture = np.dstack([chart(), np.full((64, 96), 255, np.uint8)])
    turn = {"prepare": lambda _, stream: stream.set_display_rotation(90)}
    (frame,) = read_frames(make_video(tmp_path / "in.mkv", [picture], **WITH_ALPHA["vp9.mkv"], **turn))
    assert np.abs(frame.read(Rect(0, 0, 64, 96)).astype(int) - np.rot90(chart())).mean() < 4


def test_alpha_that_cannot_be_decoded_is_refused(tmp_path):
    kind = {"codec": "dnxhd", "pix_fmt": "yuv422p", "options": {"profile": "dnxhr_lb"}}
    dnxhr = make_video(tmp_path / "in.mov", [chart(256, 128)], **kind)
    data = bytearray(dnxhr.read_bytes())
    data[data.index(b"mdat") + 4 + 7] |= 1
    dnxhr.write_bytes(data)
    other = tmp_path / "in.mkv"
    with av.open(cut_out(tmp_path / "vp9.webm")) as source, av.open(other, "w") as output:
        stream = output.add_stream("mjpeg", 30, width=96, height=64, pix_fmt="yuvj420p")
        stream.metadata["alpha_mode"] = "1"
        (packet,) = stream.encode(av.VideoFrame.from_ndarray(chart(), "rgb24")) + stream.encode(None)
        packet.set_sidedata(next(source.demux()).get_sidedata("matroska_block_additional"))
        output.mux(packet)
    for clip in (dnxhr, other):
        with pytest.raises(DmfError, match="alpha that cannot be decoded"):
            run(clip, "out.mp4")


def framed(left, top, right, bottom):
    picture = np.full((64 + top + bottom, 96 + left + right, 3), SECRET, np.uint8)
    picture[top : top + 64, left : left + 96] = chart()
    return picture


def add_clap(path, left, top, right, bottom):
    return add_atom(path, atom(b"clap", struct.pack(">8i", 96, 1, 64, 1, left - right, 2, top - bottom, 2)))


@pytest.mark.parametrize(("degrees", "aspect"), [(0, 1), (90, 1), (0, 2), (270, 2)])
@pytest.mark.parametrize(
    ("margins", "kind"),
    [((20, 6, 4, 10), {}), ((3, 5, 13, 1), {"codec": "prores_ks", "pix_fmt": "yuv444p10le"})],
)
def test_a_crop_holds_with_rotation_and_wide_pixels(tmp_path, margins, kind, degrees, aspect):
    def prepare(_, stream):
        stream.cctx.sample_aspect_ratio = Fraction(aspect)
        stream.set_display_rotation(degrees)

    clip = add_clap(
        make_video(tmp_path / "in.mov", [framed(*margins)] * 2, prepare=prepare, **kind), *margins
    )
    stretch = 1 if kind else aspect  # ProRes keeps its wide pixels
    expected = np.rot90(chart().repeat(stretch, 1), degrees // 90)
    picture = decode(run(clip, "out.mov", Painter(lambda frame: None)).output)[1][0]
    assert picture.shape == expected.shape
    assert np.abs(picture.astype(int) - expected).mean() < 4
    assert (picture[..., 1].astype(int) - picture[..., 0]).max() < 180


def test_matroskas_crop_holds(tmp_path):
    cropped = add_clap(make_video(tmp_path / "in.mov", [framed(20, 6, 4, 10)] * 2), 20, 6, 4, 10)
    with av.open(cropped) as source, av.open(tmp_path / "in.mkv", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    picture = decode(run(tmp_path / "in.mkv", "out.mp4").output)[1][0]
    assert np.abs(picture.astype(int) - chart()).mean() < 6


@pytest.mark.parametrize("kind", [{}, {"codec": "prores_ks", "pix_fmt": "yuv422p10le"}])
def test_frames_that_an_edit_list_hides_at_either_end_stay_out(tmp_path, kind):
    greys = [np.full((16, 32, 3), 8 * index, np.uint8) for index in range(30)]
    clip = make_video(tmp_path / "in.mov", greys, **kind)
    with av.open(clip) as container:
        per_frame = round(1 / container.streams.video[0].time_base / 30)
    data = bytearray(clip.read_bytes())
    at = data.index(b"elst") + 12
    length, start = struct.unpack_from(">II", data, at)
    struct.pack_into(">II", data, at, length // 2, start + 10 * per_frame)
    clip.write_bytes(data)
    output = run(clip, "out.mov").output
    with av.open(output, options={"ignore_editlist": "1"}) as container:
        levels = [frame.to_ndarray(format="rgb24")[12, 4, 0] for frame in container.decode()]
    assert gap(levels, 8 * np.arange(10, 25)) <= 3
