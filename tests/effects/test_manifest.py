import codecs
import os

import msgspec
import pytest
import tomlkit
from effects.toys import fuzz
from hypothesis import given
from hypothesis import strategies as st

from dmf_core import DmfError
from dmf_core.effects.manifest import Manifest, read_manifest
from dmf_core.files import MAX_BYTES

TEXT = f"""format = 1
name = "cat-ears"
summary = \"\"\"Café
ears\"\"\"
license = "MIT"
token = "<cat-ears>"
prompts = ["a person with cat ears"]
variants = ["pink", "grey"]
period = 2

[chart]
anchor = "plane"
box = [-1, -1.5, 1, 0]

[adapters.toy]
file = "toy.safetensors"
sha256 = "{"a" * 64}"
base = "toy-1"
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "effect.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_manifest(path)

    return read


def test_a_bom_and_windows_line_ends_change_nothing(read):
    manifest = read(codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode())
    assert manifest == read(TEXT)
    assert (manifest.summary, manifest.chart.box) == ("Café\nears", (-1, -1.5, 1, 0))


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("anchor", "ancor", "`ancor`.*`chart`"),
        ('license = "MIT"', "", "`license`"),
        ('"cat-ears"', '"Cat Ears"', "`name`"),
        ('"grey"', '"pink"', "`variants`"),
        ("period = 2", "period = nan", "`period`"),
        ("-1.5", "nan", "`chart.box"),
        ("-1.5", "0", "box must be"),
        ('"toy.safetensors"', '"../toy.safetensors"', "file`"),
        ('"toy.safetensors"', '"/toy.safetensors"', "file`"),
        ('"MIT"', "“MIT”", r"line 5.*\\u201cMIT"),
    ],
)
def test_an_error_names_the_file_and_the_key(read, old, new, named):
    with pytest.raises(DmfError, match=f"effect.toml: .*{named}"):
        read(TEXT.replace(old, new))


HOSTILE = {
    "UTF-8": TEXT.encode("utf-16"),
    "limit of 1,000,000": "#" * (MAX_BYTES + 1),
    "nested": "a = " + "[" * 100_000,
    "dotted key": "a" + ' . "b".c' * 50_000 + " = 1",
    "not valid TOML": "a = " + "9" * 100_000,
}


@pytest.mark.parametrize("reason", HOSTILE)
def test_a_file_past_the_limits_is_refused(read, reason):
    with pytest.raises(DmfError, match=reason):
        read(HOSTILE[reason])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "effect.toml")
    with pytest.raises(DmfError, match="not a regular file"):
        read_manifest(tmp_path / "effect.toml")


def assert_read_or_refused(read, content):
    try:
        manifest = read(content)
    except DmfError as error:
        assert "effect.toml: " in str(error) and "\n" not in str(error)
    else:
        assert msgspec.json.decode(msgspec.json.encode(manifest), type=Manifest) == manifest


@fuzz
@given(start=st.integers(0, len(TEXT)), length=st.integers(0, 12), noise=st.binary(max_size=6))
def test_damaged_bytes_are_read_or_refused_in_one_line(read, start, length, noise):
    data = TEXT.encode()
    assert_read_or_refused(read, data[:start] + noise + data[start + length :])


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.dates(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@fuzz
@given(key=st.sampled_from(Manifest.__struct_fields__), value=VALUES)
def test_any_value_for_any_key_is_read_or_refused_in_one_line(read, key, value):
    assert_read_or_refused(read, tomlkit.dumps(tomlkit.parse(TEXT).unwrap() | {key: value}))
