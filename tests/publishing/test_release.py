import codecs
from zipfile import ZipFile

import pytest

from dmf_core import DmfError
from dmf_core.effects.effect import file_sha256
from dmf_core.files import parse_toml
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.publishing.registry import RegistryFile
from dmf_plugins.publishing.release import build_project

PACKAGE = "dmf_effect_toy_ears"


def test_build_makes_a_wheel_without_art_and_prints_its_entry(dmf, make_project):
    project = make_project()
    (project / PACKAGE / ".DS_Store").write_text("litter")
    status, out, _ = dmf("effects", "build", project, "--url", "https://example.org/wheels/")
    (wheel,) = (project / "dist").iterdir()
    (entry,) = parse_toml(f"format = 1\n{out}".encode(), RegistryFile, "stdout").effects
    assert (status, entry.name, entry.version, entry.author) == (0, "toy-ears", "0.1.0", "Ada")
    assert (entry.source.url, entry.source.sha256) == (
        f"https://example.org/wheels/{wheel.name}",
        file_sha256(wheel),
    )
    assert entry.adapters["toy"].sha256 == file_sha256(project / PACKAGE / "toy.safetensors")
    with ZipFile(wheel) as archive:
        data = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert data == {
        f"{PACKAGE}/{name}" for name in ("__init__.py", "effect.toml", "toy.safetensors", "preview.jpg")
    }


def test_packing_runs_no_build_hook_and_takes_a_bom(make_project, tmp_path):
    project = make_project()
    clean = file_sha256(Distribution(project).pack(tmp_path / "clean"))
    (project / "hatch_build.py").write_text("raise SystemExit('ran')")
    (project / "hatch.toml").write_text("[build.hooks.custom]\n")
    pyproject = project / "pyproject.toml"
    text = pyproject.read_text() + "[tool.hatch.build.hooks.custom]\n"
    pyproject.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    assert file_sha256(Distribution(project).pack(tmp_path / "hooked")) == clean


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        (f"{PACKAGE}/effect.toml", "summary", "sumary", "effect.toml.*`sumary`"),
        (f"{PACKAGE}/effect.toml", "toy-1", "toy-0", "another release"),
        (f"{PACKAGE}/__init__.py", "", "import os", "holds no code"),
        (f"{PACKAGE}/art.png", "", "art", "art.png can't go in the wheel"),
        ("pyproject.toml", '"dmf-effect-toy-ears"', '"toy-ears"', "`project.name`"),
        ("pyproject.toml", 'version = "0.1.0"', 'version = "one"', "Invalid version"),
        ("pyproject.toml", '"MIT"', '"CC0-1.0"', "`project.license`"),
        ("pyproject.toml", '"dmf-core>=', '"numpy>=', "depends on numpy"),
        ("pyproject.toml", '"dmf-core>=', '"dmf-core>=99.', "needs dmf-core>=99"),
        ("pyproject.toml", '"dmf.effects"', '"dmf.effect"', "only entry point"),
        ("pyproject.toml", '"README.md"', '"../secret.md"', "project.readme"),
        ("pyproject.toml", '"README.md"', '"GONE.md"', "GONE.md"),
        ("pyproject.toml", '"LICENSE"', '"../*"', "project.license-files"),
    ],
)
def test_build_names_the_fault_and_leaves_no_wheel(make_project, file, old, new, reason):
    project = make_project()
    path = project / file
    path.write_text(path.read_text().replace(old, new) if old else new)
    with pytest.raises(DmfError, match=reason):
        build_project(project)
    assert not (project / "dist").exists()


@pytest.mark.parametrize("name", ["README.md", "LICENSE", f"{PACKAGE}/__init__.py"])
def test_a_link_cannot_pull_another_file_into_the_wheel(make_project, tmp_path, name):
    path = make_project() / name
    path.symlink_to(path.rename(tmp_path / "secret"))
    with pytest.raises(DmfError, match="leads out of"):
        build_project(tmp_path / "dmf-effect-toy-ears")


def test_check_loads_the_adapter_into_its_backbone(dmf, make_project):
    outcome = dmf("effects", "check", make_project(weights=b"another model's keys"))
    assert outcome == (1, "", "dmf: The keys of toy-ears don't match.\n")
