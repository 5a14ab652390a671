"""n-step methods, the λ-return, batch updating and importance sampling, against plain Python and the book."""

import pickle
from collections import Counter, defaultdict

import numpy as np
import pytest

import rlsim
from rlsim.algorithms.catalogue import choose
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.options import SavedRun
from rlsim.runs.start import start_run
from rlsim.runs.timeline.timeline import Timeline
from tests.algorithms.test_contract import worked_out
from tests.running import compared, fingerprint, graph, ran, setup, typed, values

GRID = builtin("four-by-three").changed(gamma=0.9)
MDP = GRID.compile()
OFF_POLICY = {"policy": "optimal", "behaviour": "uniform"}


def played(algorithm, count=30, world=GRID, **options):
    """A run's last moment and its episodes. Some of those are cut short."""
    run, episodes = start_run(setup(world, algorithm, max_episode_steps=25, **options)), []
    for episode in range(1, count + 1):
        before = run.counts.steps
        run.advance(RunLimit(episodes=episode), Breakpoints())
        episodes.append(run.snapshot().moves[before - run.counts.steps :])
    assert {episode[-1].terminated for episode in episodes} == {True, False}
    return run.snapshot(), episodes


def n_step_return(steps, v):
    ending = 0 if steps[-1].terminated else v[steps[-1].next_state]
    return sum(0.9**k * step.reward for k, step in enumerate(steps)) + 0.9 ** len(steps) * ending


@pytest.mark.parametrize("n", [1, 3, 512])
def test_n_step_td_is_the_books(n):
    (found, episodes), v = played(f"n-step-td:n={n},alpha=0.3"), np.zeros(MDP.state_count)
    for episode in episodes:
        for t, step in enumerate(episode):
            v[step.state] += 0.3 * (n_step_return(episode[t : t + n], v) - v[step.state])
    assert found.tables.values == pytest.approx(v, abs=1e-12)


@pytest.mark.parametrize(("n", "alpha", "error"), [(1, 0.8, 0.345), (4, 0.4, 0.263), (32, 0.1, 0.363)])
def test_figure_7_2(n, alpha, error):
    found = compared("random-walk-19", f"n-step-td:n={n},alpha={alpha}", runs=2000, episodes=10, metric="rms-error")
    assert found.bands[0].mean.mean() == pytest.approx(error, abs=0.005)


@pytest.mark.parametrize("decay", [0, 0.7, 1])
def test_the_lambda_return_is_the_weighted_mean_of_the_n_step_returns(decay):
    (found, episodes), v = played(f"lambda-return:lambda={decay},alpha=0.3"), np.zeros(MDP.state_count)
    for episode in episodes:
        held = v.copy()
        for t, step in enumerate(episode):
            *shorter, whole = (n_step_return(episode[t:end], held) for end in range(t + 1, len(episode) + 1))
            g = (1 - decay) * sum(decay**k * each for k, each in enumerate(shorter)) + decay ** len(shorter) * whole
            v[step.state] += 0.3 * (g - v[step.state])
    assert found.tables.values == pytest.approx(v, abs=1e-12)
    assert "leave out" not in found.message


def test_the_listed_returns_and_weights_give_the_lambda_return():
    run = start_run(setup("random-walk-19", "lambda-return:lambda=0.9,initial=0.5"))
    run.advance(RunLimit(episodes=1), Breakpoints())
    for tick in range(run.counts.ticks, run.counts.ticks + 600):
        run.advance(RunLimit(ticks=tick), Breakpoints())
        if (shown := run.explanation()).listing:
            returns, weights = np.array(
                [[each.replace("−", "-") for each in row[1:]] for row in shown.listing.rows], float
            ).T
            assert (weights.sum(), returns @ weights) == pytest.approx((1, shown.working[0].result.value), abs=0.005)


@pytest.mark.parametrize("n", [1, 2, 6])
def test_tree_backup_is_the_books(n):
    (found, episodes), q = played(f"tree-backup:n={n},alpha=0.3,epsilon=0.8"), np.zeros(MDP.pair_count)

    def tree(step, *rest):
        pairs = [] if step.terminated else MDP.pairs(step.next_state)
        best = [pair for pair in pairs if q[pair] == max(q[pairs])]
        leaves = [tree(*rest) if rest and pair == rest[0].pair else q[pair] for pair in best]
        return step.reward + 0.9 * sum(leaf / len(best) for leaf in leaves)

    for episode in episodes:
        for t, step in enumerate(episode):
            q[step.pair] += 0.3 * (tree(*episode[t : t + n]) - q[step.pair])
    assert found.tables.q == pytest.approx(q, abs=1e-12)


