"""Start rlsim from a checkout, with nothing installed but Python 3.11 or later.

    python packaging/launch.py [ARGUMENTS]           the window, or any rlsim command
    python packaging/launch.py --test [ARGUMENTS]    the tests

The first call makes an environment in `.venv` and installs into it; later calls go straight on. On Linux it also looks
for the system libraries that Qt needs, and offers to install those that are missing. `--yes`, placed first, accepts.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

QT_LIBRARIES = ["lib/libQt6Gui.so.6", "plugins/platforms/libqxcb.so"]

# Debian names a package after its library, except for these.
DEBIAN_NAMES = {
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
    "libxcb.so.1": "libxcb1",
}


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        sys.exit(f"rlsim needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    accepted = take("--yes", arguments)
    testing = take("--test", arguments)
    install(".[test]" if testing else ".", accepted)
    if sys.platform == "linux" and not (ENVIRONMENT / "libraries-found").exists():
        offer_qt_libraries(accepted)
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=auto", *arguments], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "rlsim", *arguments])


def take(flag: str, arguments: list[str]) -> bool:
    """Whether the arguments begin with this flag, which is then removed."""
    return arguments[:1] == [flag] and bool(arguments.pop(0))


def install(requirement: str, accepted: bool) -> None:
    """Install the checkout, unless this very list of dependencies is installed already."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{requirement} {ROOT}".encode()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Setting up {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists() or subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode:
        make_environment(accepted)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The libraries could not be installed: see pip's message above.")
    stamp.touch()


def make_environment(accepted: bool) -> None:
    """One that is there already, such as uv's, keeps what it holds and only gains pip."""
    try:
        import ensurepip  # noqa: F401
    except ImportError:  # Debian and Ubuntu ship it apart from Python
        offer("Python's venv module", apt([f"python3.{sys.version_info.minor}-venv"]), accepted)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt")
    subprocess.call([PYTHON, "-m", "ensurepip", "--default-pip"], stdout=subprocess.DEVNULL)


def offer_qt_libraries(accepted: bool) -> None:
    missing = missing_qt_libraries()
    if missing:
        offer(f"the system libraries {', '.join(missing)}", install_commands(missing), accepted)
    else:
        (ENVIRONMENT / "libraries-found").touch()


def missing_qt_libraries() -> list[str]:
    files = [path for name in QT_LIBRARIES for path in ENVIRONMENT.glob(f"lib/*/site-packages/PySide6/Qt/{name}")]
    linked = subprocess.run(["ldd", *files], capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}).stdout
    return sorted(set(re.findall(r"(\S+) => not found", linked)))


def install_commands(libraries: list[str]) -> list[list[str]]:
    if shutil.which("dnf"):
        return [["dnf", "install", "-y", *(f"{library}()(64bit)" for library in libraries)]]
    return apt(sorted({debian_package(library) for library in libraries}))


def apt(packages: list[str]) -> list[list[str]]:
    return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]] if shutil.which("apt-get") else []


def debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return DEBIAN_NAMES.get(library, name + "-" * name[-1].isdigit() + version)


def offer(what: str, commands: list[list[str]], accepted: bool) -> None:
    """Say what is missing, and run the commands that install it if the user agrees."""
    print(f"rlsim needs {what}.", file=sys.stderr)
    if not commands:
        print("Use your system's package manager to install what is missing.", file=sys.stderr)
        return
    commands = [["sudo", *command] if os.geteuid() else command for command in commands]
    print("To install:", " && ".join(" ".join(command) for command in commands), file=sys.stderr)
    if accepted or (sys.stdin.isatty() and input("Run that now? [y/N] ").strip().lower() in ("y", "yes")):
        for command in commands:
            subprocess.call(command, stdout=sys.stderr)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
