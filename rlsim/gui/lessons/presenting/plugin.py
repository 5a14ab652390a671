"""Lays out a scene's text above the page and its poll beside it. F5 presents, with only the scene's controls."""

from functools import partial
from typing import cast

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from rlsim.drawing.painter import painter_for
from rlsim.drawing.theme import Theme
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.lessons.polls import PollsPlugin
from rlsim.gui.lessons.presenting.loading_veil import LoadingVeil
from rlsim.gui.lessons.presenting.navigation import SceneNavigationPlugin
from rlsim.gui.lessons.presenting.pen_overlay import PenOverlay, large_cursor
from rlsim.gui.lessons.presenting.scene_bar import SceneBar
from rlsim.gui.lessons.scene_controls import SceneControlsPanel, main_knobs
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.menus.appearance import AppearancePlugin
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.layouts import FittedScrollArea, card, column, container, row, scroll_area, set_horizontal
from rlsim.gui.widgets.splitter import OverflowResizer
from rlsim.lessons.lesson import DEFAULT_CONTROLS, SceneControl
from rlsim.lessons.poll import PollKind

_PROJECTOR_SIZE = QSize(1280, 720)
_PROJECTOR_SCALE = 1.5  # the text scale on a screen of that size; on others it is in proportion
_SIDE_WIDTH, _WIDTH_FOR_ALL_COLUMNS = 240, 1400
_HEIGHT_FOR_ALL_PANELS, _WIDTH_FOR_SIDE_DETAILS = 790, 1200  # in pixels at the default text size
_WIDE_PICTURE = 1.5  # a world that is this many times wider than high takes width from the side
_STRIP_HEIGHT, _STRIP_SLIDER_WIDTH, _MAX_IN_STRIP = 62, 250, 4  # of sliders that lie under the page
_MAX_UPDATE_SHARE = 0.85  # as a share of the side's height
_WIDER_SIDES = {SceneControl.CURVE: 290, SceneControl.PSEUDOCODE: 330, SceneControl.DETAILS_BESIDE: 440}

