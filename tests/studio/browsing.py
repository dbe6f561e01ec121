"""A visitor in a browser, and the files that visitors bring."""

import os
import shutil
import time
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import av
import numpy as np
import tomlkit
from media.clips import make_video
from PIL import Image
from samples import FIRE, changed, photo

from dmf_core import Editor

PATIENCE = 240  # seconds; the machine may be busy
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
FETCH = "async address => [...new Uint8Array(await (await fetch(address)).arrayBuffer())]"
MARKUP = "<img src=x onerror=window.broken=1> ${window.broken=1} {{this}} `**bold**`"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def save_photo(path, pixels=None):
    Image.fromarray(photo() if pixels is None else pixels).save(path)
    return path


def save_clip(path, count=6, pixels=None, **options):
    make_video(path, [photo() if pixels is None else pixels] * count, **options)
    return path


def frames_of(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def stored(running):
    # Unlike rglob, os.walk passes over a folder that the server deletes meanwhile.
    return [Path(at, name) for at, _, names in os.walk(running.visits.folder) for name in names]


def looks_like(wanted):
    """But for the JPEG that carries it."""
    return lambda shown: shown.shape == wanted.shape and changed(shown, wanted, 50).sum() < 30


class Gate:
    """Holds each render a quarter of the way, until it is opened."""

    def __init__(self, monkeypatch):
        self.is_open, apply_file = False, Editor.apply_file

        def held(editor, source, output, options=None, progress=None):
            eventually(lambda: self.is_open or progress(1, 4))
            return apply_file(editor, source, output, options, progress)

        monkeypatch.setattr(Editor, "apply_file", held)


def rude_effect(folder):
    """The fire under another name, with markup for its words."""
    package = shutil.copytree(FIRE / "dmf_effect_burning_fire", folder / "package")
    manifest = tomlkit.parse((package / "effect.toml").read_text())
    manifest.update(name="rude-torch", summary=MARKUP, token="<rude-torch>", prompts=[MARKUP])
    (package / "effect.toml").write_text(tomlkit.dumps(manifest))
    return package


class Visitor:
    """A page with cookies of its own. Whatever it asks of another host is noted in `strays`, and not sent."""

    def __init__(self, browser, url, **options):
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE * 1000)
        self.strays = []
        self.context.route(lambda asked: urlsplit(asked).hostname != "127.0.0.1", self._refuse)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.strays.append(str(error)))
        # The page's own policy stops such a request before it is made, and says so on the console.
        self.page.on("console", lambda said: "Security Policy" in said.text and self.strays.append(said.text))
        self.page.goto(url)
        self.page.wait_for_selector("h1")

    def _refuse(self, route):
        self.strays.append(route.request.url)
        route.abort()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def enter(self, label, value):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(value))
        field.blur()

    def sees(self, selector, text):
        self.page.locator(selector).filter(has_text=text).first.wait_for()

    def upload(self, path):
        self.page.set_input_files("#footage input", path)
        self.sees("#footage strong", path.name)

    def ask(self, prompt):
        self.page.fill("#words", prompt)
        self.page.press("#words", "Enter")

    def drag(self, selector, right, down):
        box, mouse = self.page.locator(selector).bounding_box(), self.page.mouse
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + right, y + down, steps=3)
        mouse.up()

    def fetch(self, address):
        return bytes(self.page.evaluate(FETCH, address))

    def preview(self):
        """Once the page shows the picture for all that has been chosen."""
        shown = self.page.locator("#viewer [aria-busy=false] img.after")
        return np.asarray(Image.open(BytesIO(self.fetch(shown.get_attribute("src")))))

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.press(name, "link")
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path
