"""What the checks of the shipped scenes share.

A check asserts what its scene says in words, and returns the scene's numbers, computed, in the order of its text.
"""

import re
from fractions import Fraction
from functools import cache

import numpy as np

from rlsim.algorithms.catalogue import choose
from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.mdp.exact.optimality import check_optimality

CHECKS = {}
LATE = 100  # the last pulls or episodes, over which a mean is taken

# Digits that claim nothing: citations, a name, subscripts and squares.
_NOTATION = re.compile(r"(Figures?|Example) \d+\.\d+( and \d\.\d)?|TD\(0\)|F\d|_\d|_\{t-1\}|\^2")
_NUMBER = re.compile(r"−?\d+(?:,\d{3})*(?:\.\d+|/\d+)?%?")


def check(title):
    return lambda function: CHECKS.setdefault(title, function)


def numbers_in(scene):
    return _NUMBER.findall(_NOTATION.sub("", " ".join([scene.title, scene.text, scene.question, scene.answer])))


def rounds_to(value, printed):
    """A whole number stands for a mean as rounded, and for anything else exactly."""
    digits = printed.replace("−", "-").replace(",", "").removesuffix("%")
    rounded = "." in digits or isinstance(value, About)
    error = abs(value * (100 if printed.endswith("%") else 1) - float(Fraction(digits)))
    return error <= (0.5 * 10 ** -len(digits.partition(".")[2]) if rounded else 0) + 1e-7


def late(curve):
    return curve[-LATE:].mean()


def parameters_of(comparison, key):
    """One parameter of each algorithm."""
    return [choose(text).parameters.model_dump()[key] for text in comparison.algorithms]


class About(float):
    """A number that the text gives to the nearest whole one."""


class Seen:
    """One board of a scene, asked by name."""

    def __init__(self, board):
        self.board, self.world, self.mdp, self.exact = board, board.subject, board.mdp, board.exact
        self.snapshot, self.counts, self.tables = board.snapshot, board.snapshot.counts, board.snapshot.tables
        self.setup = board.snapshot.setup
        self.parameters = self.setup.choice.parameters

    def learned(self, state):
        return self.tables.values[self.mdp.state_named(state)]

    def value(self, state, solution=None):
        return (solution or self.exact).values[self.mdp.state_named(state)]

    def q(self, state, action):
        return self.exact.q[self.pair(state, action)]

    def pair(self, state, action):
        return self.mdp.pair_named(self.mdp.state_named(state), action)

    def best(self, state):
        return self._actions(state, self.exact.best)

    def arrows(self, state):
        return self._actions(state, self.tables.policy)

    def outcomes(self, state, action):
        """Each as its next state, its probability and its mean reward."""
        table = self.mdp.table
        return [
            (self.mdp.states[int(table.next_state[each])], table.probability[each], table.reward[each])
            for each in self.mdp.outcomes(self.pair(state, action))
        ]

    def reward(self, state, action):
        return sum(chance * reward for _, chance, reward in self.outcomes(state, action))

    def path(self, policy=None, start=None):
        """The states that a policy's likeliest moves pass, up to a terminal state or a repeat."""
        states = [start or self.mdp.states[int(self.mdp.start.argmax())]]
        while states.count(states[-1]) == 1 and self.mdp.live[self.mdp.state_named(states[-1])]:
            action = self._actions(states[-1], self.tables.policy if policy is None else policy)[0]
            states.append(max(self.outcomes(states[-1], action), key=lambda outcome: outcome[1])[0])
        return states

    @property
    def verdict(self):
        return check_optimality(self.mdp, self.tables.policy, self.exact)

    @property
    def terms(self):
        """Of the last update, with its result."""
        equation = self.snapshot.explanation.equation
        return {name: term.value for name, term in equation.terms.items()} | {"result": equation.result.value}

    @property
    def paths(self):
        return [lane.path for lane in self.snapshot.extra.result.lanes]

    @property
    def weights(self):
        return self.snapshot.function.weights

    def curve(self, key):
        return self.snapshot.curves[key].series[0].y

    def _actions(self, state, chosen):
        return [self.mdp.action_name(pair) for pair in self.mdp.pairs(self.mdp.state_named(state)) if chosen[pair]]


class Played:
    """`played[k]` is the scene's live board after k clicks, and `played[-1]` after the last."""

    def __init__(self, scene):
        self.scene = scene
        self.staged = cache(lambda clicks: offscreen_scene(scene, clicks % (len(scene.clicks) + 1)))
        self.compared = cache(lambda clicks: self.staged(clicks).compared())

    def __getitem__(self, clicks):
        return Seen(self.staged(clicks).live)

    def boards(self, clicks=0):
        return [Seen(board) for board in self.staged(clicks).boards]

    def means(self, clicks=-1):
        """The comparison that was asked for, and each of its mean curves."""
        compared = self.compared(clicks)
        return compared.comparison, *(band.mean for band in compared.bands)

    def lowest(self):
        """The last comparison, which is a family of studies, and each curve's lowest score by its own value."""
        asked, *scores = self.means()
        return asked, dict(zip(asked.family.values, map(np.nanmin, scores), strict=True))
