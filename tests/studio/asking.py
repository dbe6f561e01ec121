"""A visitor without a browser, who sends what the page would."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from studio.browsing import PATIENCE, eventually

httpx = pytest.importorskip("httpx", reason="needs httpx")


class Client(httpx.Client):
    def __init__(self, running):
        super().__init__(base_url=running.url, timeout=PATIENCE, trust_env=False)
        self.address = f"/studio/visits/{self.state().get('visit')}"

    def __enter__(self):
        return self

    def state(self):
        reply = self.get("/studio/state")
        return reply.json() if reply.is_success else {}

    def act(self, action, tab="edit", **body):
        return self.post(f"{self.address}/{tab}/{action}", json=body)

    def upload(self, content, name="me.png", kind="footage", tab="edit"):
        content, name = (content.read_bytes(), content.name) if hasattr(content, "name") else (content, name)
        return self.put(f"{self.address}/{tab}/uploads/{kind}", params={"name": name}, content=content)

    def finished(self, product, tab="edit"):
        eventually(lambda: not self.state()[tab][product]["busy"])
        return self.state()[tab][product]

    def picture(self, address):
        return np.asarray(Image.open(BytesIO(self.get(address).content)).convert("RGB"))

    def preview(self, side="after"):
        return self.picture(self.finished("preview")["made"][side])

    def render(self, folder):
        self.act("render").raise_for_status()
        link = self.finished("result")["made"]["link"]
        (path := folder / link.rpartition("/")[2]).write_bytes(self.get(link).content)
        return path
