"""What the scenes of "Sequential decision making" say."""

import numpy as np
import pytest

from rlsim.drawing.visibility import visible_data
from tests.lessons.claims import About, check

START = "2,0"


@check("Recap: value iteration")
def _(played):
    first, second, fifth = played[0], played[1], played[2]
    gamma, meant, goal = first.world.gamma, 1 - first.world.slip, first.learned("0,3")
    assert first.world.rewards == "in-state"
    assert np.count_nonzero(first.tables.values) == 2
    assert fifth.learned(START) == 0
    worked = gamma, meant, goal, second.learned("0,2")
    return gamma, meant, first.counts.sweeps, goal, *worked, fifth.counts.sweeps, fifth.learned("0,2")


@check("Recap: policy iteration")
def _(played):
    evaluated, improved, again = played[0], played[1], played[2]
    assert len(evaluated.arrows(START)) == 4
    assert improved.arrows(START) == ["up"]
    assert (improved.tables.values == evaluated.tables.values).all()
    return improved.learned(START), again.learned(START)


@check("From MDP to RL")
def _(played):
    seen = played[0]
    stood_on = {state for move in seen.snapshot.moves for state in (move.state, move.next_state)}
    assert set(np.flatnonzero(visible_data(seen.board).model)) == stood_on
    return ()


@check("First-visit Monte Carlo")
def _(played):
    opening, first, third = played[0], played[1], played[2]
    moves, gamma = opening.snapshot.moves, opening.world.gamma
    assert "".join(opening.mdp.states[move.state] for move in moves) == "CDCDE"
    assert not opening.tables.known[opening.mdp.state_named("C")]
    returns = []
    for episode in 1, 2:
        rewards = [move.reward for move in third.snapshot.moves if move.episode == episode]
        returns.append(np.polyval(rewards[::-1], gamma))
    worked = len(moves), gamma, len(moves) - 1, first.learned("C")
    return moves[-1].reward, gamma, *worked, *returns, third.counts.episodes, third.learned("C")


@check("Blackjack: play a hand")
def _(played):
    seen, asked, hand = played[-1], played.staged(-1).asked, "hard 16 vs 10"
    assert [asked.choices[index] for index in asked.right] == ["hit"]
    dealt = seen.mdp.states[seen.snapshot.upcoming].split()
    rewards = seen.mdp.table.reward
    return rewards.max(), rewards.min(), int(dealt[1]), int(dealt[3]), seen.q(hand, "hit"), seen.q(hand, "stay")


@check("Blackjack: the value of staying on 20")
def _(played):
    early, late, _ = played.boards(-1)
    mdp = late.mdp
    names = [mdp.states[state] for state in np.flatnonzero(mdp.action_counts > 1)]
    stays = sorted({int(name.split()[1]) for name in names if late.arrows(name) == ["stay"]})
    soft, hard = ([mdp.state_named(name) for name in names if name.startswith(kind)] for kind in ("soft", "hard"))
    early_error, late_error = (np.abs(each.tables.values - late.snapshot.reference.values) for each in (early, late))
    assert early.tables.visits[soft].mean() < early.tables.visits[hard].mean() / 3
    assert early_error[soft].mean() > 2 * early_error[hard].mean()
    assert max(late_error[soft].mean(), late_error[hard].mean()) < 0.03
    return stays[0], *stays, early.counts.episodes, late.counts.episodes, late.counts.episodes


@check("Why action values?")
def _(played):
    seen = played[-1]
    assert seen.arrows("1,2") == seen.best("1,2") == ["up"]
    return [min(reward for _, _, reward in seen.outcomes("1,2", "right"))]


@check("Monte Carlo control")
def _(played):
    starts, soft = played.boards(-1)
    verdicts = starts.verdict, soft.verdict
    assert starts.counts.episodes == soft.counts.episodes
    wrong = [len(verdict.mistakes) for verdict in verdicts]
    lost = [verdict.optimal_start_value - verdict.start_value for verdict in verdicts]
    return soft.parameters.epsilon, soft.counts.episodes, (soft.mdp.action_counts > 1).sum(), *wrong, *lost


@check("Starting in a few states")
def _(played):
    seen = played[-1]
    starts = seen.setup.options.starts
    cards = [int(name.split()[-1]) for name in starts]
    known = {seen.mdp.states[state] for state in np.flatnonzero(seen.tables.visits)}
    assert known == {f"hard {total} vs {card}" for total in range(16, 22) for card in cards}
    assert list(map(seen.arrows, starts)) == list(map(seen.best, starts)) == [["stay"], ["stay"], ["hit"]]
    return len(starts), int(starts[0].split()[1]), *cards, seen.counts.episodes, *cards


@check("Policy improvement")
def _(played):
    values = played[-1].curve("policy-value")
    assert (np.diff(values) > -1e-12).all()
    assert played[-1].verdict.optimal
    return values[0], values[-1]


@check("Improving from samples")
def _(played):
    assert np.diff(played[-1].curve("policy-value")).min() < -0.05
    return ()


@check("TD(0): predict the update")
def _(played):
    terms, asked = played[0].terms, played.staged(-1).asked
    assert (terms["alpha"], terms["reward"], terms["gamma"]) == (0.1, 0, 1)
    assert terms["next_value"] == played[0].learned("B")
    assert [float(asked.choices[index]) for index in asked.right] == pytest.approx([played[-1].learned("C")])
    return terms["result"], terms["next_value"], terms["old"]


@check("Sarsa: predict the update")
def _(played):
    terms = played[0].terms
    assert terms["alpha"] == 0.5
    return terms["result"], terms["reward"] + terms["gamma"] * terms["next_value"], terms["old"]


@check("The step size")
def _(played):
    asked, constant, shrinking = played.means()
    early, late = constant[20:100], constant[-80:]
    assert late.mean() > 0.7 * early.mean()
    assert shrinking[-80:].max() < late.mean() / 2
    return asked.episodes, played[0].parameters.alpha, 1, float(asked.algorithms[1].split("visits:")[1].split(",")[0])


@check("TD against Monte Carlo")
def _(played):
    td, monte_carlo = played.boards()
    asked, td_error, monte_carlo_error = played.means()
    assert td.snapshot.moves[-50:] == monte_carlo.snapshot.moves[-50:]
    assert td.parameters.initial == monte_carlo.parameters.initial
    truth = td.value("A"), td.value("E")
    return td.counts.episodes, td.parameters.initial, *truth, asked.runs, td_error[-1], monte_carlo_error[-1]


@check("Sarsa against Q-learning on the cliff")
def _(played):
    sarsa, q_learning = played.boards()
    _, *returns = played.means()
    assert len(q_learning.path()) - 1 == -q_learning.value("3,0")
    assert sarsa.path()[-1] == "3,11"
    assert not set(sarsa.path()) & {f"2,{column}" for column in range(3, 9)}
    costs = -sarsa.reward("3,0", "up"), -sarsa.reward("3,0", "right")
    return *costs, sarsa.parameters.epsilon, sarsa.counts.episodes, *(About(each[-100:].mean()) for each in returns)
