"""Policy iteration in fractions, with none of the solver's code and no rounding at all."""

from fractions import Fraction

# With this γ in place of 1, (1 − γ) V is the average reward to some 30 digits.
ALMOST_ONE = 1 - Fraction(1, 10**40)


def as_typed(number):
    return Fraction(repr(float(number)))


def rows(mdp, gamma):
    """Per pair: its expected reward, and γ times the probability of each next state."""
    table, found = mdp.table, []
    for pair in range(mdp.pair_count):
        reward, moves = 0, {}
        for outcome in mdp.outcomes(pair):
            probability, target = as_typed(table.probability[outcome]), int(table.next_state[outcome])
            reward += probability * as_typed(table.reward[outcome])
            if not table.ends[outcome]:
                moves[target] = moves.get(target, 0) + gamma * probability
        found.append((reward, moves))
    return found


def values_of(pairs, choice):
    """The values of taking pair `choice[state]` in each state that is not terminal, by Gaussian elimination."""
    solved = {}
    for state, pair in choice.items():
        reward, moves = pairs[pair][0], dict(pairs[pair][1])
        while (earlier := min((each for each in moves if each in solved), default=None)) is not None:
            weight = moves.pop(earlier)
            reward += weight * solved[earlier][0]
            for target, onward in solved[earlier][1].items():
                moves[target] = moves.get(target, 0) + weight * onward
        leaving = Fraction(1) - moves.pop(state, 0)
        solved[state] = reward / leaving, {target: weight / leaving for target, weight in moves.items()}
    values = {}
    for state in reversed(solved):
        values[state] = backed_up(solved[state], values)
    return values


def backed_up(row, values):
    return row[0] + sum(weight * values[target] for target, weight in row[1].items())


def optimum(mdp, pairs, choice):
    """The optimal values and a flag for each best pair, starting from any choice."""
    while True:
        values = values_of(pairs, choice)
        q = [backed_up(row, values) for row in pairs]
        better = {state: max([pair, *mdp.pairs(state)], key=q.__getitem__) for state, pair in choice.items()}
        if better == choice:
            return values, [q[pair] == values[state] for pair, state in enumerate(mdp.state_of.tolist())]
        choice = better


def choice_of(mdp, policy):
    return {int(mdp.state_of[pair]): int(pair) for pair in policy.nonzero()[0]}
