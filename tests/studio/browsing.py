"""A visitor in Chromium, and the files that visitors bring."""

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
from samples import FIRE, photo

PATIENCE = 240  # seconds; the machine may be busy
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
    return [Path(at, name) for at, _, names in os.walk(running.studio.visits.folder) for name in names]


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
        self.page.wait_for_selector(".card.on")

    def _refuse(self, route):
        self.strays.append(route.request.url)
        route.abort()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def upload(self, path):
        self.page.set_input_files("#footage input", path)
        self.page.wait_for_selector(f"#footage strong:has-text('{path.name}')")
        self.page.wait_for_selector("#viewer img.before")

    def ask(self, prompt):
        self.page.fill("#prompt input", prompt)
        self.page.press("#prompt input", "Enter")

    def picture(self, selector):
        reply = self.context.request.get(self.page.locator(selector).evaluate("picture => picture.src"))
        return np.asarray(Image.open(BytesIO(reply.body())).convert("RGB")) if reply.ok else None

    def wait_for_preview(self, wanted):
        eventually(lambda: (shown := self.picture("#viewer img.after")) is not None and wanted(shown))

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.press(name, "link")
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path
