"""The verdict on a world with no end, as each kind of user meets it."""

import json

import pytest

import rlsim
from rlsim.cli.entry import execute

LOOPS = "state,action,next_state,probability,reward\nA,low,A,1,1\nA,high,A,1,2\n"


@pytest.fixture
def loops(tmp_path):
    path = tmp_path / "loops.csv"
    path.write_text(LOOPS)
    return path


def test_python_reports_both_averages(loops):
    world = rlsim.load(loops, gamma=1)
    judged = rlsim.evaluate(world, {"A": "low"})
    assert (judged.optimal, judged.average_reward, judged.optimal_average_reward) == (False, 1, 2)
    assert "Average reward per step: 1, where the optimum is 2." in judged.notes
    assert rlsim.solve(world).policy["A"] == "high"


def test_the_command_reports_both_averages(loops, capsys):
    assert execute(["evaluate", str(loops), "uniform", "--set", "gamma=1", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["optimal"], printed["average_reward"], printed["optimal_average_reward"]) == (False, 1.5, 2)
    assert printed["mistakes"] == {"A": {"action": "low", "best": ["high"], "loss": 0.5}}


def test_a_finite_total_has_no_average():
    judged = rlsim.evaluate("small-grid", "uniform")
    assert judged.average_reward is None
    assert "average_reward" not in judged.data()
