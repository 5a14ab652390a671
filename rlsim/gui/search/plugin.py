"""Shows a planner's queue or tree beside the live board, with commands to go through a search in longer strides."""

from rlsim.algorithms.search.tree import SearchPhase
from rlsim.drawing.search.boards import search_board
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import button
from rlsim.runs.search.snapshots import TreeSnapshot


class SearchPlugin(Plugin):
    def plug_in(self) -> None:
        add = self.commands.add
        self._strides = {
            "mdi6.skip-next": add(
                "Run/Tree search", "finish-simulation", "Finish the simulation", self._finish_simulation
            ),
            "mdi6.skip-forward": add("Run/Tree search", "finish-search", "Finish the search", self._finish_search),
        }
        self._title = ""
        self.session.boardChanged.connect(self._follow)
        self.session.themeChanged.connect(self._follow)
        self._follow()

    @property
    def _tree(self) -> TreeSnapshot | None:
        snapshot = self.session.board.snapshot
        return snapshot.extra if snapshot and isinstance(snapshot.extra, TreeSnapshot) else None

    def _follow(self) -> None:
        boards, live = self.window.workspace.boards, self.session.board
        board = None if boards.competitors else search_board(live)
        for action in self._strides.values():
            action.setEnabled(self._tree is not None)
        self.commands.menu("Run/Tree search").menuAction().setVisible(self._tree is not None)
        if live.snapshot is None and not self.session.settled:  # a slow edit, during which the layout must not move
            return
        if (title := board.title if board else "") != self._title:
            self._title = title
            if frame := boards.set_companion(board):
                frame.caption.setText(title)
                frame.view.setAccessibleName(title)
                for glyph, action in self._strides.items() if self._tree else ():
                    frame.add_button(button("", glyph, action.trigger, action.text()))
        if board and boards.companion:
            boards.companion.view.show_board(board, self.session.theme)

    def _finish_simulation(self) -> None:
        if tree := self._tree:
            phases = len(SearchPhase) - 1
            self.session.run.step("ticks", tree.ticks_left % phases or phases + (tree.ticks_left == 0))

    def _finish_search(self) -> None:
        """If the search is finished already, make its move and finish the next one."""
        if tree := self._tree:
            self.session.run.step("steps", int(tree.ticks_left == 0))
