from itertools import combinations

import numpy as np
import pytest

from rlsim.assignments.assignment import Assignment, flatten_table, wrong_entries
from rlsim.assignments.variants import solve_variants
from rlsim.assignments.world_description import describe_world
from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.importers.experience import experience_from_rows
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.grid import Grid


def variants(world, **settings):
    return list(solve_variants(builtin(world) if isinstance(world, str) else world, Assignment(**settings)))


def steps(world, *rows):
    return experience_from_rows(rows, CompiledWorld(builtin(world)).mdp)


def swept(mdp, sweeps, order, in_place):
    """Value iteration with plain loops."""
    table, values = mdp.table, np.zeros(mdp.state_count)
    for _ in range(sweeps):
        read = values if in_place else values.copy()
        for state in order:
            future = np.where(table.ends, 0, read[table.next_state])
            gains = table.probability * (table.reward + mdp.gamma * future)
            values[state] = max(gains[mdp.outcomes(pair)].sum() for pair in mdp.pairs(state))
    return values


def q_learned(mdp, assignment):
    q, updated = flatten_table(assignment.q), {}
    for step in assignment.experience:
        following = mdp.states.find(step.next_state)
        actions = [] if following is None else map(mdp.action_name, mdp.pairs(following))
        future = max((q.get((step.next_state, action), 0) for action in actions), default=0)
        old = q.get(key := (step.state, step.action), 0)
        q[key] = updated[key] = old + assignment.alpha * (step.reward + mdp.gamma * future - old)
    return updated


def test_synchronous_sweeps_on_football():
    (worked,) = variants("football", sweeps=2)
    assert worked.values == pytest.approx({"1": 0, "2": 0, "3": 6.3, "4": 7})


def test_one_sweep_in_place_from_the_goal_carries_the_reward_all_the_way():
    (worked,) = variants("football", sweeps=1, sweep="in-place", order=("4", "3", "2"))
    assert list(worked.values) == ["4", "3", "2", "1"]
    assert list(worked.values.values()) == pytest.approx([7, 6.3, 5.67, 5.103])
    assert ("right", "0 + 0.9 × 7", "6.3") in worked.sweeps.backups[0][1].listing.rows


def test_sweeps_go_on_after_the_values_have_settled():
    (worked,) = variants("football", sweeps=10)
    assert [len(backups) for backups in worked.sweeps.backups] == [4] * 10
    assert worked.values["1"] == pytest.approx(5.103)


@pytest.mark.parametrize(
    ("learner", "first"), [("q-learning", 1 + 0.5 * (0.9 * 4 - 1)), ("sarsa", 1 + 0.5 * (0.9 * 2 - 1))]
)
def test_q_after_typed_transitions_from_a_typed_table(learner, first):
    experience = steps("football", (1, "3", "right", 0, "4"), (1, "4", "up", 3, "5"))
    table = {"3": {"right": 1}, "4": {"up": 2, "right": 4}}
    (worked,) = variants("football", sweeps=0, learner=learner, experience=experience, q=table)
    assert flatten_table(worked.q) == pytest.approx({("3", "right"): first, ("4", "up"): 2.5})
    assert worked.updates.explanations[1].equation.arithmetic() == "2 + 0.5 × [3 + 0.9 × 0 − 2]"


@pytest.mark.parametrize("sweep", ["synchronous", "in-place"])
@pytest.mark.parametrize("name", ["four-by-three", "cliff-walking", "football", "three-armed-bandit", "blackjack"])
def test_variants_are_solvable_differ_and_have_the_right_answers(name, sweep):
    found = variants(name, variants=5, sweep=sweep)
    for worked in found:
        mdp = worked.problem.mdp
        assert np.isfinite(worked.problem.exact.values).all()
        right = swept(mdp, 2, np.flatnonzero(mdp.live), sweep == "in-place")
        assert worked.values == pytest.approx({state: right[mdp.state_named(state)] for state in worked.values})
        assert flatten_table(worked.q) == pytest.approx(q_learned(mdp, worked.assignment))
    for one, other in combinations(found, 2):
        assert wrong_entries(one.values, other.values, 0.01)
        assert wrong_entries(one.q, other.q, 0.01)


def test_a_grids_variants_change_layout_and_rewards_and_follow_the_seed():
    worlds = [worked.problem.subject for worked in variants("four-by-three", variants=8)]
    assert len({world.map for world in worlds}) == 8
    assert len({world.step_reward for world in worlds}) > 2
    assert [worked.problem.subject for worked in variants("four-by-three", variants=3)] == worlds[:3]
    assert variants("four-by-three", variants=1, seed=1)[0].problem.subject.map != worlds[0].map


def test_no_variant_walls_a_cell_in():
    maze = Grid.checked({"map": ["S.#.", ".#..", "...+"], "legend": {"+": {"reward": 1, "terminal": True}}})
    for worked in variants(maze, variants=15):
        mdp = worked.problem.mdp
        assert (worked.problem.exact.values[mdp.live] > 0).all()


def test_typed_transitions_stay_possible_and_pay_each_variants_rewards():
    experience = steps("toy-grid", (1, "0,1", "right", -0.1, "0,2"), (1, "0,2", "right", 1, "0,3"))
    for worked in variants("toy-grid", variants=4, experience=experience):
        world = worked.problem.subject
        assert [step.reward for step in worked.assignment.experience] == [world.step_reward, world.legend["+"].reward]
        assert world.map[0][3] == "+"


def test_the_teachers_painted_policy_is_not_handed_out_unless_it_is_evaluated():
    world = builtin("football").changed(policy={"4": "up"})
    assert variants(world)[0].problem.subject.policy == {}
    assert variants(world, planner="policy-evaluation", sweeps=1)[0].values["4"] == 3


def test_a_testbed_gets_fixed_arms():
    (worked,) = variants("ten-armed-testbed")
    assert worked.problem.mdp.unknown_means is None
    assert worked.values["bandit"] == max(arm.reward.mean for arm in worked.problem.subject.arms)


def test_the_rules_state_what_the_picture_does_not():
    said = " ".join(describe_world(builtin("four-by-three")))
    assert all(part in said for part in ("probability 0.8", "−0.04", "At 1,3: terminal, reward −1"))


@pytest.mark.parametrize(
    ("world", "settings", "message"),
    [
        (Grid(map=("S.",)), {"variants": 2, "transitions": 0}, "gave only 1 solvable variants"),
        (Grid(map=("." * 51,) * 50), {}, "at most 2,500 states"),
        (Grid(map=("S.",), gamma=1, step_reward=-1), {"variants": 2}, "infinite"),
        ("random-walk", {"sweeps": 0, "transitions": 0}, "nothing to ask"),
        ("football", {"order": ("9",)}, "no state '9'"),
    ],
)
def test_refusals(world, settings, message):
    with pytest.raises(InputError, match=message):
        variants(world, **settings)
