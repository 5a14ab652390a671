"""A widget that shows an algorithm's backup diagram."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlsim.core.backup_diagram import BackupLevel, BackupTree
from rlsim.drawing.backup_diagram import draw_backup
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.gui.widgets.labels import plain_tooltip

_KEY = {
    BackupLevel.STATES: "Branches from an action are all its outcomes, each weighted by its probability.",
    BackupLevel.ACTIONS: "Branches from a state are all its actions, each weighted by the policy.",
    BackupLevel.MAX: "An arc takes the maximum over a state's actions.",
    BackupLevel.POLICY: "The branches marked π are the policy, whose probabilities the update changes.",
    BackupLevel.END: "A square is the end of the episode.",
}


def backup_key(trees: Sequence[BackupTree]) -> str:
    """How to read this diagram, one sentence a line."""
    used = {level for tree in trees for level in tree.levels}
    lines = ["An open circle is a state, and a dot is an action.", "The green part is updated from what is below it."]
    if any(not level.branches for tree in trees for level in tree.levels[1:]):
        lines.append("A single line is one sample.")
    lines += [sentence for level, sentence in _KEY.items() if level in used]
    if any(tree.weight for tree in trees):
        lines.append("The target is the mean of these returns, with the weights under them.")
    return "\n".join(lines)


class BackupView(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Backup diagram")
        self.trees: Sequence[BackupTree] = ()
        self._theme = LIGHT

    def show_trees(self, trees: Sequence[BackupTree], theme: Theme) -> None:
        self.trees, self._theme = trees, theme
        self.setToolTip(plain_tooltip(f"Backup diagram\n{backup_key(trees)}"))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.trees:
            with QPainter(self) as qpainter:
                draw_backup(qpainter, QRectF(self.rect()), self.trees, self._theme)
