"""A student's file: what is read from it, when it may run, and what its mistakes cost."""

import pytest

import rlsim
from rlsim.algorithms.catalogue import choose
from rlsim.algorithms.user_agent import process_pool
from rlsim.algorithms.user_agent.trusted_files import agents_opened, close_agent, open_agent, split_agent
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.timeline.timeline import Timeline
from tests.agents import TARGET_LINE, doing, written
from tests.running import compared, ran, setup


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (r"C:\Users\Zoë\my agent.py", (r"C:\Users\Zoë\my agent.py", "")),
        (r"C:\a.py\Agent.PY:alpha=0.5,n=2", (r"C:\a.py\Agent.PY", "alpha=0.5,n=2")),
        ("homework, 1/a.py : alpha=1", ("homework, 1/a.py", " alpha=1")),
        ("sarsa:epsilon=linear:1:0:50", None),
    ],
)
def test_parameters_begin_after_the_file_name(text, parts):
    assert split_agent(text) == parts


def test_only_an_opened_file_can_run(tmp_path):
    trace = tmp_path / "it ran"
    path = written(tmp_path / "a.py", {"import random": f"import random; open({str(trace)!r}, 'w')"})
    assert choose(f"{path}:alpha=0.5").text == f"{path}:alpha=0.5"
    with agents_opened([path]):
        assert choose(path).parameters.model_dump() == {"alpha": 0.1, "epsilon": 0.1}
    for attempt in lambda: ran("toy-grid", path, steps=1), lambda: compared("toy-grid", "sarsa", path, steps=1):
        with pytest.raises(InputError, match="only once you open it"):
            attempt()
    assert not trace.exists()
    rlsim.run("toy-grid", tmp_path / "a.py", steps=1)
    assert trace.exists()


@pytest.mark.parametrize(
    ("changes", "parameters", "message"),
    [
        ({"class Agent:": "class Agent"}, "", r"a.py, line 10: SyntaxError"),
        ({"class Agent:": "class Mine:"}, "", "no `class Agent`"),
        ({"def learn(": "def update("}, "", "no method learn"),
        ({"reward, next_state, done": "reward, nextstate, done"}, "", "Did you mean 'next_state'"),
        ({}, ":alfa=1", "Did you mean 'alpha'"),
    ],
)
def test_faults_that_reading_finds(tmp_path, changes, parameters, message):
    with pytest.raises(InputError, match=message):
        rlsim.run("toy-grid", written(tmp_path / "a.py", changes) + parameters, steps=1)


def test_a_forgiving_agent_drops_only_what_does_not_fit(tmp_path):
    agent = open_agent(path := written(tmp_path / "a.py"), print, forgiving=True)
    try:
        assert choose(f"{path}:gone=3,alpha=0.5,epsilon=true!").parameters.model_dump() == {
            "alpha": 0.5,
            "epsilon": 0.1,
        }
    finally:
        close_agent(agent)


def test_mistakes_show_their_line_and_call(tmp_path):
    source = {
        "alpha=0.1,": "fault=0, alpha=0.1,",
        "self.actions = actions": "self.actions, self.fault = actions, fault",
        "        if random.random()": "        if self.fault == 1: return 'upp'\n        if random.random()",
        "future = 0.0 if": "if self.fault == 2: self.q['nowhere']\n        future = 0.0 if",
        "target = reward": "if self.fault == 3: self.q[state, action] = 1\n        target = reward",
    }
    path = written(tmp_path / "a.py", source)
    expected = {
        1: r"act returned 'upp'.*\['up', 'right', 'down', 'left'\]\nThis was act\(state='3,0'\)",
        2: rf"a.py, line {TARGET_LINE}: KeyError: 'nowhere'\n.*self.q\['nowhere'\]\nThis was learn\(state='3,0', ",
        3: r"self.q\[state\]\[action\]. It has the key \('3,0', ",
    }
    with agents_opened([path]):
        for fault, message in expected.items():
            with pytest.raises(InputError, match=message):
                ran("cliff-walking", f"{path}:fault={fault}", steps=5)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("while True: pass", "no answer for 1 second"),
        ("import faulthandler; faulthandler._sigsegv()", "its process crashed"),
        ("while True: print('chatter' * 99)", "printed over"),
    ],
)
def test_a_runaway_is_ended(tmp_path, monkeypatch, statement, message):
    monkeypatch.setattr(process_pool, "TIMEOUT_SECONDS", 1)
    with agents_opened([path := doing(tmp_path / "a.py", statement)]):
        with pytest.raises(InputError, match=f"a.py, line {TARGET_LINE}: .*{message}"):
            ran("toy-grid", path, steps=5)
        [terminated] = choose(path).algorithm.program.processes
        assert terminated.child.poll() is not None


def test_prints_go_to_standard_error_and_neighbours_can_be_imported(tmp_path, capsys):
    (tmp_path / "helper.py").write_text("WORD = 'héllo'", encoding="utf-8")
    rlsim.run("cliff-walking", doing(tmp_path / "a.py", "import helper; print(helper.WORD, state)"), steps=1)
    assert capsys.readouterr() == ("", "héllo 3,0\n")


def test_a_run_that_begins_after_its_agent_was_closed_starts_no_process(tmp_path):
    path = str(written(tmp_path / "mine.py"))
    with agents_opened([path]):
        late = setup(builtin("toy-grid"), path)
    with pytest.raises(InputError, match="was stopped"):
        Timeline(late).advance(RunLimit(steps=1))
    assert late.choice.algorithm.program.processes == []
