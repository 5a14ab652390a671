"""The palette of editing tools and the subject's form, whose sliders mark where the optimal policy changes."""

from contextlib import suppress
from functools import partial
from typing import cast

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.subject import Capability, Subject
from rlsim.drawing.hiding import may_show_best
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.knob_form import KnobForm, NumberEditor, ShapingEditor
from rlsim.gui.widgets.labels import heading, plain_tooltip
from rlsim.gui.widgets.layouts import column
from rlsim.gui.workspace.board_area import BoardArea
from rlsim.gui.workspace.horizon_control import HorizonControl
from rlsim.mdp.exact.policy_flips import flip_points
from rlsim.mdp.table import MDP
from rlsim.runs.shaping_effect import shaping_effect
from rlsim.worlds.world import table_of

MAX_FLIP_STATES = 50
_FLIPPING = "gamma", "step_reward", "slip"
_REST_MS = 250  # the search takes hundreds of solves, so it waits until a drag rests


class WorldEditorPanel(QWidget):
    def __init__(self, session: Session, boards: BoardArea) -> None:
        super().__init__()
        self._session, self._boards = session, boards
        self.tools: QWidget | None = None
        self.form = KnobForm(session.document.edit)
        self.horizon = HorizonControl(session, self.form.fold.contents)
        self.flips: dict[str, list[float]] = {}
        self._heading = heading("World")
        self._shaping_effect = ""
        self._column = column(self._heading, self.form, self.horizon, None)
        self.setLayout(self._column)
        self._finder = session.background(self._receive_flips)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._find_flips)
        session.pipeline.analysed.connect(self._rest.start)
        self._shaping_judge = session.background(self._show_shaping_effect)
        session.pipeline.analysed.connect(self._judge_shaping)
        session.subjectChanged.connect(self._show_subject)
        session.viewChanged.connect(self._mark_flips)
        session.unloading.connect(self._drop_palette)
        boards.canvasChanged.connect(self._show_palette)
        self._show_palette()

    def add_section(self, section: QWidget) -> None:
        """Put a widget under the subject's form."""
        self._column.insertWidget(self._column.indexOf(self.horizon), section)

    def _drop_palette(self) -> None:
        if self.tools:
            shiboken6.delete(self.tools)

    def _show_palette(self) -> None:
        make = self._session.editor.palette
        self.tools = make(self._boards.canvas) if make else None
        if self.tools:
            self.tools.setContentsMargins(0, 0, 0, 4)
            self._column.insertWidget(0, self.tools)
        self.flips = {}
        self._show_subject()

    def _show_subject(self) -> None:
        subject = self._session.subject
        self.form.show_model(subject)
        self.form.fold.setVisible(subject.has(Capability.TABLE) or not all(knob.main for *_, knob in subject.knobs()))
        world = "World, shaped" if getattr(subject, "shaping", "") else "World"
        self._heading.setText(world if subject.has(Capability.EPISODES) else subject.kind.capitalize())
        self._heading.setVisible(bool(self.form.controls))
        self._mark_flips()

    def _judge_shaping(self) -> None:
        analysis = self._session.analysis
        if analysis.mdp and analysis.mdp.unshaped:
            self._shaping_judge.request(lambda: (analysis, shaping_effect(analysis.problem)))
        else:
            self._show_shaping_effect((analysis, ""))

    def _show_shaping_effect(self, answer: tuple[object, str]) -> None:
        if answer[0] is self._session.analysis:
            self._shaping_effect = answer[1]
            self._mark_flips()

    def _find_flips(self) -> None:
        analysis = self._session.analysis
        world, mdp = analysis.problem.subject, analysis.mdp
        if mdp and mdp.state_count <= MAX_FLIP_STATES and mdp.unknown_means is None:
            self._finder.request(partial(_flips_of, world, self._session))
        else:
            self._receive_flips((world, {}))

    def _receive_flips(self, answer: tuple[object, dict[str, list[float]]]) -> None:
        if answer[0] is self._session.document.subject:
            self.flips = answer[1]
            self._mark_flips()

    def _mark_flips(self) -> None:
        session = self._session
        applies = session.subject is session.document.subject and session.view.steps_left is None
        flips = self.flips if applies and may_show_best(session.board) else {}
        if isinstance(shaping := self.form.controls.get("shaping"), ShapingEditor):
            shaping.fields.effect.setText(self._shaping_effect)
            shaping.fields.effect.setVisible(applies and may_show_best(session.board) and bool(self._shaping_effect))
        for key, control in self.form.controls.items():
            if isinstance(control, NumberEditor):
                points = flips.get(key, [])
                listed = ", ".join(format_number(point, 5) for point in points)
                control.number.set_marks(points)
                tip = listed and f"The optimal policy changes at the marks: {listed}."
                control.number.slider.setToolTip(plain_tooltip(tip))


def _flips_of(world: Subject, session: Session) -> tuple[Subject, dict[str, list[float]]]:
    def compiled(key: str, value: float) -> MDP:
        if session.closed or session.document.subject is not world:
            raise InputError("no longer wanted")
        return cast(MDP, table_of(world.changed(**{key: value})))

    flips = {}
    for key, _, knob in world.knobs():
        if key in _FLIPPING and knob.span and isinstance(getattr(world, key), float):
            with suppress(InputError):
                flips[key] = flip_points(partial(compiled, key), *knob.span)
    return world, flips
