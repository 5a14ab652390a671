"""What the scenes of Sutton and Barto's chapters 9 to 13 say."""

import numpy as np
import pytest

from rlsim.mdp.exact.differential import average_reward
from rlsim.runs.linear.fit import feature_fit
from tests.lessons.claims import LATE, About, check, late, parameters_of
from tests.lessons.claims_book_tables import best_and_ends


def errors(seen):
    fit = feature_fit(seen.setup)
    return fit.value_error(seen.tables.values), fit.projected_bellman_error(seen.tables.values)


@check("Figure 9.1: State aggregation")
def _(played):
    first, last = played[0], played[-1]
    states, groups, fit = first.mdp.live.sum(), first.parameters.groups, feature_fit(last.setup)
    plain = np.mean([last.value(str(state)) for state in range(1, 101)])
    assert plain < fit.best_fit.weights[0]
    assert plain < last.weights[0] == pytest.approx(fit.best_fit.weights[0], abs=0.02)
    return states, groups, states / groups, first.counts.episodes, last.counts.episodes, last.weights[0], plain


@check("Figure 9.2: Bootstrapping")
def _(played):
    first, last = played[0], played[1]
    fit = feature_fit(last.setup)
    assert last.weights == pytest.approx(fit.td_fixed_point.weights, abs=0.04)
    asked, lowest = played.lowest()
    best, least, _, _, longest, error = best_and_ends(lowest)
    settled = first.parameters.groups, first.counts.episodes, last.weights[0], fit.best_fit.weights[0]
    return *settled, *parameters_of(asked, "groups"), asked.episodes, best, least, longest, error


@check("Figure 9.5: Fourier features")
def _(played):
    asked, cosines, powers = played.means()
    assert (cosines[20:] < powers[20:]).all()
    return played[0].counts.episodes, played[0].parameters.degree, asked.episodes, cosines[-1], powers[-1]


@check("Figure 9.10: Tile coding")
def _(played):
    seen = played[0]
    asked, many, one = played.means()
    assert many[:20] == pytest.approx(one[:20], abs=0.02)
    assert (many[-50:] < one[-50:]).all()
    width = seen.mdp.live.sum() / seen.parameters.tiles
    return width, seen.parameters.tilings, seen.counts.episodes, asked.episodes, one[-1], many[-1]


@check("Figure 10.1: Mountain car")
def _(played):
    first, early, last = played[0], played[1], played[2]
    points = np.stack(np.meshgrid(np.linspace(-1.2, 0.5, 35), np.linspace(-0.07, 0.07, 29)), axis=-1).reshape(-1, 2)
    before, meanwhile, after = (-each.snapshot.function.values(points) for each in (first, early, last))
    assert not first.counts.episodes
    assert (before > 0).mean() < 0.5 < (meanwhile > 0).mean()
    assert points[after.argmax()] == pytest.approx([-0.52, 0], abs=0.25)
    cost = -first.snapshot.moves[-1].reward
    setting = cost, first.counts.steps, first.parameters.epsilon, float(first.parameters.weights)
    return *setting, early.counts.episodes, last.counts.episodes, About(after.max())


@check("Figure 10.2: Step sizes")
def _(played):
    seen = played[0]
    _, small, middle, large = played.means()
    assert large[:LATE].mean() < middle[:LATE].mean() < small[:LATE].mean()
    tilings = seen.parameters.tilings
    return tilings, tilings, seen.counts.episodes, LATE, About(late(large)), About(late(small))


@check("Figure 10.3: n-step Sarsa")
def _(played):
    _, far, near = played.means()
    assert far[:LATE].mean() < near[:LATE].mean()
    assert late(far) < late(near)
    return played[0].parameters.n, played[0].counts.episodes, LATE, About(late(far)), About(late(near))


@check("Figure 10.4: n and α together")
def _(played):
    asked, *lengths = played.means()
    looks, lowest = parameters_of(asked, "n"), [each.min() for each in lengths]
    steps = [study.values[each.argmin()] for study, each in zip(asked.studies, lengths, strict=True)]
    best = np.argmin(lowest)
    assert 0 < best < len(looks) - 1
    assert steps[0] > steps[best] > steps[-1]
    return asked.episodes, looks[best], About(lowest[best]), looks[0], About(lowest[0])


