"""What the scenes of the tour say."""

import pytest

from rlsim.drawing.visibility import visible_data
from rlsim.mdp.exact.solve import solve
from tests.lessons.claims import LATE, check


@check("Welcome")
def _(played):
    seen = played[0]
    assert visible_data(seen.board).is_exact
    assert seen.best("2,1") == seen.best("2,2") == seen.best("2,3") == ["left"]
    assert solve(seen.world.changed(slip=0).compile()).best[seen.pair("2,1", "right")]
    rewards = seen.mdp.table.reward
    return rewards.max(), rewards.min(), seen.world.slip, rewards.min(), 0


@check("Change the world")
def _(played):
    assert (played[0].best("2,0"), played[-1].best("2,0")) == (["up", "right"], ["right"])
    assert played[-1].value("2,0") == pytest.approx(played[0].value("2,0"))
    return ()


@check("Watch it learn")
def _(played):
    terms = played[0].terms
    assert terms["alpha"] == 0.5
    target = terms["reward"] + terms["gamma"] * terms["next_value"]
    return terms["result"], terms["old"], target, played[0].reward("0,2", "right")


@check("Hold it against the truth")
def _(played):
    assert visible_data(played[-1].board).losses.any()
    return [played[0].counts.episodes]


@check("Compare algorithms")
def _(played):
    sarsa, q_learning = played.boards()
    _, safe, risky = played.means()
    assert "2,5" in set(q_learning.path()) - set(sarsa.path())
    assert safe[-LATE:].mean() > risky[-LATE:].mean()
    return ()


@check("Make it yours")
def _(played):
    assert played[0].world.kind == "landscape"
    return ()
