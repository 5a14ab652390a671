"""One moment of a run. Its arrays are its own, so it can cross threads and be kept."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rlsim.algorithms.engine.approximator import Approximator
from rlsim.algorithms.engine.beliefs import Beliefs
from rlsim.algorithms.engine.network_view import NetworkView
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.explanation import Explanation
from rlsim.core.model import FrozenModel
from rlsim.core.progress import RunCounts, StopReason
from rlsim.mdp.solution import Solution
from rlsim.runs.setup import RunSetup


@dataclass(frozen=True, eq=False)
class LearnedTables:
    """What has been learned, over the states and pairs of the snapshot's own `setup.problem.mdp`."""

    values: Floats  # per state
    known: Flags  # per state: false where the value is only the starting one, to be drawn as unknown
    visits: Ints  # per state: how often it was updated
    policy: Floats  # per pair: the policy to export; for prediction, the one being evaluated
    arrows: Floats  # per pair: 1 for every tied best action and 0 for the rest, or a random policy's probabilities
    q: Floats | None = None  # per pair, as are the next three
    pair_known: Flags | None = None
    pair_visits: Ints | None = None
    uncertainty: Floats | None = None  # the standard error, bonus or posterior deviation of each q
    traces: Floats | None = None  # per state
    beliefs: Beliefs | None = None  # a bandit method's posteriors or bonuses
    title: str = ""  # what the values are called, if not "Learned V"
    is_outdated: bool = False  # a planner computed them before the world was edited
    policy_history: Ints | None = None  # per pair; see `rlsim.runs.policy_history`


class AgentMove(NamedTuple):
    step: int  # counted from 0, as is the episode
    episode: int
    state: int
    pair: int  # in a continuous world, the action's number
    outcome: int  # −1 for a typed transition that the world could not produce
    reward: float
    next_state: int
    terminated: bool
    cut: bool


@dataclass(frozen=True, eq=False)
class CurveSeries:
    x: Floats
    y: Floats  # may hold infinities, which a plot says in words
    label: str = ""
    faded: bool = False  # it belongs to a future that was undone by rewinding
    dotted: bool = False  # each of its points is marked


@dataclass(frozen=True, eq=False)
class LearningCurve:
    title: str
    x_label: str
    series: tuple[CurveSeries, ...]
    levels: Mapping[str, float | CurveSeries] = field(default_factory=dict)  # exact answers, which may move, by label
    noisy: bool = False  # it is drawn with a running mean
    log: bool = False
    exact: bool = False  # it is measured against the exact answer, and so gives that away
    ranges: tuple[tuple[float, float], tuple[float, float]] | None = None  # of x and y, where x is not a run's length


@dataclass(frozen=True, eq=False)
class Snapshot:
    setup: RunSetup  # as it stood at this moment, which in the past may be an earlier world
    counts: RunCounts
    stop: StopReason
    message: str = ""  # why it stopped, truncated episodes, a planner that differs from the exact answer
    explanation: Explanation | None = None
    phase: str = ""  # the next of the algorithm's phases
    tables: LearnedTables | None = None
    moves: tuple[AgentMove, ...] = ()  # the latest few hundred, oldest first
    agent: int | None = None  # the state that the next move starts from; None between episodes
    upcoming: int | None = None  # the same, but between episodes the next start, which is already drawn
    settings: FrozenModel | None = None  # the parameters in force, where the run has settled some that were `auto`
    function: Approximator | None = None  # what was learned, where it is a function of the state and not a table
    networks: tuple[NetworkView, ...] = ()  # to be drawn
    observations: Floats | None = None  # in a continuous world: the points that `moves`, `agent` and `upcoming` number
    updated_observation: Floats | None = None  # and the point whose estimate the last update was aimed at
    extra: object = None  # what only one kind of run has: a race's paths, a pair of segments to judge

    # A timeline adds these.
    begin: int = 0  # the earliest tick that can be gone back to
    end: int = 0  # the furthest tick reached
    steered: bool = False  # it was edited, driven or resumed on the way, so its seed alone may not repeat it
    curves: Mapping[str, LearningCurve] = field(default_factory=dict)  # by metric, most informative first
    reference: Solution | None = None  # what `tables` should tend to: V^π for prediction, else the optimum
    reference_name: str = ""  # "V*" or "Vπ"
    soft_reference: Solution | None = None  # the best ε-soft policy, for on-policy control
