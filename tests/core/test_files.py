import pytest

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
