"""What the packaged app runs. Like Python it takes `-m MODULE`, which is how rlsim starts a student's agent."""

import runpy
import sys

runpy.run_module(sys.argv[2] if sys.argv[1:2] == ["-m"] else "rlsim", run_name="__main__", alter_sys=True)
