import pytest

from knn_scratch.errors import InputError
from knn_scratch.files import creating


def make_folder(path, then=lambda: None):
    with creating(path) as draft:
        draft.mkdir()
        (draft / "result.txt").write_text("new")
        then()


@pytest.mark.parametrize("name", [".", "new", "deep/inside"])
def test_a_new_or_empty_folder_is_filled(tmp_path, name):
    make_folder(tmp_path / name)
    assert [path.name for path in (tmp_path / name).iterdir()] == ["result.txt"]


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError):
        make_folder(tmp_path / "new", then=lambda: 1 / 0)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", [".", "work.py"])
def test_existing_work_is_kept(tmp_path, name):
    (tmp_path / "work.py").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        make_folder(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_work_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="already exists"):
        make_folder(tmp_path / "new", then=lambda: (tmp_path / "new").write_text("mine"))
    assert (tmp_path / "new").read_text() == "mine"


def test_the_draft_is_made_in_a_folder_with_ordinary_permissions(tmp_path):
    # On Windows a file keeps the permissions of the folder that it was made in.
    (tmp_path / "ordinary").mkdir()
    with creating(tmp_path / "result.txt") as draft:
        assert draft.parent.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
        draft.write_text("new")
