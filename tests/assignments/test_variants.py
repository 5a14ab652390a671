from itertools import combinations

import numpy as np
import pytest

from rlsim.assignments.world_description import describe_world
from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.importers.experience import experience_from_rows
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.grid import Grid
from tests.assignments.sheets import answers, variants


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


def test_synchronous_sweeps_on_football():
    (worked,) = variants("football", sweeps=2)
    assert answers(worked, "values") == pytest.approx({"1": 0, "2": 0, "3": 6.3, "4": 7})


def test_one_sweep_in_place_from_the_goal_carries_the_reward_all_the_way():
    (worked,) = variants("football", sweeps=1, sweep="in-place", order=("4", "3", "2"))
    assert list(answers(worked, "values")) == ["4", "3", "2", "1"]
    assert list(answers(worked, "values").values()) == pytest.approx([7, 6.3, 5.67, 5.103])
    assert "right: 0 + 0.9 × 7 = 6.3" in worked.questions["values"].entries[1].working


def test_sweeps_go_on_after_the_values_have_settled():
    (worked,) = variants("football", sweeps=10)
    assert [len(table.rows) for table in worked.questions["values"].earlier_sweeps] == [4] * 9
    assert answers(worked, "values")["1"] == pytest.approx(5.103)


@pytest.mark.parametrize(
    ("learner", "first"), [("q-learning", 1 + 0.5 * (0.9 * 4 - 1)), ("sarsa", 1 + 0.5 * (0.9 * 2 - 1))]
)
def test_q_after_typed_transitions_from_a_typed_table(learner, first):
    experience = steps("football", (1, "3", "right", 0, "4"), (1, "4", "up", 3, "5"))
    table = {"3": {"right": 1}, "4": {"up": 2, "right": 4}}
    (worked,) = variants("football", sweeps=0, learner=learner, experience=experience, q=table)
    assert answers(worked, "q") == pytest.approx({("3", "right"): first, ("4", "up"): 2.5})
    assert worked.questions["q"].entries[1].working == ("Step 2: 2 + 0.5 × [3 + 0.9 × 0 − 2] = 2.5",)


@pytest.mark.parametrize("sweep", ["synchronous", "in-place"])
@pytest.mark.parametrize("name", ["four-by-three", "cliff-walking", "football", "three-armed-bandit", "blackjack"])
def test_variants_are_solvable_differ_and_have_the_right_answers(name, sweep):
    found = variants(name, variants=5, sweep=sweep)
    for worked in found:
        mdp = worked.problem.mdp
        assert np.isfinite(worked.problem.exact.values).all()
        right = swept(mdp, 2, np.flatnonzero(mdp.live), sweep == "in-place")
        assert answers(worked, "values") == pytest.approx(
            {state: right[mdp.state_named(state)] for state in answers(worked, "values")}
        )
    for one, other in combinations(found, 2):
        for question in "values", "q":
            assert answers(one, question) != pytest.approx(answers(other, question), abs=0.01)
    assert len({tuple(len(question.entries) for question in each.questions.values()) for each in found}) == 1


def test_no_variant_has_a_best_action_that_is_too_close_to_settle_by_hand():
    for worked in variants("four-by-three", variants=12, questions="policy"):
        mdp, exact = worked.problem.mdp, worked.problem.exact
        gaps = exact.values[mdp.state_of] - exact.q
        assert not ((gaps > 1e-9) & (gaps < 0.02)).any()


@pytest.mark.parametrize("name", ["dyna-maze", "cliff-walking", "frozen-lake", "gambler", "random-walk"])
def test_one_number_in_every_slot_scores_at_most_half(name):
    values = np.array(list(answers(variants(name, questions="values")[0], "values").values()))
    assert max(np.mean(np.abs(values - guess) <= 0.01) for guess in (0, *values)) <= 0.5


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
    assert variants(world, planner="policy-evaluation", sweeps=1)[0].questions["values"].entries[-1].answer == 3


def test_a_testbed_gets_fixed_arms():
    (worked,) = variants("ten-armed-testbed")
    assert worked.problem.mdp.unknown_means is None
    assert answers(worked, "values")["bandit"] == max(arm.reward.mean for arm in worked.problem.subject.arms)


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
        ("football", {"questions": "values,sarsa"}, "no question 'sarsa'"),
        ("jump-grid", {"questions": "mc"}, "episodes that end"),
        ("ravine", {"questions": "td"}, "needs a world"),
        ("football", {"questions": "optimizer", "optimizer": "sarsa"}, "not an optimizer"),
        ("football", {"order": ("9",)}, "no state '9'"),
    ],
)
def test_refusals(world, settings, message):
    with pytest.raises(InputError, match=message):
        variants(world, **settings)


@pytest.mark.parametrize(("world", "most"), [("dyna-maze", 0.5), ("football", 0.75)])
def test_one_repeated_action_does_not_pass_the_policy_question(world, most):
    for sheet in variants(world, variants=8, questions="policy"):
        assert sheet.questions["policy"].guessable_share(sheet.assignment.tolerance) <= most
