from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media.clips import SquareEditor, chart, make_video
from PIL import Image

from dmf_core import DmfError, OutputOptions
from dmf_core.jobs import edit_files, plan_outputs


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.MOV", "a-fire.MOV"),
        ("a.b.avi", "a.b-fire.mp4"),
        ("a.png", "a-fire.png"),
        ("a.HEIC", "a-fire.jpg"),
        ("a", "a-fire.mp4"),
    ],
)
def test_the_default_output_lies_beside_the_input(tmp_path, name, expected):
    assert plan_outputs([tmp_path / name], None, "fire") == [(tmp_path / name, tmp_path / expected)]


def test_one_input_goes_to_the_named_file_or_into_an_existing_folder(tmp_path):
    assert plan_outputs([Path("a.mp4")], tmp_path / "b.gif", "fire")[0][1] == tmp_path / "b.gif"
    assert plan_outputs([Path("a.mp4")], tmp_path, "fire")[0][1] == tmp_path / "a-fire.mp4"


def test_a_slash_makes_the_output_a_folder_even_for_one_input(tmp_path):
    assert plan_outputs([Path("a.mp4")], f"{tmp_path}/new/", "fire")[0][1] == tmp_path / "new" / "a-fire.mp4"
    assert (tmp_path / "new").is_dir()


def test_a_folder_gives_its_media_but_not_earlier_results(tmp_path):
    for name in ("b.JPG", "a.mp4", "a-fire.mp4", "camp-fire.mp4", "notes.txt", "._a.mp4"):
        (tmp_path / name).touch()
    jobs = plan_outputs([tmp_path, tmp_path / "a.mp4"], tmp_path / "new" / "out", "fire")
    assert [source.name for source, _ in jobs] == ["a.mp4", "b.JPG", "camp-fire.mp4"]
    assert all(output.parent == tmp_path / "new" / "out" and output.parent.is_dir() for _, output in jobs)


def test_an_empty_folder_and_one_file_for_many_inputs_are_refused(tmp_path):
    with pytest.raises(DmfError, match="no videos or photos"):
        plan_outputs([tmp_path], None, "fire")
    with pytest.raises(DmfError, match="the output is a folder"):
        plan_outputs([Path("a.mp4"), Path("b.mp4")], tmp_path / "out.mp4", "fire")


def apply_to(*inputs):
    jobs = plan_outputs(inputs, None, "fire")
    return [report.output.name for report in edit_files(SquareEditor(), jobs, OutputOptions(overwrite=True))]


@pytest.mark.parametrize("stem", ["IMG", "x" * 235, "x" * 250, "é" * 125, "猫" * 83], ids=len)
def test_a_second_run_on_a_folder_gives_the_same_results(tmp_path, stem):
    for suffix in (".jpg", ".heic", ".jfif"):
        Image.fromarray(chart()).save(tmp_path / (stem + suffix))
    results = apply_to(tmp_path)
    assert [name.partition("-")[2] for name in results] == ["fire.jpg", "fire-2.jpg", "fire-3.jpg"]
    assert all(stem.startswith(name.partition("-")[0]) for name in results)
    assert apply_to(tmp_path) == results
    assert len(list(tmp_path.iterdir())) == 6


def test_a_videos_name_suits_its_codec_and_is_known_in_a_run_with_another(tmp_path):
    make_video(tmp_path / "a.mp4")
    [(source, result)] = plan_outputs([tmp_path], None, "fire", "prores")
    assert result.name == "a-fire.mov"
    result.touch()
    assert plan_outputs([tmp_path], None, "fire") == [(source, tmp_path / "a-fire.mp4")]


def test_a_numbered_name_that_no_run_would_make_is_an_input(tmp_path):
    for name in ("camp.jpg", "camp-fire-2.jpg"):
        (tmp_path / name).touch()
    assert len(plan_outputs([tmp_path], None, "fire")) == 2


@pytest.mark.parametrize(
    ("name", "content", "result"),
    [
        ("a.png", "GIF", "a-fire.gif"),
        ("a.jpg", "MP4", "a-fire.mp4"),
        ("a.gif", "PNG", "a-fire.png"),
        ("a.mp4", "HEIF", "a-fire.jpg"),
        ("a.heic", "WEBP", "a-fire.webp"),
        ("a.png", "JPEG", "a-fire.png"),
        ("a.avi", "JPEG", "a-fire.jpg"),
    ],
)
def test_a_file_whose_suffix_lies_gets_a_result(tmp_path, name, content, result):
    if content == "MP4":
        make_video(tmp_path / name, muxer="mp4")
    else:
        Image.fromarray(chart()).save(tmp_path / name, content)
    assert apply_to(tmp_path / name) == apply_to(tmp_path) == [result]


NAMES = [
    f"{folder}/{stem}{suffix}"
    for folder in "xy"
    for stem in ("a", "A", "a-f", "a-f-2")
    for suffix in (".mp4", ".avi")
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(NAMES), min_size=2, unique=True), st.booleans(), st.just("f") | st.text())
def test_no_output_is_an_input_or_another_output_or_elsewhere(tmp_path_factory, names, gathered, label):
    root = tmp_path_factory.getbasetemp() / "planned"
    folder = root / "x" if gathered else None
    jobs = plan_outputs([root / name for name in names], folder, label)
    inputs, outputs = ({str(path).casefold() for path in paths} for paths in zip(*jobs, strict=True))
    assert len(outputs) == len(names)
    assert not inputs & outputs
    assert all(output.parent == (folder or source.parent) for source, output in jobs)
