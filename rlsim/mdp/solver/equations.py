"""The Bellman equations of an MDP, v(s) = max over pairs of reward + γ Σ weight · v(next), and ways to reshape them.

Discounting is treated as a probability of ending, so one form serves every γ. A pair's *leak* is its whole probability
of ending, that included. A policy's equations have one pair per state. A *choice* is a deterministic policy, held as
the number of one pair for each state.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.interpreting import lazy_kernel
from rlsim.numerics.jit import at, rule

# Two sums that differ by less than this share of their terms differ only by rounding.
ROUNDING = 2e-14

# A value below this share of the noise floor counts as 0.
ZERO = 1e-9

# The bounds of `noise_floor`. The first leaves room above the smallest float.
_LEAST_FLOOR, _GREATEST_FLOOR = 1e-280, 1e4

# With more outcomes than this for each pair, it pays to leave out those of the pairs that a policy never takes.
_LONG_ROW = 16

# In place of a pair: end the episode here, with a reward of 0. It also marks a state with no action chosen yet.
STOP = -1


class Equations(NamedTuple):
    """Compressed rows like those of a `Table`, whose arrays they share where possible, since copying is slow.

    An outcome of weight 0 is no outcome, and one that enters a state without pairs is part of its pair's leak. The
    other weights, times γ, and the leak sum to 1.
    """

    first_pair: NDArray[np.uint32]
    first_outcome: NDArray[np.uint32]
    weight: Floats  # per outcome: its probability
    next_state: NDArray[np.uint32]
    reward: Floats  # per pair: the expected reward
    leak: Floats  # per pair: kept rather than taken from 1 − Σ weight, which would round a small one away
    gamma: float = 1.0

    @property
    def state_count(self) -> int:
        return len(self.first_pair) - 1

    @property
    def has_choices(self) -> bool:
        """Whether some state has several pairs, given that none is without."""
        return len(self.reward) > self.state_count

    def owners(self) -> Ints:
        """Per pair: its state."""
        return np.arange(self.state_count, dtype=np.int32).repeat(self.first_pair[1:] - self.first_pair[:-1])

    def noise_floor(self) -> float:
        """The least size that rounding errors are measured against.

        A value near 0 may be the difference of a large reward and a large cost, and then has their rounding error.
        With no costs nothing cancels, so even tiny values keep all their digits.
        """
        return float(min(-self.reward.min(initial=-_LEAST_FLOOR), self.reward.max(initial=1), _GREATEST_FLOOR))


@rule
def span(first: Ints, index: int) -> range:
    """A state's pairs, or a pair's outcomes."""
    return range(at(first[at(index)]), at(first[at(index) + at(1)]))


@rule
def length(first: Ints, index: int) -> int:
    """The length of a `span`."""
    return int(np.int64(first[at(index) + at(1)] - first[at(index)]))


@rule
def backup(system: Equations, pair: int, values: Floats) -> float:
    """Q(s, a) = r + γ Σ p V(s′). It adds three terms at a time, which is the fastest way for the usual short rows."""
    total, first, end = 0.0, at(system.first_outcome[at(pair)]), at(system.first_outcome[at(pair) + at(1)])
    while first + at(2) < end:
        for step in range(3):
            total += system.weight[first + at(step)] * values[system.next_state[first + at(step)]]
        first += at(3)
    for outcome in range(first, end):
        total += system.weight[outcome] * values[system.next_state[outcome]]
    return float(system.reward[at(pair)] + system.gamma * total)


def equations(mdp: MDP) -> Equations:
    """The equations of the optimal values."""
    mdp.require_outcomes()
    table = mdp.table
    system = _summed(table, mdp.gamma, table.first_pair, table.first_outcome, table.probability)
    has_exits = mdp.live[table.next_state[table.ends]].any()
    return system._replace(weight=table.probability * ~table.ends) if has_exits else system


def policy_equations(mdp: MDP, policy: Floats) -> Equations:
    """The equations of a policy's values: each state's pairs merged into one. A terminal state's only leaks."""
    mdp.require_outcomes()
    table = mdp.table
    if len(table.ends) > _LONG_ROW * len(policy) and not policy.all():
        table = _with_outcomes_only_for(policy != 0, table)
    probability = table.probability * policy.repeat(table.first_outcome[1:] - table.first_outcome[:-1])
    first_outcome = table.first_outcome[table.first_pair]
    system = _summed(table, mdp.gamma, one_pair_each(mdp.state_count), first_outcome, probability)
    probability[table.ends] = 0
    return system


def _with_outcomes_only_for(pairs: Flags, table: Table) -> Table:
    lengths = np.diff(table.first_outcome)
    kept = pairs.repeat(lengths).nonzero()[0]
    return Table.of(table.first_pair, np.append(0, (lengths * pairs).cumsum()), *(column[kept] for column in table[2:]))


