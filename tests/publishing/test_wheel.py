import stat
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from effects.toys import WEIGHTS, fuzz
from hypothesis import given
from hypothesis import strategies as st

from dmf_core import DmfError
from dmf_plugins.publishing import wheel as wheel_module
from dmf_plugins.publishing.distribution import Distribution
from dmf_plugins.publishing.wheel import verify_wheel

PACKAGE = "dmf_effect_toy_ears"
INFO = f"{PACKAGE}-0.1.0.dist-info"


@pytest.fixture
def wheel(make_project, tmp_path):
    return Distribution(make_project()).pack(tmp_path / "dist")


def append_to(wheel, name, extra):
    with ZipFile(wheel) as archive:
        files = {member: archive.read(member) for member in archive.namelist()}
    files[name] = files.get(name, b"") + extra
    with ZipFile(wheel, "w", ZIP_DEFLATED) as archive:
        for member, data in files.items():
            archive.writestr(member, data)


@pytest.mark.parametrize(
    ("name", "extra", "reason"),
    [
        (f"{PACKAGE}/__init__.py", b"print()", "holds no code"),
        (f"{PACKAGE}/code.py", b"", "code.py"),
        (f"{PACKAGE}/preview.py", b"", "preview.py"),
        (f"{PACKAGE}/__init__.pyc", b"", "__init__.pyc"),
        (f"{PACKAGE}/../outside.safetensors", b"", "outside"),
        (f"{PACKAGE}/spare.safetensors", b"", "does not name"),
        (f"{PACKAGE}/TOY.safetensors", b"", "twice"),
        (f"{PACKAGE}/toy.safetensors", b"!", "damaged"),
        ("start.pth", b"", "start.pth"),
        ("numpy/__init__.py", b"", "numpy"),
        (f"{PACKAGE}-0.1.0.data/scripts/tool", b"", "scripts/tool"),
        (f"{INFO}/licenses/LICENSE.py", b"", "LICENSE.py"),
        (f"{INFO}/entry_points.txt", b"[console_scripts]\npip = os:abort\n", "only entry point"),
        (f"{INFO}/entry_points.txt", b"[dmf.plugins]\nother = os\n", "only entry point"),
        (f"{INFO}/RECORD", b"numpy/__init__.py,,\n", "RECORD claims numpy"),
        (f"{INFO}/METADATA", b" " * 1_000_000, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wheel_with_more_than_data_is_refused(wheel, tmp_path, name, extra, reason):
    append_to(wheel, name, extra)
    with pytest.raises(DmfError, match=reason):
        verify_wheel(wheel, tmp_path / "unpacked")


def test_a_link_in_a_wheel_is_refused(wheel, tmp_path):
    link = ZipInfo(f"{PACKAGE}/preview.png")
    link.external_attr = stat.S_IFLNK << 16
    with ZipFile(wheel, "a") as archive:
        archive.writestr(link, "../other")
    with pytest.raises(DmfError, match="is a link"):
        verify_wheel(wheel, tmp_path / "unpacked")


def test_a_wheel_that_unpacks_past_the_limit_is_not_unpacked(wheel, tmp_path, monkeypatch):
    append_to(wheel, f"{PACKAGE}/preview.jpg", bytes(200_000))
    monkeypatch.setattr(wheel_module, "MAX_WHEEL_BYTES", 100_000)
    with pytest.raises(DmfError, match="unpacks to more"):
        verify_wheel(wheel, tmp_path / "unpacked")
    assert not (tmp_path / "unpacked").exists()


def test_a_wheel_of_another_distribution_is_refused(wheel, tmp_path):
    with pytest.raises(DmfError, match="dmf-effect-NAME"):
        verify_wheel(wheel.rename(tmp_path / "numpy-0.1.0-py3-none-any.whl"), tmp_path / "unpacked")


@fuzz
@given(place=st.floats(0, 1, exclude_max=True), noise=st.binary(min_size=1, max_size=4))
def test_a_damaged_wheel_is_refused_or_gives_the_true_weights(wheel, tmp_path, place, noise):
    data = wheel.read_bytes()
    start = int(place * len(data))
    with TemporaryDirectory(dir=tmp_path) as scratch:
        damaged = Path(scratch, wheel.name)
        damaged.write_bytes(data[:start] + noise + data[start + len(noise) :])
        try:
            effect = verify_wheel(damaged, Path(scratch, "unpacked"))
        except DmfError as error:
            assert wheel.name in str(error)
        else:
            assert (effect.folder / "toy.safetensors").read_bytes() == WEIGHTS
