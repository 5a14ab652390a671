"""What the scenes of "Markov decision processes" say."""

import numpy as np
import pytest

from rlsim.drawing.visibility import visible_data
from rlsim.mdp.exact.policy_flips import flip_points
from rlsim.mdp.rollout import rollout_returns
from rlsim.optimization.landscapes.regression import best_fit
from tests.lessons.claims import check

START = "2,0"


@check("Fine-tuning by mini-batch SGD")
def _(played):
    end = played[-1]
    scratch, pretrained = (path.loss[end.counts.steps] for path in end.paths)
    assert end.world.start == "random"
    assert end.snapshot.extra.result.lanes[1].pretrained
    return len(end.world.data.points), end.parameters.batch, end.counts.steps, pretrained, scratch


@check("The size of a batch")
def _(played):
    end = played[-1]
    small, larger, full = (np.hypot(path.x[-30:].std(), path.y[-30:].std()) for path in end.paths)
    assert len({choice.parameters.lr for choice in end.setup.choices}) == 1
    assert small > larger > 3 * full
    assert all(path.loss[8] < path.loss[0] / 20 for path in end.paths)
    return [path.batch for path in end.paths]


@check("Momentum, RMSProp and Adam")
def _(played):
    end = played[-1]
    result = end.snapshot.extra.result
    assert len({tuple(result.batch(lane, 5)) for lane in result.lanes}) == 1
    sgd, momentum, rmsprop, adam = (
        path.x.max() - best_fit(end.world.data.model, end.world.data.points)[0] for path in end.paths
    )
    assert momentum > 2 * max(sgd, rmsprop, adam)
    steep, flat = (np.abs(end.paths[3].trace.gradient[1]), np.abs(np.diff(end.paths[3].trace.theta[:2], axis=0)[0]))
    assert steep[0] != pytest.approx(steep[1])
    assert flat[0] == pytest.approx(flat[1])
    return ()


@check("One update of Adam")
def _(played):
    end = played[-1]
    path = end.paths[0]
    gradient, moved = path.trace.gradient[1], path.trace.theta[0] - path.trace.theta[1]
    assert moved[0] == pytest.approx(moved[1])
    assert (played[0].counts.steps, end.counts.steps) == (0, 1)
    halved = (gradient[0] + gradient[1]) / path.loss[0]
    return gradient[1], halved, *end.world.start, *gradient, end.parameters.lr, moved[0], gradient[1] / gradient[0]


@check("Two rules called momentum")
def _(played):
    usual, slides = played[-1].paths
    agreed = int(np.argmax(~np.isclose(usual.y, slides.y, rtol=0, atol=1e-12))) - 1
    assert (played[0].counts.steps, played[-1].counts.steps) == (agreed, 3)
    forgotten = played[0].parameters.beta ** 2 * usual.trace.gradient[1][1]
    assert slides.y[3] - usual.y[3] == pytest.approx(played[0].parameters.lr * forgotten)
    return agreed, usual.y[3], slides.y[3]


@check("Learning from human feedback")
def _(played):
    assert played[0].parameters.queries == 0
    assert not played[-1].snapshot.extra.received
    return ()


@check("Too few judgements")
def _(played):
    few, many = played[1], played[-1]
    pit, goal = "2,2", "2,4"
    for judgement in few.world.judgements:
        winner, loser = (judgement.left, judgement.right)[:: 1 if judgement.for_left else -1]
        assert loser.states[-1] == pit
        assert winner.states[-1] not in (pit, goal)
    assert few.path()[-1] not in (pit, goal)
    assert few.learned(START) > 0 > few.verdict.start_value
    assert many.path()[-1] == goal
    return len(few.snapshot.extra.received), sum(received.simulated for received in many.snapshot.extra.received)


@check("The agent gathers its own data")
def _(played):
    fixed, slipping, noisy = played[1], played[2], played[3]
    assert len(fixed.outcomes(START, "up")) == 1
    assert not slipping.mdp.table.spread.any()
    assert noisy.mdp.table.spread.any()
    return 1 - max(chance for _, chance, _ in slipping.outcomes(START, "up")), noisy.reward(START, "up")


@check("The Markov assumption")
def _(played):
    seen = played[-1]
    arrivals = [seen.mdp.states[move.state] for move in seen.snapshot.moves if move.next_state == seen.board.selected]
    assert arrivals == ["0,1", "1,2"]
    _, chance, reward = max(seen.outcomes("0,2", "right"), key=lambda outcome: outcome[1])
    return reward, chance


