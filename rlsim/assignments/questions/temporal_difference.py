"""Tables after temporal-difference updates: Q by Q-learning or Sarsa, and V by TD(0)."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.assignments.assignment import ActionValues
from rlsim.assignments.questions.episodes import (
    Episode,
    GivenStep,
    given_episodes,
    given_transitions,
    live_states,
    steps_table,
)
from rlsim.assignments.questions.question import (
    NO_UPDATE,
    EntryPath,
    Numbers,
    Question,
    QuestionContext,
    given_number,
    number_entries,
    text_table,
)
from rlsim.core.explanation import TextTable
from rlsim.core.phrases import count_phrase

# For each step: the entry that it updates, and the entries whose highest value is the value of what follows.
Updates = Sequence[tuple[GivenStep, EntryPath, Sequence[EntryPath]]]

_LONGEST_EPISODE = 4
_ACTIONS_GIVEN, _MAX_COLUMNS = 4, 8
_NEXT_VALUE = {"q-learning": r"\max_a Q(S', a)", "sarsa": "Q(S', A')"}
_OTHER_LEARNER = {
    "q-learning": ("sarsa", "Sarsa's target in place of Q-learning's"),
    "sarsa": ("q-learning", "Q-learning's target in place of Sarsa's"),
}


def q_question(context: QuestionContext) -> Question:
    mdp, assignment = context.mdp, context.assignment
    episodes = given_transitions(context, assignment.transitions)
    table = assignment.q if assignment.q or assignment.experience else _drawn_q(context, episodes)
    start: Numbers = {(state, action): value for state, row in table.items() for action, value in row.items()}
    steps = list(chain(*episodes))

    def offered(step: GivenStep) -> list[EntryPath]:
        return (
            [] if step.terminated else [(step.next_state, a) for a in mdp.actions_of(mdp.state_named(step.next_state))]
        )

    # An episode that is cut short has no next row to show A′, so there it is the greedy action.
    taken: list[list[EntryPath]] = [
        [(after.state, after.action)] if after else sorted(offered(step), key=lambda pair: -start.get(pair, 0))[:1]
        for episode in episodes
        for step, after in zip_longest(episode, episode[1:])
    ]
    following = {"q-learning": list(map(offered, steps)), "sarsa": taken}
    updates = {
        learner: [(step, (step.state, step.action), read) for step, read in zip(steps, reads, strict=True)]
        for learner, reads in following.items()
    }
    other, confusion = _OTHER_LEARNER[assignment.learner]
    answers, working = _learn(context, start, updates[assignment.learner])
    mistakes: dict[str, Numbers] = {confusion: _learn(context, start, updates[other])[0]}
    mistakes |= _usual_mistakes(context, start, updates[assignment.learner])
    next_actions = [pairs[0][1] if pairs else "–" for pairs in taken] if assignment.learner == "sarsa" else []
    begins = "Q starts as in the first table, and at 0 elsewhere." if table else "Q starts at 0 everywhere."
    return Question(
        f"{ALGORITHMS[assignment.learner].title}: Q after {count_phrase(len(steps), 'transition')}",
        f"{begins} {_instructions(context)}",
        number_entries("Q({}, {})", answers, working, mistakes),
        [rf"Q(S, A) \leftarrow Q(S, A) + \alpha \, [R + \gamma \, {_NEXT_VALUE[assignment.learner]} - Q(S, A)]"],
        [*([_q_table(table)] if table else []), steps_table(episodes, next_actions)],
    )


def td_question(context: QuestionContext) -> Question:
    assignment = context.assignment
    episodes = given_episodes(context, assignment.episodes, _LONGEST_EPISODE)
    states, typed = live_states(episodes), assignment.values or assignment.experience
    start: Numbers = {
        (state,): assignment.values.get(state, 0) if typed else context.round_number() for state in states
    }
    updates: Updates = [(s, (s.state,), [] if s.terminated else [(s.next_state,)]) for s in chain(*episodes)]
    answers, working = _learn(context, start, updates)
    values = text_table(("State", "Starting V"), ((state, given_number(start[state,])) for state in states))
    return Question(
        f"TD(0): V after {count_phrase(len(episodes), 'episode')}",
        f"V starts as in the first table. {_instructions(context)}",
        number_entries("V({})", answers, working, _usual_mistakes(context, start, updates)),
        [r"V(S) \leftarrow V(S) + \alpha \, [R + \gamma \, V(S') - V(S)]"],
        [values, steps_table(episodes)],
    )


def _learn(
    context: QuestionContext,
    start: Numbers,
    updates: Updates,
    gamma: float | None = None,
    error: Callable[[float, float], float] = lambda target, old: target - old,
) -> tuple[dict[EntryPath, float], dict[EntryPath, list[str]]]:
    """The entries that the steps change, and the arithmetic of each one's updates."""
    alpha, gamma = context.assignment.alpha, context.mdp.gamma if gamma is None else gamma
    number, factor = context.number, context.factor
    table, working = dict(start), dict[EntryPath, list[str]]()
    for count, (step, entry, following) in enumerate(updates, 1):
        old, next_value = table.get(entry, 0), max((table.get(each, 0) for each in following), default=0)
        table[entry] = old + alpha * error(step.reward + gamma * next_value, old)
        bracket = f"{number(step.reward)} + {number(gamma)} × {factor(next_value)} − {factor(old)}"
        line = f"Step {count}: {number(old)} + {number(alpha)} × [{bracket}] = {number(table[entry])}"
        working.setdefault(entry, []).append(line)
    return {entry: table[entry] for entry in working}, working


def _usual_mistakes(context: QuestionContext, start: Numbers, updates: Updates) -> dict[str, Numbers]:
    unsubtracted, _ = _learn(context, start, updates, error=lambda target, _: target)
    return context.discount_mistake(lambda: _learn(context, start, updates, gamma=1)[0]) | {
        "the old value not subtracted from the target": unsubtracted,
        NO_UPDATE: {entry: start.get(entry, 0) for _, entry, _ in updates},
    }


def _instructions(context: QuestionContext) -> str:
    alpha = given_number(context.assignment.alpha)
    return (
        f"Update it after each step in turn, with α\u00a0=\u00a0{alpha}. After the end of an episode, the next value "
        "is 0. Hand in the values that you have after the last step."
    )


def _drawn_q(context: QuestionContext, episodes: Sequence[Episode]) -> ActionValues:
    """Round starting values for the visited states. With zeros, most updates would be trivial."""
    taken = {(step.state, step.action) for step in chain(*episodes)}
    return {
        state: {
            action: context.round_number()
            for place, action in enumerate(context.mdp.actions_of(context.mdp.state_named(state)))
            if place < _ACTIONS_GIVEN or (state, action) in taken
        }
        for state in live_states(episodes)
    }


def _q_table(q: ActionValues) -> TextTable:
    actions = list(dict.fromkeys(action for row in q.values() for action in row))
    if len(actions) > _MAX_COLUMNS:
        listed = (", ".join(f"{action}: {given_number(row[action])}" for action in row) for row in q.values())
        return text_table(("State", "Starting Q"), zip(q, listed, strict=True))
    rows = ((state, *(given_number(row[a]) if a in row else "" for a in actions)) for state, row in q.items())
    return text_table(("Starting Q", *actions), rows)
