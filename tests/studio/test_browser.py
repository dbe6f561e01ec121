"""The studio's flows, in Chromium."""

import base64
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import av
import numpy as np
import pytest
from PIL import Image
from samples import changed, photo
from studio.browsing import MARKUP, eventually, frames_of, save_clip, save_photo, stored

from dmf_core import Editor, Settings
from dmf_core.effects.effect import load_effect
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.publishing import release

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
SECRET = (0, 255, 0)
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def looks_like(wanted):
    """But for the JPEG that carries it."""
    return lambda shown: shown.shape == wanted.shape and changed(shown, wanted, 50).sum() < 30


def cut_out():
    """The portrait, with a green stripe under clear alpha."""
    pixels = np.dstack([photo(), np.full(photo().shape[:2], 255, np.uint8)])
    pixels[:, :24] = (*SECRET, 0)
    return pixels


def shows_secret(picture):
    return (np.abs(picture.astype(int) - SECRET).max(2) < 80).any()


def test_a_video_is_previewed_rendered_compared_and_downloaded(owner, visit, tmp_path):
    visitor = visit(owner)
    page, clip = visitor.page, save_clip(tmp_path / "clip.mkv", sound=["aac"])
    first = frames_of(clip)[0]
    visitor.upload(clip)
    visitor.press("Burning fire")
    visitor.press("Burning fire: green")
    green = Editor("burning-fire", "green").apply_image(first)
    assert not looks_like(green)(first)
    visitor.wait_for_preview(looks_like(green))

    prompt = "a person with blue fire and black full-frame glasses"
    visitor.ask(prompt)
    expect(page.locator(".card.on")).to_have_count(2)
    expect(page.get_by_label("Burning fire: blue")).to_have_attribute("aria-pressed", "true")
    page.fill("#strength input[type=number]", "0.6")
    editor = Editor(prompt=prompt, settings=Settings(strength=0.6))
    visitor.wait_for_preview(looks_like(editor.apply_image(first)))

    visitor.press("Render")
    result = visitor.download("Download", tmp_path)
    expect(page.locator("#status")).to_contain_text("Edited 6 of 6 frames; sound copied")
    assert np.array_equal(frames_of(result), frames_of(editor.apply_file(clip, tmp_path / "api.mp4").output))
    page.wait_for_function("document.querySelector('#viewer video.before')?.videoWidth === 256")
    visitor.press("Pause")
    page.get_by_label("Before and after").fill("100")
    before = page.locator("#viewer .frame").screenshot()
    page.get_by_label("Before and after").fill("0")
    after = page.locator("#viewer .frame").screenshot()
    middles = (np.asarray(Image.open(BytesIO(shot)).convert("RGB"))[:, 40:-40] for shot in (before, after))
    assert changed(*middles, 40).mean() > 0.02


def test_faces_are_chosen_and_renders_queue_and_are_cancelled(owner, visit, tmp_path, monkeypatch):
    visitor = visit(owner)
    page, couple = visitor.page, np.hstack([photo(), photo()[:, ::-1]])
    clip = save_clip(tmp_path / "couple.mp4", 8, couple)
    visitor.upload(clip)
    visitor.press("Burning fire")
    page.get_by_label("Choose").check()
    expect(page.get_by_label("Face 1")).to_have_attribute("aria-pressed", "true")
    visitor.press("Face 2")
    visitor.press("Face 1")
    page.fill("#moment input[type=number]", "0.2")

    def only_the_right(shown):
        left, right = np.hsplit(changed(shown, couple, 60), 2)
        return left.sum() < 30 and right.sum() > 500

    visitor.wait_for_preview(only_the_right)

    def endless(editor, source, output, options, progress):
        output.write_text("half done")
        eventually(lambda: progress(1, 4))

    monkeypatch.setattr(Editor, "apply_file", endless)
    visitor.press("Render")
    expect(page.locator("#status")).to_contain_text("Rendering - 25")
    second = visit(owner)
    second.press("Try a sample photo")
    second.press("Render")
    expect(second.page.locator("#status")).to_contain_text("queue: 1/1")
    second.press("Cancel")
    expect(second.page.locator("#status")).to_contain_text("Cancelled.")
    expect(page.locator("#status")).to_contain_text("Rendering - 25")
    visitor.press("Cancel")
    expect(page.locator("#status")).to_contain_text("Cancelled.")
    eventually(lambda: not any("burning-fire" in path.name for path in stored(owner)))
    monkeypatch.undo()
    visitor.press("Render")
    assert only_the_right(frames_of(visitor.download("Download", tmp_path))[-1])


