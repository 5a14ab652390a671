import numpy as np

from rlsim.mdp.exact.solve import solve
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.strategy_chart import strategy_charts, text_chart


def test_every_state_has_its_cell():
    world = Blackjack(double_down=True)
    mdp, (hard, soft) = world.compile(), strategy_charts(world)
    assert sorted([*hard.states.flat, *soft.states.flat]) == list(range(mdp.state_count))
    assert [mdp.states[hard.states[-1, 0]], mdp.states[soft.states[0, 9]]] == ["hard 4 vs A", "natural vs 10"]


def test_the_text_chart_shows_actions_and_values():
    world = Blackjack()
    mdp = world.compile()
    exact = solve(mdp)
    known = np.arange(mdp.state_count) != mdp.state_named("hard 12 vs A")
    row = text_chart(world, mdp, exact.best, exact.values, known).splitlines()[10].split()
    assert "".join(row[:11]) == "12·HHSSSHHHH"
    assert row[11:13] == ["·", "-0.25"]
