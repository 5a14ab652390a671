"""Start rlsim from a checkout, with nothing installed but Python 3.11 or later.

    python packaging/launch.py [ARGUMENTS]           the window, or any rlsim command
    python packaging/launch.py --test [ARGUMENTS]    the tests

The first call makes an environment in `.venv`, installs into it, and compiles the most used algorithms. Later calls
go straight on. On Linux it also looks for the system libraries that Qt needs, and offers to install those that are
missing. `--yes`, placed first, accepts.
"""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

WEB_PAGE = "A lesson saved as a web page needs only a browser: ask your lecturer for one, or see docs/web-page.md."

# The oldest glibc for which both PySide6 and numba have wheels.
OLDEST_GLIBC = {"linux-x86_64": (2, 28), "linux-aarch64": (2, 39)}

# What the tour and a first lecture need. The slowest to compile come early, so that no core is left idle at the end.
MOST_USED = ["sgd", "rlhf", "dqn", "q-learning", "sarsa", "value-iteration", "policy-iteration"]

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
    if reason := why_no_wheels(sysconfig.get_platform(), platform.machine(), platform.libc_ver()[1]):
        sys.exit(f"rlsim cannot be installed here: {reason}.\n{WEB_PAGE}")
    is_new = install(".[test]" if testing else ".", accepted)
    if sys.platform == "linux" and not (ENVIRONMENT / "libraries-found").exists():
        offer_qt_libraries(accepted)
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=auto", *arguments], cwd=ROOT)
    if is_new and os.environ.get("RLSIM_WARM") != "0":
        compile_algorithms()
    return subprocess.call([PYTHON, "-m", "rlsim", *arguments])


def why_no_wheels(system: str, machine: str, glibc: str) -> str:
    """Why the libraries cannot be installed, or "" if they can. `system` is the one that Python was built for."""
    if system.startswith("macosx") and machine != "arm64":
        return "numba has no build for Intel Macs. On a Mac with Apple silicon, use a Python that is built for it"
    if system == "win32":
        return "numba and Qt have no build for a 32-bit Python. On 64-bit Windows, use a 64-bit Python"
    if system.startswith("linux"):
        if not (glibc and system in OLDEST_GLIBC):
            return "on Linux, Qt for Python is built only for x86-64 and arm64, with glibc"
        if tuple(map(int, glibc.split(".")[:2])) < OLDEST_GLIBC[system]:
            oldest = ".".join(map(str, OLDEST_GLIBC[system]))
            return f"on {machine}, Qt for Python needs glibc {oldest} or later, and this system has {glibc}"
    return ""


def compile_algorithms() -> None:
    """The window compiles the rest in the background, and these too if this fails or is skipped."""
    print("Compiling the most used algorithms. This takes up to a minute, once. Ctrl+C skips it.", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        subprocess.call([PYTHON, "-m", "rlsim", "check", "--compile", *MOST_USED], stdout=sys.stderr)


def take(flag: str, arguments: list[str]) -> bool:
    """Whether the arguments begin with this flag, which is then removed."""
    return arguments[:1] == [flag] and bool(arguments.pop(0))


def install(requirement: str, accepted: bool) -> bool:
    """Install the checkout and return True, unless this very list of dependencies is installed already."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{requirement} {ROOT}".encode()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return False
    print(f"Setting up {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists() or subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode:
        make_environment(accepted)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"]
    if subprocess.call([*pip, "--editable", requirement], cwd=ROOT, stdout=sys.stderr):
        sys.exit(
            "The libraries could not be installed: see pip's message above. If it finds no matching distribution, "
            f"that library has no build for this system or this version of Python.\n{WEB_PAGE}"
        )
    stamp.touch()
    return True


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
