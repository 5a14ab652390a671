"""Tasks of several steps, which a user who only clicks at random would seldom finish."""

from itertools import groupby

from PySide6.QtWidgets import QApplication

from rlsim.algorithms.catalogue import with_defaults
from rlsim.api.homework import KEY_PATH
from rlsim.core.subject import Capability
from rlsim.drawing.rlhf_boards import feedback_of
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.gui.changes.dialog import ChangeDialog
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.files.python_world import PythonWorldPlugin
from rlsim.gui.homework.marks_dialog import MarksDialog
from rlsim.gui.homework.worksheet_dialog import WorksheetDialog
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.policies.plugin import PoliciesPlugin
from rlsim.gui.policies.replay_export import PolicyReplayPlugin
from rlsim.worlds.shaping import POTENTIALS, RULES
from tests.stress import export_checks
from tests.stress.fake_dialogs import SAMPLES

_MAX_RECORDED_STATES = 200  # a larger world's page or worksheet takes many seconds


class Errands:
    def __init__(self, user):
        self._user, self._random = user, user.random
        by_kind = sorted((builtin(name).kind, name) for name in builtin_names())
        self._worlds = {kind: [name for _, name in group] for kind, group in groupby(by_kind, lambda each: each[0])}
        self.weights = {
            self.switch_world: 12,
            self.learn: 30,
            self.shape: 3,
            self.add_change: 4,
            self.import_file: 3,
            self.export_policy: 8,
            self.export_table: 3,
            self.export_picture: 2,
            self.export_page: 2,
            self.set_homework: 1,
        }

    @property
    def _window(self):
        return self._user.window

    @property
    def _session(self):
        return self._window.session

    def switch_world(self):
        """Each kind is as likely as any other, however few worlds it has."""
        if (kind := self._random.choice([*self._worlds, "function"])) == "function":
            self._window.plugin(ImportPlugin).open(self._user.folder / "river.py")
        else:
            self._window.plugin(WorldFilesPlugin).open_builtin(self._random.choice(self._worlds[kind]))

    def learn(self):
        """Likewise each family of algorithms."""
        self._user.rest()
        if fitting := self._session.analysis.fitting:
            family = self._random.choice(sorted({each.family for each in fitting}))
            chosen = self._random.choice([each for each in fitting if each.family == family])
            world = self._session.analysis.dynamics
            with self._session.reporting():
                self._session.change_options("Choose", algorithms=(with_defaults(chosen.name, world),))
            self._user.rest()
            self._session.run.step("ticks", self._random.choice((1, 3) if chosen.name == "rlhf" else (1, 30, 300)))
            self._user.wait()

    def shape(self):
        if (world := self._session.subject).has(Capability.TABLE):
            shaping = f"{self._random.choice(RULES)}:{self._random.choice(POTENTIALS)}:{self._random.choice((1, -3))}"
            self._session.document.edit(world.changed(shaping=shaping), "Shape")

    def add_change(self):
        self._user.trigger(self._window.commands["add-change"])
        if isinstance(dialog := QApplication.activeModalWidget(), ChangeDialog):
            for part in dialog.panel, dialog.boards, dialog.panel, dialog.boards:
                self._user.use_control(part)
            dialog.step.setValue(self._random.choice((1, 5, 40)))
            dialog.accept()

    def import_file(self):
        name = self._random.choice(sorted(file.name for file in SAMPLES.glob("*.[ct][sx][vt]")))
        self._window.plugin(ImportPlugin).open(self._user.folder / name)
        self._finish_background_work()

    def export_policy(self):
        self._export(self._window.commands["export"], ".json", export_checks.check_policy_file, "policy files")

    def export_table(self):
        self._user.rest()
        if self._session.composer.focus.mdp and not self._window.plugin(ComparePlugin).plotted:
            (menu := self._window.commands.menus["File/Figures/Save a table"]).aboutToShow.emit()
            self._export(menu.actions()[0], ".csv", export_checks.check_value_table, "tables")

    def export_picture(self):
        if self._shows_one_board():
            self._export(self._window.commands["save-picture"], ".png", export_checks.check_picture, "pictures")

    def export_page(self):
        if self._shows_one_board() and self._is_small():
            self._export(self._window.commands["run-page"], ".html", export_checks.check_web_page, "web pages")

    def set_homework(self):
        """Then the blank forms are marked."""
        self._user.rest()
        if not (self._is_small() and self._window.commands["worksheet"].isEnabled()) or self._user.dialogs():
            return
        self._window.commands["worksheet"].trigger()
        [dialog] = (each for each in self._user.dialogs() if isinstance(each, WorksheetDialog))
        for box in self._random.sample(list(dialog.questions.values()), 2):
            box.click()
        with self._user.answers.choosing(folder := self._user.answers.new_path()):
            dialog.accept()
        if folder.exists():
            export_checks.check_homework(folder / KEY_PATH, self._session.composer.focus)
            with self._user.answers.choosing(folder / KEY_PATH, folder / "students"):
                self._window.commands["mark-homework"].trigger()
            assert any(isinstance(each, MarksDialog) for each in self._user.dialogs())
            self._user.reached["homework"] += 1

    def _export(self, action, suffix, check, what):
        self._finish_background_work()
        with self._user.answers.choosing(path := self._user.answers.new_path(suffix)):
            self._user.trigger(action)
        self._finish_background_work()
        if path.exists():
            check(path, self._session.composer.focus)
            self._user.reached[what] += 1

    def _finish_background_work(self):
        self._user.rest()
        pipeline, plugin = self._session.pipeline, self._window.plugin
        readers = [plugin(kind)._reader for kind in (ImportPlugin, LessonFilesPlugin, PolicyReplayPlugin)]
        workers = *readers, plugin(PythonWorldPlugin)._opener, plugin(PoliciesPlugin)._writer, pipeline._refiner
        self._user.wait(lambda: not (pipeline._rest.isActive() or any(each.busy for each in workers)))

    def _shows_one_board(self):
        self._finish_background_work()
        boards = self._window.workspace.boards
        is_covered = self._window.plugin(ComparePlugin).plotted or feedback_of(self._session.board)
        return boards.isVisible() and len(boards.frames) == 1 and not is_covered

    def _is_small(self):
        mdp = self._session.composer.focus.mdp
        return mdp is None or mdp.state_count <= _MAX_RECORDED_STATES
