"""Marking a class: answers as students type them, files as course sites name them, and what the marker gets."""

import csv
import io
import json
import os
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest

import rlsim
from rlsim.assignments.answer_forms import nested
from rlsim.assignments.assignment import QUESTION_NAMES
from rlsim.assignments.key_file import read_key
from rlsim.assignments.marking import downloads
from rlsim.cli.entry import execute

VERSION_1 = Path(__file__).with_name("version_1")

STATES = "0,0", "0,1", "0,2", "1,0", "1,2", "2,0", "2,1", "2,2", "2,3"


@pytest.fixture(scope="module")
def week(tmp_path_factory, qapp):
    folder = tmp_path_factory.mktemp("set") / "week"
    rlsim.homework("toy-grid", folder, questions=QUESTION_NAMES)
    return folder


@pytest.fixture(scope="module")
def right(week):
    key = read_key(week / "teacher/key.json").answers[0]
    parts = {
        name: nested((e.path, e.answer[0] if e.actions else e.answer) for e in entries)
        for name, entries in key.entries.items()
    }
    return parts | {"policy": dict(rlsim.solve("toy-grid").policy)}


@pytest.fixture
def mark(week, tmp_path):
    """Marks files, given by name, with a roster if there is one."""

    def mark(files, roster=None):
        for name, data in files.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            data = json.dumps(data) if isinstance(data, dict) else data
            path.write_bytes(data.encode() if isinstance(data, str) else data)
            os.utime(path, (0, 0))
        if roster:
            (tmp_path / "class.csv").write_text(roster, "utf-8")
        return rlsim.grade(week / "teacher/key.json", tmp_path / "in", roster=roster and tmp_path / "class.csv")

    return mark


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return data.getvalue()


def test_right_answers_to_every_question_get_full_marks(mark, right):
    [grade] = mark({"a.json": right})
    assert (grade.score, grade.optimal, grade.remarks, grade.error) == (grade.out_of, True, "", "")
    assert (grade.policy_right, grade.policy_asked, grade.linear_right, grade.optimizer_asked) == (9, 9, 3, 6)


@pytest.mark.parametrize("slip", [None, "?", "rihgt", "", [], {"up": "often"}, True])
def test_one_slip_costs_one_entry(mark, right, slip):
    slipped = {"values": right["values"] | {"0,1": slip}, "policy": right["policy"] | {"0,1": slip}}
    [grade] = mark({"a.json": right | slipped})
    assert (grade.score, grade.values_right, grade.policy_right) == (grade.out_of - 2, 8, 8)
    assert (grade.error, grade.optimal, grade.mistakes) == ("", False, 1)


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ('{"values": {"0,1": .8, "0,2": 1., "0,0": -.19,},}', 0),
        ("{“values”: {“0,1”: “0.8”, “0,2”: 1, “0,0”: −0.19}}", 0),
        ("V = {(0, 1): np.float64(0.8), (0, 2): 1, (0, 0): -0.19, (0, 3): 0}", 0),
        ("defaultdict(<class 'float'>, {'0,1': 0.8, '0,2': 1.0, '0,0': -0.19})", 0),
        ('{"Values": {"0,1": 0,8, // easy\n "(0, 2)": 1 \n "0,0": -0,19}', 0),
        ('{"values": {"0,1": 4/5, "0,2": [1, 1], "0,0": -0.1 + 0.9 * -0.1 = -0.19}}', 0),
        ('<p>{&quot;values&quot;: {"0,1": 0.8,<br>"0,2": 1, "0,0": -0.19}}</p>', 0),
        ("state,value\n0,1,0.8\n0,2,1\n0,0,-0,19\n", 0),
        ("question,asked,answer\nvalues,V(0,1),0,8\nvalues,v(0, 2),1\nvalues,V(0,0),-.19\n", 0),
        ("question;asked;answer\nValues.;V(0,1);0,8\n;V(0,2);1\n;V(0,0);-0,19\n", 0),
        ('{"values": {"0,1": ?, "0,2": 1, "0,0": -0.19}}', 1),
        ('{"values": {"0,1": , "0,2": 1, "0,0": -0.19}}', 1),
        ('{"values": {"0,1": 0.8+0.1, "0,2": 1, "0,0": -0.19}}', 1),
        ('{"values": {"0,1": −0.8, "0,2": 1, "0,0": -0.19,}}', 1),
        ('{"values": {"0,1": NaN, "0,2": 1, "0,0": -0.19, "9,9": 3}}', 1),
    ],
)
def test_numbers_as_students_type_them(mark, text, lost):
    [grade] = mark({"a.txt": text})
    assert (grade.values_right, grade.error) == (3 - lost, "")