def test_two_visitors_at_once_get_their_own_results_which_go_when_they_do(audience, visit, tmp_path):
    visitors = {"blue": visit(audience), "green": visit(audience, **PHONE)}
    sources = {"blue": photo(), "green": photo(shift=(40, 0))}
    for colour, visitor in visitors.items():
        (tmp_path / colour).mkdir()
        visitor.upload(save_photo(tmp_path / colour / "me.png", sources[colour]))
        visitor.ask(f"a {colour} torch")
        expect(visitor.page.get_by_label(f"Rude torch: {colour}")).to_have_attribute("aria-pressed", "true")
    for visitor in visitors.values():
        visitor.press("Render")
    for colour, visitor in visitors.items():
        result = np.asarray(Image.open(visitor.download("Download", tmp_path / colour)))
        assert not changed(result, Editor("burning-fire", colour).apply_image(sources[colour]), 8).any()

    blue, green = visitors.values()
    expect(blue.page.locator("#status p")).to_have_text("Edited the photo.")
    link = blue.page.locator("#status a").evaluate("link => link.href")
    assert (blue.context.request.get(link).status, green.context.request.get(link).status) == (200, 404)
    assert green.page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    blue.page.close()
    eventually(lambda: sum(path.name == "me.png" for path in stored(audience)) == 1)
    green.page.close()
    eventually(lambda: not stored(audience))


def test_the_audience_sees_words_as_text_and_only_what_is_served(audience, visit, tmp_path):
    visitor = visit(audience)
    page = visitor.page
    expect(page.locator("h1")).to_have_text("<b>Ada</b>")
    expect(page.locator(".variants span")).to_have_text(MARKUP)
    expect(page.locator("#prompt input")).to_have_attribute("placeholder", MARKUP)
    assert (page.locator(".card").count(), page.get_by_role("tab", name="Create").count()) == (1, 0)
    visitor.ask("black-full-frame-glasses <marquee>")
    expect(page.locator("#hint")).to_contain_text("The prompt names no effect that is here. Try: rude-torch.")

    large = {"name": f"{MARKUP}.png", "mimeType": "image/png", "buffer": bytes(1_000_001)}
    page.set_input_files("#footage input", large)
    expect(page.locator("#footage .problem")).to_have_text(f"{MARKUP}.png is over the limit of 1 MB.")
    page.set_input_files("#footage input", save_clip(tmp_path / "long.mp4", 3, rate=1))
    expect(page.locator("#footage .problem")).to_have_text("long.mp4 lasts 3.0 s; the limit is 1 s.")
    assert page.evaluate("window.broken") is None

    visitor.press("Rude torch")
    visitor.upload(save_photo(tmp_path / "wall.png", np.full((64, 64, 3), 128, np.uint8)))
    visitor.press("Render")
    expect(page.locator("#status .problem")).to_have_text("No face was found in wall.png.")

    # Another website, open in the same browser, can neither send a file nor show the studio in a frame.
    class Elsewhere(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"<!doctype html><iframe src='{audience.url}'></iframe>".encode())

    with HTTPServer(("127.0.0.1", 0), Elsewhere) as elsewhere:
        threading.Thread(target=elsewhere.serve_forever, daemon=True).start()
        other = visitor.context.new_page()
        other.goto(f"http://127.0.0.1:{elsewhere.server_port}")
        cameras = audience.studio.visits.cameras
        send = "url => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include'}).catch(() => {})"
        other.evaluate(send, f"{audience.url}/studio/visits/other/camera")
        assert audience.studio.visits.cameras == cameras
        assert other.frames[1].locator("gradio-app").count() == 0
        other.close()
        elsewhere.shutdown()


