import json

import cv2
import numpy as np
import pytest
from samples import SHARED, needs_shared, photo, run_dmf

from dmf_core.frame import ArrayFrame, Rect
from dmf_plugins.evaluation.comparison import compare
from dmf_plugins.evaluation.files import evaluate
from dmf_plugins.evaluation.reference import references
from dmf_plugins.evaluation.trials import write_clip
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.media.reading import read_frames
from dmf_plugins.recognition.embedders import dlib_embedder

PATH = [(3 * n - 12, n) for n in range(8)]


def with_glasses(picture, shift, colour=(20, 20, 20)):
    picture = picture.copy()
    for x in (107, 150):
        cv2.circle(picture, (x + shift[0], 139 + shift[1]), 16, colour, 2, cv2.LINE_AA)
    return picture


def as_a_stranger(picture, shift):
    """The face's left half mirrored, narrower, darker and with a beard."""
    x, y = 128 + shift[0], 139 + shift[1]
    half = 200 * (cv2.resize(picture[y - 28 : y + 60, x - 46 : x], (34, 100)) / 255) ** 1.8
    half[15:27] *= 0.3
    half[60:] *= 0.3
    picture = picture.copy()
    picture[y - 32 : y + 68, x - 34 : x + 34] = np.hstack([half, half[:, ::-1]])
    return picture


SOURCE = [photo(shift) for shift in PATH]
GOOD = list(map(with_glasses, SOURCE, PATH))
CHEATS = {
    "unedited": SOURCE,
    "frozen": [GOOD[0]] * len(PATH),
    "flicker": [with_glasses(photo(s), s, (20 + 200 * (n % 2),) * 3) for n, s in enumerate(PATH)],
    "identity": list(map(as_a_stranger, SOURCE, PATH)),
    "blurred": [with_glasses(cv2.GaussianBlur(photo(s), (0, 0), 1.2), s) for s in PATH],
}


def frames_of(pictures):
    return [ArrayFrame(picture, n / 30) for n, picture in enumerate(pictures)]


def against(source):
    known = list(references(frames_of(source), dlib_embedder()))
    return lambda edit: compare(zip(known, frames_of(edit), strict=True), dlib_embedder())


@pytest.fixture(scope="module")
def scored():
    return against(SOURCE)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return write_clip(folder / "source.mp4", SOURCE), write_clip(folder / "good.mp4", GOOD, crf=18)


def test_a_good_edit_scores_near_one_with_no_warning(scored):
    evaluation = scored(GOOD)
    assert (evaluation.overall.tl_id, evaluation.overall.tg_id) == pytest.approx((1, 1), abs=0.002)
    assert 0.91 < evaluation.overall.identity < 0.995
    assert not evaluation.warnings


@pytest.mark.parametrize("cheat", CHEATS)
def test_each_cheat_is_told_from_a_good_edit(scored, cheat):
    assert cheat in scored(CHEATS[cheat]).warnings


def test_flicker_lowers_tl_id_and_a_copy_has_a_perfect_one(scored):
    assert scored(CHEATS["flicker"]).overall.tl_id < 0.99
    assert scored(SOURCE).overall.tl_id == pytest.approx(1)


def test_an_edit_that_hides_the_face_is_still_measured(scored):
    evaluation = scored([np.zeros_like(picture) for picture in SOURCE])
    assert evaluation.overall.frames == len(SOURCE) and "identity" in evaluation.warnings


def test_a_bystander_does_not_dilute_the_figures():
    source, edit = (
        [np.hstack(pair) for pair in zip(SOURCE, own, strict=True)] for own in (SOURCE, CHEATS["flicker"])
    )
    evaluation = against(source[:4])(edit[:4])
    assert [scores.edited_share for scores in evaluation.faces.values()] == [0, 1]
    assert evaluation.overall.tl_id == evaluation.faces[2].tl_id < 0.99


def test_a_coarse_encoding_is_no_edit(clips, tmp_path):
    assert evaluate(clips[0], write_clip(tmp_path / "coarse.mp4", SOURCE, crf=26)).overall.edited_share == 0


def test_an_edit_may_be_resized_and_trimmed(clips, tmp_path):
    doubled = [cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) for picture in GOOD[4:]]
    evaluation = evaluate(clips[0], write_clip(tmp_path / "large.mp4", doubled), start=4 / 30)
    assert (evaluation.overall.frames, evaluation.warnings) == (4, {})


def test_the_command_prints_a_table_or_json_and_plots(clips, tmp_path, capfd):
    status, output, _ = run_dmf(capfd, "eval", *clips, "--json", "--plot", tmp_path / "plot.png")
    figures = json.loads(output)
    assert (status, figures["warnings"], figures["edited_share"]) == (0, [], 1)
    assert read_photo(tmp_path / "plot.png").std() > 10
    assert f"{figures['tg_id']:.4f}" in run_dmf(capfd, "eval", *clips)[1]
    assert "--overwrite" in run_dmf(capfd, "eval", *clips, "--plot", tmp_path / "plot.png")[2]


@pytest.mark.parametrize(
    ("pictures", "reason"),
    [(GOOD[:3], "8 frames"), ([picture[:200] for picture in GOOD], "shape")],
    ids=["shorter", "cropped"],
)
def test_videos_that_do_not_match_are_refused(clips, tmp_path, capfd, pictures, reason):
    status, _, error = run_dmf(capfd, "eval", clips[0], write_clip(tmp_path / "other.mp4", pictures))
    assert status == 1 and reason in error and error.count("\n") == 1


def test_a_source_without_a_face_is_refused(tmp_path, capfd):
    wall = write_clip(tmp_path / "wall.mp4", [np.zeros_like(SOURCE[0])] * 3)
    status, _, error = run_dmf(capfd, "eval", wall, wall)
    assert status == 1 and "no face" in error


def message(*fields):
    """Protobuf, of (field, value) pairs with small numbers and short contents."""
    encoded = ((n, v.encode() if isinstance(v, str) else v) for n, v in fields)
    return b"".join(
        bytes([n << 3, v]) if isinstance(v, int) else bytes([n << 3 | 2, len(v)]) + v for n, v in encoded
    )


def test_an_onnx_embedder_is_used_and_a_damaged_one_refused(clips, tmp_path, capfd):
    shape = message(*((1, message((1, length))) for length in (1, 3, 112, 112)))
    node = message((1, "x"), (2, "y"), (4, "Flatten"))
    face = message((1, "x"), (2, message((1, message((1, 1), (2, shape))))))
    vector = message((1, "y"), (2, message((1, message((1, 1))))))
    graph = message((1, node), (2, "pixels"), (11, face), (12, vector))
    model = tmp_path / "pixels.onnx"
    model.write_bytes(message((1, 7), (7, graph), (8, message((2, 13)))))
    evaluation = evaluate(*clips, arcface=model)
    assert evaluation.embedder == "arcface" and 0.5 < evaluation.overall.identity < 0.95
    model.write_bytes(b"not a model")
    status, _, error = run_dmf(capfd, "eval", *clips, "--arcface", model)
    assert status == 1 and "ONNX" in error and error.count("\n") == 1


@needs_shared
def test_another_real_person_is_told_apart():
    def opening(name):
        frames = read_frames(SHARED / "videos" / name)
        return [next(frames).read(Rect(0, 0, 360, 288)) for _ in range(4)]

    assert "identity" in against(opening("grid_brbk7n.mpg"))(opening("grid_lwbsza.mpg")).warnings