@pytest.mark.parametrize(
    "spelling",
    ["URDL", "nesw", "↑→↓←", "^>v<", [f"{arrow}\ufe0f" for arrow in "⬆➡⬇⬅"], ["North", "EAST ", "down.", "Left"]],
)
def test_actions_as_students_type_them(mark, right, spelling):
    names = dict(zip(("up", "right", "down", "left"), spelling, strict=True))
    policy = {tuple(map(int, state.split(","))): names[action] for state, action in right["policy"].items()}
    q = {(tuple(map(int, s.split(","))), names[a]): value for s, row in right["q"].items() for a, value in row.items()}
    [grade] = mark({"a.txt": str({"policy": policy, "q": q})})
    assert (grade.optimal, grade.policy_right, grade.q_right) == (True, 9, len(q))


def test_a_policy_may_be_drawn_as_a_map(mark):
    rows = ["→ → → +", "↑ # ↑ -", "↑ → ↑ ←"]
    assert [grade.policy_right for grade in mark({"a.txt": "\n".join(rows), "b.json": {"policy": rows}})] == [9, 9]


def test_naming_every_action_earns_nothing(mark):
    [grade] = mark({"a.json": {"policy": dict.fromkeys(STATES, "up/right or down, left")}})
    assert (grade.policy_right, grade.policy_asked) == (0, 9)


def filled_workbook(week, right, slip):
    slots = json.loads((week / "students/questions.json").read_text("utf-8"))["slots"]
    book = openpyxl.load_workbook(week / "students/answers.xlsx")
    for question, label, answer, _ in book.active.iter_rows(min_row=2):
        value = right[question.value]
        for key in next(slot["path"] for slot in slots[question.value] if slot["label"] == label.value):
            value = value[key]
        answer.value = slip.get(label.value, value)
    book.active = book.create_sheet("Rough work")
    book.active["A1"] = 1
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_the_spreadsheet_is_marked_and_checked_without_giving_answers_away(week, mark, right, tmp_path, capsys):
    [grade] = mark({"a.xlsx": filled_workbook(week, right, {"action(0,0)": "rihgt", "w1": 1234.5, "G0": None})})
    assert (grade.score, grade.policy_right, grade.linear_right) == (grade.out_of - 3, 8, 2)
    shutil.copy(week / "students/questions.json", tmp_path / "in")
    problems = {each.asked: each.problem for each in rlsim.check_answers(tmp_path / "in/a.xlsx").answers}
    assert {label for label, problem in problems.items() if problem} == {"action(0,0)", "G0"}
    assert execute(["answers", str(tmp_path / "in/a.xlsx")]) == 2
    assert "'rihgt' cannot be read. Write one of up, right, down, left." in capsys.readouterr().out
    (tmp_path / "in/b.xlsx").write_bytes(filled_workbook(week, right, {"w1": 1234.5}))
    assert execute(["answers", str(tmp_path / "in/b.xlsx")]) == 0


ROSTER = "student,id\nAnn Lee,1\nEx van der Ample,s20417\nZoë O'Sample,3\nAbsent Example,4\n"
GRADESCOPE = """---
submission_71:
  :submitters:
  - :name: Ann Lee
    :sid: '1'
submission_72:
  :submitters:
  - :name: Another Spelling
    :sid: s20417
  - :name: Zoë O'Sample
    :email: zoe@example.com
"""


