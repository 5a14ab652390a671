"""What the scenes of Sutton and Barto's experiments say, and those of the tour."""

import numpy as np
import pytest

from rlsim.algorithms.catalogue import choose
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.exact.solve import solve
from tests.lessons.claims import About, check

LATE = 100  # the last pulls or episodes, over which a mean is taken


@check("The ten-armed testbed")
def _(played):
    asked, *rewards = played.means(1)
    _, bold, _, greedy = played.means(2)
    most, less, none = (choose(text).parameters.epsilon for text in asked.algorithms)
    assert none == 0
    means = [each[-LATE:].mean() for each in rewards]
    shares = About(greedy[-LATE:].mean()), About(bold[-LATE:].mean())
    return len(played[0].world.arms), less, most, asked.steps, asked.runs, LATE, *means, *shares


@check("The gridworld with two jumps")
def _(played):
    wandering, optimal = (visible_data(played[clicks].board).values for clicks in (1, 2))
    seen = played[0]
    large, small, bump = seen.reward("0,1", "up"), seen.reward("0,3", "up"), seen.reward("0,0", "up")
    assert seen.path(seen.exact.policy, "0,1") == ["0,1", "4,1", "3,1", "2,1", "1,1", "0,1"]
    return large, small, -bump, seen.world.gamma, large, large, wandering[1], small, wandering[3], optimal[1]


@check("Iterative policy evaluation")
def _(played):
    first, last = played[0], played[-1]
    assert last.learned("3,0") == pytest.approx(last.tables.values.min())
    return -first.reward("1,1", "up"), first.counts.sweeps, last.learned("0,3"), -last.learned("0,1")


@check("The gambler’s problem")
def _(played):
    seen = played[-1]
    goal, chance, _ = max(seen.outcomes("50", "50"), key=lambda outcome: outcome[2])
    tied = (seen.mdp.per_state(np.add, seen.exact.best * 1.0) > 1).sum()
    [stake] = seen.best("50")
    return chance, int(goal), int(stake), seen.value("50"), tied, 64, *map(int, seen.best("64"))


@check("Blackjack by exploring starts")
def _(played):
    end = played[-1]
    cells = len(end.verdict.mistakes), (end.mdp.action_counts > 1).sum()
    return played[0].counts.episodes, -end.exact.start_value, end.counts.episodes, *cells


@check("The random walk")
def _(played):
    seen = played[0]
    asked, td, monte_carlo = played.means()
    setting = 2 * seen.reward("E", "step"), seen.parameters.initial, seen.counts.episodes
    return *setting, seen.value("A"), seen.value("E"), asked.episodes, asked.runs, td[-1], monte_carlo[-1]


@check("The windy gridworld")
def _(played):
    four, eight = played[1], played[2]
    asked, finished = played.means()
    winds = sorted(tile.wind_strength for tile in four.world.legend.values() if tile.wind)
    *_, before, goal = path = four.path(four.exact.policy)
    column = int(goal.split(",")[1])
    assert max(int(state.split(",")[1]) for state in path) > column
    assert before.startswith("4,")
    assert finished[-1] - finished[-2000] > 5 * finished[2000]
    setting = *winds, -four.reward("3,0", "up"), four.counts.steps, column
    return *setting, len(path) - 1, -eight.value("3,0"), played[-1].world.moves, About(finished[-1]), asked.steps


@check("Cliff walking")
def _(played):
    _, q_learning = played.boards()
    asked, *returns = played.means()
    assert q_learning.verdict.optimal_from_start
    setting = q_learning.value("3,0"), q_learning.counts.episodes, q_learning.parameters.epsilon
    return *setting, asked.runs, LATE, *(About(each[-LATE:].mean()) for each in reversed(returns))


@check("Maximization bias")
def _(played):
    seen = played[0]
    _, single, double = played.means()
    actions = len(seen.mdp.pairs(seen.mdp.state_named("B")))
    return seen.q("A", "right"), actions, seen.value("B"), actions, About(1 - single.min()), About(1 - double.min())


@check("The Dyna maze")
def _(played):
    plain, planning = played.boards()
    asked, *lengths = played.means()
    replays = [choose(text).parameters.planning_steps for text in asked.algorithms]
    needed = [np.argmax(each < 25) + 1 for each in lengths]
    assert plain.parameters.planning_steps == replays[0] == 0
    setting = plain.counts.episodes, planning.parameters.planning_steps, 25, asked.runs
    return *setting, needed[0], needed[1], replays[1], needed[2], replays[2]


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
