"""The Agent menu: create, open, check and compare the user's own agent."""

from functools import partial
from pathlib import Path

from rlsim.algorithms.catalogue import ALGORITHMS, choose
from rlsim.algorithms.user_agent.learner import UserLearner
from rlsim.algorithms.user_agent.trusted_files import UnopenedAgent
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability
from rlsim.drawing.board import BoardMark, MarkTone
from rlsim.files.formats.agent_template import write_template
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.session.background import result_or_error
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.user_agent.file_watcher import AgentFileWatcher
from rlsim.gui.user_agent.panel import UserAgentPanel
from rlsim.gui.widgets.dialogs import ask_open_path, ask_save_path
from rlsim.runs.compare.defaults import suited_curves
from rlsim.runs.setup import RunSetup
from rlsim.runs.user_agent.check import (
    DEFAULT_STEPS,
    REFERENCES,
    check_against,
    reference_text,
    references_for,
)
from rlsim.runs.user_agent.verdict import AgentCheckResult

_MAX_RUNS_SUGGESTED = 20


class UserAgentPlugin(Plugin):
    """Loading a world or a scene closes every agent, so a lesson cannot run one even if it knows its path."""

    def plug_in(self) -> None:
        session, add = self.session, self.commands.add
        self.files = AgentFileWatcher(self)
        self.latest: UserLearner | None = None  # the one that the tab is about, open or not
        self.panel = UserAgentPanel(self._run_latest, self.check, self.compare)
        self._tabs = self.window.workspace.tabs
        self._tabs.add("My agent", self.panel, needs_states=False, tab_id="my-agent")
        self._openers = [
            add("Agent", "agent-new", "New agent from the template…", self.ask_new),
            add("Agent", "agent-open", "Open and run an agent…", self.ask_open),
        ]
        self.commands.menu("Agent").addSeparator()
        for name in REFERENCES:
            add("Agent/Check against", f"check-{name}", ALGORITHMS[name].title, partial(self.check, name))
        add("Agent", "agent-compare", "Compare with a built-in", self.compare)
        self._comparing = self.window.plugin(ComparePlugin)
        self._checker = session.background()
        self._checker.done.connect(self._receive)
        self._checked_setup: RunSetup | None = None
        self.files.reloaded.connect(self._follow_file)
        self.files.printed.connect(self.panel.show_printed)
        session.unloading.connect(self.files.forget_all)
        self._comparing.comparisons.changed.connect(self._update_commands)
        for signal in session.document.changed, session.optionsChanged:
            signal.connect(self._expire)
            signal.connect(self._update_commands)
        self._update_commands()

    def ask_new(self) -> None:
        if path := ask_save_path(self.window, "New agent", "my_agent.py", "Python files"):
            with self.session.reporting():
                write_template(path, linear=self.session.document.subject.has(Capability.OBSERVATIONS))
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
        self._checked_setup = setup = RunSetup(self.session.pipeline.problem, self.session.options)
        arguments = setup, self.panel.reference.currentData(), DEFAULT_STEPS, lambda fraction: None
        self._checker.request(lambda: (setup, result_or_error(check_against, *arguments)))

    def compare(self) -> None:
        session = self.session
        with session.reporting():
            setup = RunSetup(session.pipeline.problem, session.options)
            spec = suited_curves(setup.problem.dynamics)
            assert spec.comparison
            comparison = spec.comparison.changed(
                algorithms=(setup.choice.text, reference_text(setup, self.panel.reference.currentData())),
                runs=min(spec.comparison.runs, _MAX_RUNS_SUGGESTED),
                metric="rms-error"
                if setup.choice.algorithm.predicts and not setup.problem.simulator
                else spec.comparison.metric,
            )
            self._comparing.show(spec.changed(comparison=comparison))

    def close(self) -> None:
        self.files.close()

    @property
    def _texts(self) -> tuple[str, ...]:
        spec = self._comparing.comparisons.active
        return *self.session.options.algorithms, *(spec.algorithms if spec else ())

    def _run_latest(self) -> None:
        if self.latest:
            self.open(self.latest.name)
            self.session.change_options("Choose algorithm", algorithms=(self.latest.name,))

    def _follow_file(self, agent: UserLearner | InputError) -> None:
        if isinstance(agent, InputError):
            self.session.run.pause()
            self.session.tell(f"{agent}\nUntil this is mended, the version from before stays.")
        else:
            self._restart(agent)
            self.session.tell(f"Reloaded {agent.title}.", False)

    def _restart(self, agent: UserLearner) -> None:
        """Restart the run and the comparison, since the same path now means another algorithm."""
        session, playing = self.session, self.session.run.playing
        self.latest = agent
        self.panel.output.clear()
        self.panel.output.hide()
        session.put_options(session.options.changed())
        session.pipeline.reanalyse()
        self._comparing.results.restart()
        if playing:
            session.run.play()

    def _update_commands(self) -> None:
        algorithm, subject = self.session.choices[0].algorithm, self.session.document.subject
        has_states = subject.has(Capability.TABLE) or subject.has(Capability.SIMULATOR)
        if running := isinstance(algorithm, UserLearner):
            self.latest = algorithm
        for action in self._openers:
            action.setEnabled(has_states)
        for name in REFERENCES:
            self.commands[f"check-{name}"].setEnabled(
                running and ALGORITHMS[name] in references_for(algorithm, subject)
            )
        self.commands["agent-compare"].setEnabled(running)
        self._tabs.set_tab_visible(self.panel, has_states and self.latest is not None)
        if self.latest:
            self.panel.show_agent(self.latest, running, references_for(self.latest, subject))
        self._ask_consent()

    def _ask_consent(self) -> None:
        named = (choose(text).algorithm for text in self._texts)
        path = next((each.name for each in named if isinstance(each, UnopenedAgent)), "")
        question = f"This uses a Python program, which can do all that you can. Run it only if you trust it: {path}"
        self.window.banners.post("agent", path and question, wrong=False, choices={"Run it": partial(self.open, path)})

    def _expire(self) -> None:
        if self._checked_setup:
            self._checked_setup = None
            self.panel.say()
            self.session.composer.mark(())

    def _receive(self, answer: tuple[RunSetup, AgentCheckResult | InputError]) -> None:
        setup, checked = answer
        if setup is not self._checked_setup:
            return
        if isinstance(checked, InputError):
            self.panel.say("The check could not finish.", "bad", str(checked))
            return
        self.panel.say(checked.verdict, "good" if checked.agrees else "bad", "\n".join(checked.details))
        if checked.difference and checked.difference.entry and self.session.board.subject is setup.subject:
            self.session.composer.mark([BoardMark(checked.difference.entry, "differs", MarkTone.BAD)])