# The window's regions, each with the controls that keep it visible in a presentation.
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
        self._model = self.window.plugin(ScenesPlugin).model
        self._navigation = self.window.plugin(SceneNavigationPlugin)
        self._polls = self.window.plugin(PollsPlugin)
        self._comparisons = self.window.plugin(ComparePlugin).comparisons
        self._boards = self.window.workspace.boards
        self._theme: Theme | None = None  # the enlarged theme, while presenting
        self._normal_scale, self._normal_state = 1.0, self.window.windowState()
        self._central = cast(QWidget, self.window.centralWidget())
        self.ink = PenOverlay(self._central, self.session.theme)
        self.veil = LoadingVeil(self.window.plugin(ScenesPlugin), self._boards)
        self._add_commands()
        self._lay_out()
        self._layout_timer = QTimer(self, singleShot=True, interval=0)  # deferred, as a load has no canvas halfway
        self._layout_timer.timeout.connect(self._update_layout)
        documents = self._model.statusChanged, self.session.document.fileChanged
        pages = self._comparisons.changed, self.window.pages.currentChanged, self._boards.frameCountChanged
        for signal in *documents, *pages, self._navigation.clicked, self._polls.toggled:
            signal.connect(lambda: self._layout_timer.start())
        self._model.changed.connect(self._choose_panels)
        self._polls.toggled.connect(self.window.banners.clear_told)
        self.session.loaded.connect(self.ink.erase)
        self.session.themeChanged.connect(self._follow_theme)
        self._choose_panels()
        self._update_layout()

    def present(self, wanted: bool) -> None:
        if wanted == self.active:
            return
        self.active = wanted
        self.commands["present"].setChecked(wanted)
        self._take_pen(False)
        self.ink.erase()
        self.window.banners.set_presenting(wanted)
        if wanted:
            self._normal_scale, self._normal_state = self.session.theme.scale, self.window.windowState()
            self.window.pages.setCurrentWidget(self.window.workspace)
            QGuiApplication.setOverrideCursor(large_cursor(self.session.theme))
            self._update_layout()
            self._follow_theme()
        else:
            QGuiApplication.restoreOverrideCursor()
            self.window.plugin(AppearancePlugin).restore_theme()
            for name in _REGIONS:
                self.window.regions[name].show()
            self._layout_timer.start()
        self.window.setWindowState(Qt.WindowState.WindowFullScreen if wanted else self._normal_state)
        self._boards.canvas.setFocus()

    def may_close(self) -> bool:
        self.present(False)  # so that the window's usual size is the one remembered
        return True

    def _add_commands(self) -> None:
        toggle = partial(self.commands.add_checkable, "Lesson")
        self.commands.menu("Lesson").addSeparator()
        tip = "Full screen, with large type and only the scene's controls."
        present = toggle("present", "Present", self.present, ["F5"], glyph="mdi6.presentation", tip=tip)
        self.window.header.add_action(present)
        menu = "Lesson/While presenting"
        self.commands.add_checkable(menu, "pen", "Pen", self._take_pen, ["P"], "mdi6.marker", "Draw on the screen.")
        self.commands.add(menu, "erase", "Erase the pen's marks", self.ink.erase, ["E"])
        self.commands.add(menu, "leave", "Stop presenting", partial(self.present, False), ["Esc"])
        tip = "Show every panel. Otherwise the canvas takes the room of the tabs under it, unless the scene needs them."
        toggle("all-panels", "All panels", lambda _: self._update_layout(), [], "mdi6.view-dashboard-outline", tip)

    def _lay_out(self) -> None:
        self.band = SceneBar(self.session, self.commands, self._navigation.contents)
        self.scene_controls = SceneControlsPanel(self.session, self._comparisons)
        self._inside = column(self._polls.panel, self.scene_controls, None, margins=(10, 8, 10, 8))
        self._card = card(column(scroll_area(self._inside, FittedScrollArea)), margin=2)
        self._cards = column(self._card, spacing=10, margins=(0, 10, 10, 10))
        self.side = container(self._cards)
        self._under_canvas = cast(QSplitter, self.window.regions["details"].parentWidget())
        explanation = self.window.plugin(DetailsPlugin).explanation
        self._details_resizer = OverflowResizer(self.window.regions["details"], explanation, self._room_for_update)
        explanation.began.connect(self._details_resizer.reset_sizes)
        page = cast(QBoxLayout, self._central.layout())
        page.removeWidget(self.window.pages)
        page.addWidget(self.band)
        self._page_and_side = row(self.window.pages, self.side, spacing=0, stretch=[1])
        page.addLayout(self._page_and_side, stretch=1)
        page.addWidget(self.window.banners.strip)

    def _room_for_update(self) -> int:
        """The height that a long update may take from the sliders. It takes none from a poll or a scene."""
        free = self.active and not (self._polls.poll or self._model.current)
        return round(_MAX_UPDATE_SHARE * self.side.height()) if free else 0

    def _take_pen(self, taken: bool) -> None:
        self.commands["pen"].setChecked(taken)
        self.ink.take_pen(taken)
        self.band.raise_()  # its buttons must still work

    def _choose_panels(self) -> None:
        """When a lesson opens, show all panels if there is room or it is being written, and else the scene's."""
        if self._model.place is None:
            tall = self.window.height() >= _HEIGHT_FOR_ALL_PANELS * self.session.theme.scale
            self.commands["all-panels"].setChecked(tall or self._model.modified or not self._model.scenes)

    @property
    def _scene_controls_only(self) -> set[SceneControl] | None:
        """The scene's controls, if they decide where the tabs go when not presenting."""
        scene = self._model.current
        return set(scene.controls) if scene and not self.commands["all-panels"].isChecked() else None

    def _visible_controls(self) -> tuple[set[SceneControl], tuple[str, ...]]:
        """The controls and the sliders to show."""
        scene, comparing = self._model.current, self._comparisons.spec
        if not self.active:
            wide = self.window.width() >= _WIDTH_FOR_SIDE_DETAILS * self.session.theme.scale and not comparing
            return {SceneControl.DETAILS_BESIDE} & (self._scene_controls_only or set()) if wide else set(), ()
        controls, sliders = (scene.controls, scene.sliders) if scene else (DEFAULT_CONTROLS, main_knobs(self.session))
        if comparing and comparing.comparison:  # the other controls apply to a single run
            return set(controls) & {SceneControl.PALETTE, SceneControl.ALGORITHM}, sliders if scene else ()
        poll, sliders = self._polls.poll, () if comparing and not scene else sliders
        if not (poll and sliders and SceneControl.DETAILS_BESIDE in controls):
            return set(controls), sliders
        # A poll leaves room for the update or for the sliders, whichever it is about.
        if poll.kind is PollKind.UPDATE:
            return set(controls), ()
        return set(controls) - {SceneControl.DETAILS_BESIDE}, sliders

    def _update_layout(self) -> None:
        controls, sliders = self._visible_controls()
        scene, workspace = self._model.current, self.window.workspace
        self.band.show_lesson(self._model, self._navigation.count, self.active)
        self.commands.enable(self.active, "leave", "pen", "erase")  # at other times their keys are for typing
        self.band.transport.setVisible(SceneControl.TRANSPORT in controls)
        self.band.speed.setVisible(SceneControl.SPEED in controls)
        self.band.fit()
        self._fill_side(controls, sliders, scene.curve if scene else "")
        for name, needed_by in _REGIONS.items() if self.active else ():
            self.window.regions[name].setVisible(bool(needed_by & controls))
        if not self.active:  # a small window has no room for a poll beside both columns
            roomy = self.window.width() >= _WIDTH_FOR_ALL_COLUMNS * self.session.theme.scale
            self.window.regions["right"].setVisible(roomy or self.side.isHidden())
            only = self._scene_controls_only
            self.window.regions["details"].setVisible(only is None or bool(only & _REGIONS["details"]))
        self.commands["all-panels"].setEnabled(scene is not None and not self.active)
        workspace.tabs.strip.setVisible(not (self.active and scene and scene.panel))
        workspace.distribute_space()

    def _fill_side(self, controls: set[SceneControl], sliders: tuple[str, ...], curve: str) -> None:
        details, beside = self.window.regions["details"], SceneControl.DETAILS_BESIDE in controls
        self._details_resizer.reset_sizes()
        if beside and details.parentWidget() is not self.side:
            self._cards.insertWidget(0, details, stretch=1)
        elif not beside and details.parentWidget() is self.side:
            self._under_canvas.addWidget(details)
        self.scene_controls.setVisible(self.scene_controls.offer(controls, sliders, curve))
        grows = bool(controls & {SceneControl.CURVE, SceneControl.PSEUDOCODE})
        self._inside.setStretch(1, grows)
        self._inside.setStretch(2, not grows)
        self._cards.setStretchFactor(self._card, grows or not beside)
        self._card.setVisible(not self.scene_controls.isHidden() or self._polls.poll is not None)
        on_workspace = self.window.pages.currentWidget() is self.window.workspace
        self.side.setVisible(on_workspace and (beside or not self._card.isHidden()))
        width = max((_WIDER_SIDES.get(control, _SIDE_WIDTH) for control in controls), default=_SIDE_WIDTH)
        board = self.session.board
        is_wide = board.mdp and not self._model.current and painter_for(board.subject).aspect(board) > _WIDE_PICTURE
        most = self.window.screen().size().width() * (0.43 if is_wide else 0.5)
        width = round(min(width * self.session.theme.scale, most))
        only_sliders = self.active and not (self._polls.poll or controls & _WIDER_SIDES.keys())
        self._place_side(width, under=only_sliders and self._gains_by_strip(width))

    def _gains_by_strip(self, side_width: int) -> bool:
        """Whether the pictures are larger with the sliders under them than beside them. A plot wants the height."""
        if self._comparisons.comparison or self.scene_controls.slider_count > _MAX_IN_STRIP:
            return False
        screen = self.window.screen().size()  # which the window may not have filled yet
        width, height = screen.width(), screen.height() - self.band.sizeHint().height()
        under, _ = self._boards.best_layout(width, height - _STRIP_HEIGHT * self.session.theme.scale)
        return under > 1.05 * self._boards.best_layout(width - side_width, height)[0]

    def _place_side(self, width: int, under: bool) -> None:
        sliders = self.scene_controls
        sliders.set_across(under)
        set_horizontal(self._page_and_side, not under)
        self._cards.setContentsMargins(10 * under, 10 * (not under), 10, 10)
        screen = self.window.screen().size().width()
        self.side.setMinimumWidth(0 if under else width)
        self.side.setMaximumWidth(screen if under else width)
        spare = screen - round(sliders.slider_count * _STRIP_SLIDER_WIDTH * self.session.theme.scale)
        margin = max(spare // 2, 10) if under else 10
        self._inside.setContentsMargins(margin, 4 if under else 8, margin, 4 if under else 8)

    def _follow_theme(self) -> None:
        """Enlarge each new theme while presenting, so that the keys for larger and smaller text still work."""
        theme, screen = self.session.theme, self.window.screen().size()
        if self.active and theme is not self._theme:
            ratio = min(screen.width() / _PROJECTOR_SIZE.width(), screen.height() / _PROJECTOR_SIZE.height())
            self._theme = theme.scaled(max(ratio * _PROJECTOR_SCALE, 1) * theme.scale / self._normal_scale)
            QGuiApplication.changeOverrideCursor(large_cursor(self._theme))
            self.session.set_theme(self._theme)
        else:
            self.ink.theme = theme
            self._update_layout()
