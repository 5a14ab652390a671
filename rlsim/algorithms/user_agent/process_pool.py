"""rlsim's side of the processes that a student's file runs in."""

import os
import re
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Lock, get_ident
from typing import Any
from weakref import WeakValueDictionary, finalize

import numpy as np

from rlsim.algorithms.user_agent.messages import Arrays, receive, send
from rlsim.core.errors import InputError

TIMEOUT_SECONDS = 5  # for which a student's code may keep an answer waiting

_MAX_PROCESSES = min(os.cpu_count() or 1, 4)
_numbers = count()


class AgentProcessPool:
    """A file as it was when it was opened, and the processes that run it. They start when they are first needed."""

    def __init__(self, path: Path, source: bytes, on_print: Callable[[str], object], pickled: bytes = b"") -> None:
        """If the agent is a `pickled` class, the source is only quoted in messages."""
        self.path, self.source, self.on_print, self.pickled = path, source, on_print, pickled
        self.processes: list[AgentProcess] = []
        self._lock = Lock()
        self._stopped = ""  # the error that a run gets after `stop`

    def new_group(self) -> "RemoteAgents":
        """Start a group in the process least used by other threads, so that a comparison's threads get one each."""
        with self._lock:
            if self._stopped:  # a run that was slow to begin would start a process that nothing ends
                raise InputError(self._stopped)
            self.processes = [process for process in self.processes if not process.ending]
            if len(self.processes) < _MAX_PROCESSES and all(map(AgentProcess.other_threads, self.processes)):
                self.processes.append(AgentProcess(self))
            return RemoteAgents(min(self.processes, key=AgentProcess.other_threads))

    def stop(self) -> None:
        """End all the processes at once, and start no more. Any thread may call this."""
        with self._lock:
            self._stopped = f"{self.path.name} was stopped, since it was closed or saved anew."
            for process in self.processes:
                process.end(self._stopped)


class RemoteAgents:
    """A handle to some objects of the student's class in a child process. They are freed when the handle is."""

    def __init__(self, process: "AgentProcess") -> None:
        self.process, self.number, self.thread = process, next(_numbers), get_ident()
        self.size = 0  # roughly, in bytes; known only of a copy
        process.groups[self.number] = self
        finalize(self, process.dropped.append, self.number)

    def ask(self, request: str, arrays: Arrays, world: Arrays | None = None, **message: Any) -> Arrays:
        return self.process.ask({"request": request, "group": self.number, **message}, arrays, world)

    def copy(self) -> "RemoteAgents":
        duplicate = RemoteAgents(self.process)
        duplicate.size = int(duplicate.ask("copy", {}, original=self.number)["size"])
        return duplicate


class AgentProcess:
    def __init__(self, program: AgentProcessPool) -> None:
        self.groups: WeakValueDictionary[int, RemoteAgents] = WeakValueDictionary()
        self.dropped: deque[int] = deque()
        self.ending = ""  # why it ended
        self._program, self._lock = program, Lock()
        self._world: Arrays | None = None
        self._reports = tempfile.TemporaryFile()  # noqa: SIM115 - it is closed with the process
        # multiprocessing would run the user's own script again in the child. The packaged app takes `-m` too.
        self.child = subprocess.Popen(
            [sys.executable, "-m", "rlsim.algorithms.user_agent.child_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._reports,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONSAFEPATH": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        finalize(self, _release, self.child, self._reports)
        self._loaded = False

    def ask(self, message: dict[str, Any], arrays: Arrays, world: Arrays | None) -> Arrays:
        """`world` holds arrays that never change, so the child keeps those that it was last sent."""
        with self._lock:
            if not self._loaded:
                self._loaded, source = True, np.frombuffer(self._program.source, np.uint8)
                load = {"request": "load", "path": str(self._program.path), "timeout": TIMEOUT_SECONDS}
                self._exchange(load, {"source": source, "pickled": np.frombuffer(self._program.pickled, np.uint8)})
            if world and world is not self._world:
                self._exchange({"request": "enter"}, world)
                self._world = world
            return self._exchange(message, arrays)

    def other_threads(self) -> int:
        """The number of its groups that belong to other threads."""
        return sum(group.thread != get_ident() for reference in self.groups.valuerefs() if (group := reference()))

    def end(self, why: str) -> None:
        self.ending = self.ending or why
        self.child.kill()
        self.child.wait()

    def _exchange(self, message: dict[str, Any], arrays: Arrays) -> Arrays:
        assert self.child.stdin
        assert self.child.stdout
        if self.ending:
            raise InputError(self.ending)
        try:
            dropped = [self.dropped.pop() for _ in range(len(self.dropped))]
            send(self.child.stdin, message | {"dropped": dropped}, arrays)
            reply, arrays = receive(self.child.stdout)
        except (EOFError, OSError):
            self.end(self._crash_message())
            raise InputError(self.ending) from None
        if reply["printed"]:
            self._program.on_print(reply["printed"])
        if reply.get("fatal"):
            self.end(reply["error"])
        if "error" in reply:
            raise InputError(reply["error"])
        return arrays

    def _crash_message(self) -> str:
        """A message made from what faulthandler wrote as the child ended."""
        self._reports.seek(0)
        report, path = self._reports.read().decode(errors="replace"), self._program.path
        if waited := re.search(r"^Timeout \(0:00:0?(\d+)", report, re.MULTILINE):
            said = f"it gave no answer for {waited[1]} seconds, and was stopped. Look for a loop that never ends."
        else:
            cause = re.search(r"^(?:Fatal Python error|Windows fatal exception|\w+Error): (.*)", report, re.MULTILINE)
            said = f"its process crashed ({cause[1].strip()})." if cause else "its process ended without a word."
        name = re.escape(path.name.encode("ascii", "backslashreplace").decode())  # as faulthandler spells it
        if not (found := re.search(rf'File "(?!.*rlsim.algorithms).*[/\\]{name}", line (\d+)', report)):
            return f"{path.name}: {said}"
        line = b"".join(self._program.source.splitlines()[int(found[1]) - 1 : int(found[1])])
        return f"{path.name}, line {found[1]}: {said}\n    {line.decode(errors='replace').strip()}"


def _release(child: subprocess.Popen[bytes], reports: Any) -> None:
    with suppress(OSError), reports, child:  # leaving closes the pipes, and waits
        child.kill()
