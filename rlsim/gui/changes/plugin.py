"""The list of a world's timed changes, under its sliders, and the command that adds one."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from rlsim.core.subject import Capability, Subject
from rlsim.gui.changes.dialog import ChangeDialog
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import heading, note
from rlsim.gui.widgets.layouts import column, container, discard, row
from rlsim.worlds.changes import PLANS_FOR_THE_START, TimedChange, changes_of

_USUAL_GAP = 1000  # steps, from the last change to a new one


class ChangesPlugin(Plugin):
    def plug_in(self) -> None:
        tip = "Make the world change by itself at some step of every run."
        self._add = self.commands.add("Edit", "add-change", "Add a timed change…", self._add_change, tip=tip)
        self.listed: QWidget | None = None
        self._shown: object = None
        self.session.subjectChanged.connect(self._list_changes)
        self.session.optionsChanged.connect(self._list_changes)  # which also follows every load
        self._list_changes()

    def _list_changes(self) -> None:
        world, stage = self.session.whole_subject, self.session.stage
        can_change = world.has(Capability.TABLE) or world.has(Capability.OBSERVATIONS)
        self._add.setEnabled(can_change)
        changes, plans = changes_of(world), self.session.choices[0].algorithm.plans
        if (shown := ([(each.at_step, *each.set) for each in changes], stage, plans)) == self._shown:
            return
        self._shown = shown
        if self.listed:
            discard(self.listed)
        self.listed = None
        if changes:
            top = row(heading("Timed changes"), None, button("", "mdi6.plus", self._add_change, "Add a timed change"))
            rows = [self._row(number, change) for number, change in enumerate(changes, 1)]
            now = (
                [note(f"The board shows, and edits, the world after step {changes[stage - 1].at_step:,}.")]
                if stage
                else []
            )
            now += [note(PLANS_FOR_THE_START)] if plans else []
            self.listed = container(column(top, *rows, *now, spacing=4))
            self.window.workspace.world.add_section(self.listed)

    def _row(self, stage: int, change: TimedChange) -> QWidget:
        keys = ", ".join(key.replace("_", " ") for key in change.set)
        edit = button(
            f"{change.at_step:,}: {keys}".replace("&", "&&"),
            "mdi6.pencil",
            partial(self._edit, stage),
            f"Edit {change.title}",
        )
        edit.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        line = row(edit, button("", "mdi6.close", partial(self._remove, stage), f"Remove {change.title}"), spacing=4)
        line.setStretch(0, 1)
        return container(line)

    def _add_change(self) -> None:
        world = self.session.whole_subject
        changes = changes_of(world)
        change = TimedChange(at_step=(changes[-1].at_step if changes else 0) + _USUAL_GAP, set={})
        with self.session.reporting():
            self._open(world.changed(changes=(*changes, change)), len(changes) + 1, "Add a timed change")

    def _edit(self, stage: int) -> None:
        with self.session.reporting():
            self._open(self.session.whole_subject, stage, "Edit a timed change")

    def _remove(self, stage: int) -> None:
        changes = changes_of(world := self.session.whole_subject)
        self.session.document.edit(
            world.changed(changes=changes[: stage - 1] + changes[stage:]), "Remove a timed change"
        )

    def _open(self, world: Subject, stage: int, text: str) -> None:
        self.session.run.pause()
        apply = partial(self.session.document.edit, text=text)
        dialog = ChangeDialog(self.window, world, stage, self.session.theme, apply)
        self.session.unloading.connect(dialog.reject)  # a file that was being read has taken this world's place
        dialog.open()
