import csv
import json
import unicodedata

import pytest

import rlsim
from rlsim.assignments.key_file import read_key
from rlsim.cli.entry import execute

FOR_STUDENTS = "answers.json", "answers.xlsx", "questions.json", "worksheet.pdf", "world.json"


@pytest.fixture(scope="module")
def homework(tmp_path_factory, qapp):
    folder = tmp_path_factory.mktemp("set") / "week"
    rlsim.homework("four-by-three", folder, variants=3, title="Week 3")
    return folder


@pytest.fixture
def key(homework, tmp_path):
    """A copy, so that a roster can be put beside it."""
    path = tmp_path / "key.json"
    path.write_bytes((homework / "teacher/key.json").read_bytes())
    return path


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def right_answers(key, variant):
    answers = read_key(key).answers[variant - 1]
    policy = dict(rlsim.solve(answers.world).policy)
    return {"variant": variant, "values": answers.values, "q": answers.q, "policy": policy}


def graded(key, inbox, files, **options):
    for name, data in files.items():
        (inbox / name).write_text(data if isinstance(data, str) else json.dumps(data), "utf-8")
    return {grade.file: grade for grade in rlsim.grade(key, inbox, **options)}


def test_the_students_folder_holds_no_answer(homework):
    names = sorted(path.name for path in (homework / "students").glob("variant-2-*"))
    assert names == [f"variant-2-{name}" for name in FOR_STUDENTS]
    asked = json.loads((homework / "students/variant-2-questions.json").read_text("utf-8"))["slots"]
    assert {key for slots in asked.values() for slot in slots for key in slot} == {"path", "label", "actions"}
    blank = json.loads((homework / "students/variant-2-answers.json").read_text("utf-8"))
    assert (blank["variant"], set(blank["values"].values()), set(blank["policy"].values())) == (2, {None}, {None})
    assert (homework / "teacher/variant-2-key.pdf").read_bytes().startswith(b"%PDF")


def test_a_run_on_the_world_file_gets_full_marks_for_its_own_question(homework, key, inbox):
    world = homework / "students/variant-2-world.json"
    rlsim.run(world, "value-iteration", sweeps=2).save(inbox / "swept.json")
    rlsim.solve(world).save(inbox / "solved.json")
    grades = graded(key, inbox, {})
    swept, solved = grades["swept.json"], grades["solved.json"]
    assert (swept.variant, swept.values_right, swept.values_asked, swept.q_right) == (2, 9, 9, None)
    assert (solved.variant, solved.optimal, solved.values_right, solved.remarks) == (2, True, None, "")


def test_numbers_count_within_the_tolerance_and_blanks_are_wrong(key, inbox):
    answers = right_answers(key, 1)
    near, far, left_out = list(answers["values"])[:3]
    answers["values"] |= {near: answers["values"][near] + 0.01, far: answers["values"][far] - 0.011, left_out: None}
    grade = graded(key, inbox, {"ann.json": answers})["ann.json"]
    assert (grade.optimal, grade.values_right, grade.q_right) == (True, 7, grade.q_asked)
    assert grade.remarks == f"Wrong values: ({far}), ({left_out})."
    assert graded(key, inbox, {}, tolerance=0.1)["ann.json"].values_right == 8


def test_any_tied_action_is_right(tmp_path, inbox, qapp):
    rlsim.homework("small-grid", tmp_path / "ties", sweeps=0, transitions=0)
    policy = dict(rlsim.solve("small-grid").policy)
    files = {f"{action}.json": {"policy": policy | {"1,1": action}} for action in ("up", "left", "down")}
    grades = graded(tmp_path / "ties/teacher/key.json", inbox, files)
    assert [grades[name].mistakes for name in files] == [0, 0, 1]


def test_an_altered_world_in_the_file_judges_nothing(homework, key, inbox):
    rlsim.solve(rlsim.load(homework / "students/variant-1-world.json", step_reward=-50)).save(inbox / "eve.json")
    grade = graded(key, inbox, {})["eve.json"]
    assert (grade.variant, grade.optimal) == (1, False)
    assert "differs from the one that was set" in grade.remarks


def test_a_roster_overrules_what_a_file_says(key, inbox):
    key.with_name("roster.csv").write_text("student,variant\nAnn,1\nAnn Marie,2\n")
    copied = right_answers(key, 1)
    grades = graded(key, inbox, {"ann_hw.json": copied, "ann-marie_hw.json": copied, "joanna.json": copied})
    assert (grades["ann_hw.json"].variant, grades["ann_hw.json"].values_right) == (1, 9)
    assert grades["ann-marie_hw.json"].variant == 2
    assert grades["ann-marie_hw.json"].values_right != 9
    assert "says that it answers variant 1" in grades["ann-marie_hw.json"].remarks
    assert "fits nobody" in grades["joanna.json"].error


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(("plain", "accented"), [("Rene", "René"), ("Zoe", "Zoë"), ("राम", "रामा"), ("か", "が")])
def test_accents_tell_students_apart_however_a_file_name_stores_them(key, inbox, plain, accented, form):
    key.with_name("roster.csv").write_text(f"student,variant\n{plain},1\n{accented},2\n", "utf-8")
    grades = graded(key, inbox, {unicodedata.normalize(form, f"{name}.json"): {} for name in (plain, accented)})
    variants = {unicodedata.normalize("NFC", file): grade.variant for file, grade in grades.items()}
    assert variants == {f"{plain}.json": 1, f"{accented}.json": 2}


