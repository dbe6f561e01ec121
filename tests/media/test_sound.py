"""Sound that a plain copy would get wrong."""

from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media.clips import decode, run
from media.tones import RATE, joined, pitch_at, stored_samples, tone_clip, trim
from samples import quick

from dmf_plugins.media.joins import Joins

PRIMING = 1024 / RATE


def packets_of(path):
    with av.open(str(path)) as container:
        return container.streams.audio[0].name, [bytes(p) for p in container.demux(audio=0) if p.size]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".webm"])
@pytest.mark.parametrize("second", [{"layout": "5.1"}, {"rate": 44100}, {"layout": "mono", "rate": 22050}])
def test_sound_that_changes_midway_keeps_its_pitch(tmp_path, second, suffix):
    report = run(joined(tmp_path / "in.ts", {}, second), "out" + suffix)
    samples = stored_samples(report.output)
    assert report.sound == "re-encoded"
    assert suffix == ".webm" or "changes midway" in report.notes[0]
    assert [pitch_at(samples, time) for time in (0.1, 0.6, 1.2, 1.7)] == [440] * 4
    with av.open(str(report.output)) as output:
        assert output.streams.audio[0].cctx.channels == (6 if second.get("layout") == "5.1" else 2)


@pytest.mark.parametrize("seconds", [1, 8])  # within FFmpeg's look at the start, and past it
@pytest.mark.parametrize("codecs", [("aac", "ac3"), ("ac3", "aac"), ("mp2", "ac3"), ("aac", "mp2", "aac")])
def test_sound_that_changes_its_codec_midway_plays_throughout(tmp_path, codecs, seconds):
    parts = [{"codec": codec, "pitches": [400 * n] * seconds} for n, codec in enumerate(codecs, 1)]
    report = run(joined(tmp_path / "in.ts", *parts), "out.mkv")
    samples = stored_samples(report.output)
    assert report.notes == ("sound track 1 was re-encoded, since its format changes midway",)
    for index, part in enumerate(parts):
        heard = {pitch_at(samples, index * seconds + time) for time in (0.1, seconds - 0.4)}
        assert heard == set(part["pitches"])
        inside = samples[index * seconds * RATE + RATE // 10 : (index + 1) * seconds * RATE]
        assert np.abs(inside).reshape(-1, RATE // 100).max(1).min() > 0.1


def test_sound_without_durations_stays_with_its_own_part():
    def packet(track, tenths):
        clock = {"pts": tenths, "dts": tenths, "time_base": Fraction(1, 10)}
        return SimpleNamespace(stream_index=track, duration=0 if track else 1, **clock)

    part = [(1, 0), *((0, tenths) for tenths in range(10)), (1, 4), (1, 8)]
    closed = Joins(0).closed(packet(*stored) for stored in part * 2)
    assert [packet.pts for packet in closed if packet.stream_index] == [0, 4, 8, 10, 14, 18]


def assert_in_step(output, first_frames):
    """Each of these frames is shown as a tone begins, after silence."""
    times, samples = decode(output)[0], stored_samples(output)
    loud = np.flatnonzero(np.abs(samples) > 0.1)
    onsets = loud[np.diff(loud, prepend=-RATE) > RATE // 10] / RATE
    assert onsets == pytest.approx([times[frame] for frame in first_frames], abs=0.05 + PRIMING)


@pytest.mark.parametrize("suffix", [".mp4", ".mov"])
@pytest.mark.parametrize("second_at", [0, 2.95, 2.98, 3.02, 5, 1000])
def test_joined_recordings_stay_in_step(tmp_path, second_at, suffix):
    part = {"pitches": (0, 440)}
    clip = joined(tmp_path / "in.ts", {**part, "at": 1}, {**part, "at": second_at})
    assert_in_step(run(clip, "out" + suffix).output, [30, 90])


@settings(quick, max_examples=8)
@given(st.lists(st.tuples(st.integers(45, 75), st.sampled_from([1, 500, 9000])), min_size=2, max_size=4))
def test_parts_whose_sound_is_longer_or_shorter_than_their_picture_do_not_drift(tmp_path_factory, parts):
    arguments = [{"pitches": (0, 440), "frames": frames, "at": at} for frames, at in parts]
    clip = joined(tmp_path_factory.mktemp("parts") / "in.ts", *arguments)
    assert_in_step(run(clip, "out.mp4").output, np.cumsum([30, *(frames for frames, _ in parts[:-1])]))


def test_a_long_gap_in_the_sound_becomes_silence(tmp_path):
    whole = tone_clip(tmp_path / "whole.mkv", [440] * 14)
    with av.open(str(whole)) as source, av.open(str(tmp_path / "in.mkv"), "w") as output:
        tracks = [output.add_stream_from_template(track) for track in source.streams]
        for packet in source.demux():
            if packet.size and (packet.stream.type == "video" or not 1000 < packet.pts < 13000):
                packet.stream = tracks[packet.stream_index]
                output.mux(packet)
    samples = stored_samples(run(tmp_path / "in.mkv", "out.mp4").output)
    assert [pitch_at(samples, time) for time in (0.5, 2, 12.6, 13.2)] == [440, 0, 0, 440]


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
@pytest.mark.parametrize("codec", ["aac", "pcm_s24le", "alac"])
@pytest.mark.parametrize(("pitches", "start"), [((3000, 440), 1.1), ((440, 3000), 0)], ids=["start", "end"])
def test_sound_that_an_edit_list_hides_does_not_ride_along(tmp_path, pitches, start, codec, suffix):
    clip = trim(tone_clip(tmp_path / "in.mov", pitches, codec=codec), start, start + 0.9)
    assert len(stored_samples(clip)) >= 2 * RATE
    output = run(clip, "out" + suffix).output
    samples, kept_codec = stored_samples(output), codec if suffix != ".mp4" else "aac"
    assert packets_of(output)[0] == kept_codec
    assert len(samples) / RATE == pytest.approx(0.9, abs=2 * PRIMING if kept_codec == "aac" else 0.001)
    assert {pitch_at(samples, time) for time in (0, 0.3, 0.64)} == {440}


@pytest.mark.parametrize("codec", ["aac", "libmp3lame", "alac", "pcm_s16le", "pcm_f32le", "pcm_s32be", "ac3"])
@pytest.mark.parametrize("rate", [32000, 44100])
def test_ordinary_sound_is_copied_untouched(tmp_path, codec, rate):
    clip = tone_clip(tmp_path / "in.mov", codec=codec, rate=rate)
    report = run(clip, "out.mov")
    assert (report.sound, report.notes) == ("copied", ())
    assert b"".join(packets_of(report.output)[1]) == b"".join(packets_of(clip)[1])


@pytest.mark.parametrize(
    ("name", "codec"),
    [("in.mov", "pcm_s24le"), ("in.mov", "alac"), ("in.mkv", "flac"), ("in.mov", "pcm_s16be")],
)
def test_lossless_sound_is_cut_without_loss(tmp_path, name, codec):
    clip = tone_clip(tmp_path / name, codec=codec)
    output = run(clip, "out" + clip.suffix, start=0.25, end=0.75).output
    assert np.array_equal(stored_samples(output), stored_samples(clip)[RATE // 4 : RATE * 3 // 4])


def test_channels_that_the_format_cannot_hold_are_named(tmp_path):
    clip = tone_clip(tmp_path / "in.mov", codec="pcm_s16le", layout="hexadecagonal")
    assert run(clip, "out.mp4").notes == ("sound track 1 went from 16 channels to 8",)
