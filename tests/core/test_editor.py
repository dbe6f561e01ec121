"""The Python API and `dmf apply`, with the shipped models."""

import numpy as np
import pytest
from media.clips import decode, make_video
from PIL import Image
from samples import FIRE, GLASSES, changed, photo, run_dmf

from dmf_core import DmfError, Editor, Settings
from dmf_core.frame import ArrayFrame
from dmf_plugins.authoring.scoring import psnr_inside
from dmf_plugins.media.photo.reader import read_photo

AROUND_THE_EYES = np.s_[112:180, 68:190]
TWO = np.hstack([photo(), photo(zoom=1.3)])


@pytest.fixture(scope="module")
def glasses():
    return Editor(GLASSES)


@pytest.fixture(scope="module")
def fire():
    return Editor(FIRE)


@pytest.fixture
def me(tmp_path):
    Image.fromarray(photo()).save(tmp_path / "me.png")
    return tmp_path / "me.png"


def test_both_presets_draw_alike_and_leave_the_rest_of_a_png_exact(me, capfd):
    results = []
    for preset in ("fast", "paper"):
        output = me.with_stem(preset)
        status, out, err = run_dmf(capfd, "apply", me, "--effect", GLASSES, "--preset", preset, "-o", output)
        assert (status, err) == (0, "") and "edited 1 of 1 frame" in out
        results.append(read_photo(output))
        assert changed(photo(), results[-1], 60)[AROUND_THE_EYES].sum() > 400
        assert changed(photo(), results[-1]).sum() == changed(photo(), results[-1])[AROUND_THE_EYES].sum()
    assert psnr_inside([(photo(), *results)]) >= 27


def test_the_command_and_the_api_agree_and_leave_the_input_alone(me, glasses, capfd):
    image = photo()
    assert run_dmf(capfd, "apply", me, "--effect", GLASSES)[0] == 0
    assert (read_photo(me.with_stem("me-black-full-frame-glasses")) == glasses.apply_image(image)).all()
    assert (image == photo()).all() and (read_photo(me) == photo()).all()


def test_on_video_the_effect_follows_the_face(tmp_path, glasses):
    pictures = [photo((5 * n - 20, 0)) for n in range(8)]
    make_video(tmp_path / "in.mp4", pictures)
    report = glasses.apply_file(tmp_path / "in.mp4")
    assert (report.frames, report.edited) == (8, 8)
    edited = decode(report.output)[1]
    centres = [np.nonzero(changed(a, b, 60))[1].mean() for a, b in zip(pictures, edited, strict=True)]
    assert np.diff(centres) == pytest.approx([5] * 7, abs=1.5)


def test_fire_goes_by_time_and_loops_without_a_seam(fire):
    period = fire.choices[0].effect.manifest.period

    def at(*times):
        return list(fire.apply_frames((time, photo()) for time in times))[-1].astype(float)

    def gap(first, second):
        return np.abs(first - second).mean()

    assert gap(at(0, 0.25, 0.5), at(0, 0.5)) < 0.1 * gap(at(0, 0.25), at(0, 0.5))
    assert gap(at(period - 0.01), at(period + 0.01)) < 1.5 * gap(at(0.99), at(1.01))


@pytest.mark.parametrize(("word", "channel"), [("", 0), ("green", 1), ("blue", 2)])
def test_a_prompt_picks_the_colour(word, channel):
    result = Editor(FIRE, f"a person with the {word} burning fire effect").apply_image(photo())
    assert result[changed(photo(), result, 80)].mean(0).argmax() == channel


def test_the_source_lights_the_effect(fire):
    grey = photo().mean(2, keepdims=True).repeat(3, 2).astype(np.uint8)
    in_grey, in_colour = fire.apply_image(grey), fire.apply_image(photo())
    assert np.ptp(in_grey[changed(grey, in_grey, 30)], axis=1).mean() < 12
    assert np.ptp(in_colour[changed(photo(), in_colour, 30)], axis=1).mean() > 80


@pytest.mark.parametrize(
    ("effect", "faces", "expected"),
    [
        ("", "all", [True, True]),
        ("", "largest", [False, True]),
        ("", (1,), [True, False]),
        ("@2", "all", [False, True]),
    ],
)
def test_faces_are_chosen(effect, faces, expected):
    result = Editor(f"{GLASSES}{effect}", settings=Settings(faces=faces)).apply_image(TWO)
    assert [half.any() for half in np.hsplit(changed(TWO, result), 2)] == expected


def test_effects_stack_in_the_same_order_however_they_are_named(glasses, fire):
    both = Editor([FIRE, GLASSES]).apply_image(photo())
    assert (both == Editor([GLASSES, FIRE]).apply_image(photo())).all()
    assert changed(both, glasses.apply_image(photo()), 40).sum() > 400
    assert changed(both, fire.apply_image(photo()), 40).sum() > 400


