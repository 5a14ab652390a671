"""What the scenes of Sutton and Barto's chapters 2 to 8 say."""

import numpy as np
import pytest

from rlsim.algorithms.catalogue import choose
from rlsim.drawing.visibility import visible_data
from rlsim.runs.policy_history import earlier_policies
from tests.lessons.claims import LATE, About, check, late, parameters_of


@check("Figure 2.1: The testbed")
def _(played):
    seen = played[0]
    [best], [spread] = seen.best("bandit"), set(seen.mdp.table.spread)
    assert seen.parameters.epsilon == 1
    assert np.diff(np.sort(seen.exact.q)).mean() < spread
    return len(seen.world.arms), spread, seen.counts.steps, int(best), seen.value("bandit")


@check("Figure 2.2: ε-greedy")
def _(played):
    asked, *rewards = played.means(1)
    _, bold, _, greedy = played.means(2)
    most, less, none = parameters_of(asked, "epsilon")
    assert none == 0
    shares = About(late(greedy)), About(late(bold))
    return len(played[0].world.arms), less, most, asked.steps, asked.runs, LATE, *map(late, rewards), *shares


@check("Figure 2.3: Optimism")
def _(played):
    asked, hopeful, plain = played.means()
    (high, low), (none, epsilon) = parameters_of(asked, "initial"), parameters_of(asked, "epsilon")
    assert none == 0
    assert hopeful[:LATE].mean() < plain[:LATE].mean() < late(plain) < late(hopeful)
    return high, low, epsilon, LATE, About(late(hopeful)), About(late(plain))


@check("Figure 2.4: Confidence bounds")
def _(played):
    _, ucb, plain = played.means()
    assert late(ucb) > late(plain)
    return played[0].counts.steps, played[0].parameters.c, late(ucb), LATE, late(plain), np.argmax(ucb[:15]) + 1


@check("Figure 2.5: The baseline")
def _(played):
    asked, slow, fast, slow_without, fast_without = played.means()
    assert min(late(slow), late(fast)) > max(late(slow_without), late(fast_without))
    [centre] = {arm.nominal_reward.mean for arm in played[0].world.arms}
    return centre, parameters_of(asked, "alpha")[0], About(late(slow)), About(late(slow_without))


@check("Figure 2.6: A parameter study")
def _(played):
    asked, *scores = played.means()
    assert all(0 < each.argmax() < len(each) - 1 for each in scores)
    assert choose(asked.algorithms[np.argmax([each.max() for each in scores])]).algorithm.name == "ucb"
    return asked.steps, max(each.max() for each in scores)


@check("Figure 3.2: A random policy")
def _(played):
    seen, wandering = played[0], visible_data(played[-1].board).values
    large, small, bump = seen.reward("0,1", "up"), seen.reward("0,3", "up"), seen.reward("0,0", "up")
    return large, small, -bump, seen.world.gamma, large, large, wandering[1], small, wandering[3]


@check("Figure 3.5: Optimal values")
def _(played):
    seen = played[-1]
    path, large = seen.path(seen.exact.policy, "0,1"), seen.reward("0,1", "up")
    assert path == ["0,1", "4,1", "3,1", "2,1", "1,1", "0,1"]
    return large, int(path[1][0]), large, visible_data(seen.board).values[1], len(path) - 1


@check("Figure 4.1: Policy evaluation")
def _(played):
    first, last = played[0], played[-1]
    assert last.learned("3,0") == pytest.approx(last.tables.values.min())
    return -first.reward("1,1", "up"), first.counts.sweeps, last.learned("0,3"), -last.learned("0,1")


@check("Figure 4.2: Car rental")
def _(played):
    first, last = played[0], played[-1]
    assert (first.arrows("20,0"), last.arrows("20,0")) == (["0"], ["5"])
    assert last.verdict.optimal_from_start
    most = max(map(int, last.mdp.action_names))
    return most, len(earlier_policies(last.mdp, last.tables)) - 1, last.mdp.state_count, About(last.learned("20,20"))


@check("Figure 4.3: The gambler")
def _(played):
    seen = played[-1]
    goal, chance, _ = max(seen.outcomes("50", "50"), key=lambda outcome: outcome[2])
    tied = (seen.mdp.per_state(np.add, seen.exact.best * 1.0) > 1).sum()
    [stake] = seen.best("50")
    return chance, int(goal), int(stake), seen.value("50"), tied, 64, *map(int, seen.best("64"))


def sticking_totals(seen):
    return [total for total in range(12, 22) if seen.setup.options.policy[f"hard {total} vs 2"] != "hit"]


@check("Figure 5.1: Blackjack values")
def _(played):
    first, last = played[0], played[-1]
    soft, hard = (np.array([name.startswith(kind) for name in first.mdp.states]) for kind in ("soft", "hard"))
    early, later = ((each.tables.values - each.setup.reference().values) ** 2 for each in (first, last))
    assert early[soft].mean() > 3 * early[hard].mean()
    assert first.tables.visits[soft].sum() < first.tables.visits[hard].sum() / 3
    errors = (np.sqrt(each[first.mdp.live].mean()) for each in (early, later))
    return *sticking_totals(first), first.counts.episodes, last.counts.episodes, *errors


