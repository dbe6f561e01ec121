import shutil
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest
from media.clips import make_video
from samples import photo
from studio.browsing import PATIENCE, Visitor, rude_effect

from dmf_plugins.studio.options import StudioOptions


@contextmanager
def _serve(options):
    pytest.importorskip("uvicorn", reason='needs the extra "studio"')
    from dmf_plugins.studio import server

    with ExitStack() as stack:
        with patch.object(server, "_warm_up"):  # it would draw every effect, for each server
            running = stack.enter_context(server.open_studio(options))
        yield running


@pytest.fixture(scope="session")
def serve():
    return _serve


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    with _serve(StudioOptions(0, projects=tmp_path_factory.mktemp("projects"))) as running:
        yield running


@pytest.fixture(scope="module")
def audience(tmp_path_factory):
    effect = rude_effect(tmp_path_factory.mktemp("effect"))
    with _serve(StudioOptions(0, (effect,), title="<b>Ada</b>", max_megabytes=1, max_seconds=1)) as running:
        yield running


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    camera = tmp_path_factory.mktemp("camera") / "camera.y4m"
    make_video(camera, [photo()] * 2, rate=10, codec="rawvideo", matrix="ITU601")
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", "--disable-gpu"]
    playwright.expect.set_options(timeout=PATIENCE * 1000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=[*flags, f"--use-file-for-fake-video-capture={camera}"]
        )


@pytest.fixture
def visit(browser):
    """Opens pages. None of them may fail, or ask anything of another host."""
    visitors = []

    def open_page(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [stray for visitor in visitors for stray in visitor.strays] == []
