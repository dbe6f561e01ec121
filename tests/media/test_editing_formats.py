"""An editing format comes back as it was, and the report names whatever is lost."""

from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media.clips import (
    ORANGE,
    PATCHES,
    SquareEditor,
    add_atom,
    atom,
    chart,
    decode,
    gap,
    make_video,
    moving,
    patches_of,
    picture_facts,
    run,
    samples,
    stored_frames,
)

from dmf_core import DmfError, OutputOptions
from dmf_core.frame import Rect
from dmf_plugins.media.reading import read_frames
from dmf_plugins.media.video.encoding import default_video_suffix
from dmf_plugins.media.video.picture_tags import shifted_timecode

PRORES = {"codec": "prores_ks", "pix_fmt": "yuv422p10le"}
DNXHR = {"codec": "dnxhd", "pix_fmt": "yuv422p10le", "options": {"profile": "dnxhr_hqx"}, "rate": 25}
FFV1 = {"codec": "ffv1", "pix_fmt": "yuv422p10le"}


def tagged(**tags):
    return lambda _, stream: stream.metadata.update(tags)


def noise(width=96, height=64):
    return np.random.default_rng(0).integers(0, 2**16, (2, height, width, 3), np.uint16)


@pytest.mark.parametrize(
    ("codec", "profile", "pix_fmt"),
    [
        *(("prores_ks", profile, "yuv422p10le") for profile in ("proxy", "lt", "standard", "hq")),
        *(("prores_ks", profile, "yuv444p10le") for profile in ("4444", "4444xq")),
        *(("dnxhd", f"dnxhr_{profile}", "yuv422p") for profile in ("lb", "sq", "hq")),
        ("dnxhd", "dnxhr_hqx", "yuv422p10le"),
        ("dnxhd", "dnxhr_444", "yuv444p10le"),
        ("dnxhd", "dnxhr_444", "gbrp10le"),
    ],
)
def test_codec_profile_depth_chroma_and_timecode_come_back(tmp_path, codec, profile, pix_fmt):
    kind = {"codec": codec, "pix_fmt": pix_fmt, "options": {"profile": profile}}
    clip = make_video(
        tmp_path / "in.mov", [chart(256, 128)] * 2, prepare=tagged(timecode="01:02:03:04"), **kind
    )
    report = run(clip, "out.mov")
    assert picture_facts(report.output) == picture_facts(clip)
    assert picture_facts(clip)[3] == "01:02:03:04"
    assert report.notes == (("12 bits became 10",) if profile.startswith("4444") else ())
    picture = decode(report.output)[1][0]
    assert gap(patches_of(picture), PATCHES) <= 2
    assert gap(picture[2, 2], ORANGE) <= 6


