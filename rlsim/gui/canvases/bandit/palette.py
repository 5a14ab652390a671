"""Adding, removing and typing in arms, and revealing what they really pay."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from rlsim.drawing.bandit.layout import HIDING_TRUTH, true_rewards, truth_is_shown
from rlsim.gui.canvases.bandit.canvas import BanditCanvas
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.icons import set_icon
from rlsim.gui.widgets.labels import ErrorLabel, heading, label, note, plain_tooltip
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.gui.widgets.slider import LineEdit
from rlsim.runs.view_state import Hideable
from rlsim.worlds.bandit import Bandit, edits
from rlsim.worlds.bandit.model import MAX_ARMS, MIN_ARMS, RandomMeanNormal
from rlsim.worlds.reward_text import REWARD_FORMS, parse_reward, reward_label, reward_text
from rlsim.worlds.rewards import Bernoulli, Discrete, Normal

_KINDS = {
    Normal: "Normal",
    Bernoulli: "Bernoulli",
    Discrete: "Discrete",
    float: "Fixed",
    RandomMeanNormal: "Normal, mean by seed",
}


class BanditPalette(QWidget):
    def __init__(self, canvas: BanditCanvas) -> None:
        super().__init__()
        self._canvas, self._session = canvas, canvas.session
        self._showing: tuple[object, ...] = ()
        self.reveal = button("Show true means", "mdi6.eye-outline", self._toggle_truth)
        self.add = button("", "mdi6.plus", self._add, "Add an arm")
        self.remove = button("", "mdi6.minus", self._remove, "Remove this arm")
        self.redraw = button("Draw new arms", "mdi6.dice-5-outline", self._next_seed, "Begin again with the next seed.")
        self.name, self.kind, self.reward = LineEdit("Name of the arm"), combo_box("Distribution"), LineEdit("Reward")
        self.kind.addItems(list(_KINDS.values()))
        self.reward.setToolTip(plain_tooltip(f"For example {REWARD_FORMS}"))
        self.problem, self._hint = ErrorLabel(), note()
        self._truth = container(column(self.kind, self.reward))
        arms = row(heading("Arms"), None, self.add, self.remove, spacing=0)
        naming = row(label("Name"), self.name)
        self.setLayout(column(arms, self.reveal, self.redraw, naming, self._truth, self.problem, self._hint))

        self.name.typed.connect(self._rename)
        self.kind.activated.connect(self._convert)
        self.reward.typed.connect(self._type_reward)
        canvas.armChosen.connect(self._follow)
        self._session.boardChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        board = self._session.board
        if not isinstance(bandit := board.subject, Bandit):  # another kind's palette is taking over
            return
        arm, truth = self._canvas.arm, truth_is_shown(board.view)
        showing = bandit, board.mdp, arm, truth
        if showing == self._showing:  # a frame of a run must not wipe out typing
            return
        self._showing, exists = showing, arm < len(bandit.arms)
        self.reveal.setText("Hide true means" if truth else "Show true means")
        self.reveal.setAccessibleName(self.reveal.text())
        set_icon(self.reveal, "mdi6.eye-off-outline" if truth else "mdi6.eye-outline")
        editing = "Drag a mean, a spread or a bar to change it." if truth else "Show the true means to edit them."
        self._hint.setText(f"Click a machine to pull it. {editing}")
        self.add.setEnabled(len(bandit.arms) < MAX_ARMS)
        self.remove.setEnabled(len(bandit.arms) > MIN_ARMS)
        self.redraw.setVisible(any(isinstance(each.reward, RandomMeanNormal) for each in bandit.arms))
        self.name.setEnabled(exists)
        self.name.show_text(bandit.arms[arm].name if exists else "")
        self._truth.setVisible(truth and exists)
        self.kind.setCurrentIndex(-1)
        self.reward.clear()
        self.problem.say("")
        if truth and exists:
            kind = type(bandit.arms[arm].reward)
            self.kind.setCurrentIndex(list(_KINDS).index(kind))
            self.reward.show_text((reward_label if kind is RandomMeanNormal else reward_text)(true_rewards(board)[arm]))

    def _edit(self, text: str, edit: Callable[[Bandit, int], Bandit]) -> None:
        with self.problem.reporting():
            self._canvas.edit(edit(self._canvas.subject, self._canvas.arm), text)

    def _add(self) -> None:
        self._edit("Add an arm", lambda bandit, _: edits.add_arm(bandit))
        self._canvas.choose(len(self._canvas.subject.arms) - 1)

    def _remove(self) -> None:
        self._edit("Remove an arm", edits.remove_arm)

    def _rename(self, typed: str) -> None:
        self._edit("Rename an arm", lambda bandit, arm: edits.rename_arm(bandit, arm, typed))

    def _type_reward(self, typed: str) -> None:
        self._edit("Change an arm", lambda bandit, arm: edits.set_reward(bandit, arm, parse_reward(typed)))

    def _convert(self, index: int) -> None:
        convert, rewards = edits.CONVERSIONS[list(_KINDS)[index]], true_rewards(self._session.board)
        self._edit("Change an arm", lambda bandit, arm: edits.set_reward(bandit, arm, convert(rewards[arm])))

    def _toggle_truth(self) -> None:
        view = self._session.view
        hidden = view.hidden | {Hideable.MEANS} if truth_is_shown(view) else view.hidden - HIDING_TRUTH
        self._session.change_view(hidden=hidden, revealed=())

    def _next_seed(self) -> None:
        with self._session.reporting():
            self._session.change_options("Draw new arms", seed=self._session.options.seed + 1)
