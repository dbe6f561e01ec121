import errno
import os
import subprocess
import sys
import weakref
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from media.clips import ORANGE, SquareEditor, chart, decode, gap, make_video, moving, run
from PIL import Image

from dmf_core import DmfError, OutputOptions, Report
from dmf_core.jobs import edit_file, edit_files
from dmf_plugins.media.photo.reader import read_photo


@pytest.fixture(params=[".mp4", ".png"])
def source(request, tmp_path):
    path = tmp_path / ("in" + request.param)
    if request.param == ".png":
        Image.fromarray(chart()).save(path)
        return path
    return make_video(path)


def first_picture(path):
    return read_photo(path) if path.suffix == ".png" else decode(path)[1][0]


def test_an_existing_output_is_replaced_only_when_asked(source):
    output, editor = source.with_stem("out"), SquareEditor()
    output.write_text("precious")
    output.chmod(0o600)
    with pytest.raises(DmfError, match="--overwrite"):
        run(source, output.name, editor)
    assert (output.read_text(), editor.calls) == ("precious", 0)
    run(source, output.name, overwrite=True)
    assert gap(first_picture(output)[2, 2], ORANGE) < 20
    assert output.stat().st_mode & 0o777 == 0o600
    assert set(source.parent.iterdir()) == {source, output}


def test_an_output_that_appears_meanwhile_is_not_replaced(source):
    output = source.with_stem("out")
    with pytest.raises(DmfError, match="--overwrite"):
        edit_file(SquareEditor(), source, output, OutputOptions(), lambda *_: output.write_text("precious"))
    assert output.read_text() == "precious"


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_input_is_never_written_to(source, link):
    output, before = source.with_stem("alias") if link else source, source.read_bytes()
    if link:
        link(source, output)
    with pytest.raises(DmfError, match="is the input"):
        run(source, output.name, overwrite=True)
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.xyz", "end its name with"), ("nowhere/out{}", "no folder"), ("x" * 300 + "{}", "too long")],
)
def test_a_bad_destination_is_found_before_the_model_loads(source, name, message):
    editor = SquareEditor()
    with pytest.raises(DmfError, match=message):
        run(source, name.format(source.suffix), editor)
    assert editor.calls == 0
    assert list(source.parent.iterdir()) == [source]


def test_a_video_does_not_become_a_photo_nor_a_photo_a_video(source):
    with pytest.raises(DmfError, match=f"one of.*{source.suffix}"):
        run(source, "out.jpg" if source.suffix == ".mp4" else "out.mp4")


def test_a_missing_encoder_is_named_before_the_model_loads(tmp_path, monkeypatch):
    clip, editor = make_video(tmp_path / "in.mp4"), SquareEditor()
    monkeypatch.setattr("av.codecs_available", {"aac"})
    with pytest.raises(DmfError, match="libx264"):
        run(clip, "out.mp4", editor)
    assert editor.calls == 0


def test_no_face_is_an_error_unless_allowed(source):
    name = "out" + source.suffix
    with pytest.raises(DmfError, match="--allow-no-face"):
        run(source, name, SquareEditor(finds_face=False))
    assert list(source.parent.iterdir()) == [source]
    report = run(source, name, SquareEditor(finds_face=False), allow_no_face=True)
    assert report.edited == 0
    assert gap(first_picture(report.output)[2, 2], chart()[2, 2]) <= 3


@pytest.mark.parametrize(
    "stem", ["my été 100%", "a%03d", "http:b", "concat:a|b", "-c", "file:x?mode=ro", "\udcff"]
)
def test_odd_names_are_only_names(source, stem, monkeypatch):
    monkeypatch.chdir(source.parent)
    Path(stem).mkdir()
    renamed = source.rename(Path(stem + source.suffix))
    output = Path(stem, renamed)
    edit_file(SquareEditor(), renamed, output, OutputOptions())
    assert gap(first_picture(output.rename(source))[2, 2], ORANGE) < 20


def test_compare_shows_before_beside_after(source):
    picture = first_picture(
        run(source, "out" + source.suffix, SquareEditor(look_ahead=3), compare=True).output
    )
    assert picture.shape == (64, 192, 3)
    assert gap(picture[3, 3], chart()[3, 3]) < 20
    assert gap(picture[3, 99], ORANGE) < 20


def test_an_editor_may_hold_frames_and_progress_counts_them(tmp_path):
    clip, seen = make_video(tmp_path / "in.webm", moving(30), codec="libvpx"), []
    editor = SquareEditor(look_ahead=8)
    report = edit_file(editor, clip, tmp_path / "out.mp4", OutputOptions(), lambda *step: seen.append(step))
    assert (report.frames, report.edited) == (30, 30)
    assert seen[:31] == [(done, 30) for done in range(31)]
    for index, picture in enumerate(decode(report.output)[1]):
        assert gap(picture[3, 2 * index + 3], ORANGE) < 40


