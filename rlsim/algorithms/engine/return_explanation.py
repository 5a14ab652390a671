"""Explanations of Monte Carlo updates, which go back through a stored episode."""

from typing import Any

from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.episode_returns import StoredEpisode
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Explanation, TableEntry, Term, TermRole, TextTable, format_number

_ROWS_LISTED = 40


def explain_return(record: UpdateRecord, line: int) -> Explanation:
    """Explain one step back through the episode. `line` is that of the update, which follows that of the return."""
    episode, time = record.agent.extra, int(record.agent.progress.updates_due)
    visit, by_pair = episode.visits[time], len(record.agent.q) > 0
    name = record.name(visit.state, visit.pair if by_pair else None)
    firsts = [each for each in _near(episode, time, record.step.time) if each.first]
    shown: dict[str, Any] = {
        "working": (return_equation(record, visit),),
        "listing": episode_listing(record, episode, time, known_from=time),
        "marked": tuple(TableEntry(int(each.state), int(each.pair) if by_pair else None) for each in firsts),
    }
    if record.update.state == NONE:
        skipped = f"Back at step {time}: {name} came up earlier too, so this visit is skipped."
        return Explanation(skipped, line - 1, **shown)
    which = "its first visit" if visit.first else "a later visit"
    sentence = f"{backward_step_phrase(record, time)} {name}, on {which}, was followed by the return G."
    equation = record.moved("Q(S, A)" if by_pair else "V(S)", "$total", {"total": Term("G", visit.g, TermRole.SOURCE)})
    note = _recent_returns(episode, visit.pair if by_pair else visit.state, name)
    return record.explanation(sentence, line, equation, note=note, **shown)


def backward_step_phrase(record: UpdateRecord, time: int) -> str:
    if time < record.step.time:
        return f"Back at step {time}:"
    return f"The episode {'was cut short' if record.step.truncated else 'is over'}. At its last step,"


def return_equation(record: UpdateRecord, visit: Record) -> Equation:
    terms = {
        "reward": Term(record.reward.symbol, visit.reward),
        "gamma": record.gamma,
        "later": Term("G", visit.next_g),
    }
    return Equation(Term("G", visit.g, TermRole.SOURCE), "$reward + $gamma * $later", terms)


def episode_listing(record: UpdateRecord, episode: StoredEpisode, time: int, known_from: int) -> TextTable:
    """A table of the steps around `time`, with the returns worked out so far."""
    start = _window(time, record.step.time).start
    rows = tuple(
        (
            str(moment),
            record.mdp.states[int(each.state)],
            record.mdp.action_name(int(each.pair)),
            format_number(each.reward),
            format_number(each.g) if moment >= known_from else "",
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