@check("Figure 10.5: Access control")
def _(played):
    first, last = played[0], played[-1]
    rewards = sorted(set(last.mdp.table.reward) - {0})
    free, priority = map(last.mdp.coordinates.axes.index, ("free servers", "priority"))

    def choice(servers, pays):
        return last.arrows(",".join(str({free: servers, priority: pays}[axis]) for axis in range(2)))

    assert (choice(1, 1), choice(1, 8)) == (["reject"], ["accept"])
    earned = (average_reward(last.mdp, policy) for policy in (last.tables.policy, last.exact.policy))
    return *rewards, last.world.servers, first.counts.steps, last.counts.steps, *earned


@check("Figure 11.2: Divergence")
def _(played):
    first, last, expected = played[0], played[1], played[2]
    assert min(errors(last)[0], errors(expected)[0]) > 10 * errors(first)[0]
    zeros = np.abs(first.mdp.table.reward).max(), np.abs(first.setup.reference().values).max()
    sampled = first.counts.steps, last.counts.steps, About(last.weights.max())
    return *zeros, *sampled, expected.counts.sweeps, About(expected.weights.max())


@check("Figure 11.5: Gradient TD")
def _(played):
    first, last, sampled = played[0], played[1], played[2]
    assert sampled.weights == pytest.approx(last.weights, abs=0.3)
    value_error, bellman_error = errors(last)
    assert bellman_error < value_error / 100
    return first.counts.sweeps, last.counts.sweeps, bellman_error, value_error, sampled.counts.steps, errors(sampled)[0]


@check("Figure 11.6: Emphatic TD")
def _(played):
    first, last = played[0], played[-1]
    assert errors(last)[0] < 0.001 < np.abs(last.weights).min()
    return first.counts.sweeps, last.counts.sweeps, errors(last)[0], 0


@check("Figure 12.3: The λ-return")
def _(played):
    asked, lowest = played.lowest()
    return asked.episodes, *best_and_ends(lowest)


@check("Figure 12.6: TD(λ)")
def _(played):
    _, *scores = played.means()
    assert not any(each[-1] < 1000 for each in scores[-2:])  # with α = 1 the longest traces blow up
    return [min(played.lowest()[1].values())]


@check("Figure 12.8: True online TD(λ)")
def _(played):
    asked, *scores = played.means()
    return min(played.lowest()[1].values()), asked.study.values[-1], max(each[-1] for each in scores)


@check("Figure 12.10: Sarsa(λ)")
def _(played):
    asked, lowest = played.lowest()
    best = min(lowest, key=lowest.get)
    assert lowest[best] < 0.85 * lowest[0]
    return played[0].counts.episodes, asked.episodes, best, About(lowest[best]), About(lowest[0])


@check("Figure 12.11: Kinds of trace")
def _(played):
    asked, dutch, replacing, clearing, accumulating = played.means()
    assert (dutch[:3] > replacing[:3]).all()
    assert (replacing > clearing).all()
    assert accumulating[-1] < accumulating.max() - 100
    scores = (About(each[1]) for each in (dutch, replacing, clearing))
    return asked.episodes, asked.studies[0].values[1], *scores


@check("Example 13.1: The short corridor")
def _(played):
    asked, values = played.means()
    chances, cost = asked.study.values, -played[0].reward("1", "right")
    assert chances[values.argmax()] == round(2 - np.sqrt(2), 2)
    return cost, chances[values.argmax()], values.max(), chances[0], chances[-1], About(values[0]), About(values[-1])


@check("Figure 13.1: REINFORCE")
def _(played):
    _, large, middle, small = played.means()
    right, left = map(float, played[0].parameters.weights.split())
    assert late(large) < late(small) < late(middle)
    assert played.compared(-1).bands[0].cut
    return About(1 / (1 + np.exp(left - right))), LATE, *(About(late(each)) for each in (large, middle, small))


@check("Figure 13.2: With a baseline")
def _(played):
    asked, *returns = played.means()
    judged, plain = (np.argmax(each > -15) + 1 for each in returns)
    assert 1 < judged < plain / 3
    assert np.subtract(*parameters_of(asked, "alpha")) > 0
    return -15, judged, plain
