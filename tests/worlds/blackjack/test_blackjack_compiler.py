from collections import Counter, defaultdict
from functools import cache

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chi2

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import policy_from_names
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.compiler import BUST, decode_detail
from rlsim.worlds.blackjack.hands import CARD_NAMES, Hand
from tests.worlds.blackjack.random_rules import houses


def pair_of(mdp, state, action):
    return mdp.pair_named(mdp.state_named(state), action)


def actions_of(mdp, state):
    return [mdp.action_name(pair) for pair in mdp.pairs(mdp.state_named(state))]


@pytest.mark.parametrize(
    ("kind", "lowest"),
    [("hard", [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]), ("soft", [19, 18, 18, 18, 18, 18, 18, 18, 19, 19])],
)
def test_the_optimal_strategy_is_the_books(kind, lowest):
    mdp = builtin("blackjack").compile()
    best = solve(mdp).best
    for card, stay_from in zip(CARD_NAMES, lowest, strict=True):
        for total in range(12, 22):
            state = f"{kind} {total} vs {card}"
            chosen = [action for action in ("stay", "hit") if best[pair_of(mdp, state, action)]]
            assert chosen == ["stay" if total >= stay_from else "hit"], state


@pytest.mark.parametrize(
    ("natural", "optimal", "cautious"), [("wins", -0.04311311, -0.35011115), ("none", -0.04655598, -0.35355402)]
)
def test_game_values(natural, optimal, cautious):
    world = Blackjack(natural=natural)
    mdp = world.compile()
    staying = evaluate(mdp, policy_from_names(mdp, world.threshold_policy(20)))
    assert solve(mdp).start_value == pytest.approx(optimal, abs=1e-8)
    assert staying.start_value == pytest.approx(cautious, abs=1e-8)
    assert staying.values[mdp.state_named("soft 13 vs 2")] == pytest.approx(-0.277204, abs=1e-6)
    assert (mdp.action_counts == 2).sum() == 200


def test_the_closest_call_is_hard_12_against_4():
    mdp = Blackjack(natural="none").compile()
    gaps = np.abs(np.diff(solve(mdp).q.reshape(-1, 2))).ravel()
    assert mdp.states[gaps.argmin()] == "hard 12 vs 4"
    assert gaps.min() == pytest.approx(0.002473, abs=1e-6)


@pytest.mark.parametrize(("natural", "pays"), [("wins", 1), ("pays-3-to-2", 1.5)])
def test_a_natural_wins_unless_the_dealer_has_one(natural, pays):
    mdp = Blackjack(natural=natural, double_down=True).compile()
    assert actions_of(mdp, "natural vs 10") == ["stay"]
    assert solve(mdp).values[mdp.state_named("natural vs 10")] == pytest.approx(pays * 12 / 13)


@pytest.mark.parametrize(("cards", "hand"), [((1, 1), "soft 12"), ((1, 5, 1), "soft 17"), ((1, 10, 1), "hard 12")])
def test_aces_count_11_only_while_they_can(cards, hand):
    held = Hand()
    for card in cards:
        held = held.plus(card)
    assert str(held) == hand


@pytest.mark.parametrize(("card", "chance"), [("6", 0.423150), ("10", 0.212109)])
def test_how_often_the_dealer_busts(card, chance):
    mdp = Blackjack().compile()
    outcomes = mdp.outcomes(pair_of(mdp, f"hard 16 vs {card}", "stay"))
    busts = [mdp.table.probability[each] for each in outcomes if decode_detail(mdp.detail[each])[1] == BUST]
    assert busts == [pytest.approx(chance, abs=1e-6)]
    assert len(outcomes) == 6


def test_doubling_makes_two_cards_under_12_a_decision():
    mdp = Blackjack(double_down=True).compile()
    assert actions_of(mdp, "hard 4 vs A") == ["stay", "hit", "double"]
    assert solve(mdp).best[pair_of(mdp, "hard 11 vs 6", "double")]
    assert mdp.start[mdp.state_named("hard 4 vs A")] == pytest.approx(13**-3)
    assert Blackjack().compile().states.find("hard 11 vs 6") is None


