import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.dealt_cards import DealtCards
from tests.worlds.blackjack.random_rules import houses

POINTS = {"A": 1, "J": 10, "Q": 10, "K": 10} | {str(points): points for points in range(2, 11)}


def read(cards):
    """The total and whether it is soft, from the ranks that a person would see."""
    points = [POINTS[card.rank] for card in cards]
    soft = 1 in points and sum(points) <= 11
    return sum(points) + 10 * soft, soft


def is_natural(cards):
    return len(cards) == 2 and read(cards)[0] == 21


def state_shown(world, deal):
    total, soft = read(deal.player)
    natural = is_natural(deal.player) and world.natural != "none"
    hand = "natural" if natural else f"{'soft' if soft else 'hard'} {total}"
    return f"{hand} vs {deal.dealer[0].rank if deal.dealer[0].rank not in 'JQK' else 10}"


def winnings_shown(world, deal):
    mine, his = read(deal.player)[0], read(deal.dealer)[0]
    if mine > 21:
        assert len(deal.dealer) == 1
        return -1
    if is_natural(deal.player) and world.natural != "none":
        assert len(deal.dealer) == 2
        return 0 if is_natural(deal.dealer) else {"wins": 1, "pays-3-to-2": 1.5}[world.natural]
    held = [read(deal.dealer[:cards]) for cards in range(2, len(deal.dealer) + 1)]
    draws = [hand[0] < world.dealer_stands_on or (world.dealer_hits_soft_17 and hand == (17, True)) for hand in held]
    assert draws == [True] * (len(held) - 1) + [False]
    return 1 if his > 21 else np.sign(mine - his)


@given(houses, st.integers(0, 2**63 - 1))
def test_cards_fit_every_state_and_outcome_and_stay_on_the_table(world, seed):
    mdp, random = world.compile(), np.random.default_rng(seed)
    for episode, state in enumerate(random.integers(mdp.state_count, size=25)):
        deal, terminated = DealtCards(world, state, seed, episode), False
        while not terminated:
            assert state_shown(world, deal) == mdp.states[state]
            player, dealer = list(deal.player), list(deal.dealer)
            pair = random.choice(mdp.pairs(state))
            outcome = random.choice(mdp.outcomes(pair))
            deal.play(mdp.action[pair], mdp.detail[outcome])
            assert (deal.player[: len(player)], deal.dealer[:1]) == (player, dealer)
            if mdp.action_name(pair) != "hit" or read(player)[0] >= 12:
                assert len(deal.player) - len(player) == (mdp.action_name(pair) != "stay")
            state, terminated = mdp.table.next_state[outcome], mdp.table.ends[outcome]
        stake = 2 if mdp.action_name(pair) == "double" else 1
        assert stake * winnings_shown(world, deal) == mdp.table.reward[outcome]


def test_seed_and_episode_fix_the_cards():
    def cards(seed, episode):
        return DealtCards(Blackjack(), 45, seed, episode).player

    assert cards(1, 2) == cards(1, 2)
    assert cards(1, 2) != cards(1, 3)
    assert cards(1, 2) != cards(2, 2)


def test_cards_that_the_deck_lacks_are_not_shown():
    world = Blackjack(card_weights=[1, 1, 1, 1, 0, 0, 1, 1, 1, 0])
    states = np.flatnonzero(world.compile().start)
    assert {card.points for state in states for card in DealtCards(world, state, 0, state).player} == {
        1,
        2,
        3,
        4,
        7,
        8,
        9,
    }
