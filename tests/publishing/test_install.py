import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from effects.toys import TOY_PLUGIN, Site
from msgspec.structs import replace

from dmf_core import DmfError
from dmf_core.effects.effect import file_sha256
from dmf_plugins.publishing import install, registry
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.publishing.registry import PublishedAdapter, Source
from dmf_plugins.publishing.registry_writing import entries_as_toml

ROOT = Path(__file__).parents[2]
MAKERS = {
    "pip": [sys.executable, "-m", "venv", "--without-pip"],
    "uv": [
        sys.executable,
        "-m",
        "uv",
        "venv",
        "--quiet",
        "--offline",
        "--no-project",
        "--python",
        sys.executable,
    ],
}


def publish(web, *entries):
    (web.folder / "registry.toml").write_text("format = 1\n" + entries_as_toml(entries))
    return f"{web.url}/registry.toml"


def url_entry(web, project):
    wheel = project.pack(web.folder)
    return project.entry(Source(url=f"{web.url}/{wheel.name}", sha256=file_sha256(wheel)))


def new_environment(maker, folder):
    """A real environment that borrows this one's libraries. Gives its site-packages and a way to run dmf."""
    subprocess.run([*MAKERS[maker], folder], check=True)
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    packages = Site(Path(paths["purelib"]))
    (packages.folder / "borrowed.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}\n")
    packages.add_plugin("toy_backbone", TOY_PLUGIN)

    def run(*arguments):
        command = [Path(paths["scripts"], "python"), "-c", "from dmf_core.cli import main; main()", "effects"]
        result = subprocess.run([*command, *arguments], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return packages.folder, run


@pytest.mark.parametrize("maker", MAKERS)
def test_install_upgrade_and_uninstall(maker, make_project, web, tmp_path, monkeypatch):
    packages, run = new_environment(maker, tmp_path / "env")
    before = set(packages.iterdir())
    weights = packages / "dmf_effect_toy_ears" / "toy.safetensors"

    first = Distribution(make_project(parent=tmp_path / "first", weights=b"toy 1"))
    run("install", "toy-ears", "--registry", publish(web, url_entry(web, first)))
    assert weights.read_bytes() == b"toy 1"

    second = Distribution(make_project(parent=tmp_path / "second", version="0.2.0", weights=b"toy 2"))
    second.pack(web.folder / "simple" / "dmf-effect-toy-ears")
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_INDEX_URL", f"{web.url}/simple")
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    run("install", "toy-ears", "--registry", publish(web, second.entry(Source(index="dmf-effect-toy-ears"))))
    listed = [
        (e["version"], e["problem"]) for e in json.loads(run("list", "--json")) if e["name"] == "toy-ears"
    ]
    assert (listed, weights.read_bytes()) == ([("0.2.0", None)], b"toy 2")
    assert not any("dmf-core" in path for path in web.requests)

    assert run("uninstall", "toy-ears") == "Removed toy-ears.\n"
    assert set(packages.iterdir()) - {packages / "__pycache__"} == before


@pytest.fixture
def installed(site, monkeypatch):
    """Installs into the test's own site rather than this environment, and lists the wheels that got there."""
    wheels = []

    def unpack(wheel):
        wheels.append(wheel.name)
        shutil.unpack_archive(wheel, site.folder, "zip")

    monkeypatch.setattr(install, "install_wheel", unpack)
    return wheels


def test_a_path_source_is_built_from_its_folder(dmf, installed, make_project, tmp_path):
    make_project(parent=tmp_path / "effects")
    dmf("effects", "index")
    assert (
        dmf("effects", "install", "Toy Ears", "--registry", "registry.toml")[1]
        == "Installed toy-ears 0.1.0.\n"
    )


def test_bundled_paths_lead_into_the_checkout_that_dmf_came_from(
    dmf, site, installed, make_project, tmp_path, monkeypatch
):
    make_project(parent=tmp_path / "effects")
    dmf("effects", "index")
    shutil.copy(tmp_path / "registry.toml", site.folder)
    monkeypatch.setattr(registry, "__file__", str(site.folder / "registry.py"))
    site.add_distribution("dmf-core", "none", {})
    status, _, err = dmf("effects", "install", "toy-ears")
    assert (status, installed) == (1, []) and "not published as a wheel" in err

    origin = {"url": tmp_path.as_uri(), "dir_info": {}}
    (site.folder / "dmf_core-1.0.dist-info" / "direct_url.json").write_text(json.dumps(origin))
    assert dmf("effects", "install", "toy-ears")[1] == "Installed toy-ears 0.1.0.\n"


def test_a_wheel_file_or_a_wheel_beside_a_web_registry_installs(installed, make_project, web):
    project = Distribution(make_project())
    wheel = project.pack(web.folder)
    install.install_effect(wheel)
    install.install_effect("toy-ears", publish(web, project.entry(Source(path=wheel.name))))
    assert installed == [wheel.name] * 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda entry: replace(entry, source=replace(entry.source, sha256="0" * 64)), "SHA-256"),
        (lambda entry: replace(entry, adapters={"toy": PublishedAdapter("toy-1", "0" * 64)}), "hashes"),
        (lambda entry: replace(entry, version="9"), "the registry lists toy-ears 9"),
        (lambda entry: replace(entry, name="toy-hat"), "the registry lists toy-hat"),
        (
            lambda entry: replace(entry, source=replace(entry.source, url=entry.source.url + ".zip")),
            "name of a wheel",
        ),
        (lambda entry: replace(entry, source=Source(path="effects/toy-ears")), "not published as a wheel"),
    ],
)
def test_a_wheel_that_the_registry_does_not_vouch_for_is_not_installed(
    installed, make_project, web, change, reason
):
    entry = change(url_entry(web, Distribution(make_project())))
    with pytest.raises(DmfError, match=reason):
        install.install_effect(entry.name, publish(web, entry))
    assert installed == []


def test_a_name_outside_the_registry_fetches_nothing(installed, make_project, web):
    address = publish(web, url_entry(web, Distribution(make_project())))
    with pytest.raises(DmfError, match=r"no effect named 'toy-eras'\. Did you mean toy-ears"):
        install.install_effect("toy-eras", address)
    assert (installed, web.requests) == ([], ["/registry.toml"])


def test_uninstall_removes_only_an_effects_own_distribution(dmf, site):
    site.add_effect("toy-ears", distribution="big-library")
    assert "comes from big-library" in dmf("effects", "uninstall", "toy-ears")[2]
    assert "pip is not installed" in dmf("effects", "uninstall", "pip")[2]