@pytest.mark.parametrize(
    "names",
    [
        ["leeann_1_2_answers.json", "vanderampleex_LATE_7_8_ann-lee.json", "osamplezoe_9_10_answers-1.json"],
        [f"{name}_5_assignsubmission_file/a.json" for name in ("Ann Lee", "Ex van der Ample", "Zoë OSample")],
        [f"{name}_5_assignsubmission_file_a.json" for name in ("Lee Ann", "Ex van der Ample", "Zoë O'Sample")],
        ["hw3/AnnLee.json", "hw3/s20417 variant-1.json", "hw3/zoe-o-sample/answers.json"],
        ["export/submission_71/a.json", "export/submission_72/a.json", "export/submission_metadata.yml"],
    ],
    ids=["Canvas", "Moodle", "Moodle without folders", "by hand", "Gradescope"],
)
def test_a_download_gives_one_row_for_each_student(week, right, tmp_path, names):
    files = {name: GRADESCOPE if name.endswith(".yml") else right for name in names}
    clutter = dict.fromkeys(["desktop.ini", "x/Thumbs.db", "~$leeann.xlsx", "__MACOSX/._a.json", ".DS_Store"], "?")
    (tmp_path / "all.zip").write_bytes(zipped(files | clutter))
    (tmp_path / "class.csv").write_text(ROSTER, "utf-8")
    zipfile.ZipFile(tmp_path / "all.zip").extractall(tmp_path / "unpacked")
    for source in tmp_path / "all.zip", tmp_path / "unpacked", [tmp_path / "unpacked" / name for name in names]:
        grades = rlsim.grade(week / "teacher/key.json", source, roster=tmp_path / "class.csv")
        assert [grade.student for grade in grades] == [line.split(",")[0] for line in ROSTER.splitlines()[1:]]
        full = grades[0].out_of
        assert [(grade.status, grade.score) for grade in grades] == [*[("marked", full)] * 3, ("absent", 0)]


def test_a_students_file_is_not_taken_for_gradescopes_list(mark, right):
    files = {"ann-lee/a.json": right, "ann-lee/submission_metadata.yml": "my notes", "bo-li/a.json": right}
    assert [grade.status for grade in mark(files, "student\nAnn Lee\nBo Li\n")] == ["marked", "marked"]


def test_a_name_that_fits_two_students_is_marked_for_neither(mark, right):
    files = {"leeann_8_2_answers.json": right, "nobody_9_3_answers.json": right}
    grades = mark(files, "student\nAnn Lee\nLee Ann\n")
    assert [(grade.student, grade.status, grade.score) for grade in grades] == [
        ("Ann Lee", "ambiguous", None),
        ("Lee Ann", "ambiguous", None),
        ("", "ambiguous", None),
        ("", "not on the roster", None),
    ]
    assert "fits Ann Lee and Lee Ann" in grades[2].error
    from_canvas = 'Student,ID,Section\n    Points Possible,,\n"Lee, Ann",7,A\n"Lee, Ann",8,A\n'
    assert [(g.student, g.status) for g in mark({}, from_canvas)][:2] == [
        ("Lee, Ann (7)", "absent"),
        ("Lee, Ann (8)", "marked"),
    ]


def test_a_double_submission_is_flagged_but_parts_are_joined(week, mark, right):
    files = {
        "leeann_1_9_answers.json": right,
        "leeann_1_10_answers.json": {"values": right["values"] | {"0,0": 5}},
        "osamplezoë_3_4_v.json": {"values": right["values"]},
        "osamplezoë_3_5_mine.zip": zipped({"policy.json": {"policy": right["policy"]}}),
        "osamplezoë_3_6_answers.json": (week / "students/answers.json").read_bytes(),
        "osamplezoë_3_7_scan.pdf": b"%PDF-1.4",
    }
    ann, _, zoe, _ = mark(files, ROSTER)
    assert (ann.status, ann.values_right, ann.score) == ("double", 8, ann.out_of - 1)
    assert f"leeann_1_9_answers.json alone scores {ann.out_of}" in ann.remarks
    assert (zoe.status, zoe.score, zoe.error) == ("marked", 18, "")
    assert [(grade.student, grade.status) for grade in mark({})] == [("leeann", "double"), ("osamplezoë", "marked")]


