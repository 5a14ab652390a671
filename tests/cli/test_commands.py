import csv
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import rlsim
from rlsim.cli.commands.self_test import CHECKS
from rlsim.cli.common.console import EtaPrinter
from rlsim.cli.entry import execute

ROOT = Path(__file__).parents[2]
STUDENT = '{"policy": {"1": "left", "2": "left", "3": "right", "4": "up"}}'


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        assert execute(shlex.split(line)) == status
        return capsys.readouterr()

    return call


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def started(*arguments, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    return subprocess.Popen(
        [sys.executable, *arguments], env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def test_each_kind_of_world_is_laid_out_for_people(command):
    lines = [line.split() for line in command("solve toy-grid").out.splitlines()]
    assert lines[lines.index(["2", "0.3122", "0.458", "0.62", "0.458"]) + 1] == ["↑→", "→", "↑", "←"]
    assert "16   H  S  S  S  S  S  H  H  H  H" in command("solve blackjack").out
    assert "C      1.8  best" in command("solve three-armed-bandit").out
    assert "11, 14, 36" in command("solve gambler").out


def test_list(command):
    listed = json.loads(command("list --json").out)
    assert {world["name"]: world["kind"] for world in listed["worlds"]}["football"] == "graph"
    assert "planning_steps=" in command("list").out


def test_run_gives_the_numbers_of_the_api(command):
    printed = command(
        "run cliff-walking -a q-learning:alpha=0.5 --episodes 2e1 --seed 3 --set slip=1/10 --json -o p.json"
    )
    result = rlsim.run(rlsim.load("cliff-walking", slip=0.1), "q-learning", episodes=20, seed=3, alpha=0.5)
    assert json.loads(printed.out) == json.loads(Path("p.json").read_bytes()) == result.data()


def test_marking_a_folder_goes_on_past_a_bad_file(command):
    Path("in").mkdir()
    Path("in/=ann.json").write_text(STUDENT)
    Path("in/bo.json").write_text("{")
    command("solve football -o in/cy.csv")
    for _ in range(2):  # the marks are not marked in their turn
        command("evaluate football in -o in/marks.csv")
    ann, bo, cy = rows_of("in/marks.csv")
    assert list(ann) == ["file", "optimal", "optimal_from_start", "start_value", "mistakes", "error"]
    assert (ann["file"], ann["optimal"], ann["mistakes"], float(ann["start_value"])) == (
        "'=ann.json",
        "false",
        "3",
        2.7,
    )
    assert (bo["optimal"], "line 1" in bo["error"], cy["optimal"]) == ("", True, "true")
    assert json.loads(command("evaluate football in/=ann.json --json").out)["mistakes"]["4"]["best"] == ["right"]


def test_a_wildcard_works_where_the_shell_does_not_expand_it(command):
    for name in "bo.json", "b[o].json", "cy.txt":
        Path(name).write_text(STUDENT)
    command("evaluate football *.json -o all.csv")
    command("evaluate football b[o].json -o one.csv")
    assert [row["file"] for row in rows_of("all.csv")] == ["b[o].json", "bo.json"]
    assert [row["file"] for row in rows_of("one.csv")] == ["b[o].json"]


def test_compare_and_its_study(command):
    command("compare football -a q-learning -a q-learning:alpha=0.5 --runs 8 --episodes 3 -o curves.csv")
    rows = rows_of("curves.csv")
    assert list(rows[0]) == ["algorithm", "x", "mean", "low", "high"]
    assert [(row["algorithm"], row["x"]) for row in rows[2:4]] == [("q-learning", "3"), ("q-learning:alpha=0.5", "1")]
    study = json.loads(command("compare football -a q-learning --study alpha=0.1,1/2 --runs 8 --episodes 3 --json").out)
    assert study["curves"]["q-learning"]["x"] == [0.1, 0.5]


def test_compare_needs_no_length_and_names_what_prediction_is_held_against(command):
    out = command("compare random-walk -a td-prediction --runs 2").out
    assert ("2 runs of 500 episodes" in out, "given policy's exact mean is 0.5." in out) == (True, True)
    assert "of 1,000 steps" in command("compare jump-grid -a sarsa --runs 2").out


def test_optimize_takes_what_begins_with_a_minus(command):
    command("optimize -x^2+y^2 -a sgd:lr=0.25 --start -1,2 --steps 1 -o paths.csv")
    assert [(row["x"], row["y"]) for row in rows_of("paths.csv")] == [("-1.0", "2.0"), ("-1.5", "1.0")]
    assert command("optimize -pi*x --steps 1").out.startswith("-pi*x from")


def test_options_are_read_in_any_letter_case(command):
    assert "-0.04655" in command("solve blackjack --set natural=None").out.replace("−", "-")
    reward = """'step_reward={"distribution": "Normal", "mean": -0.1}'"""
    assert "start: 0.3122" in command(f"solve toy-grid --set {reward}").out


def test_an_option_that_an_algorithm_has_no_use_for_is_pointed_out(command):
    assert "no use of a given policy" in command("run football -a sarsa --episodes 1 --policy optimal").out
    assert "no use" not in command("run football -a td-prediction --episodes 1 --policy optimal").out


def test_convert_says_what_it_understood(command):
    Path("maze.txt").write_text("S.G")
    assert "1×3 maze" in command("convert maze.txt -o maze.json").err
    assert json.loads(Path("maze.json").read_bytes())["map"] == ["S.G"]


def test_names_are_neither_markup_nor_control_codes(command):
    Path("t.csv").write_text("state,action,next_state\n[/red],:smile:\x1b[2J,end")
    out = command("solve t.csv").out
    assert ("[/red]" in out, ":smile:" in out, "\x1b" in out) == (True, True, False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("slove toy-grid", "Did you mean 'solve'"),
        ("solve", "required: WORLD"),
        ("solve nothing.json", "nothing.json: cannot be read"),
        ("solve ~$lock.xlsx", "cannot be read"),
        ("optimize ravine --start=1", "two numbers"),
        ("solve toy-grid --set gamma=2", "gamma"),
        ("solve toy-grid --set slip=true", "slip: should be a number, not true"),
        ("solve toy-grid --set step_reward=true", "step_reward: should be a number"),
        ("solve toy-grid --set step_reward=low", "step_reward: should be a number such as 0.5"),
        ("solve blackjack --set card_weights=1,2", "a list in square brackets"),
        ("solve toy-grid --set gamma", "KEY=VALUE"),
        ("run toy-grid -a sarsa --episodes many", "whole number"),
        ("run toy-grid -a sarsa --steps 1e15 -o no/policy.json", "not saved"),
        ("compare football -a td-prediction --experience steps.csv", "samples its own"),
        ("compare toy-grid -a sarsa --episodes 5 --metric best", "regret"),
    ],
)
def test_bad_input_gets_one_message(command, line, message):
    out, err = command(line, status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_check_reports_a_failure_and_goes_on(command, monkeypatch):
    for slow in "the window's libraries", "optimizers":
        monkeypatch.delitem(CHECKS, slow)
    assert "ok      learning" in command("check").out
    monkeypatch.setitem(CHECKS, "built-in worlds", lambda: 1 / 0)
    out = command("check", status=2).out
    assert "FAILED  built-in worlds" in out
    assert "ok      saving and opening" in out


def test_long_work_tells_its_time_once(capsys):
    estimate = EtaPrinter(iter([0, 0, 3]).__next__)
    for share in 0.01, 0.02, 0.03:
        estimate(share)
    assert capsys.readouterr().err == "About 0:04:54 to go. Ctrl+C stops it.\n"


def test_an_ascii_console_gets_plain_arrows_and_nothing_imports_qt():
    out, imports = started(
        "-X", "importtime", "-m", "rlsim", "solve", "toy-grid", PYTHONIOENCODING="ascii"
    ).communicate()
    assert (b"gamma = 0.9" in out, b"^>" in out) == (True, True)
    assert (b"numba" in imports, b"PySide6" in imports) == (True, False)


def test_help_imports_nothing_heavy():
    out, imports = started("-X", "importtime", "-m", "rlsim", "--help").communicate()
    assert b"evaluate" in out
    assert not [name for name in (b"numpy", b"pydantic", b"rich") if name in imports]


def test_a_closed_pipe_ends_quietly():
    with started("-m", "rlsim", "solve", "toy-grid") as piped:
        piped.stdout.close()
        assert (piped.stderr.read(), piped.wait()) == (b"", 0)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_ends_quietly():
    with started("-m", "rlsim", "check") as checking:
        checking.stdout.readline()
        checking.send_signal(signal.SIGINT)
        assert (checking.wait(), checking.stderr.read()) == (-signal.SIGINT, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_during_a_write_leaves_the_whole_file_and_no_draft(tmp_path):
    code = (
        "import os, signal, sys; from rlsim.files.atomic_write import write_atomically;"
        "signal.signal(signal.SIGINT, signal.SIG_DFL); os.fsync = lambda _: signal.raise_signal(signal.SIGINT);"
        "write_atomically(sys.argv[1], 'whole')"
    )
    with started("-c", code, str(tmp_path / "out.csv")) as process:
        assert process.wait() == -signal.SIGINT
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out.csv": "whole"}


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("solve mine.csv", "state,action,next_state,reward\na,go,b,1\n"),
        ("evaluate football mine.csv", "state,action\n1,left\n2,left\n3,right\n4,up\n"),
        ("run football -a sarsa --experience mine.csv", "episode,state,action,reward,next_state\n1,3,right,0,4\n"),
    ],
)
def test_an_answer_is_never_written_over_its_question(command, line, text):
    Path("mine.csv").write_text(text)
    assert "would write over" in command(f"{line} -o ./mine.csv", status=2).err
    assert Path("mine.csv").read_text() == text


def test_marks_never_take_the_place_of_a_students_file_and_last_times_are_not_marked(command):
    for name in "ann", "bob", "cy":
        command(f"solve football -o {name}.json")
    before = Path("ann.json").read_text("utf-8")
    assert "would write over" in command("evaluate football -o ann.json bob.json cy.json", status=2).err
    assert Path("ann.json").read_text("utf-8") == before
    command("evaluate football ann.json bob.json -o marks.csv")
    assert "2 of 2 optimal" in command("evaluate football ann.json bob.json marks.csv -o marks.csv").out


def test_only_a_world_file_is_converted_in_place(command):
    command("solve football -o mine.json")
    assert "would write over" in command("convert mine.json -o mine.json", status=2).err
    command("convert mine.json -o world.json")
    command("convert world.json --set gamma=0.5 -o world.json")
    assert json.loads(Path("world.json").read_text("utf-8"))["gamma"] == 0.5


def test_an_order_makes_sweeps_in_place_unless_they_are_said_not_to_be(command):
    line = "run football --order 4 3 2 1 --sweeps 1 --json -a value-iteration"
    assert json.loads(command(line).out)["values"]["1"] == pytest.approx(5.103)
    assert json.loads(command(f"{line}:sweep=synchronous").out)["values"]["1"] == 0


@pytest.mark.parametrize(
    "line",
    [
        "run toy-grid -a sarsa:temperature=0.5",
        "compare toy-grid -a sarsa -a sarsa:exploration=softmax,epsilon=0.5",
        "compare toy-grid -a sarsa --study temperature=0.1,0.5",
    ],
)
def test_a_parameter_that_would_do_nothing_is_refused(command, line):
    assert "does nothing unless exploration=" in command(f"{line} --episodes 1", status=2).err