def value_by_recursion(world):
    """The optimal game value, card by card, sharing no code with the table."""
    top = max(world.card_weights)
    weights = [weight / top for weight in world.card_weights]
    deck = [(card, weight / sum(weights)) for card, weight in enumerate(weights, 1) if weight]

    def total(low, ace):
        return low + 10 if ace and low <= 11 else low

    def drawing(value, low, ace, *more):
        return sum(chance * value(low + card, ace or card == 1, *more) for card, chance in deck)

    @cache
    def dealing(low, ace, mine):
        his = total(low, ace)
        if his < world.dealer_stands_on or (world.dealer_hits_soft_17 and (his, low) == (17, 7)):
            return drawing(dealing, low, ace, mine)
        return 1 if his > 21 else (mine > his) - (mine < his)

    def staying(low, ace, up):
        return -1 if low > 21 else drawing(dealing, up, up == 1, total(low, ace))

    @cache
    def deciding(low, ace, up):
        doubled = [2 * drawing(staying, low, ace, up)] if world.double_down else []
        return max(staying(low, ace, up), drawing(holding, low, ace, up), *doubled)

    @cache
    def holding(low, ace, up):
        if total(low, ace) < 12:
            return drawing(holding, low, ace, up)
        return -1 if low > 21 else deciding(low, ace, up)

    def dealt(first, second, up):
        if {first, second} == {1, 10} and world.natural != "none":
            pays = 1 if world.natural == "wins" else 1.5
            return pays * sum(chance for hole, chance in deck if {up, hole} != {1, 10})
        return (deciding if world.double_down else holding)(first + second, 1 in (first, second), up)

    return sum(p * q * r * dealt(first, second, up) for first, p in deck for second, q in deck for up, r in deck)


@given(houses)
def test_any_rules_give_a_sound_table_with_the_right_value(world):
    mdp = world.compile()
    assert (mdp.table.probability > 0).all()
    assert np.add.reduceat(mdp.table.probability, mdp.table.first_outcome[:-1]) == pytest.approx(1)
    assert mdp.start.sum() == pytest.approx(1)
    assert solve(mdp).start_value == pytest.approx(value_by_recursion(world), abs=1e-6)


@pytest.mark.parametrize(("natural", "sab"), [("wins", True), ("none", False)])
def test_hands_played_in_gymnasium_follow_the_table(natural, sab):
    env, random = gymnasium.make("Blackjack-v1", sab=sab).unwrapped, np.random.default_rng(0)
    mdp = Blackjack(natural=natural).compile()
    seen = defaultdict(Counter)

    def state_now(observation):
        total, card, ace = observation
        hand = "natural" if sab and sorted(env.player) == [1, 10] else f"{'soft' if ace else 'hard'} {total}"
        return mdp.state_named(f"{hand} vs {CARD_NAMES[card - 1]}")

    env.reset(seed=0)
    for _ in range(12_000):
        observation, terminated = env.reset()[0], False
        while observation[0] < 12:
            observation = env.step(1)[0]
        seen["start"][state_now(observation)] += 1
        while not terminated:
            pairs = mdp.pairs(state_now(observation))
            pair = pairs[random.integers(len(pairs))]
            observation, reward, terminated, *_ = env.step(int(mdp.action_name(pair) == "hit"))
            seen[pair][None if terminated else state_now(observation), reward] += 1

    why_unsupported = freedom = 0
    for pair, counts in seen.items():
        probabilities = Counter(dict(enumerate(mdp.start))) if pair == "start" else chances_of(mdp, pair)
        assert set(counts) <= set(probabilities)
        why_unsupported += sum(
            (counts[key] - counts.total() * p) ** 2 / (counts.total() * p) for key, p in probabilities.items()
        )
        freedom += len(probabilities) - 1
    assert why_unsupported < chi2.ppf(0.999, freedom)


def chances_of(mdp, pair):
    table, probabilities = mdp.table, Counter()
    for each in mdp.outcomes(pair):
        probabilities[None if table.ends[each] else table.next_state[each], table.reward[each]] += table.probability[
            each
        ]
    return probabilities


@pytest.mark.parametrize(
    "change",
    [
        {"gamma": 0.5},
        {"natural": "pays-3-to-2"},
        {"dealer_hits_soft_17": True},
        {"dealer_stands_on": 16},
        {"double_down": True},
        {"card_weights": [1] * 10},
    ],
)
def test_every_rule_changes_the_value(change):
    assert abs(solve(Blackjack().changed(**change).compile()).start_value + 0.04311311) > 1e-3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"card_weights": [0] * 10}, "card_weights: every weight is 0"),
        ({"card_weights": [1] * 13}, "card_weights: .*at most 10"),
        ({"card_weights": [1] * 9 + [-1]}, r"card_weights\[9\]"),
        ({"dealer_stands_on": 22}, "dealer_stands_on: .*21"),
        ({"natural": "yes"}, "natural: .*pays-3-to-2"),
    ],
)
def test_bad_rules_are_refused_by_name(change, message):
    with pytest.raises(InputError, match=message):
        Blackjack().changed(**change).compile()


def test_features_tell_every_state_apart():
    mdp = Blackjack(double_down=True).compile()
    features = mdp.features()
    assert len(np.unique(features, axis=0)) == mdp.state_count
    assert features[mdp.state_named("hard 4 vs 2")].tolist() == [-1, -1, -1]
    assert features[mdp.state_named("natural vs A")].tolist() == [1, 1, 1]
