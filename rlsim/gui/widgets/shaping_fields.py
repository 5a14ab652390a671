"""The controls for a world's reward shaping: its rule, its potential and their scale."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from rlsim.gui.widgets.buttons import combo_box
from rlsim.gui.widgets.labels import label
from rlsim.gui.widgets.layouts import column
from rlsim.gui.widgets.slider import NumberSlider
from rlsim.worlds.shaping import Shaping

_RULES = {"": "None", "potential": "Potential-based", "bonus": "Naive bonus"}
_POTENTIALS = {
    "auto": "Φ to suit the world",
    "distance": "Φ = −distance",
    "closeness": "Φ = γ^distance",
    "optimal": "Φ = V*",
    "world": "Φ from the file",
}


class ShapingFields(QWidget):
    edited = Signal(object, object)  # the shaping's text, and the gesture

    def __init__(self) -> None:
        super().__init__()
        self._shown = Shaping("")
        self.rule = combo_box(
            "Shaping", "Potential-based adds γΦ(S′) − Φ(S). The naive bonus pays only for rises in Φ."
        )
        self.potential = combo_box(
            "Potential",
            "How good each state is said to be. Distance is in steps to the goal.",
        )
        self.scale = NumberSlider("Scale", (0.001, 10), log=True, tip="What the potential is multiplied by.")
        self.effect = label("", "small", wrap=True)  # what the exact answer says of it, where that is shown
        self.effect.hide()
        self.rule.addItems(list(_RULES.values()))
        self.potential.addItems(list(_POTENTIALS.values()))
        self.rule.activated.connect(lambda index: self._emit(self._shown._replace(rule=list(_RULES)[index])))
        self.potential.activated.connect(
            lambda index: self._emit(self._shown._replace(potential=list(_POTENTIALS)[index]))
        )
        self.scale.edited.connect(lambda scale, gesture: self._emit(self._shown._replace(scale=scale), gesture))
        self.setLayout(column(self.rule, self.potential, self.scale, self.effect, spacing=2))

    def show_shaping(self, text: str) -> None:
        """With no shaping, the last potential and scale are kept for when it is switched on again."""
        self._shown = shown = Shaping.parse(text) if text else self._shown._replace(rule="")
        self.rule.setCurrentIndex(list(_RULES).index(shown.rule))
        self.potential.setCurrentIndex(list(_POTENTIALS).index(shown.potential))
        self.scale.set_value(shown.scale)
        self.potential.setVisible(bool(text))
        self.scale.setVisible(bool(text))

    def _emit(self, shaping: Shaping, gesture: object = None) -> None:
        self.edited.emit(shaping.text if shaping.rule else "", gesture)
