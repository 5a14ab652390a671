"""NumPy, pandas and Gymnasium's numbers, in and out."""

import pickle
from collections import defaultdict

import gymnasium
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import rlsim


def value_iteration(table, gamma, sweeps=2000):
    """Q in Gymnasium's numbers, straight from its `P`."""
    q = np.zeros((len(table), len(table[0])))
    for _ in range(sweeps):
        v = q.max(axis=1).tolist()
        for state, actions in table.items():
            for action, outcomes in actions.items():
                q[state, action] = sum(p * (r + gamma * (not end) * v[to]) for p, to, r, end in outcomes)
    return q


def table_of(name, **options):
    return gymnasium.make(name, **options).unwrapped.P


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1", "CliffWalkingSlippery-v1"])
def test_arrays_follow_gymnasiums_numbers_and_survive_a_file(name, tmp_path):
    right = value_iteration(table_of(name), 0.9, 200)
    rlsim.load(f"gymnasium:{name}").save(tmp_path / "world.json")
    world = rlsim.load(tmp_path / "world.json")
    exact = rlsim.solve(world)
    q, live = exact.q.array, exact.policy.array.any(axis=1)
    assert q.shape == right.shape == (len(world.states), 4)
    assert live.sum() == (11 if "Lake" in name else 37)
    assert q[live] == pytest.approx(right[live], abs=1e-5)
    assert [exact.values[name] for name in world.states] == exact.values.array.tolist()
    assert exact.values[np.int64(14)] == pytest.approx(right[14].max(), abs=1e-5)
    assert rlsim.solve(world.arrays()).values.array == pytest.approx(exact.values.array)
    numbered = dict(enumerate(right.argmax(axis=1)))
    for policy in right, right.argmax(axis=1), right.argmax(axis=1).tolist(), numbered, dict(enumerate(right)):
        assert rlsim.evaluate(world, policy).optimal


def test_the_worlds_environment_has_gymnasiums_numbers():
    ours, theirs = rlsim.environment("gymnasium:CliffWalking-v1"), gymnasium.make("CliffWalking-v1")
    assert ours.reset()[0] == theirs.reset()[0]
    for action in [1, 0, *[1] * 11, 2]:
        assert ours.step(action)[:3] == theirs.step(action)[:3]


def test_numbered_experience_and_tables():
    table = np.zeros((16, 4))
    table[14, 2] = 0.5
    steps = [(1, np.int64(13), np.int64(2), 0.0, 14)]
    learned = rlsim.run("gymnasium:FrozenLake-v1", "q-learning", alpha=1, table=table, experience=steps)
    assert learned.q[3, 1]["right"] == learned.q.array[13, 2] == 0.45


def test_numbers_on_the_built_in_lake_say_how_to_choose(tmp_path):
    best = value_iteration(table_of("FrozenLake-v1"), 0.99).argmax(axis=1)
    (file := tmp_path / "policy.csv").write_text("state,action\n" + "".join(f"{s},{a}\n" for s, a in enumerate(best)))
    with pytest.raises(rlsim.InputError, match="--set actions=left,down,right,up"):
        rlsim.evaluate("frozen-lake", file)
    assert rlsim.evaluate(rlsim.load("frozen-lake", actions="left,down,right,up"), file).optimal
    with pytest.raises(rlsim.InputError, match="gymnasium:FrozenLake-v1"):
        rlsim.evaluate("frozen-lake", best)
    with pytest.raises(rlsim.InputError, match="gymnasium:FrozenLake-v1"):
        rlsim.run("frozen-lake", "q-learning", steps=1, table=np.zeros((16, 4)))
    exact = rlsim.solve("frozen-lake")
    assert rlsim.evaluate("frozen-lake", exact.q).optimal
    assert rlsim.evaluate(rlsim.load("frozen-lake", actions="up,right,down,left"), exact.q.array).optimal
    with pytest.raises(rlsim.InputError, match="number_every_cell"):
        rlsim.run("cliff-walking", "q-learning", experience=[(1, 35, 2, -1, 47)])


