"""Shape, colour and time of the picture, from input file to output file."""

from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media.clips import ORANGE, PATCHES, chart, decode, gap, make_video, moving, patches_of, run
from PIL import Image, ImageSequence

from dmf_plugins.media.reading import read_frames
from dmf_plugins.media.tone_mapping import tone_map

SUFFIXES = [".mp4", ".mov", ".mkv", ".webm", ".gif"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("matrix", "full_range"), [("ITU601", False), ("ITU709", False), ("ITU709", True)])
def test_colours_outside_the_effect_come_back(tmp_path, suffix, matrix, full_range):
    clip = make_video(tmp_path / "in.mp4", [chart(192, 128)] * 2, matrix=matrix, full_range=full_range)
    picture = decode(run(clip, "out" + suffix).output)[1][0]
    assert gap(patches_of(picture), patches_of(decode(clip)[1][0])) <= 2
    assert gap(picture[2, 2], ORANGE) <= 20


@pytest.mark.parametrize(("size", "matrix", "tag"), [((96, 64), "ITU601", 6), ((1280, 16), "ITU709", 2)])
def test_untagged_video_is_read_as_players_read_it(tmp_path, size, matrix, tag):
    clip = make_video(tmp_path / "in.mp4", [chart(*size)], matrix=matrix, tagged=False)
    (frame,) = read_frames(clip)
    assert gap(patches_of(frame.thumbnail(*size)), PATCHES) <= 4
    with av.open(str(run(clip, "out.mp4").output)) as output:
        assert next(output.decode(video=0)).colorspace == tag


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_and_mirror_tags_are_applied(tmp_path, degrees, mirrored):
    clip = make_video(tmp_path / "in.mp4", prepare=lambda _, s: s.set_display_rotation(degrees, mirrored))
    expected = np.rot90(chart(), degrees // 90)[:, :: -1 if mirrored else 1]
    output = run(clip, "out.mp4").output
    picture = decode(output)[1][0]
    assert picture.shape == expected.shape
    assert np.abs(picture.astype(int) - expected).mean() < 6
    with av.open(str(output)) as container:
        assert "DISPLAYMATRIX" not in next(container.decode(video=0)).side_data


@pytest.mark.parametrize(
    ("aspect", "degrees", "shape"), [(2, 0, (64, 192)), (Fraction(1, 2), 0, (128, 96)), (2, 90, (192, 64))]
)
def test_wide_and_tall_pixels_become_square(tmp_path, aspect, degrees, shape):
    def prepare(_, stream):
        stream.cctx.sample_aspect_ratio = Fraction(aspect)
        stream.set_display_rotation(degrees)

    output = run(make_video(tmp_path / "in.mp4", prepare=prepare), "out.mp4").output
    assert decode(output)[1][0].shape[:2] == shape


@pytest.mark.parametrize(("suffix", "shape"), [(".mp4", (66, 98)), (".webm", (65, 97)), (".gif", (65, 97))])
@pytest.mark.parametrize("pix_fmt", ["yuv420p", "bgr0"])
def test_an_odd_size_loses_no_row(tmp_path, suffix, shape, pix_fmt):
    clip = make_video(tmp_path / "in.mkv", [chart(97, 65)] * 2, codec="ffv1", pix_fmt=pix_fmt)
    picture = decode(run(clip, "out" + suffix).output)[1][0]
    assert picture.shape[:2] == shape
    assert gap(picture[-1, -1], PATCHES[-1, -1]) <= 4
    assert gap(patches_of(picture), PATCHES) <= 4


def test_interlaced_video_loses_its_combing_and_keeps_its_frames(tmp_path):
    fields = list(moving(48))[::4]
    woven = [
        np.stack([a[::2], b[1::2]], 1).reshape(a.shape)
        for a, b in zip(fields[::2], fields[1::2], strict=True)
    ]
    clip = make_video(tmp_path / "in.mp4", woven, options={"flags": "+ildct", "crf": "4"})
    report = run(clip, "out.mp4")
    (times, before), (new_times, after) = decode(clip), decode(report.output)

    def combing(picture):
        return np.abs(np.diff(picture[16:].mean(2), 2, axis=0)).mean()

    assert combing(after[2]) < combing(before[2]) / 4
    assert new_times == pytest.approx(times)
    assert "the picture was deinterlaced" in report.notes


def pq(light):
    power = (light * 203 / 10000) ** (2610 / 16384)
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(light):
    shown = light * 203 / 1000
    scene = 12 * shown * (shown @ [0.2627, 0.6780, 0.0593])[..., None] ** (1 / 1.2 - 1)
    return np.where(
        scene < 1, np.sqrt(scene) / 2, 0.17883277 * np.log(np.maximum(scene - 0.28466892, 1e-9)) + 0.55991073
    )


@pytest.mark.parametrize(("transfer", "curve"), [(16, pq), (18, hlg)])
def test_hdr_is_tone_mapped_and_not_washed_out(tmp_path, transfer, curve):
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    signal = (curve((chart() / 255) ** 2.4 @ to_bt2020.T) * 255).round().astype(np.uint8)

    def prepare(_, stream):
        stream.cctx.color_trc, stream.cctx.color_primaries = transfer, 9

    report = run(make_video(tmp_path / "in.mp4", [signal], pix_fmt="yuv420p10le", prepare=prepare), "out.mp4")
    shown = patches_of(decode(report.output)[1][0]).astype(int)
    assert gap(shown[0], PATCHES[0]) <= 16
    assert gap(shown[1, 1], PATCHES[1, 1]) <= 3
    assert 195 < shown[1, 2].min() <= shown[1, 2].max() < 235
    assert "tone-mapped" in report.notes[0]
    with av.open(str(report.output)) as output:
        frame = next(output.decode(video=0))
    assert (frame.format.name, frame.color_trc, frame.color_primaries) == ("yuv420p", 1, 1)


@pytest.mark.parametrize("transfer", ["PQ", "HLG"])
def test_tone_mapping_keeps_highlights_apart_up_to_full_white(transfer):
    greys = tone_map(np.linspace(0, 1, 101)[:, None].repeat(3, 1), transfer, wide_gamut=True)
    assert greys[[0, -1]] == pytest.approx(np.array([[0, 0, 0], [1, 1, 1]]), abs=0.001)
    assert (np.diff(greys[:90], axis=0) > 0).all()
    assert np.ptp(greys, axis=1).max() < 0.001


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_fractional_rate_does_not_drift(tmp_path, suffix):
    clip = make_video(tmp_path / "in.mp4", [chart(16, 16)] * 90, rate=Fraction(30000, 1001))
    output = run(clip, "out" + suffix).output
    assert decode(output)[0] == pytest.approx(decode(clip)[0], abs=0.00501)
    with av.open(str(output)) as container:
        assert container.duration / 1e6 == pytest.approx(3.003, abs=0.011)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.sampled_from([2, 5, 33, 40, 1570]), max_size=12), st.sampled_from(SUFFIXES[:4]))
