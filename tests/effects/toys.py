"""Small effects and plugins in real `.dist-info` folders, apart from whatever else is installed."""

import hashlib
import sys
from importlib import invalidate_caches
from importlib.metadata import distributions

import pytest
import tomlkit
from hypothesis import HealthCheck, settings

from dmf_core import plugins
from dmf_core.cli import main
from dmf_core.effects import installed

WEIGHTS = b"toy weights"
TOY_PLUGIN = """
from dmf_core.errors import DmfError
from dmf_core.hooks import hookimpl

class Toy:
    bases = ("toy-1",)

    def __init__(self, device):
        self.device = device

    def load(self, effect, variant=None):
        if not effect.adapter_file("toy", "toy-1").read_bytes().startswith(b"toy"):
            raise DmfError(f"The keys of {effect.name} don't match.")

@hookimpl
def dmf_backbones():
    return {"toy": Toy}
"""

fuzz = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def write_package(folder, name, weights=WEIGHTS, base="toy-1", **keys):
    """An effect's package; untrained if `weights` is None."""
    folder.mkdir(parents=True, exist_ok=True)
    words = name.replace("-", " ")
    manifest = {
        "format": 1,
        "name": name,
        "summary": words.capitalize(),
        "license": "MIT",
        "token": f"<{name}>",
        "prompts": [f"a person with the {words} effect"],
    }
    if weights is not None:
        (folder / "toy.safetensors").write_bytes(weights)
        (folder / "preview.jpg").write_bytes(b"a picture")
        digest = hashlib.sha256(weights).hexdigest()
        manifest["adapters"] = {"toy": {"file": "toy.safetensors", "sha256": digest, "base": base}}
    (folder / "effect.toml").write_text(tomlkit.dumps(manifest | keys), encoding="utf-8")
    (folder / "__init__.py").touch()
    return folder


class Site:
    """A folder like `site-packages`."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def add_distribution(self, name, group, entries, version="1.0"):
        info = self.folder / f"{name.replace('-', '_')}-{version}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        lines = [f"[{group}]", *(f"{key} = {value}" for key, value in entries.items())]
        (info / "entry_points.txt").write_text("\n".join(lines))
        invalidate_caches()
        plugins.plugin_manager.cache_clear()

    def add_plugin(self, name, source):
        (self.folder / f"{name}.py").write_text(source)
        sys.modules.pop(name, None)
        self.add_distribution(name, "dmf.plugins", {name: name})

    def add_effect(self, name, distribution=None, **keys):
        distribution = distribution or f"dmf-effect-{name}"
        package = write_package(self.folder / distribution.replace("-", "_"), name, **keys)
        self.add_distribution(distribution, "dmf.effects", {name: package.name})
        return package

    def entry_points(self, group):
        found = sorted(distributions(path=[str(self.folder)]), key=lambda dist: dist.name)
        return [entry for dist in found for entry in dist.entry_points.select(group=group)]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The only place where dmf finds plugins and effects. It starts with discovery and a toy backbone."""
    site = Site(tmp_path / "site")
    monkeypatch.syspath_prepend(site.folder)
    monkeypatch.setattr(plugins, "entry_points", site.entry_points)
    monkeypatch.setattr(installed, "entry_points", site.entry_points)
    monkeypatch.chdir(tmp_path)
    names = ("listing", "prompts", "apply", "controls", "camera", "seating")
    built_in = {name: f"dmf_plugins.{name}" for name in names}
    site.add_distribution("discovery", "dmf.plugins", {"installed": installed.__name__, **built_in})
    site.add_plugin("toy_backbone", TOY_PLUGIN)
    yield site
    plugins.plugin_manager.cache_clear()


@pytest.fixture
def dmf(site, capsys):
    """Runs the command in this process, and gives its exit status, stdout and stderr."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