def test_a_policy_by_names_fits_the_world_in_either_numbering():
    assert rlsim.evaluate("gymnasium:CliffWalking-v1", rlsim.solve(rlsim.load("cliff-walking", gamma=0.9))).optimal
    assert rlsim.evaluate(
        "cliff-walking", value_iteration(table_of("CliffWalking-v1"), 1, 20).reshape(4, 12, 4)
    ).optimal


def test_load_takes_an_environment_with_its_options_and_leaves_it_alone():
    env = gymnasium.make("FrozenLake-v1", desc=["SFH", "FFG"], is_slippery=False)
    env.reset(seed=0)
    env.step(2)
    assert rlsim.solve(env).start_value == pytest.approx(0.81)
    assert env.unwrapped.s == 1


def test_load_takes_p_in_any_order():
    table = table_of("FrozenLake-v1")
    backwards = {state: dict(reversed(table[state].items())) for state in reversed(table)}
    exact = rlsim.solve(rlsim.load(backwards, gamma=0.8, start=np.int64(14)))
    right = value_iteration(table, 0.8, 200)
    assert exact.q.array == pytest.approx(right)
    assert exact.start_value == pytest.approx(right[14].max())


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, lambda array: list(map(csr_array, array))])
def test_load_takes_the_forest_as_mdptoolbox_has_it(form):
    p = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
    r = np.array([[0, 0], [0, 1], [4, 2]])
    for rewards in r, form(np.broadcast_to(r.T[:, :, None], p.shape)):
        assert rlsim.solve((form(p), rewards)).values.array == pytest.approx([26.244, 29.484, 33.484])


def test_load_takes_a_data_frame():
    rows = [((0, 0), "go", (0, 1), 0.5, -1), ((0, 0), "go", (0, 0), 0.5, -1)]
    frame = pd.DataFrame(rows, columns=["state", "action", "next_state", "probability", "reward"])
    assert rlsim.solve(rlsim.load(frame, gamma=1)).values[0, 0] == pytest.approx(-2)


@pytest.mark.parametrize("name", ["four-by-three", "football", "gambler", "blackjack", "bridge"])
def test_what_is_given_out_is_taken_back(name):
    world = rlsim.load(name, gamma=0.9)
    exact = rlsim.solve(world)
    for policy in exact.q, exact.q.array, exact.policy.array, exact.policy.array.argmax(axis=1), exact.to_frame():
        assert rlsim.evaluate(world, policy).optimal
    assert rlsim.evaluate(world, rlsim.solve(world.arrays()).q.array).optimal
    for table in exact, exact.q, exact.q.array, {"q": exact.q.array}, exact.to_frame():
        np.testing.assert_allclose(rlsim.run(world, "sarsa", steps=0, table=table).q.array, exact.q.array)
    for table in exact.values, exact.values.array, exact.values.to_frame():
        assert rlsim.run(world, "value-iteration", sweeps=1, table=table).history["residual"] < 1e-6


def test_rows_are_probabilities_only_if_all_sum_to_one():
    even = np.full((len(rlsim.load("toy-grid").states), 4), 0.25)
    assert rlsim.evaluate("toy-grid", even).start_value == rlsim.evaluate("toy-grid", "uniform").start_value
    always_up = rlsim.evaluate("toy-grid", np.zeros(len(even))).start_value
    assert rlsim.evaluate("toy-grid", 2 * even).start_value == always_up
    assert rlsim.evaluate("toy-grid", defaultdict(lambda: np.zeros(4), {0: np.zeros(4)})).start_value == always_up


