import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media.clips import gap, samples

from dmf_core.frame import ArrayFrame, Lut, Rect, identity_table
from dmf_plugins.media.colour import FULL, GBR, Colour
from dmf_plugins.media.tone_mapping import tone_map, undo_tone_map
from dmf_plugins.media.video.planar_frame import PlanarFrame
from dmf_plugins.media.video.planes import planes_of

quick = settings(derandomize=True, deadline=None, max_examples=100)
FORMATS = [
    "yuv422p10le",
    "yuv411p",
    "yuv410p",
    "yuv420p16le",
    "yuva420p",
    "yuva444p12le",
    "gbrp",
    "gbrap16le",
]


@st.composite
def noise_and_rect(draw):
    width, height = draw(st.integers(1, 40)), draw(st.integers(1, 12))
    image = av.VideoFrame(width, height, draw(st.sampled_from(FORMATS)))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    for plane in planes_of(image):
        plane[:] = random.integers(0, 2 ** image.format.components[0].bits, plane.shape)
    colour = Colour(GBR, FULL) if image.format.is_rgb else Colour(range=draw(st.sampled_from([1, 2])))
    left, top = draw(st.integers(0, width - 1)), draw(st.integers(0, height - 1))
    rect = Rect(left, top, draw(st.integers(left + 1, width)), draw(st.integers(top + 1, height)))
    return PlanarFrame(image, colour, 0, 1), rect


def whole(frame):
    return Rect(0, 0, frame.width, frame.height)


def ramp(transfer=1):
    """Every 10-bit grey of the middle tones, left to right."""
    image = av.VideoFrame(400, 8, "yuv422p10le")
    luma, *chroma = planes_of(image)
    luma[:], chroma[0][:], chroma[1][:] = np.arange(200, 600), 512, 512
    return PlanarFrame(image, Colour(transfer=transfer), 0, 1)


@quick
@given(noise_and_rect())
def test_a_rectangle_reads_as_that_part_of_the_whole(case):
    frame, rect = case
    assert np.array_equal(frame.read(rect), frame.read(whole(frame))[rect.slices])


@quick
@given(noise_and_rect())
def test_writing_back_what_was_read_changes_no_sample(case):
    frame, rect = case
    before = samples(frame.image)
    frame.write(rect, frame.read(rect), np.zeros((rect.height, rect.width), np.float32))
    assert all(map(np.array_equal, before, samples(frame.image)))


@quick
@given(noise_and_rect())
def test_opaque_paint_leaves_no_trace_of_what_it_covers(case):
    frame, paint = case[0], (201, 77, 33)
    size = frame.height, frame.width
    frame.write(whole(frame), np.full((*size, 3), paint, np.uint8), np.ones(size, np.float32))
    assert gap(frame.read(whole(frame)), paint) <= 2


def test_a_faint_tint_keeps_the_steps_that_8_bits_lack():
    frame = ramp()
    frame.write(whole(frame), frame.read(whole(frame)) + 2)
    assert gap(planes_of(frame.image)[0][0], np.arange(207, 607)) <= 1
    assert len(set(planes_of(frame.image)[0][0])) > 350  # 8 bits have 117


@pytest.mark.parametrize("transfer", [1, 16, 18])
def test_a_grade_shows_as_on_8_bits_and_keeps_finer_steps(transfer):
    frame, grade = ramp(transfer), Lut(identity_table() * np.float32([0.9, 0.8, 0.85]))
    plain = ArrayFrame(frame.read(whole(frame)))
    for each in (frame, plain):
        each.apply_lut(grade, 0.8)
    assert gap(frame.read(whole(frame)), plain.pixels) <= 2
    assert len(set(planes_of(frame.image)[0][0])) > 1.3 * len(set(plain.pixels[0, :, 1]))


def test_views_and_thumbnails_are_those_of_the_picture_as_read():
    frame, to_frame = ramp(), np.array([[3.0, 0, 40], [0, 1, 2]])
    planes_of(frame.image)[1][:] = np.linspace(400, 600, 200)
    plain = ArrayFrame(frame.read(whole(frame)))
    assert gap(frame.view(to_frame, (90, 4)), plain.view(to_frame, (90, 4))) <= 2
    assert gap(frame.thumbnail(50, 2), plain.thumbnail(50, 2)) <= 2


@pytest.mark.parametrize("wide_gamut", [False, True])
@pytest.mark.parametrize("transfer", ["PQ", "HLG"])
def test_tone_mapping_is_undone_but_white_paint_is_no_lamp(transfer, wide_gamut):
    shown = np.random.default_rng(0).uniform(0.1, 0.8, (500, 3))
    assert gap(tone_map(undo_tone_map(shown, transfer, wide_gamut, 0), transfer, wide_gamut), shown) < 0.001
    sky, paint = (undo_tone_map(np.ones(3), transfer, wide_gamut, cover) for cover in (0, 1))
    at_peak, at_406_nits = {"PQ": (0.903, 0.654), "HLG": (1, 0.860)}[transfer]
    assert gap([sky, paint], [[at_peak], [at_406_nits]]) < 0.005
