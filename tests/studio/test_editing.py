"""The Edit tab, in Chromium."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from samples import changed, photo
from studio.browsing import (
    MARKUP,
    PHONE,
    Gate,
    eventually,
    frames_of,
    looks_like,
    save_clip,
    save_photo,
    stored,
)

from dmf_core import Editor, Settings

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect


def test_a_video_is_previewed_rendered_compared_and_downloaded(owner, visit, tmp_path):
    visitor = visit(owner.url)
    page, clip = visitor.page, save_clip(tmp_path / "clip.mkv", sound=["aac"])
    first = frames_of(clip)[0]
    visitor.upload(clip)
    visitor.press("Burning fire")
    visitor.press("Burning fire: green")
    green = Editor("burning-fire", "green").apply_image(first)
    assert looks_like(green)(visitor.preview()) and not looks_like(green)(first)

    visitor.enter("Strength", 7)
    expect(page.get_by_label("Strength", exact=True)).to_have_value("1")
    visitor.enter("Strength", 0.2)
    assert not looks_like(green)(visitor.preview())
    visitor.press("Reset Strength")
    assert looks_like(green)(visitor.preview())

    visitor.enter("Strength", 0.6)
    prompt = "a person with blue fire and black full-frame glasses and a unicorn horn"
    page.fill("#words", prompt)  # without Enter
    visitor.press("Render")
    result = visitor.download("Download", tmp_path)
    expect(page.locator(".card.on")).to_have_count(2)
    visitor.sees("#notes", "not understood in the prompt, and left out: unicorn horn")
    visitor.sees("#download", "Edited 6 of 6 frames; sound copied")
    editor = Editor(prompt=prompt, settings=Settings(strength=0.6))
    assert np.array_equal(frames_of(result), frames_of(editor.apply_file(clip, tmp_path / "api.mp4").output))

    eventually(lambda: page.locator("#viewer video.before").evaluate("video => video.readyState >= 2"))
    visitor.press("Pause")
    shots = []
    for split in ("100", "0"):
        page.get_by_label("Before and after", exact=True).fill(split)
        shots.append(
            np.asarray(Image.open(BytesIO(page.locator("#viewer .frame").screenshot())).convert("RGB"))
        )
    assert changed(*(shot[:, 40:-40] for shot in shots), 40).mean() > 0.02

    page.fill("#words", "green fire")
    expect(page.get_by_role("link")).to_have_text("Download the earlier result")
    visitor.press("Green bow")
    visitor.sees("#download", "not what the preview shows")
    expect(page.locator("#notes p")).to_have_count(0)
    page.get_by_label("Codec").select_option("HEVC")
    page.get_by_label("The effect alone").check()
    visitor.press("Render")
    assert visitor.download("Download", tmp_path).name == "clip-green-bow-overlay.mov"


def test_an_effect_is_coloured_dragged_and_timed_with_the_picture_in_view(owner, visit, tmp_path):
    visitor = visit(owner.url, **PHONE)
    page, clip = visitor.page, save_clip(tmp_path / "clip.mp4", 12)
    first = frames_of(clip)[0]
    visitor.upload(clip)
    visitor.press("Black full frame glasses")
    visitor.enter("Black full frame glasses: any colour", "#00ff00")

    def paint():
        """Its middle and its width, in the page's pixels."""
        shown = visitor.preview().astype(int)
        rows, columns = np.nonzero(shown[..., 1] - shown[..., 0] > 50)
        zoom = page.locator("#viewer .frame").bounding_box()["width"] / shown.shape[1]
        return zoom * np.array([np.median(columns), np.median(rows), np.ptp(columns)])

    before = paint()
    visitor.drag(".mover", 20, -30)
    assert np.abs(paint() - before - (20, -30, 0)).max() < 8
    visitor.drag(".sizer", 10, 10)
    assert paint()[2] > 1.2 * before[2]

    page.get_by_text("Adjust black full frame glasses").click()
    visitor.enter("From second", 0.2)
    assert looks_like(first)(visitor.preview())
    visitor.enter("Preview at second", 0.3)
    assert not looks_like(first)(visitor.preview())
    for size in (PHONE["viewport"], {"width": 1366, "height": 650}):
        page.set_viewport_size(size)
        page.get_by_role("button", name="New seed").evaluate(
            "button => button.scrollIntoView({block: 'center'})"
        )
        expect(page.locator("#viewer .frame")).to_be_in_viewport(ratio=0.99)
        expect(page.get_by_role("button", name="Render")).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_faces_are_chosen_and_renders_queue_and_are_cancelled(owner, visit, tmp_path, monkeypatch):
    visitor = visit(owner.url)
    page, couple = visitor.page, np.hstack([photo(), photo()[:, ::-1]])
    visitor.upload(save_clip(tmp_path / "couple.mp4", 4, couple))
    visitor.press("Burning fire")
    page.get_by_role("radio", name="Choose").check()
    expect(page.get_by_label("Face 1")).to_have_attribute("aria-pressed", "false")
    visitor.press("Face 2")

    def edited(picture):
        return [side.sum() > 300 for side in np.hsplit(changed(picture, couple, 60), 2)]

    assert edited(visitor.preview()) == [False, True]
    visitor.press("Render")
    assert edited(frames_of(visitor.download("Download", tmp_path))[-1]) == [False, True]

    page.get_by_role("radio", name="Each their own").check()
    for number, colour in ((1, "blue"), (2, "green")):
        visitor.press(f"Face {number}")
        visitor.press("Burning fire")
        visitor.press(f"Burning fire: {colour}")
    each = Editor(["burning-fire@1:colour=blue", "burning-fire@2:colour=green"])
    assert looks_like(each.apply_image(frames_of(tmp_path / "couple.mp4")[0]))(visitor.preview())

    Gate(monkeypatch)
    page.get_by_role("button", name="Render").dblclick()
    visitor.sees("#download", "Rendering, 25%")
    second = visit(owner.url)
    second.press("Try a sample clip")
    second.press("Render")
    second.sees("#download", "Waiting for a turn")
    for one in (second, visitor):
        one.press("Cancel")
        one.sees("#download", "Cancelled.")
        expect(one.page.get_by_role("button", name="Render")).to_be_focused()
    assert edited(frames_of(visitor.download("Download the earlier result", tmp_path))[-1]) == [False, True]


