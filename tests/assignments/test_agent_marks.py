"""Checking an agent's act, and a folder of agents."""

import json

import pytest

import rlsim
from rlsim.cli.entry import execute
from tests.agents import TEMPLATE, written

TEST = "random.random() < self.epsilon"
ACT = TEMPLATE[TEMPLATE.index(f"        if {TEST}") : TEMPLATE.index("    def learn")]
LEARN = "        target = reward"
SOFTMAX = """\
        weights = [2.718 ** value for value in self.q[state].values()]
        return random.choices(self.actions[state], weights)[0]

"""
DECAY = {"epsilon=0.1": "epsilon=1.0", LEARN: f"        self.epsilon *= 0.999 if done else 1\n{LEARN}"}
UPDATE = "(target - self.q[state][action])"
OWN_POLICY = {
    "self.gamma = gamma": "self.gamma, self.policy = gamma, {}",
    "best = max(self.q[state].values())": "return self.policy.get(state, self.actions[state][0])",
    UPDATE: f"{UPDATE}; self.policy[state] = max(self.q[state], key=self.q[state].get)",
}
BACKWARDS = {TEST: TEST.replace("<", ">")}


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({ACT: SOFTMAX}, ""),
        (DECAY, ""),
        (OWN_POLICY, ""),
        ({"best = max(": "best = min("}, "favours the worst"),
        (BACKWARDS, "wrong way round"),
        (BACKWARDS | DECAY, "wrong way round"),
        ({TEST: "False"}, "never explores"),
    ],
    ids=["softmax", "decay", "own policy", "min", "backwards", "backwards decay", "greedy"],
)
def test_act_must_favour_the_best_and_explore(tmp_path, changes, fault):
    checked = rlsim.check_agent("four-by-three", written(tmp_path / "a.py", changes), steps=50)
    assert (checked.difference, checked.agrees) == (None, not fault)
    assert fault in checked.verdict


def test_a_folder_tells_wrong_agents_from_files_that_cannot_run(tmp_path, capsys):
    (folder := tmp_path / "in").mkdir()
    written(folder / "leeann_1_2_agent.py")
    written(folder / "wrong.py", {"target = reward": "target = 1 + reward"})
    written(folder / "syntax.py", {"class Agent:": "class Agent"})
    (folder / "notes.txt").write_text("not Python")
    (tmp_path / "class.csv").write_text("student\nAnn Lee\nwrong\nsyntax\nAbsent Example\n")
    options = ["--steps", "20", "--roster", str(tmp_path / "class.csv"), "--json", "-o", str(tmp_path / "marks.csv")]
    assert execute(["agent", "check", str(folder), *options]) == 0
    marks = json.loads(capsys.readouterr().out)["marks"]
    assert [(mark["student"], mark["status"], mark["learn"], mark["act"]) for mark in marks] == [
        ("Ann Lee", "agrees", True, True),
        ("wrong", "wrong", False, True),
        ("syntax", "cannot run", None, None),
        ("Absent Example", "absent", None, None),
    ]
    assert (tmp_path / "marks.csv").read_text("utf-8-sig").startswith("file,student,status,learn,act,step,remarks")
    assert execute(["agent", "check", str(folder), "--against", "value-iteration"]) == 2