def test_tree_backup_finds_the_optimal_values_while_acting_at_random():
    found = ran("cliff-walking", "tree-backup:epsilon=1,alpha=0.5", steps=300_000)
    assert values(found)["3,0"] == pytest.approx(-13)


@pytest.mark.parametrize("alpha", ["average", 0.01, 1])
def test_batch_td_ends_at_the_values_of_the_maximum_likelihood_model(alpha):
    found, episodes = played(f"td-prediction:updating=batch,alpha={alpha}")
    a, b = np.zeros((MDP.state_count, MDP.state_count)), np.zeros(MDP.state_count)
    for step in (step for episode in episodes for step in episode):
        a[step.state, step.state] += 1
        a[step.state, step.next_state] -= 0.9 * (not step.terminated)
        b[step.state] += step.reward
    assert found.tables.values == pytest.approx(np.linalg.lstsq(a, b)[0], abs=1e-7)


@pytest.mark.parametrize("visits", ["first", "every"])
def test_batch_monte_carlo_ends_at_the_mean_returns(visits):
    batch = played(f"mc-prediction:updating=batch,alpha=0.02,visits={visits}")[0].tables
    assert batch.values == pytest.approx(played(f"mc-prediction:visits={visits}")[0].tables.values, abs=1e-8)


@pytest.mark.parametrize(("name", "value"), [("td-prediction", 0.75), ("mc-prediction", 0)])
def test_you_are_the_predictor(name, value):
    """Example 6.4."""
    world = graph(("A", "go", "B", 0), ("B", "go", "end", 1), terminal=["end"], gamma=1)
    rows = [("0", "A", "go", 0, "B"), *((str(k), "B", "go", int(0 < k < 7), "end") for k in range(8))]
    found = values(ran(world, f"{name}:updating=batch", experience=typed(*rows)))
    assert (found["A"], found["B"]) == pytest.approx((value, 0.75), abs=1e-7)


def test_figure_6_2():
    names = "td-prediction:updating=batch,initial=0.5", "mc-prediction:updating=batch,initial=0.5,visits=every"
    td, monte_carlo = compared("random-walk", *names, runs=200, episodes=100, metric="rms-error").bands
    assert (td.high[20:] < monte_carlo.low[20:]).all()


def test_a_batch_is_saved_with_its_run_and_dropped_when_the_states_change():
    name = "td-prediction:updating=batch,alpha=average"
    timeline = Timeline(setup(GRID, name))
    timeline.advance(RunLimit(episodes=50))
    reopened = Timeline(timeline.setup, SavedRun.model_validate_json(timeline.saved().model_dump_json()))
    reopened.advance(RunLimit(episodes=51))
    assert reopened.snapshot().tables.visits.sum() == reopened.counts.steps
    before = reopened.counts.steps
    reopened.change(setup(GRID.changed(map=[row.replace("#", ".") for row in GRID.map]), name))
    reopened.advance(RunLimit(episodes=52))
    assert np.sum(reopened.saved().tables["batch-counts"]) == reopened.counts.steps - before


def test_a_batch_that_cannot_settle_says_so():
    loop = graph(("s", "stay", "s", 1), gamma=1)
    assert "had not settled" in ran(loop, "td-prediction:updating=batch", episodes=1, max_episode_steps=5).message


def test_the_batch_form_survives_pickling_and_can_be_switched_off():
    batch = choose("mc-prediction:updating=batch")
    assert pickle.loads(pickle.dumps(batch)) == batch
    assert batch.changed(updating="online").algorithm is choose("mc-prediction").algorithm is not batch.algorithm


@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("sampling", ["ordinary", "weighted"])
def test_importance_sampling_is_the_books(sampling, visits):
    policy = {
        name: {"up": 0.6, "right": 0.3, "left": 0.1}
        for name, n in zip(MDP.states, MDP.action_counts, strict=True)
        if n > 1
    }
    name = f"mc-off-policy-prediction:sampling={sampling},visits={visits}"
    found, episodes = played(name, 200, policy=policy, behaviour="uniform")
    ratios, samples = found.tables.policy * MDP.action_counts[MDP.state_of], defaultdict(list)
    for episode in episodes:
        for t, step in enumerate(episode):
            if visits == "every" or step.state not in [earlier.state for earlier in episode[:t]]:
                weight = np.prod([ratios[later.pair] for later in episode[t:]])
                samples[step.state].append((weight, n_step_return(episode[t:], np.zeros(MDP.state_count))))
    for state, pairs in samples.items():
        weights, returns = np.transpose(pairs)
        divisor = len(pairs) if sampling == "ordinary" else weights.sum() or 1
        assert found.tables.values[state] == pytest.approx(weights @ returns / divisor, abs=1e-12)


