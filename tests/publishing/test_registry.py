import codecs
import json
import shutil
from pathlib import Path

import pytest
from effects.toys import fuzz, write_package
from hypothesis import given
from hypothesis import strategies as st

from dmf_core import DmfError
from dmf_core.effects.catalog import published_names
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.publishing.registry import open_registry, search_effects
from dmf_plugins.publishing.registry_writing import check_registry
from dmf_plugins.publishing.wheel import verify_wheel

ROOT = Path(__file__).parents[2]
SOURCE = 'index = "dmf-effect-cat-ears"'
ENTRY = f"""
[[effects]]
name = "cat-ears"
version = "1.0"
summary = "Furry ears that twitch"
author = "Zoë"
license = "MIT"
source = {{ {SOURCE} }}
adapters.toy = {{ base = "toy-1", sha256 = "{"a" * 64}" }}
"""
TEXT = "format = 1\n" + ENTRY


@pytest.fixture
def registry(tmp_path):
    path = tmp_path / "registry.toml"
    path.write_text(TEXT, encoding="utf-8")
    return path


def test_our_registry_matches_our_effects():
    entries = check_registry(ROOT / "registry.toml", ROOT / "effects")
    assert sorted(published_names()) == [entry.name for entry in entries]


@pytest.mark.parametrize("name", [entry.name for entry in open_registry().entries if entry.source.path])
def test_each_of_our_wheels_is_data_only_and_at_most_5_mb(site, tmp_path, name):
    site.add_distribution("compact", "dmf.plugins", {"compact": "dmf_plugins.compact"})
    wheel = Distribution(ROOT / open_registry().entry(name).source.path).pack(tmp_path / "dist")
    assert verify_wheel(wheel, tmp_path / "unpacked").name == name
    assert wheel.stat().st_size <= 5_000_000


def test_index_follows_the_projects_and_keeps_other_entries(dmf, registry, make_project, tmp_path):
    project = make_project("toy-hat", tmp_path / "effects", summary='A "hat"\n[[effects]]')
    make_project("untrained", tmp_path / "effects", weights=None)
    assert "out of date for toy-hat" in dmf("effects", "index", "--check")[2]
    assert dmf("effects", "index")[:2] == (0, "registry.toml lists: cat-ears, toy-hat\n")
    assert dmf("effects", "index", "--check")[0] == 0
    entry = open_registry(registry).entry("toy-hat")
    assert (entry.source.path, entry.summary) == ("effects/dmf-effect-toy-hat", 'A "hat"\n[[effects]]')

    write_package(project / "dmf_effect_toy_hat", "toy-hat", b"toy, retrained", summary=entry.summary)
    assert "out of date for toy-hat" in dmf("effects", "index", "--check")[2]
    shutil.rmtree(project)
    assert dmf("effects", "index")[1] == "registry.toml lists: cat-ears\n"


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", True),
        ("CAT EAR", True),
        ("catears", True),
        ("cats furry", True),
        ("zoe", True),
        ("cat hat x", False),
    ],
)
def test_search_needs_every_word(registry, query, found):
    assert [entry.name for entry in search_effects(query, registry)] == ["cat-ears"] * found


def test_search_reads_a_registry_by_url_and_marks_what_is_installed(dmf, site, web):
    (web.folder / "r.toml").write_bytes(codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode())
    site.add_effect("cat-ears")
    arguments = ["effects", "search", "ears", "--registry", f"{web.url}/r.toml"]
    assert dmf(*arguments)[1].splitlines()[1].split()[:4] == ["cat-ears", "1.0", "1.0", "Zoë"]
    assert json.loads(dmf(*arguments, "--json")[1])[0]["source"] == {"index": "dmf-effect-cat-ears"}


def test_a_missing_or_huge_registry_on_the_web_is_refused(web):
    (web.folder / "huge.toml").write_text("#" * 2_000_000)
    with pytest.raises(DmfError, match="larger than the limit"):
        open_registry(f"{web.url}/huge.toml")
    with pytest.raises(DmfError, match="404"):
        open_registry(f"{web.url}/gone.toml")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (SOURCE, 'index = "numpy"', "must be dmf-effect-cat-ears"),
        (SOURCE, 'url = "https://example.org/a.whl"', "needs the wheel's `sha256`"),
        (SOURCE, f'url = "file:///a.whl", sha256 = "{"a" * 64}"', "source.url"),
        (SOURCE, 'path = "a/../../b"', "stay inside"),
        (SOURCE, 'path = "/b"', "stay inside"),
        (SOURCE, f'{SOURCE}, path = "a"', "exactly one"),
        ('"1.0"', '"1.0 --pre"', "Invalid version"),
        ("author", "autor", "`autor`"),
        (ENTRY, ENTRY * 2, "more than once"),
    ],
)
def test_a_bad_entry_is_named(registry, old, new, reason):
    registry.write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(DmfError, match=f"registry.toml: .*{reason}"):
        open_registry(registry)


@fuzz
@given(start=st.integers(0, len(TEXT)), length=st.integers(0, 12), noise=st.text(max_size=6))
def test_a_damaged_registry_is_refused_in_one_line_or_stays_safe(registry, start, length, noise):
    registry.write_text(TEXT[:start] + noise + TEXT[start + length :], encoding="utf-8")
    try:
        entries = open_registry(registry).entries
    except DmfError as error:
        assert "registry.toml: " in str(error) and "\n" not in str(error)
    else:
        assert all(entry.source.index == f"dmf-effect-{entry.name}" for entry in entries)
