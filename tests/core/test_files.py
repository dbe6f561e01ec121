import itertools

import pytest

from dmf_core import cache
from dmf_core.files import atomic_write


def write_file(draft):
    draft.write_text("new")


def write_folder(draft):
    draft.mkdir()
    write_file(draft / "inner")


@pytest.mark.parametrize("write", [write_file, write_folder])
def test_an_interrupted_write_leaves_what_was_there_and_nothing_else(tmp_path, write):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as draft:
        write(draft)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@pytest.mark.parametrize(("write", "inner"), [(write_file, ""), (write_folder, "inner")])
def test_a_result_appears_only_when_it_is_whole(tmp_path, write, inner):
    path = tmp_path / ("x" * 255)
    with atomic_write(path) as draft:
        write(draft)
        assert not path.exists()
    assert list(tmp_path.iterdir()) == [path] and (path / inner).read_text() == "new"


def test_what_is_cached_is_made_once_unless_its_file_is_damaged_or_cannot_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    counts = itertools.count()

    def get(key="hat"):
        return cache.cached("things", key, lambda: bytes([next(counts)]))[0]

    assert [get(), get()] == [0, 0]
    [path] = (tmp_path / "things").iterdir()
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    assert [get(), get(), get("bow")] == [1, 1, 2]
    monkeypatch.setattr(cache, "MOST_BYTES", 0)
    assert [get("fire"), get()] == [3, 4]
    monkeypatch.setattr(cache, "CACHE", next((tmp_path / "things").iterdir()) / "under a file")
    assert [get(), get()] == [5, 6]
