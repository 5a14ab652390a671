"""Dyna-Q+, prioritized sweeping, RTDP and MCTS, each against a version in plain Python."""

import math
import random
from collections import defaultdict

import numpy as np
import pytest

import rlsim
from rlsim.algorithms.search.tree import SearchPhase
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.start import start_run
from rlsim.runs.timeline.timeline import Timeline
from tests.running import q, ran, setup, world

GOAL = {"+": {"reward": 1, "terminal": True}}


def each_tick(run, ticks):
    """After each tick: the snapshot, and the move that the tick made, if any."""
    for tick in range(1, ticks + 1):
        steps = run.counts.steps
        run.advance(RunLimit(ticks=tick), Breakpoints())
        snapshot = run.snapshot()
        yield snapshot, snapshot.moves[-1] if run.counts.steps > steps else None


def outcomes(mdp, pair):
    table = mdp.table
    return [
        (table.probability[k], table.reward[k], int(table.next_state[k]), table.ends[k]) for k in mdp.outcomes(pair)
    ]


def best(mdp, values, state, terminated):
    return 0 if terminated else max(values[pair] for pair in mdp.pairs(state))


def test_dyna_q_plus_adds_the_bonus_in_planning_and_plans_untried_actions_as_self_loops():
    run = start_run(setup("toy-grid", "dyna-q:alpha=0.5,kappa=0.02,planning_steps=4"))
    mdp, values, model, untried = run.mdp, np.zeros(run.mdp.pair_count), {}, 0
    for snapshot, move in each_tick(run, 300):
        if move:
            model[move.pair] = move.reward, move.next_state, move.terminated, snapshot.counts.steps
        state, pair = snapshot.explanation.updated.state, snapshot.explanation.updated.pair
        assert any(other in model for other in mdp.pairs(state))
        reward, after, terminated, when = model.get(pair, (0, state, False, 0))
        untried += pair not in model
        bonus = 0.02 * math.sqrt(snapshot.counts.steps - when)
        values[pair] += 0.5 * (reward + bonus + mdp.gamma * best(mdp, values, after, terminated) - values[pair])
        assert snapshot.tables.q == pytest.approx(values)
    assert untried > 10


@pytest.mark.parametrize("kept", [1, 3])
def test_prioritized_sweeping_takes_the_highest_priority_and_queues_its_predecessors(kept):
    text = f"prioritized-sweeping:alpha=0.7,theta=0.001,planning_steps=3,outcomes={kept}"
    run = start_run(setup(builtin("four-by-three").changed(gamma=0.9), text))
    mdp, values, seen, queue, left = run.mdp, np.zeros(run.mdp.pair_count), defaultdict(list), {}, 0

    def model(pair):
        return seen[pair][-1:] if kept == 1 else seen[pair]

    def error(pair):
        return np.mean([reward + 0.9 * best(mdp, values, *after) for reward, *after in model(pair)]) - values[pair]

    def offer(pair):
        if abs(error(pair)) > 0.001:
            queue[pair] = max(queue.get(pair, 0), abs(error(pair)))

    for snapshot, move in each_tick(run, 400):
        assert bool(move) == (left == 0 or not queue)
        if move:
            seen[move.pair].append((move.reward, move.next_state, move.terminated))
            offer(move.pair)
            left = 3
        if queue:
            pair, highest = snapshot.extra.taken.pair, max(queue.values())
            assert queue.pop(pair) == pytest.approx(highest)
            values[pair] += 0.7 * error(pair)
            for other in seen:
                if any(after == mdp.state_of[pair] and not terminated for _, after, terminated in model(other)):
                    offer(other)
            left -= 1
        assert snapshot.tables.q == pytest.approx(values)
        assert [each.priority for each in snapshot.extra.front] == pytest.approx(sorted(queue.values())[::-1][:30])


@pytest.mark.parametrize("name", ["dyna-q:alpha=1", "dyna-q:alpha=1,kappa=1e-12", "prioritized-sweeping:alpha=1"])
def test_the_model_outlives_an_edit_that_renumbers_the_states(name):
    """The agent never again visits the upper row, so only its model can carry the goal's new reward there."""
    before = world("grid", map=["#....", "S...+"], legend=GOAL, gamma=0.5)
    after = before.changed(map=[".....", "#..S+"], legend={"+": {"reward": 8, "terminal": True}})
    timeline = Timeline(setup(before, f"{name},epsilon=1,planning_steps=500"))
    timeline.advance(RunLimit(steps=600))
    timeline.change(setup(after, f"{name},epsilon=0,planning_steps=500"))
    timeline.advance(RunLimit(steps=620))
    snapshot = timeline.snapshot()
    assert {move.state for move in snapshot.moves} == {snapshot.setup.problem.mdp.state_named("1,3")}
    assert q(snapshot, "0,3", "down") == pytest.approx(4)
    assert q(snapshot, "0,1", "right") == pytest.approx(1)
    assert q(snapshot, "1,1", "left") == pytest.approx(0.5 * 0.125)  # into a state that is gone, at its last value


def test_the_outcomes_kept_can_change_during_a_run():
    timeline = Timeline(setup("four-by-three", "prioritized-sweeping:alpha=1"))
    timeline.advance(RunLimit(ticks=502))
    timeline.change(setup("four-by-three", "prioritized-sweeping:alpha=1,epsilon=0.5,outcomes=3"))
    assert timeline.snapshot().extra.length == 0
    timeline.advance(RunLimit(steps=100_000))
    assert q(timeline.snapshot(), "2,0", "up") == pytest.approx(0.7453, abs=0.02)


