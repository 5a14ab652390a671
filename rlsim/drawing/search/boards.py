"""The board that stands beside a planner's own. It is a `Board` like any other, so figures and pages can draw it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from rlsim.core.subject import Subject
from rlsim.drawing.board import Board
from rlsim.runs.search.snapshots import QueueSnapshot, TreeSnapshot

_TITLES: dict[type, str] = {QueueSnapshot: "Priority queue", TreeSnapshot: "Search tree"}


class SearchSubject(Subject):
    """Stands in for the world, so that the board is drawn by `rlsim.drawing.search`."""

    kind: Literal["search"] = "search"


_SUBJECT = SearchSubject()


def search_board(board: Board) -> Board | None:
    """The queue or the tree of a board's run, if it has one. Its `title` is its caption."""
    title = _TITLES.get(type(board.snapshot.extra)) if board.snapshot and board.mdp else None
    return replace(board, subject=_SUBJECT, title=title, marks=(), colour_limit=1) if title else None


def with_search_board(board: Board, caption: str = "") -> tuple[Sequence[Board], Sequence[str]]:
    """The board and any that belongs beside it, and their captions, as `board_figure` takes them."""
    if search := search_board(board):
        return (board, search), (caption or board.subject.name, search.title)
    return (board,), (caption,) if caption else ()
