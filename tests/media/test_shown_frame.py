"""An editing format keeps its non-square pixels and its fields."""

from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media.clips import ORANGE, SquareEditor, chart, gap, make_video, run, samples, stored_frames
from samples import quick

from dmf_core.frame import Rect
from dmf_plugins.media.colour import Colour
from dmf_plugins.media.filters import FilterChain
from dmf_plugins.media.reading import read_frames
from dmf_plugins.media.video.planar_frame import PlanarFrame
from dmf_plugins.media.video.shown_frame import ShownFrame

NOISE = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
TOP_FIRST, BOTTOM_FIRST = 4, 5


class Painter(SquareEditor):
    def edit(self, frames, draw_from):
        for frame in frames:
            frame.write(Rect(0, 0, 24, 24), np.full((24, 24, 3), ORANGE, np.uint8), np.ones((24, 24), "f"))
            yield frame, True


def clip_of(path, picture, codec="ffv1", aspect=1, order=1, degrees=0, pix_fmt="yuv422p10le"):
    image = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format=pix_fmt)
    image.pts, image.time_base = 0, Fraction(1, 25)
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, 25, width=image.width, height=image.height, pix_fmt=pix_fmt)
        stream.cctx.sample_aspect_ratio, stream.cctx.field_order = Fraction(aspect), order
        if codec == "dnxhd":
            stream.cctx.options = {"profile": "dnxhr_hqx"}
        if degrees:
            stream.set_display_rotation(degrees)
        if order > 1:
            stream.cctx.flags |= av.codec.context.Flags.interlaced_dct
            (image,) = FilterChain(image, [f"setfield={'tff' if order == TOP_FIRST else 'bff'}"]).run(image)
        output.mux([*stream.encode(image), *stream.encode(None)])
    return path


def layout(path):
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        return stream.cctx.width, stream.cctx.height, stream.sample_aspect_ratio, stream.cctx.field_order


def first_field(path):
    """The luma that the frame's own flags have a player show first."""
    (image,) = stored_frames(path)
    assert image.interlaced_frame
    image.time_base = Fraction(1, 25)
    chain = FilterChain(image, ["separatefields", "copy"])
    return samples(next(chain.run(image)))[0]


@pytest.mark.parametrize("aspect", [Fraction(64, 45), Fraction(8, 9), 2])
@pytest.mark.parametrize(
    ("name", "codec"), [("a.mkv", "ffv1"), ("a.mov", "prores_ks"), ("a.mkv", "prores_ks"), ("a.mov", "dnxhd")]
)
def test_pixels_keep_their_shape_and_so_does_the_effect(tmp_path, name, codec, aspect):
    clip = clip_of(tmp_path / name, np.zeros((128, 256, 3), np.uint8), codec, aspect)
    report = run(clip, "out" + clip.suffix, Painter())
    assert (layout(report.output)[:3], report.notes) == ((256, 128, aspect), ())
    (shown,) = read_frames(report.output)
    painted = shown.read(Rect(0, 0, 64, 64))[..., 0] > 127
    assert gap((painted[4].sum(), painted[:, 4].sum()), 24) <= 1


@pytest.mark.parametrize("order", [1, TOP_FIRST, BOTTOM_FIRST])
@pytest.mark.parametrize("aspect", [1, Fraction(64, 45), Fraction(8, 9)])
@pytest.mark.parametrize("pix_fmt", ["yuv422p10le", "yuv420p"])
def test_lossless_video_is_exact_outside_the_effect(tmp_path, pix_fmt, aspect, order):
    clip = clip_of(tmp_path / "in.mkv", NOISE, aspect=aspect, order=order, pix_fmt=pix_fmt)
    report = run(clip, "out.mkv", Painter())
    assert (layout(report.output), report.notes) == ((96, 64, aspect, order), ())
    for old, new in zip(*(samples(stored_frames(path)[0]) for path in (clip, report.output)), strict=True):
        assert np.array_equal(old[24:], new[24:])
        assert np.array_equal(old[:, 24:], new[:, 24:])
        assert not np.array_equal(old, new)


@pytest.mark.parametrize("compare", [False, True])
@pytest.mark.parametrize("order", [TOP_FIRST, BOTTOM_FIRST])
@pytest.mark.parametrize(("name", "codec"), [("in.mkv", "ffv1"), ("in.mov", "prores_ks")])
def test_fields_keep_their_order(tmp_path, name, codec, order, compare):
    picture = np.zeros_like(NOISE)
    picture[::2] = 255
    clip = clip_of(tmp_path / name, picture, codec, order=order)
    output = run(clip, "out" + clip.suffix, Painter(), compare=compare).output
    assert layout(output)[3] == order
    assert gap(first_field(output)[16:, -96:], first_field(clip)[16:]) <= 4


def test_a_turned_picture_turns_its_pixels_and_loses_its_fields(tmp_path):
    report = run(clip_of(tmp_path / "in.mov", chart(), "prores_ks", 2, TOP_FIRST, 90), "out.mov")
    assert layout(report.output) == (64, 96, Fraction(1, 2), 1)
    assert report.notes == ("the picture was deinterlaced",)


def test_progressive_prores_says_so(tmp_path):
    clip = make_video(tmp_path / "in.mov", codec="prores_ks", pix_fmt="yuv422p10le")
    assert b"fiel\1\0" in run(clip, "out.mov").output.read_bytes()


def shown_frame(picture, size, interlaced=False):
    given = "rgba" if picture.shape[2] == 4 else "rgb24"
    stored = "yuva444p10le" if given == "rgba" else "yuv444p10le"
    image = av.VideoFrame.from_ndarray(picture, given).reformat(format=stored)
    return ShownFrame(PlanarFrame(image, Colour.of(image), 0, 1), size, interlaced)


@quick
@given(st.sampled_from([(136, 64), (96, 72), (192, 64)]), st.booleans(), st.tuples(*[st.integers(0, 30)] * 4))
def test_writing_what_was_read_changes_nothing(size, interlaced, corners):
    frame, (left, top, across, down) = shown_frame(NOISE, size, interlaced), corners
    rect, before = Rect(left, top, left + across + 1, top + down + 1), samples(frame.image)
    frame.write(rect, frame.read(Rect(0, 0, *size))[rect.slices])
    assert np.array_equal(samples(frame.image), before)


def test_fields_show_through_a_tint():
    picture = np.full_like(NOISE, 40)
    picture[::2] = 200
    frame, rect = shown_frame(picture, (96, 72), interlaced=True), Rect(0, 0, 96, 72)
    frame.write(rect, frame.read(rect) // 2, np.full((72, 96), 0.5, "f"))
    assert gap(frame.image.to_ndarray(format="rgb24"), picture // 2) <= 3


def test_a_warp_moves_the_outline_as_far_as_it_is_shown():
    picture = np.full((64, 96, 4), 255, np.uint8)
    picture[:, 48:, 3] = 0
    frame, rect = shown_frame(picture, (192, 64)), Rect(64, 0, 128, 64)
    frame.displace_alpha(rect, frame.read(Rect(56, 0, 120, 64)), np.full((64, 64, 2), (-8, 0), "f"))
    assert (samples(frame.image)[3][10] > 512).sum() == 52