def test_paint_follows_the_warped_skin():
    cream, fat = (GLASSES.with_name(name) for name in ("creamy-facial-mask", "fat-face"))
    plain, widened = photo(), Editor(fat).apply_image(photo())
    alone, stacked = (Editor(effects).apply_image(photo()) for effects in ([cream], [fat, cream]))
    assert changed(widened, stacked, 15).sum() > 1.08 * changed(plain, alone, 15).sum()


def test_strength_fades(glasses):
    half = Editor(GLASSES, settings=Settings(strength=0.5)).apply_image(photo())
    full = glasses.apply_image(photo())
    assert np.abs(half - photo().astype(int)).sum() / np.abs(
        full - photo().astype(int)
    ).sum() == pytest.approx(0.5, abs=0.06)


def test_one_of_several_effects_fades_alone(glasses):
    settings = Settings(strengths={"burning-fire": 0})
    assert (
        Editor([GLASSES, FIRE], settings=settings).apply_image(photo()) == glasses.apply_image(photo())
    ).all()
    with pytest.raises(DmfError, match="burning-fire, which is not among"):
        Editor(GLASSES, settings=settings)


def test_a_resumed_run_continues_without_a_seam(glasses):
    def last_frame(**arguments):
        frames = [ArrayFrame(photo((n, 0)), n / 10) for n in range(12)]
        return list(glasses.edit(frames, **arguments))[-1][0].pixels

    # Its key frames may fall elsewhere.
    assert psnr_inside([(photo((11, 0)), last_frame(), last_frame(draw_from=1.1))]) >= 40


def test_no_face_is_an_error_unless_allowed(glasses):
    blank = np.zeros((64, 64, 3), np.uint8)
    with pytest.raises(DmfError, match="No face"):
        glasses.apply_image(blank)
    assert (glasses.apply_image(blank, allow_no_face=True) == blank).all()


@pytest.mark.parametrize(
    "option",
    ["--preset=slow", "--stabilize=flwo", "--faces=left", "--device=tpu", "--backbone=big", "--tracker=eye"],
)
def test_a_bad_option_gets_one_line_and_no_file(me, capfd, option):
    status, _, err = run_dmf(capfd, "apply", me, "--effect", GLASSES, option)
    assert status == 1 and err.count("\n") == 1 and option.split("=")[1] in err
    assert list(me.parent.iterdir()) == [me]


def test_a_bad_file_does_not_stop_a_batch(me, capfd):
    me.with_name("empty.mp4").touch()
    status, out, err = run_dmf(capfd, "apply", me.parent, "--effect", GLASSES, "-o", me.parent / "out")
    assert status == 1 and "1 of 2 files written" in out and "empty.mp4" in err
    assert len(list((me.parent / "out").iterdir())) == 1


@pytest.mark.parametrize("suffix", [".png", ".mp4"])
@pytest.mark.parametrize(
    "choice", [["-e", f"{GLASSES}@1", "-e", f"{FIRE}@2"], ["-e", GLASSES, "--faces", "1,2"]]
)
def test_a_face_that_was_asked_for_and_is_not_there_is_an_error(me, capfd, choice, suffix):
    source = me if suffix == ".png" else make_video(me.with_suffix(suffix), [photo()] * 3)
    files = set(me.parent.iterdir())
    status, _, err = run_dmf(capfd, "apply", source, *choice)
    assert status == 1 and err.count("\n") == 1 and f"No face numbered 2 was found in {source}" in err
    assert set(me.parent.iterdir()) == files
    status, out, _ = run_dmf(capfd, "apply", source, *choice, "--allow-no-face")
    assert status == 0 and "no face numbered 2 was found" in out


def test_an_image_that_lacks_a_numbered_face_is_an_error_too():
    with pytest.raises(DmfError, match="No face numbered 3"):
        Editor([f"{GLASSES}@1", f"{GLASSES}@3"]).apply_image(TWO)


def test_what_will_not_be_done_is_named(me, capfd):
    prompt = "black glasses and a unicorn horn"
    status, out, _ = run_dmf(capfd, "apply", me, "-e", GLASSES, "--prompt", prompt, "--image-guidance", 2)
    assert status == 0 and "left out: unicorn horn" in out and "image guidance does nothing" in out
    assert "unicorn horn" in Editor(GLASSES, prompt).apply_file(me, me.with_stem("python")).notes[0]


def test_too_many_faces_are_refused_with_the_files_name(me, glasses, monkeypatch):
    monkeypatch.setattr("dmf_plugins.tracker.tracking.MAX_FACES", 0)
    with pytest.raises(DmfError, match=r"me\.png: .*--faces"):
        glasses.apply_file(me)
