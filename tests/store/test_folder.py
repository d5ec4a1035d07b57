import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from untaught import InputError
from untaught.store.folder import earlier_results, write_folder, write_new_file, write_new_folder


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


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def writing(text, *names):
    return dict.fromkeys(("report.html", "summary.json", *names), lambda path: path.write_text(text))


def test_runs_at_the_same_time_get_a_folder_and_a_file_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    together = Barrier(4)

    def run(text):
        def write(path):
            path.write_text(text)
            together.wait(30)

        return write_new_folder("t", {"a": write}) / "a", write_new_file(Path("t.csv"), write)

    with ThreadPoolExecutor(4) as pool:
        written = list(pool.map(run, "wxyz"))
    assert ["".join(path.read_text() for path in paths) for paths in written] == ["ww", "xx", "yy", "zz"]
    assert len(list(tmp_path.iterdir())) == 8


def test_a_second_run_removes_our_files_but_no_input_and_none_of_the_user_s(tmp_path):
    write_folder(tmp_path, writing("old", "rows.csv", "rows.parquet", "segments.sql", "model.untaught"))
    for name in ("segments.sql", "rules.csv", "notes.txt"):
        (tmp_path / name).write_text("mine")
    write_folder(tmp_path, writing("new"), [tmp_path / "model.untaught"], earlier_results(tmp_path))
    assert contents(tmp_path) == {
        **dict.fromkeys(("report.html", "summary.json"), "new"),
        **dict.fromkeys(("segments.sql", "rules.csv", "notes.txt"), "mine"),
        "model.untaught": "old",
    }


def test_a_file_of_the_user_s_stays_after_all_files_were_given_one_time(tmp_path):
    write_folder(tmp_path, writing("old"))
    (tmp_path / "rules.csv").write_text("mine")
    for path in tmp_path.iterdir():
        os.utime(path, (1e9, 1e9))
    write_folder(tmp_path, writing("new"), stale=earlier_results(tmp_path))
    assert contents(tmp_path)["rules.csv"] == "mine"


@pytest.mark.parametrize("error", [PermissionError(errno.EACCES, "In use"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing", range(8))
def test_a_move_that_fails_at_any_point_leaves_the_earlier_run_whole(tmp_path, monkeypatch, failing, error):
    write_folder(tmp_path, writing("old", "rows.csv", "segments.sql"))
    before = contents(tmp_path)
    moves = iter(range(100))
    replace = Path.replace

    def replace_or_fail(source, target):
        if next(moves) == failing:
            raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail)
    with pytest.raises((InputError, KeyboardInterrupt)):
        write_folder(tmp_path, writing("new", "rows.csv", "model.untaught"), stale=earlier_results(tmp_path))
    assert contents(tmp_path) == before


def test_a_killed_run_is_swept_up_and_the_user_s_hidden_folder_is_not(tmp_path):
    dies = (
        "import os, pathlib, untaught.store.folder as f; f.write_folder(pathlib.Path(), {'a': lambda _: os._exit(9)})"
    )
    assert subprocess.run([sys.executable, "-c", dies], cwd=tmp_path).returncode == 9
    assert len(list(tmp_path.iterdir())) == 1
    (tmp_path / ".untaught-mine").mkdir()
    os.utime(tmp_path / ".untaught-mine", (0, 0))
    write_folder(tmp_path, {"a": write_new})
    assert sorted(path.name for path in tmp_path.iterdir()) == [".untaught-mine", "a"]
