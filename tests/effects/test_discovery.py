import io
import json
import shutil
import sys

import pytest
from effects.toys import WEIGHTS, write_package

from dmf_core import DmfError
from dmf_core.cli import main
from dmf_core.effects import effect as effect_module
from dmf_core.effects.catalog import find_effect
from dmf_core.effects.effect import load_effect


def problems(dmf):
    status, out, _ = dmf("effects", "list", "--json")
    assert status == 0
    return [(row["name"], row["problem"]) for row in json.loads(out)]


def test_an_effect_is_found_without_being_imported(site):
    package = site.add_effect("cat-ears")
    (package / "__init__.py").write_text("raise RuntimeError('imported')")
    effect = find_effect("Cat Ears")
    assert (effect.version, effect.adapter_file("toy", "toy-1").read_bytes()) == ("1.0", WEIGHTS)
    assert package.name not in sys.modules


def test_a_dotted_entry_point_does_not_import_its_parent(site):
    write_package(site.folder / "bundle" / "ears", "cat-ears")
    (site.folder / "bundle" / "__init__.py").write_text("raise RuntimeError('imported')")
    site.add_distribution("bundle", "dmf.effects", {"cat-ears": "bundle.ears"})
    assert find_effect("cat-ears").folder == site.folder / "bundle" / "ears"


def test_an_editable_install_is_found_where_its_files_are(site, tmp_path, monkeypatch):
    package = write_package(tmp_path / "project" / "dmf_effect_cat_ears", "cat-ears")
    monkeypatch.syspath_prepend(package.parent)
    site.add_distribution("dmf-effect-cat-ears", "dmf.effects", {"cat-ears": package.name})
    assert find_effect("cat-ears").folder == package


@pytest.mark.parametrize(
    ("keys", "spoil", "reason"),
    [
        ({"shade": "red"}, None, "unknown key `shade`"),
        ({"format": 3, "colour": "red"}, None, "another release"),
        ({"base": "toy-0"}, None, "another release"),
        ({"weights": None}, None, "dmf effects train"),
        (
            {"adapters": {"big": {"file": "toy.safetensors", "sha256": "0" * 64, "base": "b"}}},
            None,
            "big backbone",
        ),
        ({}, lambda package: (package / "toy.safetensors").write_bytes(b"other"), "damaged"),
        ({}, lambda package: (package / "toy.safetensors").unlink(), "missing"),
        ({}, lambda package: (package / "effect.toml").unlink(), "no such file"),
        ({}, shutil.rmtree, "not there"),
    ],
)
def test_a_broken_effect_is_listed_with_its_reason_and_harms_no_other(site, dmf, keys, spoil, reason):
    package = site.add_effect("bad-one", **keys)
    site.add_effect("good-one")
    if spoil:
        spoil(package)
    (name, problem), good = problems(dmf)
    assert (name, good) == ("bad-one", ("good-one", None))
    assert reason in problem and "bad-one" in problem
    assert reason in dmf("effects", "list")[1] and reason in dmf("effects", "show", "bad-one")[1]
    with pytest.raises(DmfError, match=reason):
        find_effect("bad-one")


def test_a_duplicate_cannot_take_an_effects_name(site, dmf):
    site.add_effect("cat-ears", distribution="a-copy")
    original = site.add_effect("cat-ears")
    assert find_effect("cat-ears").folder == original
    assert problems(dmf)[1] == ("cat-ears", "Duplicate: the name cat-ears is taken by dmf-effect-cat-ears.")


def test_an_effects_text_is_printed_as_text(site, dmf):
    package = site.add_effect("cat-ears", summary="[bold]ears[/] ESCAPE", variants=["pink", "grey"])
    manifest = package / "effect.toml"
    manifest.write_text(manifest.read_text().replace("ESCAPE", r"\u001b[2J\u202e\n"))
    for arguments in (["list"], ["show", "cat-ears"], ["show", package]):
        out = dmf("effects", *arguments)[1]
        assert r"[bold]ears[/] \x1b[2J\u202e\n" in out and "pink, grey" in out
    assert json.loads(dmf("effects", "list", "--json")[1])[0]["summary"] == "[bold]ears[/] \x1b[2J\u202e\n"


def test_listing_survives_an_output_encoding_that_lacks_a_letter(site, monkeypatch):
    site.add_effect("cat-ears", summary="é 猫")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["effects", "list"])
    assert b"\xe9 \\u732b" in sys.stdout.buffer.getvalue()


def test_adapter_errors_name_the_effect_and_tell_their_causes_apart(tmp_path, monkeypatch):
    package = write_package(tmp_path / "my ears" / "dmf_effect_cat_ears", "cat-ears")
    (package.parent / "pyproject.toml").write_text('[project]\nversion = "2.5"')
    effect = load_effect(package.parent)
    assert effect == load_effect(package) and effect.version == "2.5"
    with pytest.raises(DmfError, match=r"cat-ears has no adapter.*train '.*my ears' --backbone other$"):
        effect.adapter_file("other", "other-1")
    with pytest.raises(DmfError, match=r"cat-ears was made for another release.*toy-1.*toy-2"):
        effect.adapter_file("toy", "toy-2")
    (package / "toy.safetensors").write_bytes(b"12345")
    with pytest.raises(DmfError, match="cat-ears is damaged"):
        effect.adapter_file("toy", "toy-1")
    monkeypatch.setattr(effect_module, "MAX_ADAPTER_BYTES", 4)
    with pytest.raises(DmfError, match="over the limit"):
        effect.adapter_file("toy", "toy-1")


@pytest.mark.parametrize("name", ["effect.toml", "toy.safetensors"])
def test_a_link_out_of_the_package_is_not_followed(tmp_path, name):
    package = write_package(tmp_path / "package", "cat-ears")
    (package / name).symlink_to((package / name).rename(tmp_path / "elsewhere"))
    with pytest.raises(DmfError, match="leads out of"):
        load_effect(package).adapter_file("toy", "toy-1")


def test_a_folder_needs_exactly_one_effect(tmp_path):
    with pytest.raises(DmfError, match="holds no effect"):
        load_effect(tmp_path)
    write_package(tmp_path / "dmf_effect_a", "a")
    write_package(tmp_path / "dmf_effect_b", "b")
    with pytest.raises(DmfError, match="several effects"):
        load_effect(tmp_path)