def test_uneven_times_are_kept(tmp_path_factory, gaps, suffix):
    times = np.cumsum([0, *gaps]).tolist()
    clip = make_video(tmp_path_factory.mktemp("uneven") / "in.mkv", moving(len(times)), times_ms=times)
    output = run(clip, "out" + suffix).output
    assert decode(output)[0] == pytest.approx(np.divide(times, 1000), abs=1e-4)
    with av.open(str(output)) as container:
        assert container.duration / 1000 == pytest.approx(times[-1] + 33, abs=2)


def test_equal_times_in_a_browser_recording_are_nudged_apart(tmp_path):
    recording = {"codec": "libvpx", "container_options": {"live": "1"}}
    clip = make_video(tmp_path / "in.webm", times_ms=[0, 30, 30, 30, 90], **recording)
    assert decode(run(clip, "out.mp4").output)[0] == pytest.approx([0, 0.030, 0.031, 0.032, 0.090])


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.avi", "libx264"),
        ("a.avi", "mpeg4"),
        ("a.ts", "libx264"),
        ("a.mpg", "mpeg2video"),
        ("a.flv", "libx264"),
        ("a.h264", "libx264"),
        ("a.wmv", "wmv2"),
    ],
)
def test_older_containers_keep_their_frames_and_rate(tmp_path, name, codec):
    clip = make_video(tmp_path / name, moving(20), rate=25, codec=codec)
    times = decode(run(clip, "out.mp4").output)[0]
    assert times[0] <= 0.1
    assert np.diff(times) == pytest.approx([0.04] * 19, abs=0.001)


def test_joined_broadcast_files_of_two_shapes_play_on(tmp_path):
    parts = [make_video(tmp_path / f"{width}.ts", [chart(width, 64)] * 15) for width in (96, 48)]
    clip = tmp_path / "joined.ts"
    clip.write_bytes(b"".join(part.read_bytes() for part in parts))
    times, pictures = decode(run(clip, "out.mp4").output)
    assert np.diff(times) == pytest.approx([1 / 30] * 29, abs=0.001)
    assert gap(patches_of(pictures[-1][:, 24:72]), PATCHES) <= 6
    assert pictures[-1][16:, :20].max() <= 4


def test_a_gif_keeps_its_delays_pixels_and_transparency(tmp_path):
    stored = np.dstack([chart(), np.full((64, 96), 255, np.uint8)])
    stored[48:, :16] = 0
    frames = [Image.fromarray(np.roll(stored, 5 * index, 1)) for index in range(3)]
    frames[0].save(
        tmp_path / "in.gif", save_all=True, append_images=frames[1:], duration=[50, 200, 700], disposal=2
    )
    with Image.open(run(tmp_path / "in.gif", "out.gif").output) as output:
        shown = [(np.array(f.convert("RGBA")), f.info["duration"]) for f in ImageSequence.Iterator(output)]
    assert [delay for _, delay in shown] == [50, 200, 700]
    for (after, _), before in zip(shown, map(np.array, frames), strict=True):
        assert np.array_equal(after[..., 3], before[..., 3])
        assert np.array_equal(after[8:48], before[8:48])


def test_a_fast_video_does_not_become_a_slow_gif(tmp_path):
    report = run(make_video(tmp_path / "in.mp4", moving(60, 16, 16), rate=120), "out.gif")
    with Image.open(report.output) as output:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(output)]
    assert min(delays) >= 20
    assert sum(delays) == pytest.approx(500, abs=20)
    assert "at most 50 frames" in report.notes[0]
