"""Opens an exported policy file: loads its world and policy, and repeats its run from the seed to check it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rlsim.core.algorithm import Algorithm
from rlsim.core.subject import Capability
from rlsim.files.importers.policy_replay import PolicyReplay, read_replay
from rlsim.files.read import declares_format
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.files.save_plugin import add_recent_file
from rlsim.gui.shell.plugin import Plugin
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view_state import BoardLayer

_STEERED = "The file says that its run was edited or driven by hand, which cannot be played again."
_NETWORK = "That proves nothing: processors round a network’s sums differently, and training magnifies it."
_UNEXPLAINED = "Its run may have been driven by hand, or edited on the way."


class PolicyReplayPlugin(Plugin):
    def plug_in(self) -> None:
        self._playing: Iterator[None] | None = None
        self._reader = self.session.background(self._receive)
        self.window.plugin(ImportPlugin).openers.append(self._open)
        self.session.boardChanged.connect(self._resume)
        self.session.unloading.connect(self._forget)

    def _open(self, path: Path) -> bool:
        if taken := declares_format(path, "rlsim-policy"):
            self._reader.request(partial(read_replay, path))
        return taken

    def _receive(self, replay: PolicyReplay) -> None:
        if not self.window.plugin(WorldFilesPlugin).may_close():
            return
        # It gets no path, so that Save can never write a world file over the student's.
        self.session.load(replay.world, replay.options)
        self.window.pages.setCurrentWidget(self.window.workspace)
        add_recent_file(replay.path)
        if replay.options:
            self._playing = self._play(replay)
            return
        if replay.seed != self.session.options.seed:  # a bandit's arms depend on the seed
            self.session.put_options(self.session.options.changed(seed=replay.seed))
        if is_painted := replay.world.has(Capability.POLICY):
            self.session.change_view(layer=BoardLayer.POLICY)
        mine = ", with its policy as My policy" if is_painted else ""
        self.session.tell(f"{replay.path.name}: this is its world{mine}.", wrong=False)

    def _resume(self) -> None:
        snapshot = self.session.board.snapshot
        if self._playing and snapshot and (snapshot.tables or snapshot.function) and self.session.run.settled:
            next(self._playing, None)

    def _play(self, replay: PolicyReplay) -> Iterator[None]:
        """Repeat the run. Each `yield` waits until the run has carried out the last command."""
        run, unit, count = self.session.run, replay.unit, replay.count

        def now() -> Snapshot:
            assert run.snapshot
            return run.snapshot

        def differences() -> int:
            return replay.differences(now())

        run.run_to(unit, count)
        yield
        while getattr(now().counts, unit) != count and not now().stop.final:  # the user has paused it
            yield
        whole, same = now().counts.ticks, not differences()
        # A file counts whole sweeps and steps, but may be from inside the next sweep, or the last step's updates.
        if not same and unit == "steps":
            run.run_to(unit, count - 1)
            yield
        while not same and not now().stop.final:
            before = now().counts.ticks
            # A tick changes at most one value, so it is safe to take as many ticks as there are differences.
            run.step("ticks", differences() if getattr(now().counts, unit) == count else 1)
            yield
            if getattr(now().counts, unit) > count or now().counts.ticks <= before:
                break
            same = not differences()
        if not same:
            run.seek(whole)
            yield
        self._forget()
        if not now().steered:  # otherwise the user's own changes could explain a difference
            self._report(replay, now().setup.choice.algorithm, same)

    def _report(self, replay: PolicyReplay, algorithm: Algorithm, same: bool) -> None:
        found, wrong = "the values that the file holds.", False
        if not same:
            explained = replay.steered or not algorithm.exactly_repeatable
            why = _STEERED if replay.steered else _NETWORK if explained else _UNEXPLAINED
            found, wrong = f"other values than the file holds. {why}", not explained
        run = f"{algorithm.title} with its seed, {replay.seed}, gives"
        mine = " Its policy is My policy." if replay.world.has(Capability.POLICY) else ""
        self.session.tell(f"{replay.path.name}: {run} {found}{mine}", wrong)

    def _forget(self) -> None:
        self._playing = None