@check("Figure 5.2: Exploring starts")
def _(played):
    end = played[-1]
    cells = len(end.verdict.mistakes), (end.mdp.action_counts > 1).sum()
    return played[0].counts.episodes, -end.exact.start_value, end.counts.episodes, *cells


@check("Figure 5.3: Importance sampling")
def _(played):
    seen = played[0]
    _, ordinary, weighted = played.means()
    [start] = seen.setup.options.starts
    assert max(ordinary[-1], weighted[-1]) < 0.01
    assert ordinary[0] > 10 * weighted[0]
    total, card = (int(word) for word in start.split() if word.isdigit())
    return total, card, *sticking_totals(seen), seen.value(start, seen.setup.reference()), ordinary[0], weighted[0]


@check("Figure 5.4: Infinite variance")
def _(played):
    seen = played[0]
    asked, *runs = played.means()
    ends = [each[-1] for each in runs]
    assert max(np.diff(each[-50:]).max() for each in runs) > 0.1  # a jump, late in a run
    value = seen.value("s", seen.setup.reference())
    return seen.mdp.table.reward.max(), value, asked.episodes, len(runs), min(ends), max(ends)


@check("Example 6.2: The random walk")
def _(played):
    seen = played[0]
    asked, td, monte_carlo = played.means()
    setting = 2 * seen.reward("E", "step"), seen.parameters.initial, seen.counts.episodes
    return *setting, seen.value("A"), seen.value("E"), asked.episodes, asked.runs, td[-1], monte_carlo[-1]


@check("Figure 6.2: Batch updating")
def _(played):
    asked, td, monte_carlo = played.means()
    assert (td[1:] < monte_carlo[1:]).all()
    return asked.episodes, td[-1], monte_carlo[-1]


@check("Example 6.5: The windy grid")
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


@check("Example 6.6: Cliff walking")
def _(played):
    _, q_learning = played.boards()
    asked, *returns = played.means()
    assert q_learning.verdict.optimal_from_start
    setting = q_learning.value("3,0"), q_learning.counts.episodes, q_learning.parameters.epsilon
    return *setting, asked.runs, LATE, *(About(late(each)) for each in reversed(returns))


@check("Figure 6.3: Expected Sarsa")
def _(played):
    short, sarsa, expected, q_learning = played.means(1)
    assert (expected > np.maximum(sarsa, q_learning)).all()
    early = short.episodes, short.study.values[expected.argmax()], About(expected.max())
    long, sarsa, expected, q_learning = played.means(2)
    assert (q_learning < expected - 20).all()
    return *early, long.episodes, About(expected[-1]), long.study.values[-1], About(sarsa[-1])


@check("Figure 6.5: Maximization bias")
def _(played):
    seen = played[0]
    _, single, double = played.means()
    actions = len(seen.mdp.pairs(seen.mdp.state_named("B")))
    return seen.q("A", "right"), actions, seen.value("B"), actions, About(1 - single.min()), About(1 - double.min())


@check("Figure 7.2: n-step TD")
def _(played):
    asked, lowest = played.lowest()
    return played[0].mdp.live.sum(), asked.episodes, *best_and_ends(lowest)


def best_and_ends(lowest):
    """The best curve of a family, its first and its last, each as its value and its lowest score."""
    (first, *_, last), best = lowest, min(lowest, key=lowest.get)
    assert first < best < last
    return [number for value in (best, first, last) for number in (value, lowest[value])]


@check("Figure 8.2: The Dyna maze")
def _(played):
    plain, planning = played.boards()
    asked, *lengths = played.means()
    replays = parameters_of(asked, "planning_steps")
    needed = [np.argmax(each < 25) + 1 for each in lengths]
    assert plain.parameters.planning_steps == replays[0] == 0
    setting = plain.counts.episodes, planning.parameters.planning_steps, 25, asked.runs
    return *setting, needed[0], needed[1], replays[1], needed[2], replays[2]


@check("Figure 8.4: The blocking maze")
def _(played):
    asked, plus, plain = played.means()
    [change] = played[0].world.changes
    assert all(each[change.at_step + 100] - each[change.at_step] < 2 for each in (plus, plain))
    assert plus[-1] - plus[change.at_step] > 2 * (plain[-1] - plain[change.at_step])
    return change.at_step, asked.steps, About(plus[-1]), About(plain[-1])


@check("Figure 8.5: The shortcut maze")
def _(played):
    _, *totals = played.means()
    step, span = played[0].world.changes[0].at_step, 1000
    (plus, plain), before = ([each[end] - each[end - span] for each in totals] for end in (-1, step))
    assert plus > 1.3 * before[0]
    assert plain < 1.1 * before[1]
    return step, span, About(plus), About(plain)


@check("Example 8.4: Prioritized sweeping")
def _(played):
    asked, swept, dyna = played.means()
    assert (dyna > 5 * swept).all()
    assert parameters_of(asked, "epsilon") == [1, 1]
    assert not any(band.unfinished for band in played.compared(-1).bands)
    return [About(dyna[-1] / swept[-1])]
