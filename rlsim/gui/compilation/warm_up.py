"""Compiles the kernels in a child process, so that the first use of an algorithm does not have to wait."""

import os
from pathlib import Path

from rlsim.api.precompile import compile_jobs, compiled_stamp
from rlsim.core.children import lower_priority
from rlsim.gui.compilation.on_demand import start_child


def warm_up_in_child() -> None:
    """Start compiling, unless the same sources have all been compiled before. `RLSIM_WARM=0` turns this off."""
    if os.environ.get("RLSIM_WARM") != "0" and (stamp := compiled_stamp()) and not stamp.exists():
        start_child(warm_up, stamp)


def warm_up(stamp: Path) -> None:
    lower_priority()
    for job in compile_jobs():
        job()
    stamp.touch()
