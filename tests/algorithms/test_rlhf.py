import numpy as np
import pytest

import rlsim
from rlsim.algorithms.rlhf.policy_optimization import optimize_policy
from rlsim.algorithms.rlhf.rlhf import PreferenceQuery, RLHFParameters
from rlsim.algorithms.rlhf.segments import outcomes_of, segment_returns
from rlsim.algorithms.rlhf.simulated_judge import simulated_judgement
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.world_file import write_world
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.optimization.loss_functions import cross_entropy
from rlsim.runs.options import SavedRun
from rlsim.runs.timeline.timeline import Timeline
from rlsim.worlds.judgements import Segment
from tests.running import compared, fingerprint, graph, ran, setup, world

CHOICE = [("S", "a", "end", 1), ("S", "b", "end", 0)]
A, B = (Segment(states=("S", "end"), actions=(action,)) for action in "ab")


def choice(*judgements):
    return graph(*CHOICE, terminal=["end"], judgements=[{"left": A, "right": B, **each} for each in judgements])


def true_share(snapshot):
    problem = snapshot.setup.problem
    return evaluate(problem.mdp, snapshot.tables.policy).start_value / problem.exact.start_value


def test_the_preference_loss_does_not_overflow():
    assert cross_entropy(-1000, 1) == (1000, -1)
    assert cross_entropy(1000, 0) == (1000, 1)
    assert cross_entropy(1000, 1) == (0, 0)
    assert cross_entropy(np.log(3), 0.5) == pytest.approx((-np.log(0.75 * 0.25) / 2, 0.25))


@pytest.mark.parametrize(
    ("hands", "odds"), [({"for_left": 30, "for_right": 10}, 3), ({"for_right": 1, "for_equal": 1}, 1 / 3)]
)
def test_a_show_of_hands_gives_bradley_and_terrys_odds(hands, odds):
    a, b = ran(choice(hands), "rlhf:queries=0").extra.fitted.rewards
    assert np.exp(a - b) == pytest.approx(odds, rel=0.03)


@pytest.mark.parametrize("judgements", [[], [{}], [{"for_left": 1}, {"for_right": 1}]])
def test_none_skipped_or_contradictory_judgements_favour_nothing(judgements):
    a, b = ran(choice(*judgements), "rlhf:queries=0").extra.fitted.rewards
    assert abs(a - b) < 0.25


def test_a_hundred_judgements_give_a_good_policy():
    snapshot = ran("four-by-three", "rlhf")
    assert (snapshot.counts.steps, snapshot.stop) == (100, StopReason.EXHAUSTED)
    assert "100 of 100 judgements are simulated" in snapshot.message
    assert true_share(snapshot) >= 0.9
    lengths = {len(clip.actions) for each, _ in snapshot.extra.received for clip in (each.left, each.right)}
    assert max(lengths) == 8 > min(lengths)


@pytest.mark.parametrize(("algorithm", "steps"), [("rlhf", 100), ("dqn", 50_000)])
def test_the_defaults_carry_over_to_a_slippery_grid_of_25_cells(algorithm, steps):
    grid = builtin("four-by-three").changed(map=("-....", ".....", "..#.S", "...#.", "#+..-"))
    assert true_share(ran(grid, algorithm, steps=steps)) >= 0.9


def test_the_true_reward_reaches_the_learner_only_through_judgements():
    taught = ran("four-by-three", "rlhf:queries=15")
    legend = {"+": {"reward": -7, "terminal": True}, "-": {"reward": 3, "terminal": True}}
    opposite = builtin("four-by-three").changed(legend=legend, step_reward=0.5)
    told = ran(opposite.changed(judgements=[each.judgement for each in taught.extra.received]), "rlhf:queries=0")
    assert fingerprint(told) == fingerprint(taught) != fingerprint(ran(opposite, "rlhf:queries=15"))
    assert told.extra.fitted.question.clips == taught.extra.fitted.question.clips