def test_tuples_and_numpy_integers_are_states():
    assert rlsim.solve("cliff-walking").policy[np.int64(3), np.int64(0)] == "up"
    assert rlsim.solve("football").values[np.int64(4)] == pytest.approx(7)
    steps, table = [(1, (2, 0), "right", -1, (2, 1))], {"values": {(2, 1): 5}}
    assert rlsim.run("cliff-walking", "td-prediction", alpha=1, experience=steps, table=table).values[2, 0] == 4
    assert rlsim.run("football", "sarsa", episodes=1, starts=np.array([3, 4])).source["options"]["starts"] == ["3", "4"]


def test_history_is_the_curve_of_a_comparison_of_that_one_run():
    result = rlsim.run("cliff-walking", "sarsa", episodes=1500, seed=3)
    for metric in "return", "length":
        curve = rlsim.compare("cliff-walking", "sarsa", runs=1, episodes=1500, seed=3, metric=metric)["sarsa"]
        assert result.history[metric].tolist() == curve.mean.tolist()
    assert result.history["length"].sum() == result.source["steps"]


def test_a_planners_history_and_policies():
    before, after = (rlsim.run("four-by-three", "value-iteration", sweeps=sweeps) for sweeps in (3, 4))
    assert len(after.history["residual"]) == 4
    assert after.history["residual"][3] == abs(after.values.array - before.values.array).max()
    policies = rlsim.run("football", "policy-iteration", policy=dict.fromkeys("1234", "left")).policies
    assert set(policies[0].values()) == {"left"}
    assert [rlsim.evaluate("football", policy).optimal for policy in policies[-2:]] == [False, True]


def test_rollouts_average_to_the_exact_value_and_replay_as_experience():
    world = rlsim.load("four-by-three", gamma=0.9)
    played = rlsim.rollout(world, exact := rlsim.solve(world), episodes=2000, seed=1)
    returns = played.discounted_returns
    assert abs(returns.mean() - exact.start_value) < 4 * returns.std() / 2000**0.5
    for steps, total, discounted in zip(played.trajectories[:20], played.returns, returns, strict=False):
        assert sum(step.reward for step in steps) == pytest.approx(total)
        assert sum(0.9**time * step.reward for time, step in enumerate(steps)) == pytest.approx(discounted)
    few = rlsim.rollout(world, "uniform", episodes=5, max_episode_steps=20)
    assert rlsim.run(world, "q-learning", experience=few.to_frame()).history["return"] == pytest.approx(few.returns)


@pytest.mark.parametrize(
    "make",
    [
        lambda: rlsim.solve("gymnasium:CliffWalking-v1"),
        lambda: rlsim.solve("blackjack", horizon=2),
        lambda: rlsim.run("football", "sarsa", episodes=5),
        lambda: rlsim.run(rlsim.load("gambler", p=0.3), "value-iteration"),
        lambda: rlsim.solve(rlsim.from_function(lambda state, action: [(1, 0, 1, False)], actions=[0], start=0)),
        lambda: rlsim.run("ten-armed-testbed", "ucb", steps=5),
        lambda: rlsim.run("toy-grid", "policy-iteration"),
        lambda: rlsim.evaluate("toy-grid", "uniform"),
        lambda: rlsim.compare("toy-grid", "sarsa", runs=2, episodes=3),
        lambda: rlsim.rollout("toy-grid", "optimal", episodes=2),
        lambda: rlsim.optimize("ravine", "adam", steps=3),
    ],
)
def test_results_pickle_and_make_frames(make):
    result = make()
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.title, list(copy.notes)) == (result.title, list(result.notes))
    pd.testing.assert_frame_equal(copy.to_frame(), result.to_frame())
    assert list(result.to_frame()) == result.to_csv().splitlines()[0].split(",")


