import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from effects.toys import dmf, site, write_package

from dmf_plugins.publishing.scaffold import create_project

__all__ = ["dmf", "site"]


@pytest.fixture(autouse=True)
def publishing(site, monkeypatch):
    """Adds our commands, and keeps pip from every index but one that a test starts."""
    site.add_distribution("publishing", "dmf.plugins", {"publishing": "dmf_plugins.publishing"})
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def make_project(tmp_path):
    """Makes a scaffold and fills it in as training would."""

    def make(name="toy-ears", parent=tmp_path, version="0.1.0", **keys):
        project = create_project(name, parent, author="Ada")
        write_package(project / project.name.replace("-", "_"), name, **keys)
        pyproject = project / "pyproject.toml"
        pyproject.write_text(pyproject.read_text().replace('version = "0.1.0"', f'version = "{version}"'))
        return project

    return make


@pytest.fixture
def web(tmp_path):
    """Serves a folder on loopback."""
    folder, requests = tmp_path / "www", []
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{server.server_port}", requests=requests)
        server.shutdown()