@pytest.mark.parametrize("sampling", ["ordinary", "weighted"])
def test_figure_5_3(sampling):
    mdp, start = builtin("blackjack").compile(), "soft 13 vs 2"
    live = [name for state, name in enumerate(mdp.states) if "hit" in mdp.actions_of(state)]
    stick = next(action for action in mdp.actions_of(mdp.state_named(start)) if action != "hit")
    policy = {name: stick if name.split()[1] in ("20", "21") else "hit" for name in live}
    options = {"policy": policy, "behaviour": "uniform", "starts": [start], "episodes": 2_000_000}
    found = values(ran("blackjack", f"mc-off-policy-prediction:sampling={sampling}", **options))
    assert found[start] == pytest.approx(-0.277204, abs=0.01)  # the standard error is 0.0023


def test_figure_5_4():
    def estimates(sampling):
        options = {"sampling": sampling, "policy": "painted", "behaviour": "uniform", "episodes": 100_000}
        return [
            rlsim.run("infinite-variance", "mc-off-policy-prediction", seed=s, **options).values["s"] for s in range(10)
        ]

    assert estimates("weighted") == [1] * 10
    assert np.ptp(estimates("ordinary")) > 0.2


@pytest.mark.parametrize(
    "name",
    [
        "td-prediction:updating=batch",
        "mc-prediction:updating=batch",
        "mc-off-policy-prediction",
        "mc-off-policy-prediction:sampling=ordinary",
    ],
)
def test_batches_and_weights_are_explained_and_can_be_rewound(name):
    timeline, moments = Timeline(setup(GRID, name, **OFF_POLICY)), [None]
    for tick in range(1, 800):
        timeline.advance(RunLimit(ticks=tick))
        moments.append(timeline.snapshot())
        shown = moments[-1].explanation
        assert choose(name).pseudocode[shown.line]
        for equation in filter(None, (*shown.working, shown.equation)):
            assert worked_out(equation) == pytest.approx(equation.result.value, rel=1e-9, abs=1e-12)
        if shown.equation:
            assert shown.equation.result.value == moments[-1].tables.values[shown.updated.state]
    assert any(moment.explanation.equation for moment in moments[1:])
    assert timeline.seek(137)
    assert fingerprint(timeline.snapshot()) == fingerprint(moments[137])
    assert timeline.snapshot().explanation == moments[137].explanation


@pytest.mark.parametrize("name", ["sarsa", "q-learning", "mc-on-policy", "dyna-q", "tree-backup"])
def test_epsilon_falls_with_each_states_own_visits(name):
    """The second state is reached in a tenth of the episodes. Tries of its worse action are counted in both."""
    rows = [("A", "good", "B", 0, 0.1), ("A", "good", "end", 0, 0.9), ("A", "bad", "end", -1)]
    world = graph(*rows, ("B", "good", "end", 0), ("B", "bad", "end", -1), terminal=["end"], start="A")
    table = {state: {"good": 0, "bad": -1} for state in "AB"}
    run, taken = start_run(setup(world, f"{name}:epsilon=inverse-visits:1:300,alpha=0", q=table)), Counter()
    while run.counts.episodes < 10_000:
        before = run.counts.steps
        run.advance(RunLimit(episodes=run.counts.episodes + 100), Breakpoints())
        taken.update(run.steps_since(before)["pair"].tolist())
    for state in map(run.mdp.state_named, "AB"):
        good, bad = (taken[run.mdp.pair_named(state, action)] for action in ("good", "bad"))
        expected = sum(300 / (300 + visits) / 2 for visits in range(good + bad))
        assert bad == pytest.approx(expected, abs=4 * expected**0.5)


def test_expected_sarsa_uses_the_epsilon_of_the_next_states_coming_visit():
    world = graph(("A", "go", "B", 0), ("B", "good", "end", 1), ("B", "bad", "end", 0), terminal=["end"], gamma=1)
    name, table = "expected-sarsa:epsilon=inverse-visits:1:2,alpha=1", {"B": {"good": 1}}
    found = [values(ran(world, name, q=table, episodes=count, starts=["A"]))["A"] for count in (1, 2, 3)]
    assert found == pytest.approx([1 - 2 / (2 + visits) / 2 for visits in range(3)])


@pytest.mark.parametrize("name", ["dqn", "semi-gradient-sarsa"])
def test_a_method_without_a_table_refuses_epsilon_by_visits(name):
    with pytest.raises(rlsim.InputError, match="should be a number or one of linear"):
        choose(f"{name}:epsilon=inverse-visits:1:100")
