"""Sound, subtitles, chapters and metadata."""

from fractions import Fraction

import av
import cv2
import pytest
from av.stream import Disposition
from media.clips import chart, decode, listen, make_video, run
from media.tones import trim


@pytest.mark.parametrize(
    ("name", "encoder", "suffix", "sound", "codec"),
    [
        ("in.mp4", "aac", ".mp4", "copied", "aac"),
        ("in.mp4", "aac", ".mkv", "copied", "aac"),
        ("in.mkv", "aac", ".mp4", "copied", "aac"),
        ("in.mkv", "aac", ".mkv", "copied", "aac"),
        ("in.ts", "aac", ".mp4", "copied", "aac"),
        ("in.ts", "aac", ".mkv", "copied", "aac"),
        ("in.mp4", "aac", ".webm", "re-encoded", "opus"),
        ("in.mkv", "libopus", ".webm", "copied", "opus"),
        ("in.mkv", "libopus", ".mp4", "re-encoded", "aac"),
        ("in.mkv", "ac3", ".mp4", "re-encoded", "aac"),
        ("in.mkv", "flac", ".mkv", "copied", "flac"),
        ("in.mkv", "libmp3lame", ".mp4", "copied", "mp3"),
        ("in.mov", "pcm_s16le", ".mov", "copied", "pcm_s16le"),
        ("in.mkv", "pcm_s16le", ".mov", "copied", "pcm_s16le"),
        ("in.avi", "pcm_s16le", ".mp4", "re-encoded", "aac"),
    ],
)
def test_sound_keeps_its_length_and_its_place_against_the_picture(
    tmp_path, name, encoder, suffix, sound, codec
):
    clip = make_video(tmp_path / name, count=30, sound=[encoder], options={"bf": "0"})
    report = run(clip, "out" + suffix)
    (_, onset, end), (new_codec, new_onset, new_end) = listen(clip), listen(report.output)
    start, new_start = decode(clip)[0][0], decode(report.output)[0][0]
    assert (report.sound, new_codec) == (sound, codec)
    assert new_start == pytest.approx(start, abs=0.005)
    assert new_onset - new_start == pytest.approx(onset - start, abs=0.003)
    assert new_end - new_start == pytest.approx(end - start, abs=0.025)


def test_every_sound_track_is_kept_with_its_language(tmp_path):
    def prepare(output, _):
        for track, language in zip(output.streams.audio, ["eng", "fra"], strict=True):
            track.metadata["language"] = language

    report = run(make_video(tmp_path / "in.mkv", sound=["aac", "flac"], prepare=prepare), "out.mp4")
    with av.open(str(report.output)) as output:
        assert [track.language for track in output.streams.audio] == ["eng", "fra"]


def test_the_report_tells_absent_sound_from_dropped_sound(tmp_path):
    assert run(make_video(tmp_path / "silent.mp4"), "out.mp4").sound == "absent"
    assert run(make_video(tmp_path / "loud.mp4", sound=["aac"]), "out.gif").sound == "dropped"


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".webm"])
def test_start_and_end_cut_picture_and_sound_alike(tmp_path, suffix):
    clip = make_video(tmp_path / "in.mp4", count=60, sound=["aac"], options={"g": "12"})
    report = run(clip, "out" + suffix, start=0.7, end=1.5)
    _, onset, end = listen(report.output)
    assert decode(report.output)[0] == pytest.approx([index / 30 for index in range(24)], abs=0.001)
    assert onset == pytest.approx(0.3, abs=0.003)
    assert end == pytest.approx(0.8, abs=0.025)


def add_subtitles_and_chapters(output, _):
    stream = output.add_mux_stream("subrip", time_base=Fraction(1, 1000))
    chapters = [(0, 400, "Intro"), (400, 1000, "Déjà vu")]
    output.set_chapters(
        [
            {
                "id": start + 1,
                "start": start,
                "end": end,
                "time_base": Fraction(1, 1000),
                "metadata": {"title": title},
            }
            for start, end, title in chapters
        ]
    )
    for start, text in [(100, "Hello"), (600, "ça va")]:
        packet = av.Packet(text.encode())
        packet.stream, packet.time_base = stream, Fraction(1, 1000)
        packet.pts, packet.dts, packet.duration = start, start, 300
        yield packet


