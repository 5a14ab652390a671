import errno
import json
import os
import shlex
from pathlib import Path

import pytest

import rlsim
from rlsim.cli.entry import execute
from rlsim.core.errors import InputError
from rlsim.files.atomic_write import write_atomically, write_folder
from rlsim.files.formats.lesson_file import open_lesson, write_lesson
from rlsim.files.formats.policy_file import read_policy
from rlsim.files.overwrite_guard import format_of

POLICY_TABLE = "state,action\n1,left\n2,left\n3,right\n4,up\n"
WORKSHEETS = [("students/worksheet.pdf", "questions"), ("teacher/key.pdf", "answers")]

SAVES = {
    "world": lambda path: rlsim.load("football").save(path),
    "policy": lambda path: rlsim.solve("football").save(path),
    "lesson": lambda path: write_lesson(path, open_lesson("tour")),
    "marks": lambda path: rlsim.mark("football", ["optimal"]).save(path),
    "": lambda path: rlsim.evaluate("football", "optimal").save(path),
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder="."):
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in Path(folder).rglob("*.*")}


@pytest.mark.parametrize("old", ["world", "policy", "lesson"])
@pytest.mark.parametrize("new", SAVES)
def test_an_rlsim_file_is_replaced_only_by_its_own_format(old, new):
    SAVES[old]("mine.json")
    if new == old:
        SAVES[new]("mine.json")
    else:
        with pytest.raises(InputError, match=f"would write over a {old} file"):
            SAVES[new]("mine.json")
    assert format_of(Path("mine.json").read_bytes()) == old


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("data", "name"),
    [
        ({"name": "Été", "kind": "grid", "policy": {}}, "world"),
        ({"policy": {"1": "up"}}, "policy"),
        ({"world": {"format": "rlsim-world"}, "format": "rlsim-key"}, "key"),
        ({"landscape": {"format": "rlsim-world"}, "paths": {}}, ""),
    ],
)
def test_the_format_of_a_file_written_by_hand(data, name, encoding):
    assert format_of(json.dumps(data, ensure_ascii=False).encode(encoding)) == name


@pytest.mark.parametrize(
    "line",
    [
        "run football -a policy-evaluation --policy policy.json -o policy.json",
        "run football -a value-iteration --table policy.json -o ./policy.json",
        "run football -a policy-evaluation --policy inbox/ann.csv -o inbox/ann.csv",
        "evaluate football inbox -o inbox/ann.csv",
        "evaluate football -o inbox/ann.csv policy.json",
        "evaluate football optimal -o policy.json",
        "convert football -o policy.json",
        "solve football -o world.json",
        "solve world.json -o world.json",
    ],
)
def test_a_command_destroys_no_input_and_no_file_of_another_format(line, capsys):
    SAVES["policy"]("policy.json")
    SAVES["world"]("world.json")
    write_folder("inbox", [("ann.csv", POLICY_TABLE), ("bob.csv", POLICY_TABLE)])
    before = contents()
    assert execute(shlex.split(line)) == 2
    assert "would write over" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("extension", ["json", "csv", "tex"])
@pytest.mark.parametrize("line", ["solve football", "evaluate football optimal uniform", "optimize x^2+y^2 -a sgd"])
def test_a_command_replaces_its_own_earlier_output(line, extension):
    assert [execute([*line.split(), "-o", f"out.{extension}"]) for _ in range(2)] == [0, 0]


def test_marks_never_replace_the_roster():
    Path("roster.csv").write_text("student,variant\nann,1\n")
    with pytest.raises(InputError, match="would write over"):
        SAVES["marks"]("roster.csv")


def test_the_window_never_saves_over_what_it_has_read(monkeypatch):
    def launch(_):
        read_policy("ann.csv")
        write_atomically("ann.csv", "an export")

    Path("ann.csv").write_text(POLICY_TABLE)
    monkeypatch.setattr("rlsim.gui.app.launch", launch)
    assert execute([]) == 2
    assert contents() == {"ann.csv": POLICY_TABLE}


def test_the_current_folder_is_filled_and_not_replaced():
    write_folder(".", WORKSHEETS)
    assert sorted(path.name for path in Path().iterdir()) == ["students", "teacher"]
    assert contents() == dict(WORKSHEETS)


def fail_to_rename(monkeypatch, times):
    failures, replace = iter(range(times)), Path.replace

    def flaky(source, destination):
        if next(failures, None) is not None:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", flaky)
    monkeypatch.setattr("rlsim.files.atomic_write._RETRY_SECONDS", [0] * 5)


def test_a_rename_that_fails_for_a_moment_is_tried_again(monkeypatch):
    fail_to_rename(monkeypatch, 3)
    write_folder("week", WORKSHEETS)
    fail_to_rename(monkeypatch, 3)
    write_atomically("week/notes.txt", "notes")
    assert contents("week") == dict(WORKSHEETS) | {"notes.txt": "notes"}


@pytest.mark.parametrize("folder", ["week", "."])
def test_worksheets_that_cannot_be_moved_into_place_are_kept(monkeypatch, folder):
    fail_to_rename(monkeypatch, 100)
    with pytest.raises(InputError, match="Move the rest from") as refusal:
        write_folder(folder, WORKSHEETS)
    (draft,) = Path().iterdir()
    assert draft.name in str(refusal.value)
    assert contents(draft) == dict(WORKSHEETS)
