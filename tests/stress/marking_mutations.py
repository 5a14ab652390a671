"""Spoilt keys, submissions, rosters and downloads from course sites."""

import io
import json
import shutil
from contextlib import suppress
from functools import cache
from zipfile import ZipFile

import rlsim
from rlsim.api.homework import KEY_PATH
from rlsim.assignments.answer_forms import nested
from rlsim.assignments.assignment import QUESTION_NAMES
from rlsim.cli.common.output import format_report
from rlsim.core.errors import InputError
from tests.stress.spoiling import altered, damaged, spoilt_text, written

_ROSTER = b'student,id,variant\nExample One,s0001,1\n"Two, Example",s0002,2\n'
_INDEX = b"""---
submission_1:
  :submitters:
  - :name: Example One
    :sid: s0001
  :created_at: 2020-01-01 10:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Example Two
    :email: two@example.org
"""
_NAMES = (  # of two students' files, on each site
    ("oneexample_LATE_1_2_answers.json", "twoexample_3_4_answers.json"),
    ("Example One_3_assignsubmission_file/answers.json", "Example Two_4_assignsubmission_file/answers.json"),
    ("export/submission_1/answers.json", "export/submission_2/answers.json"),
    ("s0001/answers.json", "s0002/answers.json"),
)


@cache
def _homework(folder):
    """The key, and the right answers to its first variant."""
    questions = [name for name in QUESTION_NAMES if name != "optimizer"]
    first = rlsim.homework("toy-grid", folder / "homework", variants=2, questions=questions).answers[0]
    right = {name: nested((each.path, each.answer) for each in entries) for name, entries in first.entries.items()}
    answers = {"variant": 1, "policy": rlsim.solve(first.world).data()["policy"], **right, "world": first.world}
    return json.loads((folder / "homework" / KEY_PATH).read_bytes()), answers


def keys(random, folder):
    key, answers = _homework(folder)
    spoilt = written(folder / "input.json", altered(key, random))
    assert len(_mark(spoilt, written(folder / "one.json", json.dumps(answers).encode()))) == 1


def question_lists(random, folder):
    answers = written(folder / "one.json", json.dumps(_homework(folder)[1]).encode())
    good = json.loads((folder / "homework/students/variant-1-questions.json").read_bytes())
    checked = rlsim.check_answers(answers, written(folder / "input.json", altered(good, random)))
    assert format_report(checked.title, checked.summary(), checked.notes)


def submissions(random, folder):
    """These are never refused: what is wrong with one goes in its row of the marks."""
    answers = _homework(folder)[1]
    typed = {key: value for key, value in answers.items() if key != "world"}
    rows = "".join(f'"{state}",{action},1.5\n' for state, row in answers["q"].items() for action in row)
    texts = json.dumps(typed, indent=1), repr(typed), f"<p>{json.dumps(typed)}</p>", f"state,action,q\n{rows}"
    if (way := random.random()) < 0.3:
        spoilt = altered(answers, random)
    else:
        spoilt = spoilt_text(random.choice(texts).encode(), random) if way < 0.9 else _spoilt_workbook(random, folder)
    path = written(folder / "input-variant-1.txt", spoilt)
    with suppress(InputError):
        rlsim.check_answers(path, folder / "homework/students/variant-1-questions.json")
    try:
        assert len(_mark(folder / "homework" / KEY_PATH, path)) == 1
    except InputError as error:
        raise AssertionError("one file stopped the marking") from error


def downloads(random, folder):
    """The roster, the site's list of submitters, a name or the archive itself is spoilt."""
    answers, names = json.dumps(_homework(folder)[1]).encode(), random.choice(_NAMES)
    parts = {"roster": _ROSTER, "index": _INDEX, "name": names[1].encode()}
    if (spoilt := random.choice((*parts, "archive"))) in parts:
        parts[spoilt] = spoilt_text(parts[spoilt], random)
    members = {names[0]: answers, parts["name"].decode(errors="replace") or "-": answers}
    if spoilt == "index" or names[0].startswith("export"):
        members["export/submission_metadata.yml"] = parts["index"]
    archive = damaged(_zipped(members), random) if spoilt == "archive" else _zipped(members)
    roster = written(folder / "input.csv", parts["roster"]) if spoilt == "roster" or random.random() < 0.5 else None
    assert len(_mark(folder / "homework" / KEY_PATH, written(folder / "input.zip", archive), roster)) > 0


READERS = keys, question_lists, submissions, downloads


def _zipped(members):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def _spoilt_workbook(random, folder):
    with ZipFile(folder / "homework/students/variant-1-answers.xlsx") as book:
        members = {name: book.read(name) for name in book.namelist()}
    name = random.choice([name for name in members if "sheet" in name or "Strings" in name or "workbook" in name])
    return _zipped(members | {name: damaged(members[name], random)})


def _mark(key, handed_in, roster=None):
    """The marks are printed and saved, and so is the feedback."""
    marks, folder = rlsim.grade(key, [handed_in], roster=roster), handed_in.parent
    assert format_report(marks.title, marks.summary(), marks.notes)
    assert all(0 <= grade.score <= grade.out_of for grade in marks if grade.score is not None)
    json.dumps(marks.data(), allow_nan=False)
    marks.save(folder / "marks.csv")
    shutil.rmtree(folder / "feedback", ignore_errors=True)
    marks.save_feedback(folder / "feedback")
    return marks
