"""Any house rules, with lopsided decks among them."""

from hypothesis import strategies as st

from rlsim.worlds.blackjack import Blackjack

weights = st.sampled_from([0, 0, 1, 1, 4, 0.01]) | st.sampled_from([0, 1, 1e-300, 1e308])

houses = st.builds(
    Blackjack,
    natural=st.sampled_from(["wins", "none", "pays-3-to-2"]),
    dealer_stands_on=st.integers(0, 21) | st.just(17),
    dealer_hits_soft_17=st.booleans(),
    double_down=st.booleans(),
    card_weights=st.lists(weights, min_size=10, max_size=10).filter(any) | st.just([1] * 9 + [4]),
)
