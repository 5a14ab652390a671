"""Value iteration that works outwards from the goal. A layer is the states at one distance from it.

A *wave* sweeps a band of layers again and again, and moves it out by one layer each time. Sweeps of the whole world
would work on far states while the near ones, on which they depend, are still wrong.
"""

import math

import numpy as np

from rlsim.core.arrays import Ints
from rlsim.mdp.solver.equations import ROUNDING, Equations, span
from rlsim.mdp.solver.large.iterative_evaluation import PolicyEvaluator
from rlsim.mdp.solver.policy_iteration import SETTLED, Estimate, SweepResult, improve, improve_states
from rlsim.numerics.jit import kernel

# Layers in the first wave's band. At slip 0.2 each sweep leaves 0.39 of the error, so this many leave only rounding.
_DEPTH = 36

# The fewest and the most layers in a later wave's band.
_LEAST_DEPTH, _GREATEST_DEPTH = 12, 576

# A wave carries errors along, so the first one understates the depth that a wide world needs. The depth is doubled
# where it comes to this many when multiplied by the number of layers.
_WIDE = 80_000

# Outcomes backed up per call of a kernel, between which Ctrl+C gets through.
_WORK_PER_CALL = 20_000_000

# The policy is still changing if a sweep switches the action in this share of the states.
_MANY_SWITCHES = 1e-3

# A wave that leaves values changing by this share of their size must have started from values that were too high.
_OVERESTIMATED = 0.3

# More waves follow if the first leaves changes below this share, for as long as each shrinks them by this factor.
_PROMISING, _SHRINKAGE = 3e-3, 30

# A rough evaluation shrinks the residual by this factor, in at most so many iterations.
_ROUGH_FACTOR, _ROUGH_ITERATIONS = 0.1, 100


def spread_from_goal(system: Equations, estimate: Estimate, chain: PolicyEvaluator) -> SweepResult:
    """Send waves for as long as each does much good. Most worlds with a goal need one, and nothing after it."""
    values, choice, floor = estimate
    layers, first_choice = find_layers(system, choice), choice.astype(np.int32)
    few = _MANY_SWITCHES * system.state_count

    def wave(depth: int = _DEPTH) -> SweepResult:
        send_wave(system, estimate, layers, depth)
        return improve(system, estimate, ROUNDING, False)

    def was_too_high(progress: SweepResult) -> bool:
        return bool(progress.switches >= few and progress.share > _OVERESTIMATED and system.leak.min() == 0)

    # Start from underestimates. With overestimates, the states that the wave has not reached would look better than
    # those it has, and the policy would turn away from the goal.
    if system.reward.min() < 0:
        guess_values(system, estimate)
        values -= np.abs(values) / 2
    progress = wave()
    if was_too_high(progress):  # at γ = 1 a slip can cost far more than was guessed, so evaluate the policy
        values[:], choice[:] = 0, first_choice
        chain.follow(choice)
        chain.refine(values, _ROUGH_FACTOR, _ROUGH_ITERATIONS)
        values -= np.abs(values) / 2
        progress = wave()
    if was_too_high(progress):  # lower the values further, the farther they are from the goal
        values -= 2 * floor * np.arange(len(layers) - 1).repeat(np.diff(layers))
        progress = wave()
    depth, before, hoped, width = _DEPTH, 1.0, _PROMISING, len(layers) / _WIDE
    while SETTLED < progress.share < hoped:
        # On ice one deep wave does far more than several shallow ones, so aim to leave only rounding.
        needed = depth * math.log(ROUNDING / progress.share) / math.log(progress.share / before)
        depth = min(max(math.ceil(needed * (1 + needed * width)), _LEAST_DEPTH), _GREATEST_DEPTH)
        before, hoped, width = progress.share, progress.share / _SHRINKAGE, 0
        progress = wave(depth)
    return progress


@kernel
def guess_values(system: Equations, estimate: Estimate) -> None:
    """Guess the policy's values, by pretending that a move away from the goal only stays in place."""
    values, choice, _ = estimate
    for state in range(len(choice)):
        total, leaving = system.reward[choice[state]], system.leak[choice[state]]
        for outcome in span(system.first_outcome, choice[state]):
            if system.next_state[outcome] < state:
                total += system.weight[outcome] * values[system.next_state[outcome]]
                leaving += system.weight[outcome]
        values[state] = total / leaving if leaving else 0.0


def find_layers(system: Equations, choice: Ints) -> Ints:
    """Where each layer begins, for states in order of distance from a goal and a policy that heads there."""
    bounds = np.zeros(system.state_count + 1, np.int64)
    return bounds[: _find_layers(system, choice, bounds) + 1]


@kernel
def _find_layers(system: Equations, choice: Ints, bounds: Ints) -> int:
    """A layer ends before the first state whose choice leads to no earlier layer.

    The first layer is all the states whose choice pays and most likely ends, however many of them there are.
    """
    layers = 0
    for state in range(1, len(choice)):
        pair, joins = choice[state], False
        is_first = layers == 0 and system.reward[pair] > 0
        for outcome in span(system.first_outcome, pair):
            joins |= system.next_state[outcome] < bounds[layers]
            is_first &= system.weight[outcome] <= system.leak[pair]
        if not (joins or is_first):
            layers += 1
            bounds[layers] = state
    bounds[layers + 1] = len(choice)
    return layers + 1


def send_wave(system: Equations, estimate: Estimate, layers: Ints, depth: int) -> None:
    head, depth = 1, min(depth, len(layers))
    while head < len(layers) + depth:
        head = _advance(system, estimate, layers, depth, head)


@kernel
def _advance(system: Equations, estimate: Estimate, layers: Ints, depth: int, head: int) -> int:
    last, work, per_state = len(layers) - 1, 0, len(system.weight) // layers[-1] + 1
    while head <= last + depth and work < _WORK_PER_CALL:
        first, end = layers[max(head - depth, 0)], layers[min(head, last)]
        improve_states(system, estimate, ROUNDING, range(first, end))
        work += (end - first) * per_state
        head += 1
    return head
