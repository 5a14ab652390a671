"""Checking students' own agents against a built-in algorithm."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple, Unpack

from rlsim.algorithms.catalogue import choose
from rlsim.algorithms.user_agent.trusted_files import agents_opened, split_agent
from rlsim.api.arguments import RunKeywords, build_setup
from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import TableData
from rlsim.api.mark import Files, PerFileReport, listed, with_progress
from rlsim.api.world import WorldLike, load
from rlsim.assignments.marking.class_list import StudentFiles, sort_by_student
from rlsim.assignments.marking.downloads import HandedIn, find_files
from rlsim.assignments.marking.roster import Roster
from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import ProgressCallback, no_progress
from rlsim.runs.user_agent.check import DEFAULT_STEPS, check_against, check_settings
from rlsim.runs.user_agent.verdict import AgentCheckResult, InconclusiveCheck

_MAX_AT_ONCE = 4


class AgentMark(NamedTuple):
    file: str
    student: str
    status: str  # "agrees", "wrong", "cannot run", "inconclusive", or with a roster "absent" or "ambiguous"
    learn: bool | None = None  # whether it is right; None if it was not reached
    act: bool | None = None
    step: int | None = None  # at which the tables first differ
    remarks: str = ""


class AgentMarks(PerFileReport[AgentMark]):
    """One `AgentMark` for each agent."""

    file_format = ""

    def __init__(self, against: str, marks: Sequence[AgentMark]) -> None:
        self._against, self._marks = against, marks

    @property
    def title(self) -> str:
        agree, wrong, broken = (sum(mark.status == each for mark in self) for each in ("agrees", "wrong", "cannot run"))
        agents = count_phrase(sum(bool(mark.file) for mark in self), "agent")
        return f"{agents} against {self._against}: {agree} right, {wrong} wrong, {broken} that cannot run"

    def summary(self) -> TableData:
        rows = [(mark.student or mark.file, *mark[2:5], mark.remarks.partition("\n")[0]) for mark in self]
        return ("student", "status", "learn", "act", "remarks"), rows


@checked_call
def check_agent(
    world: WorldLike,
    agent: str | PathLike[str] | type,
    against: str = "q-learning",
    *,
    steps: int = DEFAULT_STEPS,
    act: bool = True,
    progress: ProgressCallback | None = None,
    **options: Unpack[RunKeywords],
) -> AgentCheckResult:
    """Feed your agent and a built-in algorithm the same transitions, up to the first step after which their
    tables differ. Unless `act` is false, also check that it favours its best actions and explores.

    The answer has `agrees`, `difference` and `act_fault`, and prints as a report.
    """
    with agents_opened([agent]) as (text,):
        if not split_agent(text):
            raise InputError(f"{text!r} is no agent of your own. Give the path of a Python file, which ends with .py.")
        setup = build_setup(load(world), [text], options)
        return check_against(setup, against, steps, progress or no_progress, act)


@checked_call
def check_agents(
    world: WorldLike,
    files: Files,
    against: str = "q-learning",
    *,
    steps: int = DEFAULT_STEPS,
    act: bool = True,
    roster: str | Path | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[RunKeywords],
) -> AgentMarks:
    """Run and check every Python file in these files and folders. Each can do anything that you can.

    A file that cannot run gets a row with its error. What the agents print is dropped.
    """
    world, students = load(world), Roster(roster) if roster else None
    check_settings(against, steps)
    build_setup(world, [choose(against).text], options)  # so that the marker's own mistake is blamed on no student
    found = [file for file in find_files(listed(files), unzip=False) if split_agent(file.name)]
    if not found:
        raise InputError(f"{', '.join(map(str, listed(files)))}: there is no Python file here. Unpack any zip first.")

    def mark(row: StudentFiles, file: HandedIn | None) -> AgentMark:
        blank = AgentMark(file.name if file else "", row.student, row.status, remarks=" ".join(row.problems))
        if row.status or not file:
            return blank
        text = fspath(file.path or "")
        try:
            with agents_opened([text], on_print=lambda printed: None):
                checked = check_against(build_setup(world, [text], options), against, steps, no_progress, act)
        except InputError as error:
            status = "inconclusive" if isinstance(error, InconclusiveCheck) else "cannot run"
            return blank._replace(status=status, remarks=str(error))
        several = f"This is one of {len(row.files)} files from this student. " if len(row.files) > 1 else ""
        return blank._replace(
            status="agrees" if checked.agrees else "wrong",
            learn=checked.difference is None,
            act=None if checked.act_fault is None else not checked.act_fault,
            step=checked.steps if checked.difference else None,
            remarks=several + ("" if checked.agrees else str(checked)),
        )

    jobs = [(row, file) for row in sort_by_student(found, students) for file in [*row.files] or (None,)]
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_AT_ONCE), "rlsim-agents")
    try:
        futures = [pool.submit(mark, *job) for job in jobs]
        return AgentMarks(against, [future.result() for future in with_progress(futures, progress)])
    finally:
        pool.shutdown(cancel_futures=True)
