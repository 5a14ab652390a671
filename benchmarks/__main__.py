"""Prints the tables of docs/performance.md. The peers are installed in benchmarks/.venv. Needs Linux, and Xvfb."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
ENVIRONMENT = ROOT / "benchmarks" / ".venv"
PACKAGES = "jax", "quantecon", "gymnasium", "pandas", "threadpoolctl"
PARTS = (
    "hardware",
    "versus",
    "commands",
    "window",
    "growth",
    "textbook",
    "function_worlds",
    "ways_in",
    "search",
    "web_page",
)


def prepare() -> Path:
    """The environment's interpreter. It is brought up to date whenever pyproject.toml has changed."""
    python, stamp = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "installed"
    wanted = (ROOT / "pyproject.toml").read_text() + " ".join(PACKAGES)
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing rlsim, {', '.join(PACKAGES)} in {ENVIRONMENT}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--editable", ROOT, *PACKAGES], check=True)
        stamp.write_text(wanted)
    return python


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART[:WORD]", help=f"{', '.join(PARTS)}; WORD picks some rows")
    chosen = [part.partition(":")[::2] for part in parser.parse_args().parts or PARTS]
    if unknown := [part for part, _ in chosen if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}. Choose from {', '.join(PARTS)}.")
    python = prepare()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # the targets are set for two cores
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # they would hold rlsim's matrix products back, but not JAX's
        os.environ.pop(name, None)
    statuses = [subprocess.call([python, "-m", f"benchmarks.{part}", word], cwd=ROOT) for part, word in chosen]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