def test_the_camera_is_edited_live(owner, visit):
    visitor = visit(owner)
    visitor.press("Camera", "tab")
    visitor.press("Start the camera")
    canvas = visitor.page.locator("#camera canvas[data-frames]")

    def blue_pixels():
        encoded = canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2]
        pixels = np.asarray(Image.open(BytesIO(base64.b64decode(encoded))), int)
        return (pixels[..., 2] - pixels[..., 0] > 110).sum()

    plain = blue_pixels()
    visitor.ask("blue fire")
    eventually(lambda: blue_pixels() > plain + 300)
    visitor.press("Take a photo")
    expect(visitor.page.locator("#footage strong")).to_contain_text("camera.jpg")
    expect(visitor.page.locator("#viewer img.before")).to_be_visible()
    eventually(lambda: owner.studio.visits.cameras == 0)


def test_a_creator_places_trains_tries_and_downloads(owner, visit, tmp_path, monkeypatch):
    visitor, children, start = visit(owner), [], subprocess.Popen
    page, projects = visitor.page, owner.studio.options.projects
    visitor.press("Create", "tab")
    expect(page.locator("#place .board")).to_be_visible()
    expect(page.locator("#before")).to_be_hidden()
    page.get_by_label("Before and after photos").check()
    expect(page.locator("#place")).to_be_hidden()
    page.set_input_files("#before input", [save_photo(tmp_path / f"{name}.png") for name in "ab"])
    expect(page.locator("#before strong")).to_have_text("2 before photos")
    visitor.press("Train")
    expect(page.locator("#training")).to_contain_text("Add at least 3 before photos")

    page.get_by_label("A sticker").check()
    Image.new("RGBA", (32, 32), (0, 255, 0, 255)).save(tmp_path / "patch.png")
    page.set_input_files("#sticker input", tmp_path / "patch.png")
    expect(page.locator("#sticker strong")).to_have_text("patch.png")
    page.get_by_label("number input for Width").fill("0.3")
    board = page.locator("#place .board")
    side = board.bounding_box()["width"]
    board.click(position={"x": 0.5 * side, "y": 0.68 * side})
    page.fill("#name input", "Green Nose")
    page.get_by_label("Examples").fill("8")
    with monkeypatch.context() as watching:
        watching.setattr(subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)) or children[-1])
        visitor.press("Train")
        expect(page.locator("#training")).to_contain_text("Starting - 0")
        eventually(lambda: children)
    visitor.press("Stop training")
    expect(page.locator("#training")).to_contain_text("Stopped.")
    eventually(lambda: children[0].poll() is not None)
    assert children[0].returncode != 0
    [sticker] = read_pack(projects / "dmf-effect-green-nose" / "assets").sticker
    assert (sticker.at, sticker.width) == ("nose-tip", 0.3)

    page.get_by_label("Minutes of training").fill("0.01")
    visitor.press("Train")
    expect(page.locator("#training .problem")).to_contain_text("failed to learn")
    expect(page.locator("#training a")).to_have_count(0, timeout=1)

    project = projects / "dmf-effect-green-nose"
    art, adapters = (project / "assets" / "sticker.png").read_bytes(), load_effect(project).manifest.adapters
    Image.new("RGBA", (32, 32), (0, 200, 0, 255)).save(tmp_path / "other.png")
    page.set_input_files("#sticker input", tmp_path / "other.png")
    expect(page.locator("#sticker strong")).to_have_text("other.png")
    for answer in ("Keep it", "Replace green-nose"):
        visitor.press("Train")
        expect(page.locator("#training")).to_contain_text("Replace its art, adapter and wheel?")
        assert (project / "assets" / "sticker.png").read_bytes() == art
        assert load_effect(project).manifest.adapters == adapters
        monkeypatch.setattr(release, "check_learning", lambda *_: None)  # a moment's training learns nothing
        visitor.press(answer)
        expect(page.get_by_role("button", name="Keep it")).to_be_hidden()
    page.wait_for_selector("#training a")
    assert (project / "assets" / "sticker.png").read_bytes() != art
    assert load_effect(project / ".training" / "history" / "1").manifest.adapters == adapters
    with zipfile.ZipFile(visitor.download("Download the wheel", tmp_path)) as wheel:
        assert "dmf_effect_green_nose/compact.safetensors" in wheel.namelist()
    visitor.press("Try it")
    expect(page.locator(".card.on span")).to_have_text("Green nose")
    expect(page.locator("#viewer img.before")).to_be_visible()


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("prores.mov", "prores_ks", "yuva444p10le"),
        ("ffv1.mkv", "ffv1", "bgra"),
        ("vp9.webm", "libvpx-vp9", "yuva420p"),
    ],
)
def test_an_editing_format_comes_back_playable_and_hides_what_its_alpha_hid(
    owner, visit, tmp_path, name, codec, pix_fmt
):
    visitor = visit(owner)
    visitor.upload(save_clip(tmp_path / name, 3, cut_out(), codec=codec, pix_fmt=pix_fmt))
    visitor.wait_for_preview(lambda shown: changed(shown[:, 32:], photo()[:, 32:], 60).sum() > 100)
    shown = [visitor.picture(f"#viewer img.{side}") for side in ("before", "after")]
    visitor.press("Render")
    result = visitor.download("Download", tmp_path)
    for side in ("before", "after"):
        visitor.page.wait_for_function(f"document.querySelector('#viewer video.{side}')?.readyState >= 2")
    shown.append(np.asarray(Image.open(BytesIO(visitor.page.locator("#viewer").screenshot())).convert("RGB")))
    assert not any(map(shows_secret, [*shown, *frames_of(result)]))
    with av.open(result) as container:
        picture = container.streams.video[0].codec_context
        assert (result.suffix, picture.name, picture.pix_fmt) == (".mp4", "h264", "yuv420p")


