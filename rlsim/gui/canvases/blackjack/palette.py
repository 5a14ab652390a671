"""Buttons to play with, tools for the policy, and the deck."""

from functools import partial

from PySide6.QtWidgets import QWidget

from rlsim.drawing.visibility import visible_data
from rlsim.gui.canvases.blackjack.canvas import BlackjackCanvas
from rlsim.gui.canvases.canvas import ERASE, POLICY, SELECT
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.collapsible import CollapsibleSection
from rlsim.gui.widgets.labels import heading
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.slider import NumberSlider
from rlsim.gui.widgets.tool_palette import Tool, ToolPalette
from rlsim.mdp.policies import first_action_policy, greedy_actions, named_choice
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.hands import CARD_NAMES
from rlsim.worlds.blackjack.rules import DEFAULT_DECK

_TOOLS = (
    Tool(SELECT, "Select", "mdi6.cursor-default-outline", "Click a cell to inspect it, or twice to be dealt it."),
    Tool(POLICY, "Policy", "mdi6.brush", "Click a cell to change its action. Drag to paint that action."),
    Tool(ERASE, "Erase", "mdi6.eraser", "Take the painted action off a cell, which then acts at random."),
)
_MOVES = {
    "stay": "Take no more cards (S)",
    "hit": "Take a card (H)",
    "double": "Double the stake for one last card (D)",
}


class BlackjackPalette(QWidget):
    def __init__(self, canvas: BlackjackCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.deal = button("Deal", "mdi6.cards-playing-outline", lambda: canvas.deal(), "Deal a new hand (N)")
        self.moves = {name: button(name.title(), "", partial(canvas.play, name), tip) for name, tip in _MOVES.items()}
        self.tools = ToolPalette(_TOOLS)
        tip = "Paint the book's policy, for prediction to evaluate."
        self.cautious = button("Stay on 20 or 21", "", self._paint_book_policy, tip)
        self.copy = button("Copy chart", "", self._copy_chart, "Paint the actions that the chart shows now.")
        self.clear = button("Clear", "", canvas.clear_policy, "Erase the whole policy.")
        self.deck = CardWeightsForm(canvas.session)
        stay, hit, double = self.moves.values()
        playing = column(row(heading("Play a hand"), None, self.deal), row(stay, hit, double, spacing=3))
        painting = column(heading("Policy"), self.tools, self.cautious, row(self.copy, self.clear))
        self.setLayout(column(playing, painting, self.deck, spacing=8))
        self.tools.chosen.connect(canvas.set_tool)
        canvas.handChanged.connect(self._enable_buttons)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        canvas, offered = self._canvas, self._canvas.offered
        self.deal.setEnabled(canvas.can_deal and not offered)
        for action, move in self.moves.items():
            move.setEnabled(action in offered)
        self.moves["double"].setHidden(canvas.board.mdp is None or "double" not in canvas.board.mdp.action_names)

    def _paint_book_policy(self) -> None:
        canvas, text = self._canvas, "Stay on 20 or 21"
        with canvas.session.document.one_step(text):
            canvas.change(text, policy=canvas.subject.threshold_policy(20))
            canvas.session.change_options(text, policy="painted")
        canvas.show_policy()

    def _copy_chart(self) -> None:
        """Only what is shown is copied, so nothing hidden gets out."""
        canvas, mdp = self._canvas, self._canvas.board.mdp
        if mdp is not None:
            arrows = visible_data(canvas.board).arrows
            policy = first_action_policy(mdp, greedy_actions(mdp, arrows))
            states = [state for state in range(mdp.state_count) if arrows[mdp.pairs(state)].any()]
            painted = {mdp.states[state]: named_choice(mdp, policy, state) for state in states}
            canvas.change("Copy the chart", policy=painted)
            canvas.show_policy()


class CardWeightsForm(CollapsibleSection):
    """A slider for each card's weight."""

    def __init__(self, session: Session) -> None:
        super().__init__("Card weights")
        self._session = session
        tip = "How common this card is, against the other weights."
        titles = "Ace", *CARD_NAMES[1:-1], "10, J, Q, K"
        self.sliders = [NumberSlider(title, (0, 10), tip=tip) for title in titles]
        for card, slider in enumerate(self.sliders):
            slider.edited.connect(partial(self._set_weight, card))
            self.contents.addWidget(slider)
        tip = "Thirteen ranks, each as common."
        self.usual = button("Usual deck", "", partial(self._set_weights, DEFAULT_DECK, None), tip)
        self.contents.addWidget(self.usual)
        session.subjectChanged.connect(self._show_weights)
        self._show_weights()

    def _show_weights(self) -> None:
        if isinstance(world := self._session.subject, Blackjack):  # or another kind is taking over
            for slider, weight in zip(self.sliders, world.card_weights, strict=True):
                slider.set_value(weight)

    def _set_weight(self, card: int, weight: float, gesture: object) -> None:
        if weight < 0:
            self._show_weights()
            self.sliders[card].problem.say("A weight is 0 or more.")
        else:
            self._set_weights(tuple(slider.value for slider in self.sliders), gesture)

    def _set_weights(self, weights: tuple[float, ...], gesture: object) -> None:
        world = self._session.subject.changed(card_weights=weights)
        self._session.document.edit(world, "Change the card weights", gesture)