def test_a_class_teaches_the_way_round_with_no_true_reward_at_all():
    ring = world("grid", map=["...", "S#G", "..."], legend={"G": {"terminal": True}}, gamma=0.9)
    for row, first in ("0", "up"), ("2", "down"):
        timeline = Timeline(setup(ring, "rlhf"))
        assert timeline.advance(RunLimit()) is StopReason.NEEDS_INPUT

        def merit(clip, row=row):
            wrong = sum(state[0] not in (row, "1") for state in clip.states[1:])
            return 10 * (clip.states[-1] == "1,2") - len(clip.actions) - 3 * wrong

        for _ in range(25):
            question, subject = timeline.snapshot().extra.fitted.question, timeline.setup.subject
            lead = merit(question.clips[0]) - merit(question.clips[1])
            judgement = question.judged(for_left=int(lead > 0), for_right=int(lead < 0), for_equal=int(lead == 0))
            timeline.change(setup(subject.changed(judgements=(*subject.judgements, judgement)), "rlhf"))
            timeline.advance(RunLimit())
        policy = rlsim.run(timeline.setup.subject, "rlhf").policy
        assert [policy[state] for state in ("1,0", f"{row},0", f"{row},1")] == [first, "right", "right"]


@pytest.mark.parametrize("seed", range(3))
def test_too_few_judgements_give_a_reward_that_the_agent_exploits(seed):
    example = builtin("reward-hacking")
    mdp = example.compile()
    for each in example.judgements:
        left, right = (
            segment_returns(outcomes_of(mdp, clip), mdp.table.reward, mdp.gamma) for clip in (each.left, each.right)
        )
        assert each.share == (left > right)
    timeline = Timeline(setup(example, "rlhf:queries=0", seed=seed))
    timeline.advance(RunLimit())
    true, learned = (timeline.snapshot().curves[key].series[0].y[-1] for key in ("policy-value", "earnings"))
    assert true == pytest.approx(-0.04 / (1 - 0.95))  # it wanders for ever
    assert learned > 0  # while the learned reward says that this pays


def test_the_arithmetic_is_of_the_pair_that_waits_to_be_judged():
    snapshot = ran("reward-hacking", "rlhf", steps=5)
    fitted, equation = snapshot.extra.fitted, snapshot.explanation.equation
    left, right = (sum(0.95**t * fitted.rewards[o] for t, o in enumerate(each)) for each in fitted.question.outcomes)
    assert [equation.terms[side].value for side in ("left", "right")] == pytest.approx([left, right])
    assert equation.result.value == pytest.approx(np.exp(left) / (np.exp(left) + np.exp(right)))


def test_more_judgements_end_the_exploit():
    assert true_share(ran("reward-hacking", "rlhf")) >= 0.9


def test_a_paying_loop_at_gamma_one_is_planned_at_less_and_said():
    snapshot = ran(builtin("reward-hacking").changed(gamma=1), "rlhf:queries=0")
    assert "has a loop that pays, so the agent plans at γ = 0.99" in snapshot.message
    assert np.isfinite(snapshot.tables.values).all()


def test_the_kl_penalty_gives_the_reference_tilted_by_the_reward():
    mdp = graph(
        ("S", "a", "T", 0), ("S", "b", "end", 0), ("T", "a", "end", 2), ("T", "b", "end", 0), terminal=["end"], gamma=1
    ).compile()
    onward = (np.exp(2 / 0.5) + 1) / 2  # exp(V(T) / β)
    policy = optimize_policy(mdp, np.full(4, 0.5), 0.5).solution.policy
    assert policy[[0, 2]] == pytest.approx([onward / (onward + 1), np.exp(4) / (np.exp(4) + 1)])


def test_a_strong_penalty_keeps_the_policy_near_the_given_one():
    held = ran(choice({"for_left": 1}), "rlhf:queries=0,kl=100000", policy={"S": "b"})
    assert held.tables.policy == pytest.approx([0.025, 0.975], abs=1e-3)


@pytest.mark.parametrize(("noise", "chance"), [(0, 1), (1, 0.731), (4, 0.562)])
def test_the_simulated_judge_errs_as_often_as_its_noise_says(noise, chance):
    question, random = PreferenceQuery((np.array([0]), np.array([1])), (A, B)), np.random.default_rng(0)
    mdp = choice().compile()
    shares = [simulated_judgement(mdp, question, noise, random).share for _ in range(2000)]
    assert np.mean(shares) == pytest.approx(chance, abs=0.035)


