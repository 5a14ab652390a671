"""Is a policy optimal? It is if it takes only actions that `solve` calls best, and really collects what they promise.

Where the total reward is infinite, it is optimal if it has the best average reward.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.tie_breaking import NEARLY_ONE
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.action_values import action_values
from rlsim.mdp.solver.equations import STOP, Equations, equations, policy_equations
from rlsim.mdp.solver.optimal_values import SMALL_WORLD
from rlsim.mdp.solver.reachability import ReverseGraph, end_components, first_pairs, reverse_graph, search_backwards
from rlsim.mdp.solver.undiscounted.average_reward import AVERAGE_TIE, average_rewards
from rlsim.mdp.table import MDP

# The share of a value that tied actions may fail to collect. Small worlds are solved to rounding, large ones to 5e-7.
_SMALL_MARGIN, _LARGE_MARGIN = 1e-9, 1e-6


class PolicyMistake(NamedTuple):
    """A state in which a policy is wrong.

    Its `loss` is V* − Q*, the cost of making the mistake once. For a tied action that loops for ever, it is all the
    value lost. Where the policy's value and the optimum are the same infinity, it is the average reward lost per step.
    """

    state: int
    pair: int  # what the policy does there; of several wrong actions, the costliest
    best: tuple[int, ...]  # what it should do
    loss: float


@dataclass(frozen=True, eq=False)
class OptimalityVerdict:
    optimal: bool  # in every state
    optimal_from_start: bool
    start_value: float
    optimal_start_value: float
    average_reward: float | None  # per step from the start; both are None unless one of the start values is infinite
    optimal_average_reward: float | None
    solution: Solution  # the policy's own values
    mistakes: tuple[PolicyMistake, ...]  # the states at fault, not those that merely lead to them

    def from_the_start(self) -> str:
        """A sentence that compares the policy with the optimum: by value, or else by average reward."""
        measure, own, best = "it is worth", self.start_value, self.optimal_start_value
        if own == best and self.average_reward is not None and self.optimal_average_reward is not None:
            measure, own, best = "its average reward per step is", self.average_reward, self.optimal_average_reward
        steps = self.solution.steps_left
        lead = "From the start" if steps is None else f"From the start, with {count_phrase(steps, 'step')} left,"
        if self.optimal_from_start:
            return f"{lead} {measure} {format_number(own)}."
        the_best = "slightly higher" if format_number(own) == format_number(best) else format_number(best)
        return f"{lead} {measure} {format_number(own)}, where the best is {the_best}."


class _Chain(NamedTuple):
    """The Markov chain of a policy. It has one pair per state, so flags of states are also flags of pairs."""

    system: Equations
    graph: ReverseGraph

    def reaching(self, targets: Flags) -> Flags:
        """The states from which the policy may come to one of these."""
        choice = first_pairs(self.graph, targets)
        if self.system.gamma > 0:
            search_backwards(self.graph, np.ones_like(targets), choice)
        return np.asarray(choice != STOP)

    def recurrent(self, among: Flags) -> Flags:
        """The states that the policy returns to for ever, without leaving `among`."""
        return end_components(self.system, self.graph, among)[0]


def check_optimality(mdp: MDP, policy: Floats, exact: Solution) -> OptimalityVerdict:
    """Compare a policy with `exact`, which is `solve(mdp)`."""
    own, system = evaluate(mdp, policy), policy_equations(mdp, policy)
    chain, endless = _Chain(system, reverse_graph(system)), np.isinf(exact.values)
    wrong = (policy > 0) & ~exact.best
    mistakes = _wrong_actions(mdp, policy, exact, wrong & ~endless[mdp.state_of])
    if mdp.gamma >= NEARLY_ONE:
        mistakes += _idle_loops(mdp, chain, own, exact, _states_of(mdp, mistakes))
    falls_short = chain.reaching(_states_of(mdp, mistakes)) & ~endless

    average = best_average = None
    endless_start = np.isinf([own.start_value, exact.start_value]).any()
    if endless.any() or endless_start:
        averages = average_rewards(system, own.values, np.ones(mdp.state_count, bool))
        best_averages = np.zeros_like(averages) if exact.average_rewards is None else exact.average_rewards
        margin = AVERAGE_TIE * np.maximum(np.abs(best_averages), system.noise_floor())
        lower = endless & ((averages < best_averages - margin) | (own.values < exact.values))
        losses = np.where(own.values == exact.values, best_averages - averages, np.inf)
        blamed = _lowering_the_average(mdp, chain, wrong, lower, best_averages, _states_of(mdp, mistakes))
        mistakes += list_mistakes(mdp, blamed, policy, exact.best, losses)
        falls_short |= lower & chain.reaching(_states_of(mdp, mistakes))
        if endless_start:
            average, best_average = float(mdp.start @ averages), float(mdp.start @ best_averages)

    from_start = not falls_short[mdp.start > 0].any()
    start_values = own.start_value, exact.start_value
    mistakes.sort()
    return OptimalityVerdict(not mistakes, from_start, *start_values, average, best_average, own, tuple(mistakes))


def _wrong_actions(mdp: MDP, policy: Floats, exact: Solution, wrong: Flags) -> list[PolicyMistake]:
    costs = np.multiply(policy, exact.losses(mdp), out=np.zeros(mdp.pair_count), where=wrong)
    return list_mistakes(mdp, wrong, costs, exact.best, mdp.per_state(np.add, costs))


def _idle_loops(mdp: MDP, chain: _Chain, own: Solution, exact: Solution, erring: Flags) -> list[PolicyMistake]:
    """The states whose actions tie for best, but are still wrong because they postpone the reward for ever."""
    finite = np.isfinite(exact.values)
    share = _SMALL_MARGIN if mdp.state_count <= SMALL_WORLD else _LARGE_MARGIN
    losses = np.subtract(exact.values, own.values, out=np.zeros(mdp.state_count), where=finite)
    short = losses > share * np.maximum(np.abs(exact.values), equations(mdp).noise_floor())
    differs = (own.policy > 0) & (exact.policy == 0) & short[mdp.state_of]
    looping = chain.recurrent(short & ~erring) & _any_pair(mdp, differs)
    # A loss that nothing else explains comes from a loop at a γ just below 1, which counts as ending.
    at_fault = looping | ~chain.reaching(erring | looping)
    return list_mistakes(mdp, differs & at_fault[mdp.state_of], own.policy, exact.policy > 0, losses)


def _lowering_the_average(
    mdp: MDP, chain: _Chain, wrong: Flags, lower: Flags, best_averages: Floats, erring: Flags
) -> Flags:
    """The wrong pairs that are repeated for ever, or give up the best average for good. A detour costs nothing."""
    system, wrong = equations(mdp), wrong & lower[mdp.state_of]
    _, keeps_average = action_values(system._replace(reward=np.zeros(mdp.pair_count)), best_averages, AVERAGE_TIE)
    blamed = wrong & (chain.recurrent(lower)[mdp.state_of] | ~keeps_average)
    unexplained = ~chain.reaching(erring | _any_pair(mdp, blamed))  # as when a risk too small to see is run for ever
    return np.asarray(blamed | (wrong & unexplained[mdp.state_of]))


def list_mistakes(mdp: MDP, blamed: Flags, blame: Floats, right: Flags, losses: Floats) -> list[PolicyMistake]:
    """A mistake for each state with a blamed pair, which names the one with the most blame."""
    mistakes = []
    for state in _any_pair(mdp, blamed).nonzero()[0].tolist():
        pairs = mdp.pairs(state)
        worst = max(filter(blamed.item, pairs), key=blame.item)
        mistakes.append(PolicyMistake(state, worst, tuple(filter(right.item, pairs)), float(losses[state])))
    return mistakes


def _any_pair(mdp: MDP, pairs: Flags) -> Flags:
    return np.asarray(mdp.per_state(np.add, pairs) > 0)


def _states_of(mdp: MDP, mistakes: list[PolicyMistake]) -> Flags:
    flags = np.zeros(mdp.state_count, bool)
    flags[[mistake.state for mistake in mistakes]] = True
    return flags
