"""RLHF and DPO on text."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit

import rlsim
from benchmarks.text_quality import gap_closed, random_text_world
from rlsim.algorithms.rlhf.dpo import DirectPolicy
from rlsim.algorithms.rlhf.response_pairs import JudgedPairs, preference_loss, simulated_pairs
from rlsim.algorithms.rlhf.word_rewards import WordRewardModel
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.frontier import response_shares, true_rewards
from rlsim.mdp.exact.soft import soft_optimum, with_rewards
from rlsim.runs.options import SavedRun
from rlsim.runs.timeline.timeline import Timeline
from rlsim.worlds.judgements import MAX_JUDGEMENTS
from tests.running import ran, setup

FILMS = builtin("film-reviews")
SHORT = FILMS.changed(max_words=3)
RUNS = [
    "rlhf:queries=40,kl=0.5",
    "rlhf:queries=20,kl=0.5,tuner=ppo,tuning_steps=3000",
    "rlhf:queries=20,kl=0.5,tuner=grpo,tuning_steps=3000",
    "dpo:queries=500,epochs=12,batch=100",
]


def soft_labels(mdp, count=60):
    return simulated_pairs(mdp, count, 1, 0)._replace(share=np.random.default_rng(0).random(count))


def check_gradient(loss, size):
    at = np.random.default_rng(1).normal(size=size) / 2
    assert loss(at)[1] == pytest.approx(approx_fprime(at, lambda x: loss(x)[0], 1e-7), abs=2e-5)


def test_the_bradley_terry_loss_and_its_gradient():
    pairs = JudgedPairs(np.array([0, 2, 1]), np.array([1, 0, 1]), np.array([1, 0.25, 0.5]))
    wins = expit([1.5, 2, 0])
    expected = -(pairs.share * np.log(wins) + (1 - pairs.share) * np.log(1 - wins)).sum()
    assert preference_loss(np.array([1, -0.5, 3]), pairs)[0] == pytest.approx(expected)
    check_gradient(lambda rewards: preference_loss(rewards, pairs), 3)


@pytest.mark.parametrize("counts_repeats", [False, True])
def test_the_reward_models_gradient(counts_repeats):
    mdp = SHORT.compile()
    model, pairs = WordRewardModel(mdp.responses, counts_repeats), soft_labels(mdp)
    check_gradient(lambda weights: model.loss(weights, pairs), len(mdp.action_names))


@pytest.mark.parametrize("kl", [0.2, 3])
def test_the_dpo_gradient(kl):
    mdp = SHORT.compile()
    policy, pairs = DirectPolicy(mdp, mdp.reference, kl), soft_labels(mdp)
    check_gradient(lambda weights: policy.loss(weights, pairs, 200), policy.size)


def test_simulated_pairs_follow_the_reference_and_the_judge():
    mdp = FILMS.changed(max_words=2, prompts=["the film was", "we found it", "the film was"]).compile()
    pairs, shares, prompts = simulated_pairs(mdp, 200_000, 2, 0), response_shares(mdp), mdp.responses.prompt
    assert (pairs.left != pairs.right).all()
    assert (prompts[pairs.left] == prompts[pairs.right]).all()
    others = shares * (prompts[:, None] == prompts) * (1 - np.eye(len(shares)))
    for drawn, expected in (pairs.left, shares), (pairs.right, shares @ (others / others.sum(axis=1, keepdims=True))):
        assert np.bincount(drawn) / len(drawn) == pytest.approx(expected, abs=0.004)
    leads = true_rewards(mdp)[pairs.left] - true_rewards(mdp)[pairs.right]
    assert pairs.share[leads == 2].mean() == pytest.approx(expit(1), abs=0.015)
    np.testing.assert_equal(simulated_pairs(mdp, 50, 2, 0), pairs.at(slice(50)))


def test_with_the_right_features_the_weights_are_the_scores():
    result = rlsim.run(FILMS, "rlhf", queries=50_000, reward_of="distinct-words")
    expected = {word: FILMS.scores.get(word, 0) for word in result.word_weights} | {"a repeat": -1}
    assert result.word_weights == pytest.approx(expected, abs=0.1)
    assert result.snapshot.counts.steps == 50_000 > MAX_JUDGEMENTS
    assert result.world.subject.judgements == ()
    assert gap_closed(result) > 0.99


def test_a_falling_beta_over_optimises_and_judgements_push_that_back_only_so_far():
    def true_reward(queries, kl):
        return np.mean([rlsim.run(FILMS, "rlhf", queries=queries, kl=kl, seed=seed).policy_value for seed in range(8)])

    assert true_reward(300, 4) < true_reward(300, 0.7) > true_reward(300, 0.03) + 0.5
    assert true_reward(10, 0.5) + 0.5 < true_reward(3000, 0.5) > true_reward(3000, 0.03) + 0.5
    assert "superb and superb" in next(iter(rlsim.run(FILMS, "rlhf", queries=3000, kl=0.03).responses))


@pytest.mark.parametrize("world", [FILMS, random_text_world(100)])
def test_dpo_closes_the_gap(world):
    result = rlsim.run(world, "dpo:kl=0.5,queries=50000,noise=1")
    assert gap_closed(result) > 0.9
    mdp = result.problem.mdp
    implicit = 0.5 * np.log(response_shares(mdp, result.snapshot.tables.policy) / response_shares(mdp))
    assert sorted(result.learned_rewards.values()) == pytest.approx(sorted(implicit))


@pytest.mark.parametrize("tuner", ["ppo", "grpo"])
def test_a_tuner_optimises_the_learned_reward_and_not_the_true_one(tuner):
    result = rlsim.run(FILMS, "rlhf", tuner=tuner, kl=0.1)
    mdp, learned = result.problem.mdp, result.snapshot.extra.rewards
    shares = response_shares(mdp, result.snapshot.tables.policy)
    best = soft_optimum(with_rewards(mdp, mdp.responses.on_last_pairs(learned)), mdp.reference, 0.1).policy
    before, optimum = response_shares(mdp) @ learned, response_shares(mdp, best) @ learned
    assert shares @ learned > before + 0.7 * (optimum - before)
    assert shares @ learned > result.policy_value + 1


def test_ppo_tunes_on_a_grid_too():
    world = builtin("four-by-three").changed(gamma=0.95)
    untuned, tuned = (
        rlsim.run(world, "rlhf:tuner=ppo,queries=40,tuning_steps=30000", steps=steps) for steps in (39, 40)
    )
    assert "not tuned yet" in untuned.snapshot.message
    assert untuned.policy_value < 0 < tuned.policy_value


@pytest.mark.parametrize("text", RUNS)
def test_slicing_going_back_and_saving_change_nothing(text):
    timeline, straight = Timeline(setup(SHORT, text)), ran(SHORT, text)
    timeline.advance(RunLimit(ticks=33))
    then = timeline.snapshot()
    assert timeline.advance(RunLimit()) is StopReason.EXHAUSTED
    assert timeline.snapshot().tables.policy == pytest.approx(straight.tables.policy)
    assert timeline.seek(33)
    assert timeline.snapshot().tables.policy == pytest.approx(then.tables.policy)
    assert then.tables.policy != pytest.approx(straight.tables.policy)

    judged = SHORT.changed(judgements=[then.extra.question.judged(for_right=3)], repeat_penalty=2)
    timeline.change(setup(judged, text))
    timeline.advance(RunLimit(ticks=38))
    reopened = Timeline(timeline.setup, SavedRun.model_validate_json(timeline.saved().model_dump_json()))
    assert reopened.counts == timeline.counts
    assert reopened.snapshot().tables.policy == pytest.approx(timeline.snapshot().tables.policy)


@pytest.mark.parametrize("name", ["rlhf", "dpo"])
def test_a_class_teaches_its_own_taste_on_a_world_with_no_scores(name):
    timeline = Timeline(setup(SHORT.changed(scores={}, repeat_penalty=0), f"{name}:kl=0.5"))
    assert timeline.advance(RunLimit()) is StopReason.NEEDS_INPUT
    for _ in range(30):
        question, world = timeline.snapshot().extra.question, timeline.setup.subject
        left, right = ("dull" in clip.actions for clip in question.clips)
        judgement = question.judged(for_left=int(left), for_right=int(right))
        timeline.change(setup(world.changed(judgements=(*world.judgements, judgement)), f"{name}:kl=0.5"))
        timeline.advance(RunLimit(ticks=timeline.counts.ticks + 5))
    mdp = timeline.setup.problem.mdp
    dull = mdp.pair_named(mdp.state_named("we found it"), "dull")
    assert timeline.snapshot().tables.policy[dull] > 0.7 > mdp.reference[dull]
    timeline.change(setup(timeline.setup.subject.changed(prompts=["the plot was"]), f"{name}:kl=0.5"))
    assert "Set aside" in timeline.snapshot().message


@pytest.mark.parametrize(
    ("world", "text", "message"),
    [
        ("four-by-three", "dpo", "needs a text world"),
        ("four-by-three", "rlhf:reward_of=words", "only a text world has words"),
        ("film-reviews", "rlhf:reward_of=moves", "Choose words"),
        ("film-reviews", "rlhf:tuning_steps=5", "unless tuner=ppo"),
        ("film-reviews", "dpo:kl=0", "kl"),
        ("film-reviews", "dpo:queries=1000001", "queries"),
    ],
)
def test_what_does_not_fit_is_refused(world, text, message):
    with pytest.raises(InputError, match=message):
        rlsim.run(world, text)


def test_no_path_crosses_the_frontier(tmp_path):
    report = rlsim.frontier(SHORT, ["rlhf", "dpo:queries=2000", "ppo:kl=0.5", "grpo:kl=0.5"], steps=5000)
    for path in report.values():
        # The frontier lies under each of its tangents, whose slopes are the βs.
        tangents = report.exact.reward[1:, None] + report.exact.beta[1:, None] * (path.kl - report.exact.kl[1:, None])
        assert (path.reward <= tangents + 1e-9).all()
    assert report["dpo:queries=2000"].kl[0] == pytest.approx(0, abs=1e-9)
    assert report.learned.true_reward[-1] < report.learned.true_reward.max()
    for name in "plot.csv", "plot.json", "plot.svg":
        report.save(tmp_path / name)
        assert "grpo:kl=0.5" in (tmp_path / name).read_text("utf-8")
