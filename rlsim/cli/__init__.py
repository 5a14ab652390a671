"""The `rlsim` command: parse, call, print."""

import multiprocessing
import sys


def main() -> int:
    multiprocessing.freeze_support()
    from rlsim.gui.app import launch

    return launch(sys.argv[1] if len(sys.argv) > 1 else None)
