import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media.clips import gap, make_video, moving
from PIL import Image
from samples import quick

from dmf_core import DmfError, OutputOptions
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.jobs import edit_file, plan_outputs
from dmf_plugins.media.overlay import Traced

PAINTED, SHADED, WARPED = Rect(5, 5, 26, 30), Rect(31, 9, 55, 40), Rect(61, 20, 88, 51)


class Everything:
    """Paint, a tinted shadow and a warp."""

    fingerprint = "everything"

    def edit(self, frames, draw_from=None):
        for frame in frames:
            shape = PAINTED.height, PAINTED.width
            frame.write(PAINTED, np.full((*shape, 3), (200, 60, 90), np.uint8), np.ones(shape, np.float32))
            frame.write(SHADED, (frame.read(SHADED) * (0.8, 0.7, 0.65)).astype(np.uint8))
            moved = frame.read(WARPED._replace(left=WARPED.left + 4, right=WARPED.right + 4))
            frame.displace_alpha(WARPED, moved, np.full((*moved.shape[:2], 2), (4, 0), np.float32))
            frame.write(WARPED, moved)
            yield frame, True


def laid_over(source, rgba):
    alpha = rgba[..., 3:] / 255
    return source * (1 - alpha) + rgba[..., :3] * alpha


def last_frame(path):
    with av.open(str(path)) as video:
        packets = list(video.demux(video=0))
        decoder = av.CodecContext.create("libvpx-vp9", "r") if path.suffix == ".webm" else packets[0].stream
        *_, frame = (frame for packet in packets for frame in decoder.decode(packet))
        graph = av.filter.Graph()
        steps = (
            graph.add("scale", "flags=neighbor+accurate_rnd+full_chroma_int:in_chroma_loc=center"),
            graph.add("format", "rgba"),
        )
        buffer = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=1)
        graph.link_nodes(buffer, *steps, graph.add("buffersink")).configure()
        graph.push(frame)
        return graph.pull().to_ndarray()


@pytest.mark.parametrize("name", ["out.mov", "out.webm", "out.mkv", "%d.png"])
def test_laid_over_the_source_it_gives_the_ordinary_result(tmp_path, name):
    source = tmp_path / "in.mp4"
    make_video(source, moving(2), sound=["aac"], matrix="ITU601")
    edit_file(Everything(), source, tmp_path / "plain.mkv", OutputOptions(codec="ffv1"))
    report = edit_file(Everything(), source, tmp_path / name, OutputOptions(overlay=True))
    rgba = np.array(Image.open(tmp_path / "2.png")) if "png" in name else last_frame(tmp_path / name)
    result = laid_over(last_frame(source)[..., :3], rgba)
    assert gap(result.round(), last_frame(tmp_path / "plain.mkv")[..., :3]) <= 3
    paint, shadow, warp = (rgba[rect.slices][2:-2, 2:-2, 3] for rect in (PAINTED, SHADED, WARPED))
    assert paint.min() == warp.min() == 255 and 70 < shadow.mean() < 110
    assert not rgba[56:, :, 3].any() and report.sound == "dropped"


@quick
@given(seed=st.integers(0, 999), cell=st.sampled_from([(1, 1), (2, 2)]), side=st.integers(2, 9))
def test_any_change_can_be_laid_over(seed, cell, side):
    random = np.random.default_rng(seed)
    before, change = (random.choice(np.uint8([0, 1, 9, 128, 254, 255]), (n, n, 3)) for n in (side, side - 1))
    traced = Traced(frame := ArrayFrame(before.copy()))
    traced.write(Rect(1, 1, side, side), change, random.random((side - 1, side - 1), np.float32) ** 4)
    assert gap(laid_over(before, traced.overlay(cell).as_array(np.uint8)), frame.pixels) <= 1.5


def test_names_and_formats_have_room_for_alpha(tmp_path):
    make_video(video := tmp_path / "in.mp4")
    Image.fromarray(next(moving(1))).save(photo := tmp_path / "in.jpg")
    planned = [output.name for _, output in plan_outputs([video, photo], None, "x", overlay=True)]
    assert planned == ["in-x-overlay.mov", "in-x-overlay.png"]
    for source, name in ((video, "a.mp4"), (video, "a.gif"), (video, "%d.jpg"), (photo, "a.jpg")):
        with pytest.raises(DmfError, match="overlay"):
            edit_file(Everything(), source, tmp_path / name, OutputOptions(overlay=True))
