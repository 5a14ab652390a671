"""An optimal policy, and one step of policy iteration."""

from dataclasses import replace

import numpy as np

from rlsim.assignments.assignment import Entry
from rlsim.assignments.questions.bellman import action_sums
from rlsim.assignments.questions.question import (
    MAX_SCORED_CHOICES,
    NO_DISCOUNT,
    NO_UPDATE,
    Question,
    QuestionContext,
    number_entries,
    text_table,
)
from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.look_ahead import look_ahead
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP

MAX_WORKED = 64  # states: for more, the sums are not written out

_VALUES_ASKED, _ACTIONS_ASKED = 3, 4
_SHARE_CHANGED = 0.4  # of the optimal policy's actions, to make the policy that is to be improved
_TRIES = 30


def decision_states(mdp: MDP) -> list[int]:
    return list(map(int, np.flatnonzero(mdp.action_counts > 1)))


def close_calls(mdp: MDP, solution: Solution, tolerance: float) -> Flags:
    """Per state: whether an action is worse than the best, but by too little to tell by hand."""
    close = ~solution.best & (solution.losses(mdp) < 2 * tolerance)
    return np.asarray(mdp.per_state(np.add, close) > 0)


def policy_question(context: QuestionContext) -> Question:
    mdp, exact, tolerance = context.mdp, context.problem.exact, context.assignment.tolerance
    states, right = decision_states(mdp), exact.best | (exact.losses(mdp) < tolerance)
    entries = []
    for state in states:
        if len(states) <= MAX_WORKED:
            working = action_sums(context, mdp.pairs(state), exact.values, exact.q)
        else:
            highest = sorted(mdp.pairs(state), key=lambda pair: -exact.q[pair])[:4]
            working = [", ".join(f"Q*({mdp.action_name(pair)}) = {context.number(exact.q[pair])}" for pair in highest)]
        entries.append(_choice(mdp, (), "action({})", state, right, working, {}))
    scored = f" The marks are for {MAX_SCORED_CHOICES} of the states, which are not named."
    return Question(
        "An optimal policy",
        "Give a best action for each state that offers a choice. Where several tie, or their values are closer than "
        "the tolerance, any of them will do." + (scored if len(entries) > MAX_SCORED_CHOICES else ""),
        entries,
    )


def policy_iteration_question(context: QuestionContext) -> Question:
    mdp, random, tolerance = context.mdp, context.random, context.assignment.tolerance
    own = _policy_to_improve(context)
    greedy = replace(own, values=mdp.per_state(np.maximum, own.q))  # so that its losses are against the best action
    pair_of = dict(zip(mdp.state_of[own.policy > 0].tolist(), np.flatnonzero(own.policy).tolist(), strict=True))
    close, states = close_calls(mdp, greedy, tolerance), random.sample(decision_states(mdp), len(decision_states(mdp)))
    # States whose action changes come first, and those that are too close to call last.
    improved = sorted(sorted(states, key=lambda state: (close[state], own.best[pair_of[state]]))[:_ACTIONS_ASKED])
    evaluated: list[int] = []
    for state in sorted(improved, key=lambda state: abs(own.values[state]) <= tolerance):
        # Each value that is asked for must follow from given ones.
        linked = (
            other in _reached(mdp, pair_of[state]) or state in _reached(mdp, pair_of[other]) for other in evaluated
        )
        evaluated += [] if any(linked) or len(evaluated) == _VALUES_ASKED else [state]
    evaluated.sort()

    def by_state(per_state: Floats) -> dict[tuple[str, ...], float]:
        return {("values", mdp.states[state]): float(per_state[state]) for state in evaluated}

    undiscounted = look_ahead(mdp, own.values, gamma=1)
    mistakes = context.discount_mistake(lambda: by_state(mdp.per_state(np.add, own.policy * undiscounted)))
    mistakes["the best action in place of the policy's"] = by_state(greedy.values)
    backups = (action_sums(context, [pair_of[state]], own.values, own.q) for state in evaluated)
    working = dict(zip(by_state(own.values), backups, strict=True))
    entries = number_entries("V({1})", by_state(own.values), working, mistakes)
    right, wrong = own.best | (greedy.losses(mdp) < tolerance), {NO_UPDATE: own.policy > 0}
    if mdp.gamma < 1:
        wrong[NO_DISCOUNT] = undiscounted == mdp.per_state(np.maximum, undiscounted)[mdp.state_of]
    for state in improved:
        sums = action_sums(context, mdp.pairs(state), own.values, own.q)
        entries.append(_choice(mdp, ("policy",), "new action({})", state, right, sums, wrong))
    needed = {*improved, *(each for state in improved for pair in mdp.pairs(state) for each in _reached(mdp, pair))}
    rows = (
        (mdp.states[state], mdp.action_name(pair_of[state]), "?" if state in evaluated else context.number(value))
        for state, value in enumerate(own.values)
        if state in needed
    )
    return Question(
        "A step of policy iteration",
        "The table gives a policy π and its values, for the states that you need. First evaluate: find each missing "
        "value from the Bellman equation, in which it may stand on both sides. Then improve: give the greedy action "
        "for each state that is asked. Where several tie, any of them will do.",
        entries,
        [
            r"V(s) = \sum_{s', r} p(s', r \mid s, \pi(s)) \, [r + \gamma V(s')]",
            r"\pi'(s) = \mathrm{argmax}_a \; \sum_{s', r} p(s', r \mid s, a) \, [r + \gamma V(s')]",
        ],
        [text_table(("State", "π", "V"), rows)],
    )


def _policy_to_improve(context: QuestionContext) -> Solution:
    """The optimal policy with some of its actions changed, and with finite values."""
    mdp, random = context.mdp, context.random
    if not (states := decision_states(mdp)):
        raise InputError("policy iteration needs a state that offers a choice, and this world has none.")
    for tries in range(_TRIES):
        policy, share = context.problem.exact.policy.copy(), _SHARE_CHANGED * 0.85**tries
        for state in random.sample(states, max(1, round(share * len(states)))):
            pairs = mdp.pairs(state)
            other = random.choice([pair for pair in pairs if not policy[pair]])
            policy[pairs.start : pairs.stop], policy[other] = 0, 1
        if np.isfinite((own := evaluate(mdp, policy)).values).all():
            return own
    raise InputError("the policies of this world have infinite values, so there is none to improve. Lower its gamma.")


def _reached(mdp: MDP, pair: int) -> set[int]:
    """The states whose values an action's sum reads."""
    outcomes = mdp.outcomes(pair)
    return set(mdp.table.next_state[outcomes][~mdp.table.ends[outcomes]].tolist())


def _choice(
    mdp: MDP, under: tuple[str, ...], label: str, state: int, right: Flags, working: list[str], wrong: dict[str, Flags]
) -> Entry:
    def named(flags: Flags) -> tuple[str, ...]:
        return tuple(mdp.action_name(pair) for pair in mdp.pairs(state) if flags[pair])

    return Entry(
        path=(*under, mdp.states[state]),
        label=label.format(mdp.states[state]),
        actions=tuple(mdp.actions_of(state)),
        answer=named(right),
        working=tuple(working),
        mistakes={name: named(flags) for name, flags in wrong.items()},
    )
