from unittest.mock import patch

import av
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from media.clips import PATCHES, chart, decode, gap, make_video, moving, patches_of

from dmf_core.frame import ArrayFrame, Rect
from dmf_plugins.media.colour import Colour
from dmf_plugins.media.reading import read_frames
from dmf_plugins.media.video.frame import RgbaFrame
from dmf_plugins.media.video.planar_frame import PlanarFrame
from dmf_plugins.media.video.planes import planes_of, side_by_side
from dmf_plugins.media.video.yuv_frame import YuvFrame

quick = settings(derandomize=True, deadline=None, max_examples=150)


def image_of(planes):
    height, width = planes[0].shape[:2]
    return side_by_side([planes], av.VideoFrame(width, height, "rgba" if len(planes) == 1 else "yuv420p"))


@st.composite
def noise_and_rect(draw):
    width, height = draw(st.integers(1, 70)), draw(st.integers(1, 12))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    chroma = ((height + 1) // 2, (width + 1) // 2)
    planes = [random.integers(0, 256, shape, np.uint8) for shape in ((height, width), chroma, chroma)]
    colour = Colour(draw(st.sampled_from([1, 6, 9])), draw(st.sampled_from([1, 2])))
    left, top = draw(st.integers(0, width - 1)), draw(st.integers(0, height - 1))
    rect = Rect(left, top, draw(st.integers(left + 1, width)), draw(st.integers(top + 1, height)))
    return YuvFrame(image_of(planes), colour, 0, 1), planes, rect


def whole(frame):
    return Rect(0, 0, frame.width, frame.height)


@quick
@given(noise_and_rect())
def test_a_rectangle_reads_as_that_part_of_the_whole(case):
    frame, _, rect = case
    assert np.array_equal(frame.read(rect), frame.read(whole(frame))[rect.slices])


@quick
@given(noise_and_rect())
def test_changing_one_pixel_changes_only_its_own_samples(case):
    frame, planes, rect = case
    pixels = frame.read(rect)
    pixels[-1, -1] = 255 if pixels[-1, -1].mean() < 128 else 0
    frame.write(rect, pixels)
    row, column = rect.bottom - 1, rect.right - 1
    assert gap(planes_of(frame.image)[0][row, column], pixels[-1, -1, 0]) <= 20
    for before, after, scale in zip(planes, planes_of(frame.image), (1, 2, 2), strict=True):
        before[row // scale, column // scale] = after[row // scale, column // scale]
        assert np.array_equal(before, after)


@quick
@given(noise_and_rect(), st.tuples(*[st.integers(0, 255)] * 3))
def test_opaque_paint_leaves_no_trace_of_what_it_covers(case, paint):
    frame = case[0]
    assume(not (frame.read(whole(frame)) == paint).all(2).any())  # by `Frame.write`, that would be no paint
    frame.write(whole(frame), np.full((frame.height, frame.width, 3), paint, np.uint8))
    assert gap(frame.read(whole(frame)), paint) <= 2


@quick
@given(noise_and_rect())
def test_it_reads_and_paints_as_any_planar_frame_does_in_bands(case):
    frame, planes, rect = case
    plain = PlanarFrame(image_of(planes), frame.colour, 0, 1)
    with patch("dmf_plugins.media.video.planar_frame._BAND_PIXELS", 170):
        assert gap(frame.read(rect), plain.read(rect)) <= 1
        paint = frame.read(rect) + np.uint8(128)
        for each in (frame, plain):
            each.write(rect, paint)
    assert max(map(gap, planes_of(frame.image), planes_of(plain.image))) <= 1


def test_an_edge_at_an_odd_offset_shares_its_chroma_evenly():
    grey = [np.full(shape, 128, np.uint8) for shape in ((8, 8), (4, 4), (4, 4))]
    frame = YuvFrame(image_of(grey), Colour(), 0, 1)
    frame.write(Rect(1, 2, 7, 6), np.full((4, 6, 3), (255, 0, 0), np.uint8))
    assert planes_of(frame.image)[2][1].tolist() == [184, 240, 240, 184]
    assert planes_of(frame.image)[2][0].tolist() == [128] * 4


def test_writing_changes_only_that_part_of_an_rgba_frame():
    stored = np.dstack([chart(), np.full((64, 96), 255, np.uint8)])
    frame = RgbaFrame(image_of([stored]), Colour(), 0, 1)
    frame.write(Rect(1, 1, 3, 3), np.zeros((2, 2, 3), np.uint8))
    stored[1:3, 1:3, :3] = 0
    assert np.array_equal(planes_of(frame.image)[0], stored)


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le", "yuv444p"])
@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize("matrix", ["ITU601", "ITU709"])
def test_frames_read_as_the_colours_that_were_filmed(tmp_path, matrix, full_range, pix_fmt):
    clip = make_video(tmp_path / "a.mp4", count=1, matrix=matrix, full_range=full_range, pix_fmt=pix_fmt)
    (frame,) = read_frames(clip)
    assert gap(patches_of(frame.read(whole(frame))), PATCHES) <= 2


@pytest.mark.parametrize("size", [(16, 9), (37, 23), (150, 90), (20, 48)])
def test_a_thumbnail_is_close_to_an_area_average(tmp_path, size):
    (frame,) = read_frames(make_video(tmp_path / "a.mp4", moving(1, 160, 96)))
    expected = ArrayFrame(frame.read(whole(frame))).thumbnail(*size)
    assert np.abs(frame.thumbnail(*size).astype(int) - expected).mean() < 4


def test_painting_does_not_reach_the_decoders_reference_frames(tmp_path):
    clip = make_video(tmp_path / "a.mp4", moving(40))
    for frame, expected in zip(read_frames(clip), decode(clip)[1], strict=True):
        assert np.abs(frame.read(whole(frame)).astype(int) - expected).mean() < 4
        frame.write(whole(frame), np.zeros_like(expected))