def one_pair_each(count: int) -> NDArray[np.uint32]:
    """The `first_pair` of states that have one pair each."""
    return np.arange(count + 1, dtype=np.uint32)


def _summed(
    table: Table, gamma: float, first_pair: NDArray[np.uint32], first_outcome: NDArray[np.uint32], weight: Floats
) -> Equations:
    reward, leak = np.empty((2, len(first_outcome) - 1))
    system = Equations(first_pair, first_outcome, weight, table.next_state, reward, leak, float(gamma))
    _sum_rewards_and_leaks(table, system)
    return system


@lazy_kernel
def _sum_rewards_and_leaks(table: Table, system: Equations) -> None:
    for pair in range(len(system.reward)):
        reward = size = ending = going = 0.0
        for outcome in span(system.first_outcome, pair):
            probability = system.weight[outcome]
            reward += probability * table.reward[outcome]
            size += probability * abs(table.reward[outcome])
            onward = 0.0 if table.ends[outcome] else probability
            ending += probability - onward
            going += onward
        # A fair bet must be worth exactly 0, or repeating it for ever would be worth ±∞.
        system.reward[pair] = reward if abs(reward) > ROUNDING * size else 0.0
        system.leak[pair] = ending + (1 - system.gamma) * going if going else 1.0


def select(
    system: Equations, first_pair: NDArray[np.uint32], pairs: Ints, renamed: Ints, fold: bool = True
) -> Equations:
    """New equations from the listed pairs, in which old state s is called `renamed[s]`, or is worth 0 if that is −1.

    The new weights include γ. With `fold`, a pair that may stay in its state is treated as repeated until it leaves.
    That keeps the optimal values and speeds up sweeps, but changes how far apart the values of actions are.
    """
    first_outcome, pairs = np.empty(len(pairs) + 1, np.uint32), pairs.astype(np.int32, copy=False)
    room = _count_outcomes(system.first_outcome, pairs)
    rows = np.empty(room), np.empty(room, np.uint32), np.empty(len(pairs)), np.empty(len(pairs))
    selected = Equations(first_pair, first_outcome, *rows)
    _select(system, pairs, renamed.astype(np.int32, copy=False), fold, selected)
    return selected


def restrict(system: Equations, pairs: Ints) -> Equations:
    """The equations of only these pairs, listed in order. A state that is left none is dropped, and is worth 0."""
    return merge(system, pairs, pairs[:0], np.arange(system.state_count), fold=False)[0]


def merge(system: Equations, pairs: Ints, stops: Ints, group: Ints, fold: bool = True) -> tuple[Equations, Ints, Ints]:
    """Equations of only these pairs, with one state for each group of states, and first a `STOP` in some groups.

    Also returns the old number of each new pair, and the new number of each old state (−1 if it is left no pair).
    """
    owner = np.concatenate((stops, group[system.owners()[pairs]]))
    rows = np.concatenate((np.full(len(stops), STOP), pairs))[owner.argsort(kind="stable")]
    counts = np.bincount(owner, minlength=len(group))
    present = counts > 0
    first_pair = np.append(0, counts[present].cumsum()).astype(np.uint32)
    renamed = np.where(present, present.cumsum() - 1, -1)[group]
    return select(system, first_pair, rows, renamed, fold), rows, renamed


@lazy_kernel
def _count_outcomes(first_outcome: NDArray[np.uint32], pairs: Ints) -> int:
    count = 0
    for pair in pairs:
        if pair != STOP:
            count += length(first_outcome, pair)
    return count


@lazy_kernel
def _select(old: Equations, pairs: Ints, renamed: Ints, fold: bool, new: Equations) -> None:
    end = new.first_outcome[0] = 0
    for state in range(len(new.first_pair) - 1):
        for row in span(new.first_pair, state):
            pair, first = pairs[row], end
            reward, leak, onward, stays = 0.0, 1.0, 0.0, False
            if pair != STOP:
                reward, leak = old.reward[at(pair)], old.leak[at(pair)]
                for outcome in span(old.first_outcome, pair):
                    weight, target = old.gamma * old.weight[outcome], renamed[old.next_state[outcome]]
                    if target < 0:
                        leak += weight if length(old.first_pair, old.next_state[outcome]) else 0.0
                    elif weight > 0:
                        folded = fold and target == state
                        stays |= folded
                        weight = 0.0 if folded else weight  # still listed: rows of one length sweep faster
                        new.weight[at(end)], new.next_state[at(end)] = weight, target
                        onward += weight
                        end += 1
            leaving = leak + onward
            if leaving == 0:  # it can only stay, which is no way to end
                new.weight[at(first)], reward = 1.0, min(reward, 0.0)
            elif stays:
                reward, leak = reward / leaving, leak / leaving
                for outcome in range(first, end):
                    new.weight[at(outcome)] /= leaving
            new.reward[row], new.leak[row], new.first_outcome[row + at(1)] = reward, leak, end
