import errno

import pytest

from untaught import InputError
from untaught.store.folder import write_folder


def write_new(path):
    path.write_text("new")


@pytest.mark.parametrize(
    ("error", "raised"), [(OSError(errno.ENOSPC, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_leaves_earlier_results_whole_and_nothing_else(tmp_path, error, raised):
    def fail(path):
        raise error

    (tmp_path / "a").write_text("old")
    for folder in (tmp_path, tmp_path / "deep" / "new"):
        with pytest.raises(raised):
            write_folder(folder, {"a": write_new, "b": fail})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_the_input_is_never_replaced_even_through_a_link(tmp_path):
    (tmp_path / "rows.csv").write_text("old")
    (tmp_path / "link.csv").symlink_to("rows.csv")
    with pytest.raises(InputError, match="would replace the input"):
        write_folder(tmp_path, {"rows.csv": write_new}, [tmp_path / "link.csv"])
    assert (tmp_path / "rows.csv").read_text() == "old"
