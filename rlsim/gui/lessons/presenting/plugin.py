"""A scene's words above the page and its poll beside it; and F5, which leaves in sight only what the scene offers."""

from functools import partial
from typing import cast

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from rlsim.drawing.theme import Theme
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.lessons.polls.plugin import PollsPlugin
from rlsim.gui.lessons.presenting.navigation import SceneNavigationPlugin
from rlsim.gui.lessons.presenting.pen_overlay import PenOverlay, large_cursor
from rlsim.gui.lessons.presenting.scene_bar import SceneBar
from rlsim.gui.lessons.scene_controls import SceneControlsPanel, main_knobs
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.menus.appearance import AppearancePlugin
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.layouts import FittedScrollArea, card, column, container, row, scroll_area
from rlsim.gui.widgets.splitter import OverflowResizer
from rlsim.lessons.lesson import DEFAULT_CONTROLS, SceneControl
from rlsim.lessons.poll import PollKind

_PROJECTOR_SIZE, _PROJECTOR_SCALE = (
    QSize(1280, 720),
    1.5,
)  # text is this much larger on such a screen, and in proportion on others
_SIDE_WIDTH, _ROOMY = 240, 1400
_SHORT, _WIDE = 790, 1200  # a short window has no height for a scene's words, the canvas and the update all together
_MAX_UPDATE = 0.85  # as a share of the side's height
_WIDER_SIDES = {SceneControl.CURVE: 290, SceneControl.PSEUDOCODE: 330, SceneControl.DETAILS_BESIDE: 440}

# The window's regions, and the controls for which each stays in sight.
_REGIONS: dict[str, set[SceneControl]] = {
    "menus": set(),
    "header": set(),
    "library": set(),
    "curves": set(),
    "left": {SceneControl.PALETTE},
    "right": {SceneControl.ALGORITHM},
    "compare-controls": {SceneControl.ALGORITHM},
    "layers": {SceneControl.LAYERS},
    "timeline": {SceneControl.TIMELINE},
    "details": {SceneControl.DETAILS, SceneControl.DETAILS_BESIDE},
}