def test_a_render_survives_a_dropped_connection_and_a_reload_and_goes_in_time(
    audience, visit, tmp_path, monkeypatch
):
    visitor, gate = visit(audience.url), Gate(monkeypatch)
    page, clip = visitor.page, save_clip(tmp_path / "clip.mp4")
    visitor.upload(clip)
    visitor.press("Render")
    visitor.sees("#download", "Rendering, 25%")
    page.reload()
    visitor.sees("#download", "Rendering, 25%")
    visitor.context.set_offline(True)
    visitor.press("Rude torch: blue")
    visitor.sees("#notice", "does not answer")
    gate.is_open = True
    eventually(lambda: any(path.name == "clip-rude-torch.mp4" for path in stored(audience)))
    audience.visits.end_expired()
    visitor.context.set_offline(False)
    expect(page.locator("#notice")).to_be_hidden()
    assert looks_like(Editor("burning-fire", "blue").apply_image(frames_of(clip)[0]))(visitor.preview())
    assert len(frames_of(visitor.download("Download the earlier result", tmp_path))) == 6

    own = audience.visits.find(visitor.context.cookies()[0]["value"])
    page.close()

    def is_deleted_in_time():
        own.last_seen -= audience.studio.limits.away_seconds
        audience.visits.end_expired()
        return not any(path.name.startswith("clip") for path in stored(audience))

    eventually(is_deleted_in_time)


def test_the_audience_sees_words_as_text_and_only_what_is_served(audience, visit, tmp_path):
    visitor = visit(audience.url)
    page = visitor.page
    expect(page.locator("h1")).to_have_text("<b>Ada</b>")
    expect(page.locator(".pick p")).to_have_text(MARKUP)
    expect(page.locator("#words")).to_have_attribute("placeholder", MARKUP)
    assert (page.locator(".card").count(), page.get_by_role("tab", name="Create").count()) == (1, 0)
    visitor.ask("black-full-frame-glasses <marquee>")
    visitor.sees("#notes", "The prompt names no effect that is here. Try: rude-torch.")

    large = {"name": f"{MARKUP}.png", "mimeType": "image/png", "buffer": bytes(1_000_001)}
    page.set_input_files("#footage input", large)
    expect(page.locator("#footage .problem")).to_have_text(f"{MARKUP}.png is over the limit of 1 MB.")
    page.set_input_files("#footage input", save_clip(tmp_path / "long.mp4", 3, rate=1))
    expect(page.locator("#footage .problem")).to_have_text("long.mp4 lasts 3.0 s; the limit is 1 s.")
    assert page.evaluate("window.broken") is None
    visitor.press("Rude torch")
    visitor.upload(save_photo(tmp_path / "me.png"))
    expect(page.locator(".problem:visible")).to_have_count(0)

    # Another website, open in the same browser, can neither send a request nor show the studio in a frame.
    class Elsewhere(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"<!doctype html><iframe src='{audience.url}'></iframe>".encode())

    with HTTPServer(("127.0.0.1", 0), Elsewhere) as elsewhere:
        threading.Thread(target=elsewhere.serve_forever, daemon=True).start()
        other, own = visitor.context.new_page(), audience.visits.find(visitor.context.cookies()[0]["value"])
        other.goto(f"http://127.0.0.1:{elsewhere.server_port}")
        send = "url => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include'}).catch(() => {})"
        other.evaluate(send, f"{audience.url}/studio/visits/{own.id}/camera")
        assert not own.editing.live.active and other.frames[1].locator("#page").count() == 0
        other.close()
        elsewhere.shutdown()


def test_the_camera_is_edited_live_and_no_capture_is_lost(owner, visit):
    visitor = visit(owner.url)
    page = visitor.page
    visitor.press("Camera", "tab")
    visitor.press("Start the camera")
    canvas = page.locator("#camera canvas[data-frames]")

    def blue_pixels():
        encoded = canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2]
        pixels = np.asarray(Image.open(BytesIO(base64.b64decode(encoded))), int)
        return (pixels[..., 2] - pixels[..., 0] > 110).sum()

    plain = blue_pixels()
    page.get_by_role("radio", name="Choose").check()
    visitor.ask("blue fire")
    eventually(lambda: blue_pixels() > plain + 300)

    page.get_by_role("button", name="Record").dblclick()
    visitor.sees("#camera button", "Finish recording")
    expect(page.get_by_role("button", name="Take a photo")).to_be_disabled()
    frames = int(canvas.get_attribute("data-frames"))
    eventually(lambda: int(canvas.get_attribute("data-frames")) > frames + 8)
    page.route("**/uploads/**", lambda route: route.fulfill(status=503, body="No room."), times=1)
    visitor.press("Stop")
    visitor.sees("#camera .problem", "No room.")
    visitor.press("Send it again")
    visitor.sees("#footage strong", "camera.webm")

    visitor.press("Camera", "tab")
    visitor.press("Start the camera")
    visitor.press("Take a photo")
    visitor.sees("#footage strong", "camera.jpg")
    eventually(lambda: owner.visits.cameras == 0)
