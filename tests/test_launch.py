"""The launcher, with pip's installing of rlsim itself left out."""

import os
import runpy
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

from rlsim.algorithms.catalogue import ALGORITHMS

ROOT = Path(__file__).parent.parent


def test_an_environment_that_is_there_already_keeps_what_it_holds(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    (tmp_path / "pyproject.toml").touch()
    venv.create(tmp_path / ".venv", symlinks=os.name != "nt")  # with no pip, as uv makes it
    (mine := tmp_path / ".venv/mine.txt").touch()
    launcher, call = runpy.run_path(str(tmp_path / "packaging/launch.py")), subprocess.call
    monkeypatch.setattr(subprocess, "call", lambda line, **more: 0 if "install" in line else call(line, **more))
    launcher["install"](".", accepted=False)
    assert mine.exists()
    assert call([launcher["PYTHON"], "-c", "import pip"]) == 0


@pytest.mark.parametrize(
    ("system", "machine", "glibc", "reason"),
    [
        ("macosx-10.13-universal2", "x86_64", "", "Intel Macs"),
        ("macosx-10.13-universal2", "arm64", "", None),
        ("linux-aarch64", "aarch64", "2.36", "needs glibc 2.39"),
        ("linux-aarch64", "aarch64", "2.41", None),
        ("linux-x86_64", "x86_64", "2.36", None),
        ("linux-x86_64", "x86_64", "", "with glibc"),
        ("win32", "AMD64", "", "32-bit"),
        ("win-amd64", "AMD64", "", None),
    ],
)
def test_a_system_without_wheels_is_refused_at_once(monkeypatch, system, machine, glibc, reason):
    launcher = runpy.run_path(str(ROOT / "packaging/launch.py"))
    main, calls = launcher["main"], []
    monkeypatch.setattr("sysconfig.get_platform", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.libc_ver", lambda: ("glibc", glibc))
    monkeypatch.setattr(subprocess, "call", lambda line, **more: calls.append(line[2:]))
    monkeypatch.delenv("RLSIM_WARM", raising=False)
    main.__globals__.update(install=lambda *_: True, offer_qt_libraries=lambda _: None)
    if reason:
        with pytest.raises(SystemExit, match=rf"(?s){reason}.*web-page\.md"):
            main([])
        assert not calls
    else:
        main([])
        main(["--test"])
        compiling, *others = calls
        assert others == [["rlsim"], ["pytest", "--numprocesses=auto"]]
        assert compiling[:3] == ["rlsim", "check", "--compile"]
        assert {"q-learning", "dqn", "rlhf"} <= set(compiling[3:]) < set(ALGORITHMS)