@pytest.mark.parametrize("name", ["me.png", "me.tiff"])
def test_a_photo_shows_nothing_that_its_alpha_hides(owner, visit, tmp_path, name):
    visitor = visit(owner)
    visitor.upload(save_photo(tmp_path / name, cut_out()))
    visitor.wait_for_preview(lambda shown: changed(shown[:, 32:], photo()[:, 32:], 60).sum() > 100)
    shown = [visitor.picture(f"#viewer img.{side}") for side in ("before", "after")]
    visitor.press("Render")
    result = Image.open(visitor.download("Download", tmp_path)).convert("RGBA")
    shown.append(np.asarray(Image.alpha_composite(Image.new("RGBA", result.size, "white"), result))[..., :3])
    assert not any(map(shows_secret, shown))


def test_words_that_were_not_understood_are_named_under_the_preview(owner, visit, tmp_path):
    visitor = visit(owner)
    page = visitor.page
    visitor.upload(save_photo(tmp_path / "me.png"))
    visitor.ask("blue fire and a unicorn horn")
    note = page.locator("#notes").get_by_text("not understood in the prompt, and left out: unicorn horn")
    expect(note).to_be_in_viewport()
    viewer, place = page.locator("#viewer").bounding_box(), note.bounding_box()
    assert place["y"] >= viewer["y"] + viewer["height"] and place["x"] < viewer["x"] + viewer["width"]
    visitor.press("Burning fire")
    expect(note).to_have_count(0)
