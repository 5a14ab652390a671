import csv
import errno
import io
import json
import os
from pathlib import Path

import pytest

import rlsim
from rlsim.core.errors import InputError
from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.files.formats.schemas import FOLDER, schemas
from rlsim.files.tables.reader import to_delimited
from rlsim.files.tables.writer import csv_text

FROZEN = Path(__file__).parent / "frozen"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.mark.parametrize(("call", "code"), [("os.fsync", errno.ENOSPC), ("pathlib.Path.touch", errno.EROFS)])
def test_a_full_disk_or_a_read_only_folder_keeps_the_old_file(call, code, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    (file := tmp_path / "world.json").write_text("old")
    monkeypatch.setattr(call, fail)
    with pytest.raises(InputError, match=f"not saved .{os.strerror(code)}"):
        write_atomically(file, "new")
    assert file.read_text() == "old"
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file that is open")
def test_a_file_that_is_open_in_excel_is_refused_before_any_work(tmp_path):
    import _winapi

    (file := tmp_path / "curves.csv").write_text("old")
    others_may_only_read = 1
    handle = _winapi.CreateFile(str(file), _winapi.GENERIC_WRITE, others_may_only_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    for attempt in check_writable, lambda path: write_atomically(path, "new"):
        with pytest.raises(InputError, match="if another program has it open"):
            attempt(file)
    _winapi.CloseHandle(handle)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"curves.csv": "old"}


def test_a_save_removes_old_drafts_beside_it_and_nothing_else(tmp_path):
    old, kept = [".rlsim-0123456789ab.tmp"], [".rlsim-notes.tmp", "draft.tmp"]
    for name in old + kept:
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    (tmp_path / ".rlsim-ba9876543210.tmp").touch()
    write_atomically(tmp_path / "world.json", "{}")
    assert {path.name for path in tmp_path.iterdir()} == {*kept, ".rlsim-ba9876543210.tmp", "world.json"}


@posix
def test_saving_keeps_permissions_and_links(tmp_path):
    (file := tmp_path / "real").write_text("old")
    file.chmod(0o640)
    (link := tmp_path / "link").symlink_to(file)
    write_atomically(link, "γ")
    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (True, "γ".encode(), 0o640)


@posix
def test_what_is_no_plain_file_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="folder or a device"):
        write_atomically(pipe, "new")
    assert pipe.is_fifo()


def test_csv_has_full_precision_and_no_formulas_and_reads_back():
    text = csv_text(["name", "x", "ok"], [["=1+1", -1 / 3, True], ["@a", 2, False]])
    assert list(csv.reader(io.StringIO(text)))[1:] == [["'=1+1", repr(-1 / 3), "true"], ["'@a", "2", "false"]]
    assert to_delimited(text).columns({"name": (), "x": ()}).names("name") == ["=1+1", "@a"]


def test_the_shipped_schemas_are_current():
    shipped = {name: json.loads((FOLDER / name).read_bytes()) for name in schemas()}
    assert shipped == json.loads(json.dumps(schemas())), "run: python -m rlsim.files.formats.schemas"


# These files were written by version 1, and must never be written again.
@pytest.mark.parametrize(
    ("name", "start_value"),
    [
        ("grid-1.json", -13),
        ("graph-1.json", 6.3),
        ("bandit-1.json", 1.8),
        ("blackjack-1.json", -0.04311311),
        ("policy-1.json", 6.3),
        ("arrays-1.npz", 6.3),
        ("grid.xlsx", 4.05),
    ],
)
def test_files_of_every_version_still_open(name, start_value):
    assert rlsim.solve(FROZEN / name).start_value == pytest.approx(start_value)


def test_old_policies_and_landscapes_still_open():
    assert rlsim.evaluate("football", FROZEN / "policy-1.json").optimal
    assert rlsim.evaluate("football", FROZEN / "policy-1.csv").optimal
    assert rlsim.optimize(FROZEN / "landscape-1.json", "sgd", start=(1, 1), steps=1)["sgd"].loss[0] == 0
