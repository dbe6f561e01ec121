"""Colour tags count wherever the file holds them."""

import re
import struct

import av
import pytest
from media.clips import add_atom, atom, chart, make_video, run, stored_frames

from dmf_plugins.live.feed import Feed

HLG, BT601 = (9, 18, 9), (6, 6, 6)
PRORES = {"codec": "prores_ks", "pix_fmt": "yuv422p10le"}
DNXHR = {"codec": "dnxhd", "pix_fmt": "yuv422p10le", "options": {"profile": "dnxhr_hqx"}}


def tags_of(holder):
    return holder.color_primaries, holder.color_trc, holder.colorspace


def container_tags(path):
    with av.open(str(path)) as container:
        return tags_of(container.streams.video[0].cctx)


def tagged_outside(path, tags, **kind):
    """The frames are encoded without tags, and then copied into a container that has them."""
    bare = make_video(path.with_stem("bare"), [chart(256, 128)] * 2, tagged=False, **kind)
    with av.open(str(bare)) as source, av.open(str(path), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
        stream.cctx.color_primaries, stream.cctx.color_trc, stream.cctx.colorspace = tags
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                output.mux(packet)
    return path


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("in.mov", PRORES),
        ("in.mkv", PRORES),
        ("in.mov", DNXHR),
        ("in.mkv", {"codec": "ffv1"}),
        *((name, {}) for name in ("in.mov", "in.mp4", "in.mkv")),
        *(
            (name, {"codec": "libx265", "options": {"x265-params": "log-level=none"}})
            for name in ("in.mov", "in.mkv")
        ),
        *((name, {"codec": "libvpx-vp9"}) for name in ("in.mp4", "in.mkv")),
        ("in.mkv", {"codec": "libvpx-vp9", "pix_fmt": "yuva420p"}),
    ],
)
def test_tags_in_the_container_alone_count(tmp_path, name, kind):
    report = run(tagged_outside(tmp_path / name, HLG, **kind), "hdr.mp4")
    assert "HDR (HLG) was tone-mapped to SDR" in report.notes
    report = run(tagged_outside(tmp_path / name, (1, 1, 1), **kind), "sdr.mp4")
    assert tags_of(stored_frames(report.output)[0]) == (1, 1, 1)


@pytest.mark.parametrize("tags", [HLG, BT601, (5, 1, 5), (2, 2, 6)])
@pytest.mark.parametrize("kind", [PRORES, DNXHR])
def test_an_editing_format_keeps_its_containers_tags(tmp_path, kind, tags):
    clip = make_video(tmp_path / "in.mov", [chart(256, 128)], tagged=False, **kind)
    clip.write_bytes(re.sub(rb"(?s)(icpf.{14})...", lambda header: header[1] + b"\2\2\2", clip.read_bytes()))
    output = run(add_atom(clip, atom(b"colr", b"nclc" + struct.pack(">3H", *tags))), "out.mov").output
    assert container_tags(output) == tags
    if kind is PRORES or tags == HLG:  # DNxHR's frame header cannot say BT.601
        assert tags_of(stored_frames(output)[0]) == tags


def test_a_live_source_reads_them_too(tmp_path):
    with av.open(str(tagged_outside(tmp_path / "in.mkv", HLG, **PRORES))) as container:
        assert Feed("a stream", container, 5, on_arrival=False).picture.hdr == "HLG"


def test_a_frames_own_tag_wins(tmp_path):
    clip = make_video(tmp_path / "in.mov", matrix="ITU601", **PRORES)
    assert tags_of(stored_frames(clip)[0]) == (2, 2, 6)
    clip.write_bytes(clip.read_bytes().replace(b"colr", b"free"))
    add_atom(clip, atom(b"colr", b"nclc" + struct.pack(">3H", 1, 1, 1)))
    assert container_tags(run(clip, "out.mov").output) == (1, 1, 6)
