"""The moves of a run as (s, a, r, s′) rows, and the discounted return of its last episode."""

from collections.abc import Sequence
from functools import partial

from rlsim.core.explanation import TextTable, format_factor, format_number
from rlsim.core.number_phrases import raised
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import AgentMove

_MAX_ROWS = 200
_MAX_TERMS = 12
_COLUMNS = "Ep.", "t", "s", "a", "r", "s′", "γᵗ r"


def moves_listing(mdp: MDP | None, moves: Sequence[AgentMove]) -> TextTable:
    rows = tuple(map(partial(_move_row, mdp), moves[-_MAX_ROWS:], _times(moves)[-_MAX_ROWS:])) if mdp else ()
    return TextTable(_COLUMNS, rows, len(rows) - 1 if rows else None)


def _times(moves: Sequence[AgentMove]) -> list[int | None]:
    """Each move's t within its episode. None where the episode began before the first move that is still kept."""
    times: list[int | None] = []
    began = 0 if moves and moves[0].step == 0 else None
    for move in moves:
        times.append(None if began is None else move.step - began)
        if move.episode != moves[min(len(times), len(moves) - 1)].episode:
            began = move.step + 1
    return times


def _move_row(mdp: MDP, move: AgentMove, time: int | None) -> tuple[str, ...]:
    goes_nowhere = move.terminated and mdp.live[move.next_state]
    ending = " (end)" if move.terminated else " (truncated)" if move.cut else ""
    return (
        f"{move.episode + 1:,}",
        "…" if time is None else str(time),
        mdp.states[move.state],
        mdp.action_name(move.pair),
        format_number(move.reward),
        "end" if goes_nowhere else mdp.states[move.next_state] + ending,
        "…" if time is None else format_number(mdp.gamma**time * move.reward),
    )


def return_text(mdp: MDP, moves: Sequence[AgentMove]) -> str:
    """The last episode's return, term by term."""
    if (last_time := _times(moves)[-1]) is None:
        return "This episode is too long for its return to be spelt out."
    rewards = [move.reward for move in moves[-last_time - 1 :]]
    terms = [_term(mdp.gamma, time, reward) for time, reward in enumerate(rewards)]
    if len(terms) > _MAX_TERMS:
        terms[_MAX_TERMS - 3 : -2] = ["…"]
    total = sum(mdp.gamma**time * reward for time, reward in enumerate(rewards))
    working = f"{' + '.join(terms)} = " if len(terms) > 1 else ""
    return f"Return{'' if moves[-1].terminated else ' so far'}: G = {working}{format_number(total)}"


def _term(gamma: float, time: int, reward: float) -> str:
    if time == 0:
        return format_number(reward)
    return f"{raised(format_number(gamma), time)}×{format_factor(reward)}"
