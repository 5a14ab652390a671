"""The weights of a linear value function after a few updates by semi-gradient TD(0)."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from rlsim.assignments.questions.episodes import GivenStep, given_transitions, live_states, steps_table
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
from rlsim.core.arrays import Floats
from rlsim.core.phrases import count_phrase

_STEPS = 2
_WEIGHTS: tuple[EntryPath, ...] = ("w1",), ("w2",), ("w3",)
_FEATURE_VALUES = -1, 0, 0.5, 1, 1, 2


def linear_question(context: QuestionContext) -> Question:
    episodes, random, gamma = given_transitions(context, _STEPS), context.random, context.mdp.gamma
    steps = list(chain(*episodes))
    features = {
        state: np.array(random.choices(_FEATURE_VALUES, k=len(_WEIGHTS)), float) for state in live_states(episodes)
    }
    start = np.array([context.round_number() for _ in _WEIGHTS])
    learn = partial(_learn, context, start, features, steps)
    answers, working = learn(gamma)
    mistakes = context.discount_mistake(lambda: learn(1)[0]) | {
        "the gradient of the target taken too": learn(gamma, lambda x, y: x - y)[0],
        "the error not multiplied by the features": learn(gamma, lambda x, _: x**0)[0],
        NO_UPDATE: dict(zip(_WEIGHTS, start.tolist(), strict=True)),
    }
    rows = ((state, *map(given_number, vector)) for state, vector in features.items())
    return Question(
        f"Semi-gradient TD(0): the weights after {count_phrase(len(steps), 'transition')}",
        "A state's value is w\u00a0·\u00a0x(s), with the features x in the first table. The weights w1, w2 and w3 "
        f"start at {', '.join(map(given_number, start))}. Update them after each step in turn, with "
        f"α\u00a0=\u00a0{given_number(context.assignment.alpha)}. After the end of an episode, the next value is 0.",
        number_entries("{}", answers, working, mistakes),
        [r"w \leftarrow w + \alpha \, [R + \gamma \, w \cdot x(S') - w \cdot x(S)] \, x(S)"],
        [text_table(("State", "x1", "x2", "x3"), rows), steps_table(episodes)],
    )


def _learn(
    context: QuestionContext,
    weights: Floats,
    features: Mapping[str, Floats],
    steps: Sequence[GivenStep],
    gamma: float,
    direction: Callable[[Floats, Floats], Floats] = lambda x, discounted_next_x: x,
) -> tuple[Numbers, dict[EntryPath, list[str]]]:
    alpha, number, factor = context.assignment.alpha, context.number, context.factor
    working: dict[EntryPath, list[str]] = {path: [] for path in _WEIGHTS}
    for count, step in enumerate(steps, 1):
        x = features[step.state]
        next_x = np.zeros_like(x) if step.terminated else features[step.next_state]
        value, next_value = float(weights @ x), float(weights @ next_x)
        error = step.reward + gamma * next_value - value
        before, weights = weights, weights + alpha * error * direction(x, gamma * next_x)
        delta = (
            f"δ = {number(step.reward)} + {number(gamma)} × {factor(next_value)} − {factor(value)} = {number(error)}"
        )
        for path, old, feature, new in zip(_WEIGHTS, before, x, weights, strict=True):
            update = f"{number(old)} + {number(alpha)} × {factor(error)} × {factor(feature)} = {number(new)}"
            working[path].append(f"Step {count}: {delta}, so {path[0]} = {update}")
    return dict(zip(_WEIGHTS, weights.tolist(), strict=True)), working
