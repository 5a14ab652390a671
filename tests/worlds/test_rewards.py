import pytest

from rlsim.core.errors import InputError
from rlsim.worlds.reward_text import parse_reward, reward_label, reward_text
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal, all_branches, rebalanced, reward_mean, reward_sd

LOTTERY = Discrete(values=(0, 4), probabilities=(0.8, 0.2))


@pytest.mark.parametrize(
    ("reward", "centre", "spread", "text"),
    [
        (3.0, 3, 0, "+3"),
        (Normal(mean=-0.1, sd=2), -0.1, 2, "N(−0.1, 2)"),
        (Bernoulli(p=0.2), 0.2, 0.4, "Bernoulli(0.2)"),
        (LOTTERY, 0.8, 1.6, "0 (80%), 4 (20%)"),
    ],
)
def test_each_kind_has_its_moments_and_can_be_typed_as_it_is_shown(reward, centre, spread, text):
    assert (reward_mean(reward), reward_sd(reward)) == pytest.approx((centre, spread))
    assert reward_label(reward) == text
    assert parse_reward(text) == parse_reward(reward_text(reward)) == reward


def test_branches_of_many_rewards_keep_their_order_and_drop_the_impossible():
    owner, chance, centre, spread = all_branches([LOTTERY, 5.0, Bernoulli(p=1), Normal(mean=1, sd=2)])
    assert owner.tolist() == [0, 0, 1, 2, 3]
    assert chance.tolist() == [0.8, 0.2, 1, 1, 1]
    assert centre.tolist() == [0, 4, 5, 1, 1]
    assert spread.tolist() == [0, 0, 0, 0, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lots", "is not a reward"),
        ("nan", "is not a reward"),
        ("1e999", "finite"),
        ("N(0, -1)", "greater than or equal to 0"),
        ("bernoulli(2)", "less than or equal to 1"),
        ("0 (0.5), 1 (0.6)", "sum to 1.1"),
    ],
)
def test_a_bad_typed_reward_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_reward(text)


def test_a_distribution_keeps_its_name_when_defaults_are_left_out():
    assert Normal().model_dump(exclude_defaults=True) == {"distribution": "normal"}


def test_rebalancing_keeps_the_proportions_of_the_others():
    assert rebalanced([0.5, 0.4, 0.1], 0, 0.75) == [0.75, 0.2, 0.05]
    assert rebalanced([1, 0, 0], 0, 0.5) == [0.5, 0.25, 0.25]