def test_archives_past_the_limits_are_refused_and_a_python_file_is_never_run(week, mark, right, tmp_path, monkeypatch):
    trace = tmp_path / "it ran"
    big, script = mark({"big.zip": zipped({"a.json": " " * 20_000_001}), "x.py": f"open({str(trace)!r}, 'w')"})
    assert ("the limit is 20 MB" in big.error, script.status, trace.exists()) == (True, "unreadable", False)
    monkeypatch.setattr(downloads, "MAX_UNPACKED_BYTES", 10**7)
    with pytest.raises(rlsim.InputError, match=r"big\.zip: it unpacks to 20 MB, and the limit is 10 MB"):
        rlsim.grade(week / "teacher/key.json", tmp_path / "in/big.zip")


def test_feedback_names_the_mistake_and_the_marker_sees_what_was_missed(week, mark, right, tmp_path, capsys):
    entries = read_key(week / "teacher/key.json").answers[0].entries

    def making(question, mistake):
        made = ((e.path, next(v for name, v in e.mistakes.items() if mistake in name)) for e in entries[question])
        return right | {question: nested(made)}

    files = {"a": making("q", "Sarsa"), "b": making("mc", "every"), "c": making("return", "forgotten")}
    files |= {"d": making("return", "forgotten"), "<b>e": right | {"values": right["values"] | {"0,1": "<script>"}}}
    grades = mark({f"{name}.json": data for name, data in files.items() if name.isalpha()} | {"e.json": files["<b>e"]})
    assert (grades.questions[0].question, grades.questions[0][-3:-1]) == ("return", ("a forgotten discount", 2))
    key, pages, marks = week / "teacher/key.json", tmp_path / "pages", tmp_path / "marks.csv"
    assert execute(["evaluate", str(key), str(tmp_path / "in"), "--feedback", str(pages), "-o", str(marks)]) == 0
    assert "Missed most:\n  return:" in capsys.readouterr().out
    text = {name: (pages / f"{name}-feedback.html").read_text("utf-8") for name in "abcde"}
    assert "Sarsa&#x27;s target in place of Q-learning" in text["a"]
    assert "every visit counted" in text["b"]
    assert "a forgotten discount" in text["c"]
    assert ("&lt;script&gt;" in text["e"], "<script>" in text["e"], "right: −0.1 + 0.9 × 1 = 0.8" in text["e"]) == (
        1,
        0,
        1,
    )
    columns = next(csv.reader(marks.read_text("utf-8-sig").splitlines()))
    assert ",".join(columns[:18]) == (
        "file,optimal,optimal_from_start,start_value,mistakes,error,variant,values_right,values_asked,q_right,q_asked,"
        "remarks,student,score,out_of,status,policy_right,policy_asked"
    )


def test_a_key_and_answer_files_of_version_1_are_marked(tmp_path):
    """These files were written by rlsim 1.0."""
    first = json.loads((VERSION_1 / "key.json").read_text("utf-8"))["answers"][0]
    form = json.loads((VERSION_1 / "variant-1-answers.json").read_text("utf-8"))
    form |= {"values": first["values"], "q": first["q"], "policy": dict(rlsim.solve(first["world"]).policy)}
    (tmp_path / "form.json").write_text(json.dumps(form))
    filled, swept = rlsim.grade(VERSION_1 / "key.json", [tmp_path / "form.json", VERSION_1 / "swept.json"])
    assert (filled.variant, filled.optimal, filled.score, filled.out_of) == (1, True, 22, 22)
    assert (swept.variant, swept.values_right, swept.q_right, "differs" in swept.remarks) == (2, 9, None, False)
