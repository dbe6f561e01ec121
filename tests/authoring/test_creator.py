"""The tutorial's commands, and the examples."""

import importlib.metadata
import shutil
import subprocess
import sys

import pytest
from PIL import Image
from samples import GLASSES, ROOT, changed, photo, run_dmf

from dmf_core import Editor, Settings
from dmf_core.effects.effect import file_sha256
from dmf_core.plugins import plugin_manager
from dmf_plugins.compact.names import BASE_FILE
from dmf_plugins.media.photo.reader import read_photo


def test_the_scaffold_previews_trains_applies_and_builds(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo()).save("me.png")
    base = file_sha256(BASE_FILE)
    for command in (
        "effects new cat-ears",
        "effects template",
        "effects preview dmf-effect-cat-ears",
        "effects train dmf-effect-cat-ears --steps 150 --views 40",
        "apply me.png --effect dmf-effect-cat-ears",
        "effects build dmf-effect-cat-ears",
    ):
        status, _, err = run_dmf(capfd, *command.split())
        assert status == 0, err
    ears = changed(photo(), read_photo(tmp_path / "me-cat-ears.png"), 30)
    assert ears[:110, :115].sum() > 300 and ears[:110, 140:].sum() > 300 and not ears[125:].any()
    project = tmp_path / "dmf-effect-cat-ears"
    assert {path.name for path in (project / ".training").iterdir()} == {
        "contact-sheet.jpg",
        "pack-preview.jpg",
    }
    assert "# These keys are yours" in (project / "dmf_effect_cat_ears" / "effect.toml").read_text()
    assert next((project / "dist").glob("*.whl")).stat().st_size < 5e6
    assert file_sha256(BASE_FILE) == base


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs an example with pip, into a folder that only this test can see."""

    def install(name):
        source, site = shutil.copytree(ROOT / "examples" / name, tmp_path / name), tmp_path / "site"
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--no-build-isolation",
            "--no-index",
        ]
        subprocess.run([*pip, "--target", site, source], check=True)
        monkeypatch.syspath_prepend(site)
        importlib.invalidate_caches()
        plugin_manager.cache_clear()

    yield install
    plugin_manager.cache_clear()


def test_the_example_effect_installs_and_draws(install):
    install("dmf-effect-whiskers")
    drawn = changed(photo(), Editor("whiskers").apply_image(photo()), 30)
    assert drawn[145:195].sum() > 150 and not drawn[:135].any()


def test_the_example_stabilizer_installs_and_holds_the_effect_still(install):
    install("dmf-stabilizer-hold")
    pictures = [photo((x, 0)) for x in (0, 2, 10)]

    def overlaps_with_the_first(*stabilizers):
        editor = Editor(GLASSES, settings=Settings(stabilizers=stabilizers))
        edited = editor.apply_frames((n / 30, picture) for n, picture in enumerate(pictures))
        first, *later = (changed(a, b, 50) for a, b in zip(pictures, edited, strict=True))
        return [(first & rims).sum() / (first | rims).sum() for rims in later]

    nudged, moved = overlaps_with_the_first("hold")
    assert nudged > 0.8 > overlaps_with_the_first()[0]
    assert moved < 0.5
