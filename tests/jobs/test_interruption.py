import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from media.clips import SquareEditor, decode, listen, make_video, moving, run, samples, stored_frames

from dmf_core import DmfError, OutputOptions
from dmf_core.jobs import edit_file

FRAMES, STOP = 420, 400


@pytest.fixture(scope="module")
def clip_data(tmp_path_factory):
    times = np.cumsum([0, *np.random.default_rng(0).choice([5, 33, 70], FRAMES - 1)]).tolist()
    path = tmp_path_factory.mktemp("long") / "in.mkv"
    return make_video(path, moving(FRAMES, 32, 32), times_ms=times, sound=["libopus"]).read_bytes()


@pytest.fixture
def clip(tmp_path, clip_data):
    (tmp_path / "in.mkv").write_bytes(clip_data)
    return tmp_path / "in.mkv"


def interrupt(clip, name="out.mp4", **options):
    with pytest.raises(KeyboardInterrupt):
        run(clip, name, SquareEditor(fail_at=STOP), **options)


def visible(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def run_in_child(clip, setup):
    script = (
        "import os, resource, signal, sys; from pathlib import Path; from media.clips import *\n"
        f"progress = None\n{setup}\n"
        "clip = Path(sys.argv[1])\n"
        "edit_file(SquareEditor(), clip, clip.with_name('out.mp4'), OutputOptions(), progress)"
    )
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    return subprocess.run(
        [sys.executable, "-c", script, clip], env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_an_interrupted_job_resumes_without_a_seam(clip, suffix):
    interrupt(clip, "out" + suffix, start=0.1)
    assert visible(clip.parent) == ["in.mkv"]
    editor = SquareEditor()
    resumed, unbroken = run(clip, "out" + suffix, editor, start=0.1), run(clip, "whole" + suffix, start=0.1)
    assert 0 < editor.drawn <= FRAMES - 100
    assert (resumed.frames, resumed.edited) == (unbroken.frames, unbroken.edited)
    (times, pictures), (expected_times, expected) = decode(resumed.output), decode(unbroken.output)
    assert times == expected_times
    assert np.abs(np.subtract(pictures, expected, dtype=int)).mean((1, 2, 3)).max() < 4
    if suffix != ".gif":
        assert listen(resumed.output) == listen(unbroken.output)
    assert len(list(clip.parent.iterdir())) == 3


@pytest.mark.parametrize(
    ("name", "codec"), [("o.webm", None), ("o.mov", None), ("o.mkv", None), ("o.mp4", "hevc")]
)
def test_deep_and_transparent_video_resumes_too(tmp_path, name, codec):
    pictures = [np.dstack([picture, picture[..., 0]]) for picture in moving(FRAMES, 32, 32)]
    clip = make_video(tmp_path / "in.mkv", pictures, codec="ffv1", pix_fmt="yuva422p10le")
    editor, options = SquareEditor(), {"codec": codec, "quality": "best"}
    interrupt(clip, name, **options)
    resumed, unbroken = run(clip, name, editor, **options), run(clip, "whole" + name, **options)
    assert 0 < editor.drawn <= FRAMES - 100
    for frame, expected in zip(stored_frames(resumed.output), stored_frames(unbroken.output), strict=True):
        assert frame.time == expected.time
        for plane, other in zip(samples(frame), samples(expected), strict=True):
            assert np.abs(plane.astype(int) - other).mean() < 2 ** frame.format.components[0].bits / 64


def test_work_that_release_0_3_saved_is_dropped(clip):
    interrupt(clip)
    with closing(sqlite3.connect(next(clip.parent.glob(".*.resume")))) as saved:
        saved.executescript("UPDATE job SET key = 'older'; ALTER TABLE frames DROP COLUMN alpha")
    assert run(clip, "out.mp4").frames == FRAMES


@pytest.mark.parametrize("change", ["effect", "quality", "codec", "input", "damage"])
def test_saved_work_is_not_reused_after_a_change(clip, change):
    interrupt(clip)
    if change == "input":
        os.utime(clip, (1, 1))
    if change == "damage":
        next(clip.parent.glob(".*.resume")).write_bytes(b"nonsense" * 999)
    editor = SquareEditor("other" if change == "effect" else "square")
    options = {"quality": {"quality": "low"}, "codec": {"codec": "vp9"}}.get(change, {})
    report = run(clip, "out.mp4", editor, **options)
    assert editor.drawn == report.frames == FRAMES


def test_a_killed_job_resumes(clip):
    child = run_in_child(clip, f"progress = lambda done, _: done == {STOP} and os.kill(os.getpid(), 9)")
    assert child.returncode == -signal.SIGKILL
    assert visible(clip.parent) == ["in.mkv"]
    editor = SquareEditor()
    assert len(decode(run(clip, "out.mp4", editor).output)[0]) == FRAMES
    assert editor.drawn <= FRAMES - 100
    assert len(list(clip.parent.iterdir())) == 2


@pytest.mark.parametrize("room", [40_000, 110_000], ids=["rendering", "assembling"])
def test_a_full_disk_leaves_no_output_and_the_job_can_be_run_again(clip, room):
    child = run_in_child(clip, f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))")
    assert "DmfError: Cannot write" in child.stderr.splitlines()[-1]
    assert visible(clip.parent) == ["in.mkv"]
    assert not list(clip.parent.glob("*.partial"))
    editor = SquareEditor()
    assert len(decode(run(clip, "out.mp4", editor).output)[0]) == FRAMES
    assert (editor.calls == 0) == (room > 100_000)


def test_an_early_interruption_leaves_nothing(clip):
    with pytest.raises(KeyboardInterrupt):
        run(clip, "out.mp4", SquareEditor(fail_at=5))
    assert list(clip.parent.iterdir()) == [clip]


def test_two_jobs_cannot_share_an_output(tmp_path):
    clip, refusals = make_video(tmp_path / "in.mp4"), []

    def start_another(done, _):
        if done == 2:
            with pytest.raises(DmfError) as caught:
                run(clip, "out.mp4")
            refusals.append(str(caught.value))

    report = edit_file(SquareEditor(), clip, tmp_path / "out.mp4", OutputOptions(), start_another)
    assert "Another job" in refusals[0]
    assert len(decode(report.output)[0]) == 6