def test_prioritized_sweeping_needs_far_fewer_updates_than_dyna():
    texts = ["prioritized-sweeping:epsilon=0.5", "dyna-q:alpha=1,epsilon=0.5"]
    swept, dyna = rlsim.compare("dyna-maze", texts, runs=10, episodes=200, metric="updates-to-optimal").values()
    assert 14 <= swept.mean[-1] < dyna.mean[-1] / 5


def test_the_updates_are_counted_until_the_first_optimal_policy():
    text, episodes = "dyna-q:alpha=1,epsilon=0.5", 0
    while (result := rlsim.run("dyna-maze", text, episodes=episodes)).policy_value < 0.95**13 - 1e-9:
        episodes += 1
    [band] = rlsim.compare("dyna-maze", text, runs=1, episodes=200, metric="updates-to-optimal").values()
    assert band.mean[-1] == 6 * result.snapshot.counts.steps


def test_rtdp_is_value_iteration_along_its_own_greedy_path():
    run = start_run(setup("four-by-three", "rtdp:initial=1"))
    mdp, values = run.mdp, run.mdp.live * 1.0
    for snapshot, move in each_tick(run, 150):
        ahead = {
            pair: sum(p * (r + (0 if ends else mdp.gamma * values[to])) for p, r, to, ends in outcomes(mdp, pair))
            for pair in mdp.pairs(move.state)
        }
        values[move.state] = max(ahead.values())
        assert ahead[move.pair] == pytest.approx(values[move.state])
        assert snapshot.tables.values == pytest.approx(values)


def test_rtdp_finds_the_optimum_without_visiting_every_state():
    result = rlsim.run("racetrack", "rtdp", episodes=20_000)
    assert result.policy_value == pytest.approx(rlsim.solve("racetrack").start_value, rel=0.01)
    assert result.unvisited


def plain_search(mdp, root, simulations, c, depth, rng):
    """The mean return and the visits of each of the root's actions. A node is the path that leads to it."""
    visits, means, tree = defaultdict(int), defaultdict(float), {()}
    options = {pair: outcomes(mdp, pair) for pair in range(mdp.pair_count)}

    def draw(pair):
        return rng.choices(options[pair], [each[0] for each in options[pair]])[0][1:]

    def roll_out(state, left):
        reward, after, ends = draw(rng.choice(mdp.pairs(state))) if left else (0, state, True)
        return reward + (0 if ends else mdp.gamma * roll_out(after, left - 1))

    def simulate(node, state):
        def bound(pair):
            tries = visits[node, pair]
            return means[node, pair] + c * math.sqrt(math.log(visits[node]) / tries) if tries else math.inf

        pair = max(mdp.pairs(state), key=lambda pair: (bound(pair), rng.random()))
        reward, after, ends = draw(pair)
        child = (*node, pair, after)
        if not ends and child not in tree:
            tree.add(child)
            visits[child] += 1
            reward += mdp.gamma * roll_out(after, depth)
        elif not ends:
            reward += mdp.gamma * simulate(child, after)
        visits[node] += 1
        visits[node, pair] += 1
        means[node, pair] += (reward - means[node, pair]) / visits[node, pair]
        return reward

    for _ in range(simulations):
        simulate((), root)
    return [each[(), pair] for each in (means, visits) for pair in mdp.pairs(root)]


def test_mcts_agrees_with_a_plain_search_within_standard_errors():
    subject, text, runs = builtin("four-by-three").changed(gamma=0.9), "mcts:simulations=50,c=0.7,depth=6", 150
    trees = [ran(subject, text, starts=["1,2"], seed=seed, ticks=200) for seed in range(runs)]
    ours = np.array([[*each.extra.edges["q"][:4], *each.extra.edges["visits"][:4]] for each in trees])
    mdp, rng = trees[0].setup.problem.mdp, random.Random(0)
    plain = np.array([plain_search(mdp, mdp.state_named("1,2"), 50, 0.7, 6, rng) for _ in range(runs)])
    errors = np.sqrt((ours.var(axis=0) + plain.var(axis=0)) / runs)
    assert (np.abs(ours.mean(axis=0) - plain.mean(axis=0)) < 4 * errors).all()


def test_mcts_makes_one_phase_a_tick_and_then_takes_the_best_action():
    ticks = list(each_tick(start_run(setup("dyna-maze", "mcts:simulations=6")), 26))
    trees = [snapshot.extra for snapshot, _ in ticks]
    assert [tree.phase for tree in trees] == [*[*SearchPhase][1:] * 6, SearchPhase.WAITING, SearchPhase.SELECTION]
    assert [len(tree.nodes) for tree in trees[:8]] == [1, 2, 2, 2, 2, 3, 3, 3]
    assert [bool(move) for _, move in ticks].index(True) == 24
    assert trees[24].edges["q"][trees[24].next_edge] == trees[24].edges["q"][:4].max()
    assert len(trees[25].nodes) == 1


def test_an_edit_starts_the_search_again():
    timeline = Timeline(setup("dyna-maze", "mcts:simulations=50"))
    timeline.advance(RunLimit(ticks=150))
    timeline.change(setup("dyna-maze", "mcts:simulations=3"))
    timeline.advance(RunLimit(steps=0))
    assert timeline.counts.ticks == 162
    assert timeline.snapshot().extra.nodes[0]["visits"] == 3


def test_a_tree_that_is_too_large_is_refused():
    arms = [{"name": str(arm), "reward": 0} for arm in range(100)]
    with pytest.raises(InputError, match="room for at most 99,999"):
        start_run(setup(world("bandit", arms=arms), "mcts:simulations=100000"))


def test_updates_to_optimal_are_not_counted_where_every_total_is_infinite():
    with pytest.raises(rlsim.InputError, match="add up for ever"):
        rlsim.compare("access-control", "q-learning", runs=1, steps=10, metric="updates-to-optimal")