def cues_and_chapters(path):
    with av.open(str(path)) as container:
        cues = [
            (
                round(float(packet.pts * packet.time_base), 3),
                round(float(packet.duration * packet.time_base), 3),
                cue.dialogue.decode(),
            )
            for packet in container.demux(subtitles=0)
            if packet.size
            for cue in packet.decode()
            if cue.dialogue
        ]
        return cues, [
            (float(c["start"] * c["time_base"]), c["metadata"]["title"]) for c in container.chapters()
        ]


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_subtitles_and_chapters_survive_there_and_back(tmp_path, suffix):
    clip = make_video(tmp_path / "in.mkv", count=30, prepare=add_subtitles_and_chapters)
    expected = [(0.1, 0.3, "Hello"), (0.6, 0.3, "ça va")], [(0, "Intro"), (0.4, "Déjà vu")]
    there = run(clip, "there" + suffix).output
    assert cues_and_chapters(there) == expected
    assert cues_and_chapters(run(there, "back.mkv").output) == expected
    assert cues_and_chapters(run(there, "back.mp4").output) == expected


def test_subtitles_and_chapters_follow_a_cut(tmp_path):
    clip = make_video(tmp_path / "in.mkv", count=30, prepare=add_subtitles_and_chapters)
    output = run(clip, "out.mp4", start=0.5, end=0.8).output
    assert cues_and_chapters(output) == ([(0.1, 0.2, "ça va")], [(0, "Déjà vu")])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_subtitles_and_chapters_past_an_edit_lists_end_are_gone(tmp_path, suffix):
    clip = make_video(tmp_path / "in.mkv", count=30, prepare=add_subtitles_and_chapters, options={"bf": "0"})
    trimmed = trim(run(clip, "trimmed.mp4").output, 0, 0.3)
    output = run(trimmed, "out" + suffix).output
    cues, chapters = cues_and_chapters(output)
    assert ([text for *_, text in cues], chapters) == (["Hello"], [(0, "Intro")])
    assert not any(text.encode() in output.read_bytes() for text in ("ça va", "Déjà vu"))


def test_subtitles_and_chapters_before_an_edit_lists_start_are_gone(tmp_path):
    clip = make_video(tmp_path / "in.mkv", count=30, prepare=add_subtitles_and_chapters)
    output = run(trim(run(clip, "trimmed.mp4").output, 0.5, 1), "out.mp4").output
    assert [text for *_, text in cues_and_chapters(output)[0]] == ["ça va"]
    assert not any(text in output.read_bytes() for text in (b"Hello", b"Intro"))


COVER = cv2.imencode(".png", chart())[1].tobytes()


def add_cover(output, _):
    stream = output.add_mux_stream("png", width=96, height=64, time_base=Fraction(1, 1000))
    stream.disposition = Disposition.attached_pic
    packet = av.Packet(COVER)
    packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 1000), 0, 0
    yield packet


def add_attachments(output, _):
    output.add_attachment("cover.png", "image/png", COVER)
    output.add_attachment("font.ttf", "font/ttf", b"glyphs")
    output.add_attachment("notes.txt", "text/plain", b"notes")


def add_data_track(output, _):
    packet = av.Packet(b"latitude" * 4)
    packet.stream, packet.time_base = output.add_data_stream("klv"), Fraction(1, 1000)
    packet.pts = packet.dts = 0
    yield packet


@pytest.mark.parametrize(
    ("name", "prepare", "suffix", "notes"),
    [
        ("in.mp4", add_cover, ".mp4", {"1 cover picture was left out"}),
        ("in.mkv", add_attachments, ".mkv", {"1 cover picture was left out", "1 attachment was left out"}),
        ("in.mkv", add_attachments, ".mp4", {"1 cover picture was left out", "2 attachments were left out"}),
        ("in.ts", add_data_track, ".mp4", {"1 data track was left out"}),
    ],
)
def test_the_report_names_what_is_left_out(tmp_path, name, prepare, suffix, notes):
    assert set(run(make_video(tmp_path / name, prepare=prepare), "out" + suffix).notes) == notes


def test_chapters_are_named_only_where_they_are_lost(tmp_path):
    clip = make_video(tmp_path / "in.mkv", count=30, prepare=add_subtitles_and_chapters)
    with_chapter_track = run(clip, "there.mp4").output
    assert run(with_chapter_track, "out.mp4").notes == ()
    assert "2 chapters were left out" in run(with_chapter_track, "out.gif").notes


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_location_is_not_carried_over(tmp_path, suffix):
    def prepare(output, _):
        for holder in (output, *output.streams):
            holder.metadata.update(title="Holiday", location="+51.5334-000.1255/", comment="at 51.5334")

    output = run(make_video(tmp_path / "in.mkv", sound=["aac"], prepare=prepare), "out" + suffix).output
    assert b"51.5334" not in output.read_bytes()
    with av.open(str(output)) as container:
        assert container.metadata["title"] == "Holiday"
        assert not any("location" in key.lower() for key in container.metadata)


def test_an_mp4_can_start_playing_before_it_has_loaded(tmp_path):
    data = run(make_video(tmp_path / "in.mkv"), "out.mp4").output.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
