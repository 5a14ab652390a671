import numpy as np
import pytest

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.sampling import mdp_for_seed, mean_rewards
from rlsim.worlds.bandit import Bandit, edits
from rlsim.worlds.bandit.model import RandomMeanNormal
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal, branches, distribution_name, reward_mean
from tests.running import ran

LOTTERY = Discrete(values=(0, 4), probabilities=(0.8, 0.2))


def bandit(*rewards, names="ABCDE"):
    return Bandit.checked({"arms": [{"name": n, "reward": r} for n, r in zip(names, rewards, strict=False)]})


def test_each_arm_is_worth_its_mean_and_each_pull_ends():
    mdp = bandit(2, Normal(mean=-1, sd=3), Bernoulli(p=0.3), LOTTERY).compile()
    assert (list(mdp.states), mdp.action_names) == (["bandit"], tuple("ABCD"))
    assert solve(mdp).q == pytest.approx([2, -1, 0.3, 0.8])
    assert mdp.table.ends.all()
    assert mdp.table.spread.tolist() == [0, 3, 0, 0, 0, 0]


def test_the_arm_that_pays_most_often_is_not_the_best():
    world = builtin("three-armed-bandit")
    pays = [sum(each.probability for each in branches(arm.reward) if each.mean > 0) for arm in world.arms]
    assert np.argmax(pays) != solve(world.compile()).q.argmax()


def test_the_testbed_draws_standard_normal_means_from_each_seed():
    mdp = builtin("ten-armed-testbed").compile()
    means = mean_rewards(mdp, np.arange(4000))
    assert (means.mean(), means.std()) == pytest.approx((0, 1), abs=0.02)
    assert means.max(axis=1).mean() == pytest.approx(1.5388, abs=0.03)  # the mean of the largest of ten
    assert solve(mdp_for_seed(mdp, 7)).q == pytest.approx(means[7])


def test_only_the_arms_that_ask_for_it_are_drawn():
    drawn = {
        "distribution": "normal",
        "mean": {"distribution": "discrete", "values": [5, 7], "probabilities": [0.5] * 2},
    }
    world = bandit(LOTTERY, drawn, 1)
    assert Bandit.model_validate_json(world.model_dump_json()) == world
    assert {tuple(row) for row in mean_rewards(world.compile(), np.arange(50))} == {(0, 4, 5, 1), (0, 4, 7, 1)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (bandit, "state 'bandit' has no arms"),
        (lambda: bandit(1), "only one arm"),
        (lambda: bandit(1, 2, names="AA"), "2 arms named 'A'"),
        (lambda: bandit(*[1] * 101, names=range(101)), "at most 100"),
        (lambda: bandit(1, {"distribution": "bernoulli", "p": 2}), "arm 'B': reward.bernoulli.p"),
        (
            lambda: bandit(1, {"distribution": "discrete", "values": [0, 1], "probabilities": [0.45, 0.9]}),
            "arm 'B'.*sum to 1.35",
        ),
    ],
)
def test_a_bad_bandit_is_refused_by_name(make, message):
    with pytest.raises(InputError, match=message):
        make().compile()


def test_arms_are_added_renamed_and_removed_within_limits():
    world = edits.rename_arm(edits.add_arm(bandit(1, 2).changed(policy={"bandit": "A"})), 0, "left")
    assert [(arm.name, arm.reward) for arm in world.arms] == [("left", 1), ("B", 2), ("C", 2)]
    assert world.policy == {"bandit": "left"}
    with pytest.raises(InputError, match="already named 'B'"):
        edits.rename_arm(world, 0, "B")
    with pytest.raises(InputError, match="at least 2"):
        edits.remove_arm(edits.remove_arm(world, 0), 0)
    with pytest.raises(InputError, match="at most 100"):
        edits.add_arm(bandit(*[1] * 100, names=range(100)))


@pytest.mark.parametrize("reward", [0.4, Normal(mean=0.4), Bernoulli(p=0.4), LOTTERY])
def test_a_reward_can_be_moved_and_converted(reward):
    moved = edits.with_mean(reward, 0.25)
    assert (distribution_name(moved), reward_mean(moved)) == (distribution_name(reward), pytest.approx(0.25))
    for kind, convert in edits.CONVERSIONS.items():
        assert isinstance(convert(moved), kind)
        assert kind is RandomMeanNormal or reward_mean(convert(moved)) == pytest.approx(0.25)


def test_the_bernoulli_bandit_gives_thompson_sampling_beta_posteriors():
    explanation = ran("bernoulli-bandit", "thompson", steps=5).explanation
    assert r"\beta(a)" in [each.result.symbol for each in (*explanation.working, explanation.equation)]