def test_a_class_with_no_file_runs_as_an_agent():
    cell = {"__name__": "__main__"}
    source = """
class Base:
    def __init__(self, actions, gamma, alpha=0.1):
        self.q, self.gamma, self.alpha = {s: dict.fromkeys(a, 0.0) for s, a in actions.items()}, gamma, alpha
    def act(self, state):
        return max(self.q[state], key=self.q[state].get)
class Greedy(Base):
    def learn(self, state, action, reward, next_state, done):
        target = reward + self.gamma * max(self.q[next_state].values(), default=0)
        self.q[state][action] += self.alpha * (target - self.q[state][action])
"""
    exec(source, cell)
    result = pickle.loads(pickle.dumps(rlsim.run("cliff-walking", cell["Greedy"], episodes=100, alpha=1)))
    assert (result.policy_value, result.history["return"][-1]) == (-13, -13)
    assert rlsim.check_agent("cliff-walking", cell["Greedy"], steps=50, act=False).agrees
    assert list(rlsim.compare("cliff-walking", [cell["Greedy"], "sarsa"], runs=1, episodes=2)) == ["Greedy", "sarsa"]


def test_flip_points():
    flips = rlsim.flip_points("four-by-three", "step_reward", -0.1, -0.04)
    for flip in flips:
        below, above = (rlsim.solve(rlsim.load("four-by-three", step_reward=flip + by)) for by in (-1e-5, 1e-5))
        assert below.policy != above.policy
    assert flips == pytest.approx([-0.085, -0.0448], abs=1e-4)


CALLS = {
    rlsim.load: {"world": "toy-grid", "gamma": 0.5},
    rlsim.solve: {"world": "toy-grid", "horizon": 2, "seed": 0},
    rlsim.evaluate: {"world": "toy-grid", "policy": "uniform", "horizon": 2, "seed": 0},
    rlsim.rollout: {"world": "toy-grid", "policy": "uniform", "episodes": 1, "max_episode_steps": 5},
    rlsim.run: {"world": "toy-grid", "algorithm": "sarsa", "episodes": 1, "alpha": 0.5, "progress": print}
    | dict.fromkeys(("table", "experience", "starts", "order", "max_episode_steps"))
    | {"policy": "uniform", "seed": 0},
    rlsim.compare: {"world": "toy-grid", "algorithms": "sarsa", "runs": 1, "episodes": 1, "metric": "return"}
    | {"study": None, "threads": 1, "seed": 0},
    rlsim.flip_points: {"world": "toy-grid", "key": "gamma", "low": 0.5, "high": 0.6},
    rlsim.optimize: {"landscape": "ravine", "algorithms": "sgd", "start": (1, 1), "steps": 1, "seed": 0},
    rlsim.render: {"source": "toy-grid", "path": "no/such.png", "layer": None, "width": None},
    rlsim.mark: {"world": "toy-grid", "files": "no-such.json", "skip": None, "horizon": None},
    rlsim.grade: {"key": "no-such.json", "files": "no-such.csv", "roster": None},
    rlsim.check_agent: {"world": "toy-grid", "agent": "no-such.py", "against": "sarsa", "steps": 1},
    rlsim.player: {"policy": {"0,0": "up"}, "env": gymnasium.make("FrozenLake-v1")},
}
NONSENSE = [
    object(),
    object,
    -1.5,
    "?",
    [[1], "?"],
    {"?": object()},
    ("?", 3),
    np.ones((2, 2, 2, 2)),
    pd.DataFrame({"?": [1]}),
]


@pytest.mark.parametrize("function", CALLS)
def test_every_bad_argument_raises_input_error(function):
    for name in *CALLS[function], "no_such_option":
        for nonsense in NONSENSE:
            if name == "progress" and callable(nonsense):
                continue
            if function is rlsim.mark and name in ("files", "skip") and isinstance(nonsense, str | dict | pd.DataFrame):
                continue  # a file that is missing gets a row of its own
            first, *rest = (given := CALLS[function] | {name: nonsense})
            with pytest.raises(rlsim.InputError):
                print(name, nonsense, function(given[first], **{key: given[key] for key in rest}))
