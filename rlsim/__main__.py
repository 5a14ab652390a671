"""`python -m rlsim` is the `rlsim` command."""

import sys

from rlsim.cli import main

if __name__ == "__main__":
    sys.exit(main())
