import runpy
import tomllib

import pytest

from dmf_core import DmfError
from dmf_core.effects.effect import load_effect
from dmf_plugins.publishing.scaffold import create_project


def test_new_makes_an_untrained_project_with_starter_art(dmf, tmp_path):
    author = 'Zoë "$name" \\ O\'Neil'
    assert dmf("effects", "new", "Cat Ears", "--author", author)[0] == 0
    project = tmp_path / "dmf-effect-cat-ears"
    metadata = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert metadata["authors"] == [{"name": author}]
    assert (load_effect(project).name, load_effect(project).manifest.adapters) == ("cat-ears", {})
    assert (project / "assets" / "pack.toml").is_file()
    assert "${{ vars.DMF_CORE }}" in (project / ".github/workflows/publish.yml").read_text()
    status, _, err = dmf("effects", "check", project)
    assert status == 1 and f"dmf effects train {project}" in err


def test_the_scaffolds_own_test_passes_once_it_is_trained(make_project):
    project = make_project()
    own_test = runpy.run_path(str(project / "tests/test_effect.py"))["test_the_effect_is_ready_to_publish"]
    own_test()
    (project / "dmf_effect_toy_ears/toy.safetensors").unlink()
    with pytest.raises(DmfError, match="damaged"):
        own_test()


def test_an_existing_folder_is_left_alone(tmp_path):
    readme = create_project("cat-ears", tmp_path) / "README.md"
    readme.write_text("mine")
    with pytest.raises(DmfError, match="exists already"):
        create_project("cat-ears", tmp_path)
    assert readme.read_text() == "mine"


@pytest.mark.parametrize("name", ["", "../up", "3d-hat", "café", "a" * 65])
def test_a_bad_name_makes_nothing(tmp_path, name):
    with pytest.raises(DmfError, match="can't be an effect's name"):
        create_project(name, tmp_path / "out")
    assert not (tmp_path / "out").exists()
