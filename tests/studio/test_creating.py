"""The Create tab, in Chromium."""

import zipfile
from urllib.parse import urlsplit

import cv2
import pytest
from PIL import Image, ImageDraw
from samples import photo, run_dmf
from studio.browsing import save_photo

from dmf_core.effects.effect import load_effect
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.scores import Score
from dmf_plugins.studio.options import StudioOptions

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect


def drop_sticker(visitor, path):
    picture = Image.new("RGBA", (32, 32))
    ImageDraw.Draw(picture).ellipse((2, 2, 30, 30), "lime")
    picture.save(path)
    visitor.page.set_input_files("#art input", path)
    visitor.sees("#art strong", path.name)


def test_a_training_survives_a_reload_and_the_command_goes_on_with_it(
    owner, visit, tmp_path, monkeypatch, capfd
):
    visitor, project = visit(owner.url), owner.studio.options.projects / "dmf-effect-green-nose"
    page = visitor.page
    visitor.press("Create", "tab")
    drop_sticker(visitor, tmp_path / "patch.png")
    visitor.enter("Width, in faces", 0.3)
    page.locator("#place .art").wait_for()
    side = page.locator("#place .board").bounding_box()["width"]
    page.locator("#place .board").click(position={"x": 0.5 * side, "y": 0.68 * side})
    page.get_by_label("Examples").fill("4")
    page.get_by_label("2. Name it").fill("Green Nose")
    page.get_by_role("button", name="Train", exact=True).dblclick()
    visitor.sees("#training", "Training, ")
    page.reload()
    visitor.sees("#art strong", "patch.png")
    visitor.press("Stop training")
    visitor.sees("#training", "Stopped.")
    visitor.sees("#projects li", "Training is unfinished")
    [sticker] = read_pack(project / "assets").sticker
    assert (sticker.at, sticker.width) == ("nose-tip", 0.3)

    owner.studio.queues["training"].add(list).result()  # its process has gone
    status, out, err = run_dmf(capfd, "effects", "train", project, "--minutes", 0.01)
    assert status == 0 and "Going on from where the last run stopped" in err and "on 4 examples" in out

    newcomer, adapters = visit(owner.url), load_effect(project).manifest.adapters
    newcomer.press("Create", "tab")
    newcomer.press("Open green-nose")
    newcomer.sees("#training .problem", "It failed to learn the effect, so there is no wheel.")
    expect(newcomer.page.get_by_role("link")).to_have_count(0)
    newcomer.enter("Examples", 4)
    newcomer.enter("Minutes of training", 0.01)
    newcomer.enter("Author", "Grace")
    monkeypatch.setattr(Score, "failed", False)  # a moment's training learns nothing
    newcomer.press("Train further")
    with zipfile.ZipFile(newcomer.download("Download the wheel", tmp_path)) as wheel:
        assert b"Author: Grace" in wheel.read("dmf_effect_green_nose-0.1.0.dist-info/METADATA")
    assert load_effect(project / ".training" / "history" / "1").manifest.adapters == adapters

    newcomer.press("Train")
    newcomer.sees("#training", "Replace its adapter and wheel?")
    newcomer.press("Keep it")
    newcomer.enter("2. Name it", "green-bow")
    newcomer.press("Train")
    newcomer.sees("#training", "That name is taken")
    expect(newcomer.page.get_by_role("link", name="Download the wheel")).to_be_visible()
    newcomer.press("Try it")
    expect(newcomer.page.locator(".card.on span")).to_have_text("Green nose")
    assert newcomer.preview().any()


def test_pairs_are_shown_removed_and_learnt_from(owner, visit, tmp_path):
    visitor, projects = visit(owner.url), owner.studio.options.projects
    page, shifts = visitor.page, [(8 * index - 20, 0) for index in range(6)]
    befores = [photo(shift, 1.3) for shift in shifts]

    def drop(side, pictures):
        (tmp_path / side).mkdir(exist_ok=True)
        paths = [
            save_photo(tmp_path / side / f"{index}.png", pixels) for index, pixels in enumerate(pictures)
        ]
        with page.expect_response(f"**/uploads/{side}?name={paths[-1].name}"):
            page.set_input_files(f"#{side} input", paths)

    visitor.press("Create", "tab")
    page.get_by_label("Before and after photos").check()
    visitor.enter("2. Name it", "spot")
    visitor.enter("Examples", 4)
    visitor.enter("Minutes of training", 0.01)
    drop("before", befores)
    drop("after", befores[:3])
    expect(page.locator(".pair .missing")).to_have_count(3)
    visitor.press("Train")
    visitor.sees("#training .problem", "nothing changed between the two")
    assert not (projects / "dmf-effect-spot").exists()

    drop(
        "after",
        [
            cv2.circle(p.copy(), (128 + x, 118), 12, (0, 0, 255), -1)
            for p, (x, _) in zip(befores, shifts, strict=True)
        ],
    )
    visitor.press("Remove 5")
    expect(page.locator(".pair img")).to_have_count(10)
    visitor.press("Train")
    visitor.sees(".outcome", "on 1 held-out after photo")
    visitor.sees("#sheet", "an after photo that was kept out of training")
    assert load_effect(projects / "dmf-effect-spot").manifest.adapters
    assert not list((projects / "dmf-effect-spot").rglob("*.png"))


def test_after_a_restart_train_asks_for_the_sticker_again(serve, visit, tmp_path):
    with serve(StudioOptions(0, projects=tmp_path)) as running:
        visitor = visit(running.url)
        visitor.press("Create", "tab")
        drop_sticker(visitor, tmp_path / "patch.png")
        visitor.enter("2. Name it", "patch")
    visitor.sees("#notice", "does not answer")
    with visitor.page.expect_response("**/create/train") as sent:
        visitor.press("Train")
        with serve(StudioOptions(urlsplit(running.url).port, projects=tmp_path)):
            visitor.sees("#notice", "Drop them again.")
            assert sent.value.status == 409 and not list(tmp_path.glob("dmf-effect-*"))
