"""Storing an episode and building its returns backwards, as every Monte Carlo method does."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.agent import NONE, Agent, move_q_toward
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.memory import Blank, record
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Entry, Equation, Explanation, Listing, Role, Term, number
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import at, rule

MOST_STORED_STEPS = 5_000_000  # of one episode

Visits = Annotated[
    Literal["first", "every"],
    Field(title="Visits", description="Learn from only the first visit in each episode, or from every one."),
    Knob(main=True),
]

EpisodeLimit = Annotated[
    int,
    Field(
        ge=0,
        le=MOST_STORED_STEPS,
        title="Episode limit",
        description="Episodes are cut after this many steps, unless the run sets its longest episode.",
    ),
    Knob("", (0, 1000), zero="usual"),
]

VISIT = record(state=np.uint32, pair=np.uint32, reward=float, later=float, total=float, first=bool)

_RECENT_RETURNS = 5
_MOST_ENTRIES_WITH_RETURNS = 100_000
_ROWS_LISTED = 40


class Episode(NamedTuple):
    visits: Record  # by time; `total` is the return from there, and `later` the return from the step after
    last_seen: Ints  # per entry: the step count when it was last visited
    returns: Floats  # per entry: a ring of its latest returns
    return_counts: Ints


def no_episode(blank: Blank, entries: int) -> Episode:
    """Room for an episode, for a method that learns this many states or pairs."""
    return Episode(
        blank.buffer(blank.longest_episode, dtype=VISIT),
        blank.buffer(entries, dtype=np.int64),
        blank.buffer(entries, _RECENT_RETURNS if entries <= _MOST_ENTRIES_WITH_RETURNS else 1),
        blank.buffer(entries, dtype=np.int64),
    )


@rule
def store(episode: Episode, step: Record, entry: int, steps: int) -> int:
    """Add a step to the episode. When that is over, an update is due for each of its steps."""
    visit = episode.visits[at(step.time)]
    visit.state, visit.pair, visit.reward = step.state, step.pair, step.reward
    visit.first = episode.last_seen[entry] < steps - step.time
    episode.last_seen[entry] = steps
    return step.time + 1 if step.ended or step.cut else 0


@rule
def store_pair(table: Table, agent: Agent[Episode], step: Record) -> int:
    return store(agent.own, step, step.pair, agent.now.steps)


@rule
def step_back(episode: Episode, time: int, final: Record, gamma: float) -> Record:
    """The visit at this time, with its return G ← R + γ G."""
    visit = episode.visits[at(time)]
    visit.later = episode.visits[at(time + 1)].total if time < final.time else 0.0
    visit.total = visit.reward + gamma * visit.later
    return visit


@rule
def counts(agent: Agent[Episode], visit: Record, entry: int) -> bool:
    """Whether to learn from this visit. If so, its return joins the entry's recent ones."""
    if not (agent.settings.visits.every or visit.first):
        agent.last.state = NONE
        return False
    own = agent.own
    own.returns[entry, at(own.return_counts[entry]) % at(own.returns.shape[1])] = visit.total
    own.return_counts[entry] += 1
    return True


@rule
def average_pair_return(table: Table, agent: Agent[Episode], step: Record) -> None:
    visit = step_back(agent.own, agent.now.due, step, agent.settings.gamma)
    if counts(agent, visit, visit.pair):
        move_q_toward(agent, visit.state, visit.pair, visit.total)


def explain_return(facts: Facts, line: int) -> Explanation:
    """One step back through the episode. The update is at `line`, and the return on the line before."""
    own, time = facts.agent.own, int(facts.agent.now.due)
    visit, by_pair = own.visits[time], len(facts.agent.q) > 0
    name = facts.name(visit.state, visit.pair if by_pair else None)
    firsts = [each for each in _near(own, time, facts.step.time) if each.first]
    shown: dict[str, Any] = {
        "working": (return_equation(facts, visit),),
        "listing": episode_listing(facts, own, time, known_from=time),
        "marked": tuple(Entry(int(each.state), int(each.pair) if by_pair else None) for each in firsts),
    }
    if facts.last.state == NONE:
        skipped = f"Back at step {time}: {name} came up earlier too, so this visit is skipped."
        return Explanation(skipped, line - 1, **shown)
    which = "its first visit" if visit.first else "a later visit"
    sentence = f"{opening(facts, time)} {name}, on {which}, was followed by the return G."
    equation = facts.moved("Q(S, A)" if by_pair else "V(S)", "$total", {"total": Term("G", visit.total, Role.SOURCE)})
    note = _recent_returns(own, visit.pair if by_pair else visit.state, name)
    return facts.explanation(sentence, line, equation, note=note, sources=(), **shown)


def opening(facts: Facts, time: int) -> str:
    if time < facts.step.time:
        return f"Back at step {time}:"
    return f"The episode {'was cut short' if facts.step.cut else 'is over'}. At its last step,"


def return_equation(facts: Facts, visit: Record) -> Equation:
    terms = {"reward": Term(facts.reward.symbol, visit.reward), "gamma": facts.gamma, "later": Term("G", visit.later)}
    return Equation(Term("G", visit.total, Role.SOURCE), "$reward + $gamma * $later", terms)


def episode_listing(facts: Facts, episode: Episode, time: int, known_from: int) -> Listing:
    """The steps round `time`, with the returns worked out so far."""
    start = _window(time, facts.step.time).start
    rows = tuple(
        (
            str(moment),
            facts.name(each.state),
            facts.mdp.action_name(int(each.pair)),
            number(each.reward),
            number(each.total) if moment >= known_from else "",
            "●" if each.first else "",
        )
        for moment, each in enumerate(_near(episode, time, facts.step.time), start)
    )
    return Listing(("t", "S", "A", "R", "G", "first"), rows, time - start)


def _window(time: int, final: int) -> slice:
    start = max(0, min(time - _ROWS_LISTED // 2, final + 1 - _ROWS_LISTED))
    return slice(start, min(start + _ROWS_LISTED, final + 1))


def _near(episode: Episode, time: int, final: int) -> list[Record]:
    return list(episode.visits[_window(time, final)])


def _recent_returns(episode: Episode, entry: int, name: str) -> str:
    ring, count = episode.returns[entry], int(episode.return_counts[entry])
    latest = [ring[each % len(ring)] for each in range(max(0, count - len(ring)), count)]
    listed = ("…, " if count > len(ring) else "") + ", ".join(number(each) for each in latest)
    return f"Returns after {name}: {listed} ({count:,} so far)."