@check("Delayed reward")
def _(played):
    hasty, patient = played[0], played[-1]
    near, far = hasty.reward("0,1", "left"), hasty.reward("0,4", "right")
    assert (hasty.best("0,1"), patient.best("0,1")) == (["left"], ["right"])
    moves = len(patient.path(patient.exact.policy)) - 1
    flip = max(flip_points(lambda gamma: hasty.world.changed(gamma=gamma).compile(), 0.01, 0.99))
    return near, far, moves, hasty.world.gamma, far, moves - 1, near, flip, patient.world.gamma, patient.value("0,1")


@check("Is this policy optimal?")
def _(played):
    seen, asked = played[-1], played.staged(-1).asked
    [wrong] = (seen.mdp.states[pointer.entry.state] for pointer in asked.pointers)
    assert [asked.choices[index] for index in asked.right] == ["No"]
    assert seen.value(START, seen.board.painted) == pytest.approx(seen.value(START))
    rewards = seen.reward(START, "up"), seen.reward("0,2", "right"), seen.reward("1,2", "right")
    place = map(int, wrong.split(","))
    return *rewards, seen.world.gamma, *place, seen.value(wrong, seen.board.painted), seen.value(wrong)


@check("The step reward shapes the policy")
def _(played):
    mild, harsh = played.boards(-1)
    assert mild.path(mild.exact.policy, "1,2")[-1] == "0,3"
    assert harsh.best("1,2") == ["right"]
    pit, goal, step = harsh.q("1,2", "right"), harsh.reward("0,2", "right"), harsh.world.step_reward
    return mild.world.step_reward, step, pit, goal, pit, step, goal, harsh.q("1,2", "up")


@check("The discounted return")
def _(played):
    before, after = played[0], played[-1]
    gamma, rewards = after.world.gamma, [move.reward for move in after.snapshot.moves]
    *costs, last = (gamma**time * reward for time, reward in enumerate(rewards))
    assert after.learned(START) == pytest.approx(after.value(START))
    return gamma, before.counts.steps, rewards[-1], gamma, len(costs), last, -sum(costs), after.learned(START)


@check("Many returns")
def _(played):
    seen = played[-1]
    returns, _ = rollout_returns(seen.mdp, seen.exact.policy, None, 4000, 0, 2000)
    assert returns.mean() == pytest.approx(seen.value(START), abs=4 * returns.std() / 4000**0.5)
    assert 0 < (returns < seen.value(START) - 0.6).mean() < 0.1
    return seen.world.slip, seen.value(START)


@check("A three-armed bandit")
def _(played):
    seen = played[-1]
    mean = {arm: seen.q("bandit", arm) for arm in "ABC"}
    pays = {arm: sum(chance for _, chance, reward in seen.outcomes("bandit", arm) if reward) for arm in "ABC"}
    assert seen.best("bandit") == ["C"]
    assert "regret" in seen.snapshot.curves
    return mean["C"], pays["C"], pays["A"], mean["A"], mean["C"] - mean["A"], mean["C"] - mean["B"]


@check("Football, one value at a time")
def _(played):
    for clicks, expected in enumerate([[], [3], [2.7, 3], [-2, 2.7, 3], [-2, -1.8, 2.7, 3]]):
        values = visible_data(played[clicks].board).values[1:5]
        assert values[~np.isnan(values)] == pytest.approx(expected)
    seen = played[-1]
    assert all(seen.best(state) == ["right"] for state in "1234")
    rewards = seen.reward("1", "left"), seen.reward("4", "up"), seen.reward("4", "right")
    return *rewards, seen.world.gamma, seen.value("3"), seen.value("3", seen.board.painted)


@check("Next: value iteration")
def _(played):
    first, last = played[0], played[-1]
    assert (first.tables.values > 0).sum() == 1
    assert last.tables.values == pytest.approx(last.exact.values)
    assert last.counts.sweeps == len(last.path()) - 1
    return first.counts.sweeps, first.learned("0,2"), last.counts.sweeps, last.learned(START)


@check("Next: policy iteration")
def _(played):
    assert set(played[0].tables.policy) == {0.25}
    assert played[-1].counts.phases == 3
    assert played[-1].verdict.optimal
    return [played[-1].learned(START)]


@check("Next: Q-learning")
def _(played):
    assert played[-1].verdict.optimal
    return played[0].counts.episodes, played[-1].counts.episodes, played[-1].learned(START)


@check("Next: deep Q-learning")
def _(played):
    end = played[-1]
    assert end.verdict.optimal
    bound = 0.02
    assert 0 < np.abs(end.tables.values - end.exact.values).max() < bound
    return played[0].counts.steps, end.counts.steps, bound
