"""Storing an episode and building its returns backwards, as every Monte Carlo method does."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine.agent import NONE, AgentState, move_q_toward
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Equation, Explanation, TableEntry, Term, TermRole, TextTable, format_number
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, rule

MAX_STORED_STEPS = 5_000_000  # of one episode

Visits = Annotated[
    Literal["first", "every"],
    Field(title="Visits", description="Learn from only the first visit in each episode, or from every one."),
    Knob(main=True),
]

EpisodeLimit = Annotated[
    int,
    Field(
        ge=0,
        le=MAX_STORED_STEPS,
        title="Episode limit",
        description="Episodes are cut after this many steps, unless the run sets its longest episode.",
    ),
    Knob("", (0, 1000), zero="usual"),
]

VISIT = record_dtype(state=np.uint32, pair=np.uint32, reward=float, later=float, total=float, first=bool)

_RECENT_RETURNS = 5
_MAX_ENTRIES_WITH_RETURNS = 100_000
_ROWS_LISTED = 40


class StoredEpisode(NamedTuple):
    visits: Record  # by time; `total` is the return from there, and `later` the return from the step after
    last_seen: Ints  # per entry: the step count when it was last visited
    returns: Floats  # per entry: a ring of its latest returns
    return_counts: Ints


def allocate_episode(blank: Allocator, entries: int) -> StoredEpisode:
    """Room for an episode, for a method that learns this many states or pairs."""
    return StoredEpisode(
        blank.buffer(blank.longest_episode, dtype=VISIT),
        blank.buffer(entries, dtype=np.int64),
        blank.buffer(entries, _RECENT_RETURNS if entries <= _MAX_ENTRIES_WITH_RETURNS else 1),
        blank.buffer(entries, dtype=np.int64),
    )


@rule
def store_step(episode: StoredEpisode, step: Record, entry: int, steps: int) -> int:
    """Add a step to the episode. When that is over, an update is due for each of its steps."""
    visit = episode.visits[at(step.time)]
    visit.state, visit.pair, visit.reward = step.state, step.pair, step.reward
    visit.first = episode.last_seen[entry] < steps - step.time
    episode.last_seen[entry] = steps
    return step.time + 1 if step.terminated or step.cut else 0


@rule
def store_pair(table: Table, agent: AgentState[StoredEpisode], step: Record) -> int:
    return store_step(agent.own, step, step.pair, agent.now.steps)


@rule
def return_at(episode: StoredEpisode, time: int, final: Record, gamma: float) -> Record:
    """The visit at this time, with its return G ← R + γ G."""
    visit = episode.visits[at(time)]
    visit.later = episode.visits[at(time + 1)].total if time < final.time else 0.0
    visit.total = visit.reward + gamma * visit.later
    return visit


@rule
def visit_counts(agent: AgentState[StoredEpisode], visit: Record, entry: int) -> bool:
    """Whether to learn from this visit. If so, its return joins the entry's recent ones."""
    if not (agent.settings.visits.every or visit.first):
        agent.last.state = NONE
        return False
    own = agent.own
    own.returns[entry, at(own.return_counts[entry]) % at(own.returns.shape[1])] = visit.total
    own.return_counts[entry] += 1
    return True


@rule
def average_pair_return(table: Table, agent: AgentState[StoredEpisode], step: Record) -> None:
    visit = return_at(agent.own, agent.now.due, step, agent.settings.gamma)
    if visit_counts(agent, visit, visit.pair):
        move_q_toward(agent, visit.state, visit.pair, visit.total)


def explain_return(record: UpdateRecord, line: int) -> Explanation:
    """One step back through the episode. The update is at `line`, and the return on the line before."""
    own, time = record.agent.own, int(record.agent.now.due)
    visit, by_pair = own.visits[time], len(record.agent.q) > 0
    name = record.name(visit.state, visit.pair if by_pair else None)
    firsts = [each for each in _near(own, time, record.step.time) if each.first]
    shown: dict[str, Any] = {
        "working": (return_equation(record, visit),),
        "listing": episode_listing(record, own, time, known_from=time),
        "marked": tuple(TableEntry(int(each.state), int(each.pair) if by_pair else None) for each in firsts),
    }
    if record.last.state == NONE:
        skipped = f"Back at step {time}: {name} came up earlier too, so this visit is skipped."
        return Explanation(skipped, line - 1, **shown)
    which = "its first visit" if visit.first else "a later visit"
    sentence = f"{backward_step_phrase(record, time)} {name}, on {which}, was followed by the return G."
    equation = record.moved(
        "Q(S, A)" if by_pair else "V(S)", "$total", {"total": Term("G", visit.total, TermRole.SOURCE)}
    )
    note = _recent_returns(own, visit.pair if by_pair else visit.state, name)
    return record.explanation(sentence, line, equation, note=note, sources=(), **shown)


def backward_step_phrase(record: UpdateRecord, time: int) -> str:
    if time < record.step.time:
        return f"Back at step {time}:"
    return f"The episode {'was cut short' if record.step.cut else 'is over'}. At its last step,"


def return_equation(record: UpdateRecord, visit: Record) -> Equation:
    terms = {"reward": Term(record.reward.symbol, visit.reward), "gamma": record.gamma, "later": Term("G", visit.later)}
    return Equation(Term("G", visit.total, TermRole.SOURCE), "$reward + $gamma * $later", terms)


def episode_listing(record: UpdateRecord, episode: StoredEpisode, time: int, known_from: int) -> TextTable:
    """The steps round `time`, with the returns worked out so far."""
    start = _window(time, record.step.time).start
    rows = tuple(
        (
            str(moment),
            record.name(each.state),
            record.mdp.action_name(int(each.pair)),
            format_number(each.reward),
            format_number(each.total) if moment >= known_from else "",
            "●" if each.first else "",
        )
        for moment, each in enumerate(_near(episode, time, record.step.time), start)
    )
    return TextTable(("t", "S", "A", "R", "G", "first"), rows, time - start)


def _window(time: int, final: int) -> slice:
    start = max(0, min(time - _ROWS_LISTED // 2, final + 1 - _ROWS_LISTED))
    return slice(start, min(start + _ROWS_LISTED, final + 1))


def _near(episode: StoredEpisode, time: int, final: int) -> list[Record]:
    return list(episode.visits[_window(time, final)])


def _recent_returns(episode: StoredEpisode, entry: int, name: str) -> str:
    ring, count = episode.returns[entry], int(episode.return_counts[entry])
    latest = [ring[each % len(ring)] for each in range(max(0, count - len(ring)), count)]
    listed = ("…, " if count > len(ring) else "") + ", ".join(format_number(each) for each in latest)
    return f"Returns after {name}: {listed} ({count:,} so far)."