OTHER = {
    "hidden": "8", "optimizer": "sgd", "batch": 2, "queries": 5, "noise": 5, "kl": 1, "ask": "random", "clip": 3,
    "reward_of": "moves", "lr": 0.1, "updates": 5,
}  # fmt: skip


@pytest.mark.parametrize("key", [key for key in RLHFParameters.model_fields if key not in ("tuner", "tuning_steps")])
def test_each_parameter_matters_and_is_offered(key):
    first, second = (rlsim.run("four-by-three", "rlhf", **{"queries": 6} | more) for more in ({}, {key: OTHER[key]}))
    assert dict(first.values) != dict(second.values)
    assert key in [name for name, _, _ in RLHFParameters.knobs()]


def test_going_back_undoing_and_reopening_give_the_same_moment(tmp_path):
    example = builtin("reward-hacking")
    timeline = Timeline(setup(example, "rlhf"))
    timeline.advance(RunLimit(steps=2))
    then = fingerprint(timeline.snapshot())
    timeline.advance(RunLimit(steps=3))
    timeline.change(setup(example.changed(judgements=example.judgements[:2]), "rlhf"))
    assert fingerprint(timeline.snapshot()) == then
    timeline.advance(RunLimit(steps=5))
    timeline.change(setup(timeline.setup.subject, "rlhf:noise=9,clip=3"))
    timeline.advance(RunLimit(steps=7))
    reopened = Timeline(timeline.setup, SavedRun.model_validate_json(timeline.saved().model_dump_json()))
    assert fingerprint(reopened.snapshot()) == fingerprint(timeline.snapshot())
    timeline.seek(2)
    assert fingerprint(timeline.snapshot()) == then
    write_world(tmp_path / "world.json", example)
    assert fingerprint(ran(rlsim.load(tmp_path / "world.json").subject, "rlhf", steps=2)) == then


def test_judgements_that_an_edit_made_impossible_are_set_aside():
    snapshot = ran(builtin("reward-hacking").changed(map=(".#...", ".....", "S.-.+")), "rlhf:queries=0")
    assert snapshot.extra.fitted.used == 0
    assert "Set aside" in snapshot.message


@pytest.mark.parametrize("name", ["football", "blackjack", "three-armed-bandit", "jump-grid", "bridge"])
def test_it_runs_on_every_kind_of_world(name):
    snapshot = ran(name, "rlhf:queries=4,kl=0.5")
    mdp = snapshot.setup.problem.mdp
    assert snapshot.extra.fitted.used == 4
    assert mdp.per_state(np.add, snapshot.tables.policy) == pytest.approx(mdp.live.astype(float))


def test_a_comparison_runs_against_the_number_of_judgements():
    found = compared("football", "rlhf", runs=1, steps=12, metric="policy-value")
    assert (found.x_label, found.bands[0].x.tolist()) == ("judgement", list(range(1, 13)))
    assert found.bands[0].mean[-1] == pytest.approx(6.3 * true_share(ran("football", "rlhf", steps=12)))


def test_a_diverging_reward_model_stops_and_says_so():
    snapshot = ran("four-by-three", "rlhf:optimizer=sgd,lr=1e30")
    assert snapshot.stop is StopReason.DIVERGED
    assert "smaller learning rate" in snapshot.message


def test_a_clip_that_does_not_add_up_is_refused():
    with pytest.raises(InputError, match=r"judgements\[0\]\.left: a trajectory needs one more state"):
        choice({"left": {"states": ["S"], "actions": ["a"]}})


@pytest.mark.parametrize(
    ("algorithm", "steps", "rows"),
    [("rlhf", 100, "...S./.#-../...../.-.../.#+#."), ("dqn", 50_000, "..#-./....+/S-.../...#./.#...")],
)
def test_the_defaults_do_not_loiter_where_steps_are_free(algorithm, steps, rows):
    grid = builtin("four-by-three").changed(map=rows.split("/"), gamma=0.99, step_reward=0)
    assert sum(true_share(ran(grid, algorithm, steps=steps, seed=seed)) >= 0.9 for seed in range(5)) >= 4
