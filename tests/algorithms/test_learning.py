"""Updates worked by hand, and the faults that other programs have shipped."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve_epsilon_soft
from rlsim.runs.start import start_run
from tests.running import compared, fingerprint, graph, q, ran, setup, typed, values, world

BOOTSTRAPPING = ["q-learning", "sarsa", "expected-sarsa", "n-step-sarsa", "sarsa-lambda", "dyna-q:planning_steps=0"]
MONTE_CARLO = ["mc-prediction", "mc-on-policy", "mc-exploring-starts", "mc-off-policy"]
FOOTBALL = typed(
    ("1", "3", "right", 0, "4"),
    ("1", "4", "left", 0, "3"),
    ("1", "3", "right", 0, "4"),
    ("1", "4", "right", 7, "6"),
    ("2", "3", "right", 0, "4"),
    ("2", "4", "up", 3, "5"),
)


def with_parameters(name, more):
    return name + ("," if ":" in name else ":") + more


def arms(*rewards):
    return world(
        "bandit", arms=[{"name": name, "reward": reward} for name, reward in zip("ABC", rewards, strict=False)]
    )


@pytest.mark.parametrize("name", [*BOOTSTRAPPING, "td-prediction"])
def test_a_time_limit_is_not_the_end(name):
    loop, name = graph(("s", "stay", "s", 1)), with_parameters(name, "alpha=1")
    found = [values(ran(loop, name, max_episode_steps=1, episodes=count))["s"] for count in (1, 2, 3, 400)]
    assert found == pytest.approx([1, 1.9, 2.71, 10])


@pytest.mark.parametrize("name", ["double-q-learning:alpha=1", "actor-critic:value_alpha=1"])
def test_a_time_limit_is_not_the_end_for_methods_with_two_tables(name):
    assert values(ran(graph(("s", "stay", "s", 1)), name, max_episode_steps=1, episodes=2000))["s"] == pytest.approx(10)


@pytest.mark.parametrize("name", [*BOOTSTRAPPING, *MONTE_CARLO, "td-prediction", "double-q-learning", "dyna-q"])
def test_no_value_leaks_across_episodes(name):
    chain = graph(("S", "go", "A", 0), ("A", "go", "goal", 1), terminal=["goal"], start="S", gamma=1)
    found = values(ran(chain, with_parameters(name, "alpha=1,initial=5"), episodes=100))
    assert found == pytest.approx({"S": 1, "A": 1, "goal": 0})


@pytest.mark.parametrize("name", ["mc-prediction", "mc-on-policy", "mc-exploring-starts"])
@pytest.mark.parametrize(("visits", "value"), [("first", 3), ("every", 2.5)])
def test_first_visit_is_not_last_visit(name, visits, value):
    loop = graph(("A", "go", "A", 1, 0.5), ("A", "go", "end", 2, 0.5), terminal=["end"], gamma=1)
    episode = typed(("1", "A", "go", 1, "A"), ("1", "A", "go", 2, "end"))
    assert values(ran(loop, f"{name}:visits={visits}", experience=episode))["A"] == value


def test_first_visit_in_control_means_the_pair():
    found = ran("football", "mc-on-policy", experience=FOOTBALL[:4])
    assert (q(found, "4", "left"), q(found, "4", "right")) == pytest.approx((5.67, 7))


def test_the_typed_football_episodes():
    found = ran("football", "mc-prediction", experience=FOOTBALL)
    assert (values(found)["3"], values(found)["4"]) == pytest.approx((3.9015, 4.335))
    assert found.stop is StopReason.EXHAUSTED


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("q-learning:alpha=0.5", 0.5 * 0.9 * 4),
        ("sarsa:alpha=0.5", 0.5 * 0.9 * 2),
        ("expected-sarsa:alpha=0.5,epsilon=0.3", 0.5 * 0.9 * (0.1 * 2 + 0.8 * 4)),
        ("n-step-sarsa:alpha=0.5,n=2", 0.5 * 0.81 * -1),
        ("sarsa-lambda:alpha=0.5,lambda=0.5", 0.9 + 0.5 * (0.9 * -1 - 2) * 0.45),
    ],
)
def test_updates_from_a_typed_table(name, expected):
    rows = typed(("1", "3", "right", 0, "4"), ("1", "4", "left", 0, "3"), ("1", "3", "left", 0, "2"))
    table = {"4": {"left": 2, "right": 4}, "3": {"left": -1}}
    assert q(ran("football", name, experience=rows, q=table, steps=2), "3", "right") == pytest.approx(expected)


@pytest.mark.parametrize("name", ["q-learning", "epsilon-greedy"])
def test_ties_are_broken_at_random(name):
    table = {"bandit": {"A": 1, "B": 0, "C": 1}}
    pulls = ran(arms(1, 0, 1), f"{name}:epsilon=0", q=table, steps=10_000).tables.pair_visits
    assert pulls == pytest.approx([5000, 0, 5000], abs=200)


def test_exploring_draws_among_all_actions_with_the_greedy_one():
    table = {"bandit": {"A": 1}}
    pulls = ran(arms(1, 0, 0), "q-learning:epsilon=0.3", q=table, steps=100_000).tables.pair_visits
    assert pulls / 100_000 == pytest.approx([0.8, 0.1, 0.1], abs=0.005)


def test_softmax_draws_in_proportion():
    table, weights = {"bandit": {"A": 2, "B": 1, "C": 0}}, np.exp([4, 2, 0])
    found = ran(arms(2, 1, 0), "sarsa:exploration=softmax,temperature=0.5", q=table, steps=100_000)
    assert found.tables.pair_visits / 100_000 == pytest.approx(weights / weights.sum(), abs=0.005)


def test_sarsa_carries_out_the_action_that_it_updated_with():
    run, promised = start_run(setup("cliff-walking", "sarsa:epsilon=0.5")), None
    for tick in range(1, 200):
        run.advance(RunLimit(ticks=tick), Breakpoints())
        snapshot = run.snapshot()
        assert promised in (None, snapshot.moves[-1].pair)
        promised = None if snapshot.moves[-1].terminated else snapshot.explanation.sources[0].pair


@pytest.mark.parametrize("seed", range(5))
def test_ucb_tries_every_arm_first(seed):
    assert list(ran(arms(5, 0, -5), "ucb", steps=3, seed=seed).tables.pair_visits) == [1, 1, 1]


def test_the_gradient_bandits_baseline_includes_the_first_reward():
    assert ran(arms(4, 5), "gradient-bandit", steps=1).tables.policy == pytest.approx([0.5, 0.5])


def test_thompson_has_beta_beliefs_about_bernoulli_arms():
    coins = arms(*({"distribution": "bernoulli", "p": p} for p in (0.3, 0.6)))
    assert ran(coins, "thompson", steps=0).tables.uncertainty == pytest.approx([12**-0.5] * 2)
    assert ran(coins, "thompson", steps=2000).tables.pair_visits[1] > 1800


def test_thompson_behaves_alike_at_any_scale():
    def pulls(scale):
        normal = ({"distribution": "normal", "mean": mean * scale, "sd": scale} for mean in (0, 1, 0.5))
        return list(ran(arms(*normal), "thompson", steps=2000).tables.pair_visits)

    assert pulls(2.0**-20) == pulls(1) == pulls(2.0**20)
    assert pulls(1)[1] > 1700


@pytest.mark.parametrize("rewards", [(1, 2, 3), (1000, 1001, 1002), (-2, -1, 0)])
def test_thompson_finds_the_best_of_fixed_rewards(rewards):
    band = compared(arms(*rewards), "thompson", runs=200, steps=500, metric="optimal-action").bands[0]
    assert band.mean[-50:].mean() > 0.95


@pytest.mark.parametrize("subject", ["cliff-walking", "frozen-lake"])
@pytest.mark.parametrize(
    ("general", "special"),
    [("sarsa-lambda:lambda=0", "sarsa"), ("n-step-sarsa:n=1", "sarsa"), ("dyna-q:planning_steps=0", "q-learning")],
)
def test_the_special_cases_are_the_simpler_algorithms(subject, general, special):
    found = [fingerprint(ran(subject, name, episodes=300, max_episode_steps=150)) for name in (general, special)]
    assert found[0] == found[1]


def test_prediction_methods_see_the_same_episodes():
    moves = [ran("four-by-three", name, episodes=30).moves for name in ("td-prediction", "mc-prediction")]
    assert moves[0] == moves[1]


@pytest.mark.parametrize("name", ["mc-prediction", "td-prediction:alpha=visits:0.7,lambda=0.6"])
def test_prediction_tends_to_the_policys_exact_values(name):
    found = ran("four-by-three", name, policy="uniform", episodes=100_000, starts=["2,0", "0,2", "2,3"])
    assert found.tables.values == pytest.approx(found.setup.reference().values, abs=0.04)


@pytest.mark.parametrize("name", ["q-learning", "double-q-learning"])
def test_off_policy_control_tends_to_the_optimum(name):
    found = ran(builtin("four-by-three").changed(gamma=0.9), f"{name}:alpha=visits:0.7,epsilon=0.5", episodes=300_000)
    assert found.tables.values == pytest.approx(found.setup.problem.exact.values, abs=0.04)


def layered_world(seed, layers=4, width=3):
    """Random moves from each layer to the next, so no policy can loop and importance weights are bounded."""
    random = np.random.default_rng(seed)
    rows = [
        (f"{layer}/{place}", action, f"{layer + 1}/{to}", random.uniform(-1, 1), chance)
        for layer, place, action in product(range(layers), range(width), "abc")
        for to, chance in enumerate(random.dirichlet([5] * width))
    ]
    return graph(*rows, gamma=0.9, start="0/0", terminal=[f"{layers}/{place}" for place in range(width)])


@pytest.mark.parametrize("seed", range(8))
def test_off_policy_monte_carlo_tends_to_the_optimal_q_where_no_policy_loops(seed):
    starts = ["0/0", "0/1", "0/2"]
    found = ran(layered_world(seed), "mc-off-policy:epsilon=0.5", episodes=500_000, seed=seed, starts=starts)
    assert found.tables.q == pytest.approx(found.setup.problem.exact.q, abs=0.04)


def test_off_policy_monte_carlo_learns_nothing_behind_a_greedy_loop():
    rows = ("a", "on", "b", 1), ("b", "stay", "b", -1), ("b", "leave", "end", -1)
    found = ran(graph(*rows, gamma=0.9, start="a", terminal=["end"]), "mc-off-policy:epsilon=0.5", episodes=1000)
    assert [q(found, "b", "leave"), q(found, "b", "stay"), q(found, "a", "on")] == [-1, 0, 0]


@pytest.mark.parametrize("name", ["sarsa", "expected-sarsa", "n-step-sarsa", "sarsa-lambda", "mc-on-policy"])
def test_on_policy_control_tends_to_the_best_soft_policy(name):
    found = ran("toy-grid", f"{name}:alpha=visits:0.7,epsilon=0.5", episodes=200_000)
    assert found.tables.q == pytest.approx(solve_epsilon_soft(found.setup.problem.mdp, 0.5).q, abs=0.06)


@pytest.mark.parametrize("name", ["reinforce", "reinforce:baseline=false", "actor-critic"])
def test_policy_gradient_methods_near_the_optimum(name):
    found = ran("toy-grid", name, episodes=20_000)
    assert evaluate(found.setup.problem.mdp, found.tables.policy).start_value == pytest.approx(0.3122, abs=0.02)


def test_a_learner_exports_a_policy_that_arrives_when_wasting_moves_is_free():
    found = ran(
        world("grid", map=["S..+"], legend={"+": {"reward": 1, "terminal": True}}, gamma=1),
        "q-learning:alpha=1,epsilon=1",
        episodes=200,
    )
    assert found.tables.arrows.all()
    assert evaluate(found.setup.problem.mdp, found.tables.policy).start_value == 1


def test_exploring_starts_force_the_first_action_and_keep_to_the_chosen_states():
    found = ran("blackjack", "mc-exploring-starts", episodes=2000, starts=["hard 20 vs 5"])
    mdp = found.setup.problem.mdp
    visited = {mdp.states[state] for state in np.flatnonzero(found.tables.visits)}
    assert visited == {"hard 20 vs 5", "hard 21 vs 5"}
    assert found.tables.pair_visits[mdp.pairs(mdp.state_named("hard 20 vs 5"))] == pytest.approx([1000, 1000], abs=100)


@pytest.mark.parametrize("name", [*MONTE_CARLO, "reinforce"])
def test_monte_carlo_on_a_world_with_no_end_is_cut_and_says_so(name):
    found = ran("jump-grid", name, episodes=3)
    assert (found.counts.steps, found.counts.cut) == (30_000, 3)
    assert "cut at 10,000 steps" in found.message


def test_schedules_go_by_episodes():
    greedy_from_100 = "epsilon-greedy:epsilon=linear:1:0:100"
    assert Counter(move.pair for move in ran(arms(0, 1), greedy_from_100, steps=356).moves) == {1: 256}
    assert values(ran(arms(8, 8), "q-learning:alpha=decay:0.5:0:0.5,epsilon=0", steps=2))["bandit"] == 5


def test_divergence_stops_the_run_and_says_so():
    found = ran(graph(("s", "stay", "s", 1)), "td-prediction:alpha=1,lambda=1", episodes=1, max_episode_steps=2000)
    wild = graph(("a", "go", "a", 1, 0.9), ("a", "go", "b", 0, 0.1), ("b", "go", "a", -5), gamma=1)
    diverged = ran(wild, "td-prediction:alpha=1,lambda=1", episodes=5)
    assert found.stop is StopReason.REACHED
    assert diverged.stop is StopReason.DIVERGED
    assert f"diverged at step {diverged.counts.steps:,}" in diverged.message
