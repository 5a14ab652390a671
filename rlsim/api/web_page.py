"""The web page of a world or a run, for a file or a notebook."""

from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import Self

from rlsim.algorithms.catalogue import with_defaults
from rlsim.api.display.report import Savable, qt_import_guard
from rlsim.core.progress import ProgressCallback, RunLimit
from rlsim.core.subject import Capability
from rlsim.lessons.lesson import Scene
from rlsim.runs.compare.defaults import suited_curves
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import suggested_algorithms
from rlsim.runs.timeline.timeline import Timeline
from rlsim.worlds.world import opens_with

with qt_import_guard():
    from rlsim.drawing.board import Board
    from rlsim.drawing.web.moments import advance
    from rlsim.drawing.web.page import ALL_CONTROLS, board_page, run_page

_NOTEBOOK_HEIGHT = 720
_MAX_SLIDER_STATES = 20_000  # each value of a slider solves the world again
_MAX_SLIDERS = 4


class WebPage(Savable):
    """A recording that a notebook shows, and that can be saved as `.html`."""

    def __init__(self, title: str, html: str) -> None:
        self.title, self.html = title, html

    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        return {".html": lambda page: page.html}

    def __repr__(self) -> str:
        return f"<WebPage: {self.title}>"

    def _repr_html_(self) -> str:
        """The frame keeps the page's style and keys apart from the notebook's."""
        return (
            f'<iframe title="{escape(self.title)}" sandbox="allow-scripts" srcdoc="{escape(self.html)}" '
            f'style="width: 100%; height: {_NOTEBOOK_HEIGHT}px; border: 0"></iframe>'
        )


def web_page(board: Board, title: str, plays: bool, seed: int, progress: ProgressCallback) -> WebPage:
    """The board's run is run again with the same seed. A world with no run gets its sliders and its usual algorithm."""
    is_faulty = board.subject.has(Capability.TABLE) and board.mdp is None
    if not plays or is_faulty:
        return WebPage(title, board_page(title, replace(board, still=True)))
    timeline = Timeline(board.snapshot.setup if board.snapshot else _usual_setup(CompiledWorld(board.subject, seed)))
    if board.snapshot:
        advance(timeline, RunLimit(ticks=board.snapshot.counts.ticks), lambda: progress(0))
    is_quick = board.snapshot is None and (board.mdp is None or board.mdp.state_count <= _MAX_SLIDER_STATES)
    keys = board.subject.main_slider_keys()
    scene = Scene(
        world=board.subject.kind,  # the timeline stands in for it
        options=timeline.setup.options,
        view=board.view,
        controls=ALL_CONTROLS,
        sliders=tuple(keys[:_MAX_SLIDERS]) if is_quick else (),
    )
    return WebPage(title, run_page(scene.model_copy(update={"title": title}), timeline, progress))


def _usual_setup(problem: CompiledWorld) -> RunSetup:
    usual, dynamics = opens_with(problem.subject), problem.dynamics
    texts = suggested_algorithms(problem.subject) or suited_curves(dynamics).algorithms
    text = next((each for each in texts if each.startswith("q-learning")), texts[0])
    options = RunOptions(
        algorithms=(with_defaults(text, dynamics),),
        seed=problem.seed,
        policy=usual.policy or "uniform",
        behaviour=usual.behaviour,
    )
    return RunSetup(problem, options)
