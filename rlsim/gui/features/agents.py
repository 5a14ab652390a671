"""A student's own agent in the window: write one, open it, check it and compare it."""

from functools import partial
from pathlib import Path

from rlsim.algorithms.catalogue import ALGORITHMS, choose
from rlsim.algorithms.own.learner import OwnLearner
from rlsim.algorithms.own.opening import Unopened
from rlsim.core.errors import InputError
from rlsim.drawing.board import Mark, Tone
from rlsim.files.agent_template import write_template
from rlsim.gui.features.comparing import Comparing
from rlsim.gui.features.feature import Feature
from rlsim.gui.models.agents import OpenAgents
from rlsim.gui.models.background import refusable
from rlsim.gui.panels.agent import AgentPanel
from rlsim.gui.widgets.dialogs import ask_open_path, ask_save_path
from rlsim.runs.checking import REFERENCES, USUAL_STEPS, Checked, check, reference_text, references_for
from rlsim.runs.setup import Setup
from rlsim.runs.telling import telling_curves
from rlsim.worlds.world import World

_MOST_RUNS_SUGGESTED = 20


class Agents(Feature):
    """Whatever is loaded closes every agent first, so a lesson cannot run one even if it knows its path."""

    def plug_in(self) -> None:
        session, add = self.session, self.commands.add
        self.files = OpenAgents(self)
        self.latest: OwnLearner | None = None  # the one that the tab is about, open or not
        self.panel = AgentPanel(self._run_latest, self.check, self.compare)
        self._tabs = self.window.workspace.tabs
        self._tabs.add("My agent", self.panel, needs_states=False)
        self._openers = [
            add("Agent", "agent-new", "New agent from the template…", self.ask_new),
            add("Agent", "agent-open", "Open and run an agent…", self.ask_open),
        ]
        self.commands.menu("Agent").addSeparator()
        for name in REFERENCES:
            add("Agent/Check against", f"check-{name}", ALGORITHMS[name].title, partial(self.check, name))
        add("Agent", "agent-compare", "Compare with a built-in", self.compare)
        self._comparing = self.window.feature(Comparing)
        self._checker = session.background()
        self._checker.done.connect(self._receive)
        self._asked: Setup | None = None
        self.files.reloaded.connect(self._follow_file)
        self.files.printed.connect(self.panel.show_printed)
        session.unloading.connect(self.files.forget_all)
        session.optionsChanged.connect(self._offer)
        self._comparing.contests.changed.connect(self._offer)
        for signal in session.document.changed, session.optionsChanged:
            signal.connect(self._expire)
        self._offer()

    def ask_new(self) -> None:
        if path := ask_save_path(self.window, "New agent", "my_agent.py", "Python files"):
            with self.session.reporting():
                write_template(path)
                self.open(path)
                self.session.tell(f"Edit {path} in any editor. Each time you save it, it starts afresh here.", False)

    def ask_open(self) -> None:
        if path := ask_open_path(self.window, "Open and run an agent", "Python files (*.py)"):
            self.open(path)

    def open(self, path: Path | str) -> None:
        """Run a file that the user has chosen."""
        with self.session.reporting():
            agent = self.files.open(str(path))
            if agent.name not in (choose(text).algorithm.name for text in self._texts):
                self.session.change_options("Choose algorithm", algorithms=(agent.name,))
            self._restart(agent)
            self._tabs.show_panel(self.panel)

    def check(self, against: str = "") -> None:
        self._tabs.show_panel(self.panel)
        if against:
            self.panel.reference.setCurrentIndex(self.panel.reference.findData(against))
        self.session.run.pause()
        self._expire()
        self.panel.say("Checking…")
        self._asked = Setup(self.session.runner.problem, self.session.options)
        self._checker.request(partial(_checked, self._asked, self.panel.reference.currentData()))

    def compare(self) -> None:
        session = self.session
        with session.reporting():
            setup = Setup(session.runner.problem, session.options)
            contest = telling_curves("", setup.problem.mdp)
            assert contest.comparison
            asked = contest.comparison.changed(
                algorithms=(setup.choice.text, reference_text(setup, self.panel.reference.currentData())),
                runs=min(contest.comparison.runs, _MOST_RUNS_SUGGESTED),
                metric="rms-error" if setup.choice.algorithm.predicts else contest.comparison.metric,
            )
            self._comparing.show(contest.changed(comparison=asked))

    def close(self) -> None:
        self.files.close()

    @property
    def _texts(self) -> tuple[str, ...]:
        contest = self._comparing.contests.contest
        showing = contest.algorithms if contest and not self._comparing.contests.waiting else ()
        return *self.session.options.algorithms, *showing

    def _run_latest(self) -> None:
        if self.latest:
            self.open(self.latest.name)
            self.session.change_options("Choose algorithm", algorithms=(self.latest.name,))

    def _follow_file(self, agent: OwnLearner | InputError) -> None:
        if isinstance(agent, InputError):
            self.session.run.pause()
            self.session.tell(f"{agent}\nUntil this is mended, the version from before stays.")
        else:
            self._restart(agent)
            self.session.tell(f"Reloaded {agent.title}.", False)

    def _restart(self, agent: OwnLearner) -> None:
        """The texts are as they were, but they now choose another algorithm."""
        session, playing = self.session, self.session.run.playing
        self.latest = agent
        self.panel.output.clear()
        self.panel.output.hide()
        session.put_options(session.options.changed())
        session.runner.reanalyse()
        self._comparing.tally.restart()
        if playing:
            session.run.play()

    def _offer(self) -> None:
        algorithm, has_states = self.session.choices[0].algorithm, isinstance(self.session.document.subject, World)
        if running := isinstance(algorithm, OwnLearner):
            self.latest = algorithm
        for action in self._openers:
            action.setEnabled(has_states)
        for name in REFERENCES:
            self.commands[f"check-{name}"].setEnabled(running and ALGORITHMS[name] in references_for(algorithm))
        self.commands["agent-compare"].setEnabled(running)
        self._tabs.set_offered(self.panel, has_states and self.latest is not None)
        if self.latest:
            self.panel.show_agent(self.latest, running)
        self._ask_consent()

    def _ask_consent(self) -> None:
        named = (choose(text).algorithm for text in self._texts)
        path = next((each.name for each in named if isinstance(each, Unopened)), "")
        question = (
            path and f"This uses a Python program, which can do all that you can. Run it only if you trust it: {path}"
        )
        self.window.banners.post("agent", question, wrong=False, choices={"Run it": partial(self.open, path)})

    def _expire(self) -> None:
        if self._asked:
            self._asked = None
            self.panel.say()
            self.session.stage.mark(())

    def _receive(self, answer: tuple[Setup, Checked | InputError]) -> None:
        setup, checked = answer
        if setup is not self._asked:
            return
        if isinstance(checked, InputError):
            self.panel.say("The check could not finish.", "bad", str(checked))
            return
        self.panel.show_checked(checked)
        if checked.difference and self.session.board.subject is setup.subject:
            self.session.stage.mark([Mark(checked.difference.entry, "differs", Tone.BAD)])


def _checked(setup: Setup, against: str) -> tuple[Setup, Checked | InputError]:
    return setup, refusable(check, setup, against, USUAL_STEPS, lambda share: None)
