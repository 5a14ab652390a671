"""A student's own agent in continuous worlds."""

import json

import gymnasium
import numpy as np
import pytest

import rlsim
from rlsim.algorithms.user_agent.trusted_files import agents_opened
from rlsim.core.errors import InputError
from rlsim.core.paths import RESOURCES
from rlsim.core.progress import RunLimit
from rlsim.runs.options import SavedRun
from rlsim.runs.timeline.timeline import Timeline
from tests.running import setup

TEMPLATE = (RESOURCES / "agents/linear.py").read_text(encoding="utf-8")
OWN_FEATURES = """
import numpy as np

class Agent:
    def __init__(self, actions, bounds, gamma, alpha=0.01):
        self.gamma, self.alpha, self.weights = gamma, alpha, np.zeros((len(actions), 1 + len(bounds)))

    def action_values(self, state):
        return self.weights @ [1, *state]

    def act(self, state):
        return np.argmax(self.action_values(state))

    def learn(self, state, action, reward, next_state, next_action, done):
        target = reward + (0 if done else self.gamma * self.action_values(next_state)[next_action])
        self.weights[action] += self.alpha * (target - self.action_values(state)[action]) * np.array([1, *state])
"""
PREDICTOR = """
import numpy as np

class Agent:
    def __init__(self, features, gamma, alpha=0.4, tilings=4):
        self.x, self.gamma, self.alpha, self.w = features, gamma, alpha / tilings, np.zeros(len(features))

    def value(self, state):
        return self.w @ self.x(state)

    def learn(self, state, reward, next_state, done):
        target = reward + self.gamma * self.value(next_state) * (not done)
        self.w += self.alpha * (target - self.value(state)) * self.x(state)
"""


@pytest.fixture
def agent(tmp_path):
    def written(source=TEMPLATE, old="", new=""):
        assert old in source
        (tmp_path / "mine.py").write_text(source.replace(old, new), encoding="utf-8")
        return str(tmp_path / "mine.py")

    return written


def test_the_template_learns_mountain_car_and_its_policy_file_plays_in_gymnasium(agent, tmp_path):
    result = rlsim.run("mountain-car", agent(), episodes=100, max_episode_steps=400)
    result.save(tmp_path / "policy.json")
    assert json.loads((tmp_path / "policy.json").read_text())["features"]["kind"] == "tiles"
    assert result.weights.shape == (3, 8 * 9 * 9)
    played = rlsim.rollout(gymnasium.make("MountainCar-v0"), tmp_path / "policy.json", episodes=10)
    assert played.returns.mean() > -195


def test_the_template_agrees_with_linear_q_learning(agent):
    checked = rlsim.check_agent("mountain-car", f"{agent()}:features=raw", steps=500)
    assert (checked.agrees, checked.notes, checked.changes) == (True, (), 500)
    assert checked.reference.startswith("semi-gradient-q-learning:features=raw")


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.0 if done else ", ""), ("self.gamma * ", "")],
)
def test_each_usual_mistake_is_found(agent, old, new):
    checked = rlsim.check_agent("mountain-car", agent(TEMPLATE, old, new), act=False)
    assert checked.difference.yours != pytest.approx(checked.difference.expected)
    assert "Its error δ is" in str(checked)


def test_an_act_that_takes_the_worst_action_is_found(agent):
    checked = rlsim.check_agent(
        "cart-pole", f"{agent(TEMPLATE, 'argmax', 'argmin')}:features=fourier,degree=1", steps=50
    )
    assert checked.difference is None
    assert "favours the worst" in checked.act_fault


def test_an_agent_with_features_of_its_own_is_checked_and_read_on_a_grid(agent):
    assert rlsim.check_agent(
        "mountain-car", agent(OWN_FEATURES), "semi-gradient-sarsa:features=raw", steps=200, act=False
    ).agrees
    started = agent(OWN_FEATURES, "np.zeros((len(actions), 1 + len(bounds)))", "np.eye(3)")
    mine = rlsim.run("mountain-car", started, steps=1, alpha=0)
    assert mine.action_values([-0.9, 0.05]) == pytest.approx([1, -0.9, 0.05], rel=0.01)
    assert "256 cells along each axis" in mine.snapshot.message


def test_a_prediction_agent_is_told_the_tilings_of_its_features(agent):
    against = "semi-gradient-td:alpha=0.2"
    assert rlsim.check_agent("puddle-world", f"{agent(PREDICTOR)}:tilings=2", against, steps=200).agrees


def test_going_back_a_new_step_size_and_a_saved_run_keep_the_weights(agent):
    with agents_opened([agent()]) as (text,):
        timeline = Timeline(setup("mountain-car", text))
        timeline.advance(RunLimit(steps=50))
        early = timeline.snapshot().function.weights
        timeline.advance(RunLimit(steps=120))
        assert not np.array_equal(timeline.snapshot().function.weights, early)
        timeline.seek(50)
        assert np.array_equal(timeline.snapshot().function.weights, early)
        timeline.change(setup("mountain-car", f"{text}:alpha=0.01"))
        reopened = Timeline(timeline.setup, SavedRun.model_validate_json(timeline.saved().model_dump_json()))
        assert np.array_equal(reopened.snapshot().function.weights, early)
        timeline.change(setup("mountain-car", f"{text}:features=raw"))
        assert timeline.snapshot().function.weights.tolist() == [[0] * 3] * 3


def test_it_runs_on_an_outside_environment(agent):
    result = rlsim.run(gymnasium.make("Acrobot-v1"), f"{agent()}:features=scaled", steps=100)
    assert result.weights.shape == (3, 7)
    assert result.weights.any()


@pytest.mark.parametrize(
    ("world", "source", "message"),
    [
        ("mountain-car", (RESOURCES / "agents/template.py").read_text(encoding="utf-8"), "agent new FILE --linear"),
        ("four-by-three", TEMPLATE, "asks for features, so it needs a continuous world"),
        ("mountain-car", TEMPLATE.replace("def action_values", "def q"), "needs a method action_values"),
        ("mountain-car", TEMPLATE.replace("int(np.argmax(self.action_values(state)))", "3"), "from 0 to 2"),
        ("mountain-car", TEMPLATE.replace("self.w @", "self.w[0] @"), "Return 3 numbers"),
    ],
    ids=["table", "finite", "no estimates", "no action", "one estimate"],
)
def test_what_does_not_fit_is_explained(agent, world, source, message):
    with pytest.raises(InputError, match=message):
        rlsim.run(world, agent(source), steps=20)