@pytest.mark.parametrize(
    ("codec", "pix_fmt"),
    [
        *(("ffv1", f"yuv{name}") for name in ("420p", "422p", "411p", "420p10le", "422p10le", "444p16le")),
        *(("ffv1", name) for name in ("yuva420p", "yuva444p12le", "bgr0", "bgra", "gbrp10le", "gbrap16le")),
        *(("png", name) for name in ("rgb24", "rgba", "rgb48be", "rgba64be")),
        *(("qtrle", name) for name in ("rgb24", "argb")),
    ],
)
def test_lossless_video_is_exact_outside_the_effect(tmp_path, codec, pix_fmt):
    suffix = ".mkv" if codec == "ffv1" else ".mov"
    clip = make_video(tmp_path / f"in{suffix}", noise(97, 65), codec=codec, pix_fmt=pix_fmt)
    report = run(clip, "out" + suffix)
    assert report.notes == ()
    for before, after in zip(stored_frames(clip), stored_frames(report.output), strict=True):
        assert after.format.name == before.format.name
        for old, new in zip(samples(before), samples(after), strict=True):
            assert np.array_equal(old[8:], new[8:])
            assert np.array_equal(old[:, old.shape[1] // 4 :], new[:, old.shape[1] // 4 :])
    assert gap(decode(report.output)[1][0][3, 2], ORANGE) <= 12


@pytest.mark.parametrize("pix_fmt", ["gray", "gray16le"])
def test_grey_keeps_its_levels(tmp_path, pix_fmt):
    clip = make_video(tmp_path / "in.mkv", noise(), codec="ffv1", pix_fmt=pix_fmt)
    before, after = (samples(stored_frames(path)[0])[0] for path in (clip, run(clip, "out.mkv").output))
    assert np.array_equal(before[8:], after[8:])


def test_dnxhr_keeps_its_matrix(tmp_path):
    clip = make_video(tmp_path / "in.mov", [chart(256, 128)], **DNXHR)
    data = bytearray(clip.read_bytes())
    data[data.index(b"mdat") + 4 + 0x2C] |= 2
    clip.write_bytes(data)
    assert [stored_frames(path)[0].colorspace for path in (clip, run(clip, "out.mov").output)] == [9, 9]


def test_prores_keeps_the_steps_that_8_bits_lack(tmp_path):
    ramp = np.linspace(20000, 24000, 512).astype(np.uint16)[None, :, None].repeat(32, 0).repeat(3, 2)
    clip = make_video(tmp_path / "in.mov", [ramp], **PRORES)
    before, after = (samples(stored_frames(path)[0])[0][24] for path in (clip, run(clip, "out.mov").output))
    assert gap(before, after) <= 1
    assert len(set(after)) > 48  # 8 bits have 14


@pytest.mark.parametrize("pix_fmt", ["yuv422p10le", "yuv411p", "gbrp12le"])
def test_compare_shows_the_exact_input_at_any_size(tmp_path, pix_fmt):
    clip = make_video(tmp_path / "in.mkv", noise(97, 65), codec="ffv1", pix_fmt=pix_fmt)
    before, both = (samples(stored_frames(p)[0]) for p in (clip, run(clip, "out.mkv", compare=True).output))
    for old, new in zip(before, both, strict=True):
        left, right = (half[:, : old.shape[1]] for half in np.hsplit(new, 2))
        assert np.array_equal(left, old)
        assert np.array_equal(right[8:], old[8:])


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_turned_editing_format_keeps_its_luma(tmp_path, degrees):
    clip = make_video(
        tmp_path / "in.mkv", noise(), prepare=lambda _, s: s.set_display_rotation(degrees), **FFV1
    )
    (before, _), (after, _) = stored_frames(clip), stored_frames(run(clip, "out.mkv").output)
    assert after.format.name == "yuv422p10le"
    assert np.array_equal(samples(after)[0][8:], np.rot90(samples(before)[0], degrees // 90)[8:])


@pytest.mark.parametrize("transfer", [16, 18])
@pytest.mark.parametrize(("name", "codec"), [("out.mkv", None), ("out.mov", None), ("out.mp4", "hevc")])
def test_hdr_stays_hdr_in_10_bits_and_paint_shows_as_it_was_drawn(tmp_path, transfer, name, codec):
    class Editor(SquareEditor):
        def edit(self, frames, draw_from):
            for frame in frames:
                frame.write(Rect(0, 0, 96, 32), chart(96, 32) * np.float32(0.8) // 1, np.ones((32, 96), "f"))
                yield frame, True

    def prepare(_, stream):
        stream.cctx.color_trc, stream.cctx.color_primaries, stream.cctx.colorspace = transfer, 9, 9

    clip = make_video(tmp_path / "in.mkv", [chart()], prepare=prepare, **FFV1)
    report = run(clip, name, Editor(), codec=codec, quality="best" if codec else "high")
    (before,), (after,) = stored_frames(clip), stored_frames(report.output)
    assert (after.color_trc, after.color_primaries, after.colorspace) == (transfer, 9, 9)
    assert gap(samples(after)[0][48, 16::32], samples(before)[0][48, 16::32]) <= 2
    (shown,) = read_frames(report.output)
    assert gap(patches_of(shown.read(Rect(0, 0, 96, 32))), PATCHES * 0.8) <= 8
    assert not any("tone-mapped" in note for note in report.notes)


@pytest.mark.parametrize(
    ("name", "codec", "stored"),
    [
        ("out.mov", "h264", ("h264", "yuv420p")),
        ("out.mp4", "hevc", ("hevc", "yuv420p")),
        ("out.mkv", "hevc", ("hevc", "yuv420p")),
        ("out.mp4", "vp9", ("vp9", "yuv420p")),
        ("out.mov", "prores", ("prores", "yuv422p10le")),
        ("out.mkv", "ffv1", ("ffv1", "yuv420p")),
    ],
)
@pytest.mark.parametrize("full_range", [False, True])
def test_the_codec_can_be_chosen(tmp_path, capfd, name, codec, stored, full_range):
    clip = make_video(tmp_path / "in.mp4", full_range=full_range)
    report = run(clip, name, codec=codec)
    written, _, pix_fmt, _ = picture_facts(report.output)
    assert (written, pix_fmt.replace("j", "")) == stored
    times, pictures = decode(report.output)
    assert times == pytest.approx(decode(clip)[0], abs=0.001)
    assert gap(patches_of(pictures[-1]), PATCHES) <= 5
    assert (report.notes, capfd.readouterr().err) == ((), "")


@pytest.mark.parametrize(
    ("name", "codec", "message"),
    [
        ("out.mp4", "prores", r"takes h264, hevc, vp9\. For prores, end .* \.mov or \.mkv"),
        ("out.webm", "h264", r"takes vp9\."),
        ("out.gif", "vp9", "takes no --codec"),
    ],
)
def test_a_codec_that_the_container_lacks_is_refused_early(tmp_path, name, codec, message):
    clip, editor = make_video(tmp_path / "in.mp4"), SquareEditor()
    with pytest.raises(DmfError, match=message):
        run(clip, name, editor, codec=codec)
    assert (editor.calls, list(tmp_path.iterdir())) == (0, [clip])


def test_an_unknown_codec_is_refused():
    with pytest.raises(DmfError, match="one of h264, hevc, vp9, prores, ffv1, not 'x264'"):
        OutputOptions(codec="x264")


@pytest.mark.parametrize(
    ("name", "options", "notes"),
    [
        ("out.mp4", {}, ["the codec prores became H.264", "10 bits became 8", "4:2:2 colour became 4:2:0"]),
        ("out.mp4", {"codec": "hevc"}, ["4:2:2 colour became 4:2:0"]),
        ("out.mkv", {}, []),
        ("out.mov", {"quality": "low"}, ["--quality low has no effect on ProRes"]),
        ("out.gif", {}, ["the codec prores became GIF", "10 bits became 8", "the timecode was left out"]),
    ],
)
def test_what_is_lost_or_has_no_effect_is_named(tmp_path, name, options, notes):
    clip = make_video(tmp_path / "in.mov", prepare=tagged(timecode="01:00:00:00"), **PRORES)
    assert list(run(clip, name, **options).notes) == notes


def test_the_stereo_tag_is_kept_or_named(tmp_path):
    clip = make_video(tmp_path / "in.mkv", prepare=tagged(stereo_mode="left_right"))
    kept = run(clip, "out.mkv")
    with av.open(kept.output) as output, av.open(clip) as source:
        before, after = source.streams.video[0], output.streams.video[0]
        assert after.metadata["stereo_mode"] == "left_right"
        assert after.display_aspect_ratio == before.display_aspect_ratio
    assert kept.notes == ()
    for lost in (run(clip, "out.mp4"), run(clip, "both.mkv", compare=True)):
        assert lost.notes == ("the stereo 3D tag was left out",)


def test_a_lost_spherical_tag_and_hdr_metadata_are_named(tmp_path):
    projection = atom(b"proj", atom(b"prhd", bytes(16)) + atom(b"equi", bytes(20)))
    clip = make_video(tmp_path / "in.mov", **PRORES)
    add_atom(clip, atom(b"sv3d", atom(b"svhd", bytes(5)) + projection) + atom(b"clli", b"\3\0\1\0"))
    assert run(clip, "out.mov").notes == (
        "the spherical (360°) tag was left out",
        "HDR's mastering and scene metadata was left out",
    )


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_timecode_follows_the_start(tmp_path, suffix):
    prepare = tagged(timecode="00:00:59;25")
    clip = make_video(tmp_path / "in.mp4", moving(20), rate=Fraction(30000, 1001), prepare=prepare)
    report = run(clip, "out" + suffix, start=0.32)
    assert (report.frames, picture_facts(report.output)[3], report.notes) == (10, "00:01:00;07", ())


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(0, 40_000), st.sampled_from([(24, ":"), (25, ":"), (30, ";"), (60, ";")]))
def test_timecode_counts_as_a_clock_does(frames, kind):
    fps, mark = kind
    labels = (
        f"{minute // 60 % 24:02}:{minute % 60:02}:{second:02}{mark}{frame:02}"
        for minute in range(1430, 1500)
        for second in range(60)
        for frame in range(fps // 15 if mark == ";" and minute % 10 and not second else 0, fps)
    )
    labels, rate = list(labels), Fraction(fps * 1000, 1001)
    assert shifted_timecode(labels[5000], float(frames / rate), rate) == labels[5000 + frames]


@pytest.mark.parametrize(
    ("name", "kind", "codec", "suffix"),
    [
        ("a.mxf", DNXHR, None, ".mov"),
        ("a.avi", FFV1, None, ".mkv"),
        ("a.avi", {"codec": "huffyuv", "pix_fmt": "yuv422p"}, None, ".mkv"),
        ("a.MOV", PRORES, None, ".MOV"),
        ("a.mkv", PRORES, None, ".mkv"),
        ("a.avi", {}, None, ".mp4"),
        ("a.mov", {}, None, ".mov"),
        ("a.gif", {"codec": "gif", "pix_fmt": "rgb8"}, None, ".gif"),
        ("a.mp4", {}, "prores", ".mov"),
        ("a.mxf", DNXHR, "h264", ".mp4"),
        ("a.mov", PRORES, "vp9", ".webm"),
    ],
)
def test_the_default_suffix_holds_the_format(tmp_path, name, kind, codec, suffix):
    clip = make_video(tmp_path / name, [chart(256, 128)] * 2, **kind)
    assert default_video_suffix(clip, codec) == suffix
    assert run(clip, "out" + suffix, codec=codec).frames == 2


def test_a_missing_file_has_a_default_suffix_too(tmp_path):
    assert [default_video_suffix(tmp_path / name) for name in ("a.avi", "a.mkv")] == [".mp4", ".mkv"]