class PresentationPlugin(Plugin):
    def plug_in(self) -> None:
        self.active = False
        self._model, self._navigation = (
            self.window.plugin(ScenesPlugin).model,
            self.window.plugin(SceneNavigationPlugin),
        )
        self._polling, self._comparisons = (
            self.window.plugin(PollsPlugin),
            self.window.plugin(ComparePlugin).comparisons,
        )
        self._theme: Theme | None = None  # the enlarged one
        self._usual_scale, self._usual_state = 1.0, self.window.windowState()
        self._central = cast(QWidget, self.window.centralWidget())
        self.ink = PenOverlay(self._central, self.session.theme)
        self._add_commands()
        self._lay_out()
        self._due = QTimer(self, singleShot=True, interval=0)  # half way through a load there is no canvas to lay out
        self._due.timeout.connect(self._offer)
        for signal in (
            self._model.changed,
            self._model.extraKeysChanged,
            self._model.fileChanged,
            self.session.document.fileChanged,
        ):
            signal.connect(self._due.start)
        for signal in (
            self._navigation.clicked,
            self._polling.toggled,
            self._comparisons.changed,
            self.window.pages.currentChanged,
        ):
            signal.connect(lambda: self._due.start())
        self._model.changed.connect(self._choose_panels)
        self.session.loaded.connect(self.ink.erase)
        self.session.themeChanged.connect(self._follow_theme)
        self._choose_panels()
        self._offer()

    def present(self, wanted: bool) -> None:
        if wanted == self.active:
            return
        self.active = wanted
        self.commands["present"].setChecked(wanted)
        self._take_pen(False)
        self.ink.erase()
        if wanted:
            self._usual_scale, self._usual_state = self.session.theme.scale, self.window.windowState()
            self.window.pages.setCurrentWidget(self.window.workspace)
            QGuiApplication.setOverrideCursor(large_cursor(self.session.theme))
            self._offer()
            self._follow_theme()
        else:
            QGuiApplication.restoreOverrideCursor()
            self.window.plugin(AppearancePlugin).restore_theme()
            for name in _REGIONS:
                self.window.regions[name].show()
            self._due.start()
        self.window.setWindowState(Qt.WindowState.WindowFullScreen if wanted else self._usual_state)
        self.window.workspace.boards.canvas.setFocus()

    def may_close(self) -> bool:
        self.present(False)  # so that the window's usual size is the one remembered
        return True

    def _add_commands(self) -> None:
        switch, add = partial(self.commands.add_checkable, "Lesson"), partial(self.commands.add, "Lesson")
        self.commands.menu("Lesson").addSeparator()
        tip = "Full screen, with large type and only the scene's controls."
        present = switch("present", "Present", self.present, ["F5"], glyph="mdi6.presentation", tip=tip)
        self.window.header.add_action(present)
        add("leave", "Stop presenting", partial(self.present, False), ["Esc"])
        switch("pen", "Pen", self._take_pen, ["P"], glyph="mdi6.marker", tip="Draw on the screen.")
        add("erase", "Erase the pen's marks", self.ink.erase, ["E"])
        tip = "Show every panel. Otherwise the canvas takes the room of the tabs under it, unless the scene needs them."
        switch("all-panels", "All panels", lambda _: self._offer(), glyph="mdi6.view-dashboard-outline", tip=tip)

    def _lay_out(self) -> None:
        self.band, self.scene_controls = SceneBar(self.session, self.commands), SceneControlsPanel(self.session)
        self._inside = column(self._polling.panel, self.scene_controls, None, spacing=6)
        self._inside.setContentsMargins(10, 8, 10, 8)
        self._card = card(column(scroll_area(self._inside, FittedScrollArea)), margin=2)
        self._cards = column(self._card, spacing=10)
        self._cards.setContentsMargins(0, 10, 10, 10)
        self.side = container(self._cards)
        self._under_canvas = cast(QSplitter, self.window.regions["details"].parentWidget())
        explanation = self.window.plugin(DetailsPlugin).explanation
        self._growth = OverflowResizer(self.window.regions["details"], explanation, self._room_for_update)
        explanation.began.connect(self._growth.reset_sizes)
        page = cast(QBoxLayout, self._central.layout())
        page.removeWidget(self.window.pages)
        page.addWidget(self.band)
        page.addLayout(row(self.window.pages, self.side, spacing=0), stretch=1)

    def _room_for_update(self) -> int:
        """Beside the canvas, a long update comes before the sliders, but not before a poll or a scene's choice."""
        free = self.active and not (self._polling.poll or self._model.current)
        return round(_MAX_UPDATE * self.side.height()) if free else 0

    def _take_pen(self, taken: bool) -> None:
        self.commands["pen"].setChecked(taken)
        self.ink.take_pen(taken)
        self.band.raise_()  # its buttons must still work

    def _choose_panels(self) -> None:
        """As a lesson opens: its reader needs only what each scene shows, but its author needs everything."""
        if self._model.place is None:
            tall = self.window.height() >= _SHORT * self.session.theme.scale
            self.commands["all-panels"].setChecked(tall or self._model.modified or not self._model.scenes)

    @property
    def _pared(self) -> set[SceneControl] | None:
        """Outside the hall: the scene's controls, if they decide where the tabs go."""
        scene = self._model.current
        return set(scene.controls) if scene and not self.commands["all-panels"].isChecked() else None

    def _offered(self) -> tuple[set[SceneControl], tuple[str, ...]]:
        """The controls and the sliders that are the hall's own."""
        scene, contest = self._model.current, self._comparisons.contest
        if not self.active:
            wide = self.window.width() >= _WIDE * self.session.theme.scale and not contest
            return {SceneControl.DETAILS_BESIDE} & (self._pared or set()) if wide else set(), ()
        controls, sliders = (scene.controls, scene.sliders) if scene else (DEFAULT_CONTROLS, main_knobs(self.session))
        if contest and contest.comparison:  # the rest are about one run
            return set(controls) & {SceneControl.PALETTE, SceneControl.ALGORITHM}, ()
        poll, sliders = self._polling.poll, () if contest else sliders
        if not (poll and sliders and SceneControl.DETAILS_BESIDE in controls):
            return set(controls), sliders
        # A poll leaves room for the update or for the sliders, whichever it is about.
        return (
            (set(controls), ())
            if poll.kind is PollKind.UPDATE
            else (set(controls) - {SceneControl.DETAILS_BESIDE}, sliders)
        )

    def _offer(self) -> None:
        controls, sliders = self._offered()
        scene, workspace = self._model.current, self.window.workspace
        self.band.show_lesson(self._model, self._navigation.count, self.active)
        for name in "leave", "pen", "erase":  # at other times their keys are for typing
            self.commands[name].setEnabled(self.active)
        self.band.transport.setVisible(SceneControl.TRANSPORT in controls)
        self.band.speed.setVisible(SceneControl.SPEED in controls)
        self.band.fit()
        self._fill_side(controls, sliders, scene.curve if scene else "")
        for name, wanting in _REGIONS.items() if self.active else ():
            self.window.regions[name].setVisible(bool(wanting & controls))
        if not self.active:  # a small window has no room for a poll beside both columns
            roomy = self.window.width() >= _ROOMY * self.session.theme.scale
            self.window.regions["right"].setVisible(roomy or self.side.isHidden())
            self.window.regions["details"].setVisible(self._pared is None or bool(self._pared & _REGIONS["details"]))
        self.commands["all-panels"].setEnabled(scene is not None and not self.active)
        workspace.tabs.strip.setVisible(not (self.active and scene and scene.panel))
        workspace.distribute_space()

    def _fill_side(self, controls: set[SceneControl], sliders: tuple[str, ...], curve: str) -> None:
        details, beside = self.window.regions["details"], SceneControl.DETAILS_BESIDE in controls
        self._growth.reset_sizes()
        if beside and details.parentWidget() is not self.side:
            self._cards.insertWidget(0, details, stretch=1)
        elif not beside and details.parentWidget() is self.side:
            self._under_canvas.addWidget(details)
        self.scene_controls.setVisible(self.scene_controls.offer(controls, sliders, curve))
        grows = bool(controls & {SceneControl.CURVE, SceneControl.PSEUDOCODE})
        self._inside.setStretch(1, grows)
        self._inside.setStretch(2, not grows)
        self._cards.setStretchFactor(self._card, grows or not beside)
        self._card.setVisible(not self.scene_controls.isHidden() or self._polling.poll is not None)
        at_work = self.window.pages.currentWidget() is self.window.workspace
        self.side.setVisible(at_work and (beside or not self._card.isHidden()))
        width = max((_WIDER_SIDES.get(control, _SIDE_WIDTH) for control in controls), default=_SIDE_WIDTH)
        self.side.setFixedWidth(min(round(width * self.session.theme.scale), self.window.screen().size().width() // 2))

    def _follow_theme(self) -> None:
        """In the hall, the keys for larger and smaller text still work."""
        theme, screen = self.session.theme, self.window.screen().size()
        if self.active and theme is not self._theme:
            hall = (
                min(screen.width() / _PROJECTOR_SIZE.width(), screen.height() / _PROJECTOR_SIZE.height())
                * _PROJECTOR_SCALE
            )
            self._theme = theme.scaled(max(hall, 1) * theme.scale / self._usual_scale)
            QGuiApplication.changeOverrideCursor(large_cursor(self._theme))
            self.session.set_theme(self._theme)
        else:
            self.ink.theme = theme
            self._offer()