def test_with_no_roster_a_variant_that_is_handed_in_twice_is_pointed_out(key, inbox):
    graded(key, inbox, {"ann.json": right_answers(key, 1), "bo.json": right_answers(key, 2)})
    assert "several files" not in " ".join(rlsim.grade(key, inbox).notes)
    graded(key, inbox, {"cy.json": right_answers(key, 2)})
    assert "several files answer: 2." in " ".join(rlsim.grade(key, inbox).notes)


def test_tables_are_read_with_the_variant_in_their_name(key, inbox):
    answers = right_answers(key, 3)
    values = "state;value\n" + "".join(f"{s};{v:.3f}\n".replace(".", ",") for s, v in answers["values"].items())
    q = "state\taction\tq\n" + "".join(f"{s}\t{a}\t{v}\n" for s, row in answers["q"].items() for a, v in row.items())
    policy = "state;action\n" + "".join(f"{state};{action.upper()}\n" for state, action in answers["policy"].items())
    grades = graded(key, inbox, {"v variant 3.csv": values, "q_Variant-03.tsv": q, "variant3.csv": policy})
    assert grades["v variant 3.csv"].values_right == 9
    assert grades["q_Variant-03.tsv"].q_right == len([a for row in answers["q"].values() for a in row])
    assert grades["variant3.csv"].optimal
    assert not any(grade.error for grade in grades.values())


def test_a_bad_file_or_part_stops_nothing(homework, key, inbox):
    files = {
        "broken.json": "{",
        "blank.json": (homework / "students/variant-1-answers.json").read_text("utf-8"),
        "lost.json": right_answers(key, 1) | {"variant": 9},
        "unnamed.json": {"policy": {}},
        "part.json": right_answers(key, 1) | {"policy": {"7,7": "up"}, "q": [1]},
    }
    grades = graded(key, inbox, files)
    for name, said in zip(
        files, ("not valid JSON", "none of the answers", "no variant 9", "names no variant", "7,7"), strict=True
    ):
        assert said in grades[name].error
    assert (grades["part.json"].values_right, grades["part.json"].optimal) == (9, None)


def test_the_command_writes_marks_whose_names_stay_text(key, inbox, capsys):
    graded(key, inbox, {"=1+1.json": right_answers(key, 2)})
    assert execute(["evaluate", str(key), str(inbox), "-o", str(inbox / "marks.csv")]) == 0
    (row,) = csv.DictReader((inbox / "marks.csv").read_text("utf-8").splitlines())
    assert list(row)[:6] == ["file", "optimal", "optimal_from_start", "start_value", "mistakes", "error"]
    assert (row["file"], row["optimal"], row["variant"], row["values_right"]) == ("'=1+1.json", "true", "2", "9")
    assert "9 of 9" in capsys.readouterr().out


def test_a_key_sets_the_same_work_again(key, tmp_path, capsys):
    assert execute(["homework", str(key), "-o", str(tmp_path / "again"), "--variants", "2"]) == 0
    again = read_key(tmp_path / "again/teacher/key.json")
    assert (again.assignment.title, again.answers) == ("Week 3", read_key(key).answers[:2])


def test_a_folder_in_use_is_left_alone(homework):
    before = (homework / "teacher/key.json").read_bytes()
    with pytest.raises(rlsim.InputError, match="exists already"):
        rlsim.homework("toy-grid", homework)
    assert (homework / "teacher/key.json").read_bytes() == before


def test_giving_up_leaves_nothing(tmp_path, qapp):
    def give_up(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rlsim.homework("toy-grid", tmp_path / "week", variants=3, progress=give_up)
    assert not list(tmp_path.iterdir())


def test_a_mazes_marks_tell_a_repeated_action_from_its_policy(tmp_path):
    rlsim.homework("dyna-maze", tmp_path / "week", questions=["policy"])
    (inbox := tmp_path / "inbox").mkdir()
    best = dict(rlsim.solve("dyna-maze").policy)
    for name, policy in ("best", best), ("lazy", dict.fromkeys(best, "right")):
        (inbox / f"{name}.json").write_text(json.dumps({"policy": policy}))
    right, lazy = rlsim.grade(tmp_path / "week/teacher/key.json", inbox)
    assert (right.score, right.out_of, lazy.policy_asked) == (12, 12, 46)
    assert lazy.score <= 4 < 30 <= lazy.policy_right
