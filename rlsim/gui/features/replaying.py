"""Opening a student's exported policy: its world and its policy, and its run played again from its seed."""

from functools import partial
from pathlib import Path

import numpy as np

from rlsim.core.errors import InputError
from rlsim.files.exported import Replay, read_replay
from rlsim.files.sniffing import names_format
from rlsim.gui.features.feature import Feature
from rlsim.gui.features.files import Files, remember
from rlsim.gui.features.importing import Importing
from rlsim.gui.models.background import refusable
from rlsim.runs.view import Layer

_DIFFERS = "other values than the file holds. Its run may have been driven by hand, or edited on the way."


class Replaying(Feature):
    def plug_in(self) -> None:
        self._awaited: Replay | None = None
        self._started = False
        self._reader = self.session.background()
        self._reader.done.connect(self._receive)
        self.window.feature(Importing).openers.append(self._take)
        self.session.boardChanged.connect(self._check)
        self.session.unloading.connect(self._forget)

    def _take(self, path: Path) -> bool:
        if taken := names_format(path, "rlsim-policy"):
            self._reader.request(partial(refusable, read_replay, path))
        return taken

    def _receive(self, replay: Replay | InputError) -> None:
        if isinstance(replay, InputError):
            self.session.tell(str(replay))
            return
        if not self.window.feature(Files).may_close():
            return
        # It gets no path, so that Save can never write a world file over the student's.
        self.session.load(replay.world, replay.options)
        self.window.pages.setCurrentWidget(self.window.workspace)
        remember(replay.path)
        if replay.options:
            self._awaited, self._started = replay, False
        else:
            self.session.change_view(layer=Layer.POLICY)
            self.session.tell(f"{replay.path.name}: this is its world, with its policy as My policy.", wrong=False)

    def _check(self) -> None:
        replay, snapshot = self._awaited, self.session.board.snapshot
        if not (replay and snapshot and snapshot.tables and self.session.run.settled):
            return
        if not self._started:  # there is a run to order about only once the world has been compiled
            self._started = True
            self.session.run.run_to(replay.unit, replay.count)
        elif getattr(snapshot.counts, replay.unit) == replay.count or snapshot.stop.final:
            self._forget()
            values = snapshot.tables.values
            same = values.shape == replay.values.shape and np.allclose(values, replay.values, 1e-9, 1e-12, True)
            run = f"{snapshot.setup.choice.algorithm.title} with its seed, {snapshot.setup.options.seed}, gives"
            said = f"{replay.path.name}: {run} {'the values that the file holds.' if same else _DIFFERS}"
            self.session.tell(f"{said} Its policy is My policy.", wrong=not same)

    def _forget(self) -> None:
        self._awaited = None