def test_a_cut_shows_the_right_frames_from_the_first_instant(tmp_path):
    pictures = [np.full((32, 32, 3), 20 * index, np.uint8) for index in range(10)]
    clip = make_video(tmp_path / "in.mkv", pictures, rate=1, options={"g": "3"})
    times, shown = decode(run(clip, "out.mp4", start=4.5, end=7).output)
    assert times == [0, 0.5, 1.5]
    assert gap([picture[20, 20, 0] for picture in shown], [80, 100, 120]) <= 3
    with pytest.raises(DmfError, match="no frame in the chosen part"):
        run(clip, "late.mp4", start=11)


def test_a_cut_does_not_open_on_a_glimpse_of_the_frame_before(tmp_path):
    clip = make_video(tmp_path / "in.mp4", count=10, rate=25)
    assert decode(run(clip, "out.mp4", start=0.11, end=0.24).output)[0] == pytest.approx([0, 0.05, 0.09])


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_higher_quality_is_closer_to_the_input(tmp_path, suffix):
    clip = make_video(tmp_path / "in.mp4", moving(10))
    results = [decode(run(clip, quality + suffix, quality=quality).output)[1] for quality in ("low", "best")]
    low, best = (np.abs(np.subtract(result, decode(clip)[1], dtype=int))[:, 16:].mean() for result in results)
    assert best < low * 0.7


@pytest.mark.parametrize(
    "options", [{"quality": "ultra"}, {"start": -1}, {"end": float("nan")}, {"start": 2, "end": 2}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(DmfError, match="must"):
        OutputOptions(**options)


def test_one_bad_file_does_not_stop_the_rest(source):
    bad = source.with_stem("bad")
    bad.write_text("nonsense")
    jobs = [(bad, source.with_stem("first")), (source, source.with_stem("second"))]
    failure, success = edit_files(SquareEditor(), jobs, OutputOptions())
    assert isinstance(failure, DmfError) and bad.name in str(failure)
    assert isinstance(success, Report) and success.output.exists()


def too_much_for_torch():
    import torch

    torch.empty(2**50)


HUGE = 2**24  # a side; no machine's address space holds the square
SHORTAGES = {
    "numpy": lambda: np.empty((HUGE, HUGE)),
    "opencv": lambda: cv2.resize(chart(), (HUGE, HUGE)),
    "torch": too_much_for_torch,
    "pyav": lambda: av.error.err_check(-errno.ENOMEM),
}


class GreedyEditor(SquareEditor):
    """Fails in its first job."""

    def __init__(self, failure):
        super().__init__()
        self.failure, self.first_frame = failure, None

    def edit(self, frames, **options):
        for frame, edited in super().edit(frames, **options):
            if not self.first_frame:
                self.first_frame = weakref.ref(frame)
                (lambda held=frame: self.failure())()  # a traceback keeps its functions, and what they hold
            yield frame, edited


@pytest.mark.parametrize("library", SHORTAGES)
def test_a_shortage_of_memory_is_one_line_and_the_next_file_gets_the_room(source, library):
    editor = GreedyEditor(SHORTAGES[library])
    outcomes = edit_files(editor, [(source, source.with_stem(stem)) for stem in "ab"], OutputOptions())
    failure = next(outcomes)
    assert str(failure) == f"There is not enough memory to edit {source}"
    assert editor.first_frame() is None
    assert next(outcomes).output.exists()


def test_a_shortage_in_a_decoder_is_not_called_damage(tmp_path, monkeypatch):
    cv2.imwrite(str(tmp_path / "in.png"), chart().astype(np.uint16))
    monkeypatch.setattr("cv2.imdecode", lambda *_: SHORTAGES["opencv"]())
    with pytest.raises(DmfError, match="not enough memory"):
        run(tmp_path / "in.png", "out.png")


def test_other_failures_are_not_taken_for_a_shortage(source):
    with pytest.raises(DmfError, match="No such file"):
        run(source.with_stem("out of memory"), source.name)
    with pytest.raises(cv2.error):
        run(source, "out" + source.suffix, GreedyEditor(lambda: cv2.resize(chart(), (0, 0))))


def test_importing_jobs_does_not_import_torch():
    subprocess.run(
        [sys.executable, "-c", "import sys, dmf_core.jobs; sys.exit('torch' in sys.modules)"], check=True
    )
