"""The self-contained app: `pyinstaller packaging/rlsim.spec` builds it in dist/, for the system that it runs on.

Compiling all its kernels takes some minutes. For a trial, end the command with `-- q-learning sarsa` to ship only those.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(SPECPATH)
ROOT = HERE.parent
LINUX = sys.platform == "linux"
LONG_AGO = 1e9  # in seconds since 1970

# What students' agents are likely to import, whether or not rlsim does.
FOR_AGENTS = ["bisect", "csv", "fractions", "heapq", "numpy.random", "pprint", "statistics"]

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Sql", "Test", "UiTools", "Xml", "Designer")),
    *(f"scipy.{name}" for name in ("stats", "io", "signal", "ndimage", "integrate", "interpolate", "cluster", "odr")),
    *("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL.ImageTk", "PIL.ImageQt"),
    *("pyqtgraph.opengl", "pyqtgraph.examples", "numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
    *("tkinter", "setuptools", "pytest", "hypothesis", "matplotlib", "IPython", "pandas"),
]
# Qt's plugins. A library that only these need goes with them.
UNUSED_PLUGINS = re.compile(
    r"plugins/(egldeviceintegrations|generic|xcbglintegrations|wayland-graphics|networkinformation|tls|qmltooling)"
    r"|plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|direct2d)"
    r"|plugins/imageformats/(?!(lib)?qsvg)|qgtk3|virtualkeyboard|/translations/|opengl32sw"
)


def icon():
    """As a PNG, from which PyInstaller makes what Windows and macOS want."""
    reader, path = QImageReader(str(ROOT / "resources/icon.svg")), Path(workpath, "rlsim.png")
    reader.setScaledSize(QSize(512, 512))
    assert reader.read().save(str(path)), reader.errorString()
    return str(path)


def kernels():
    """The files of the compiled kernels. start.py chooses the processor that they are for, here as in the app.

    An earlier build's kernels are used again. The cache dates each file that it reads, so the others are left out.
    """
    cache = Path(workpath, "cache")
    for file in cache.glob("kernels/*.nbc"):
        os.utime(file, (LONG_AGO, LONG_AGO))
    environment = os.environ | {"RLSIM_CACHE": str(cache), "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, HERE / "start.py", "check", "--compile", *sys.argv[1:]], env=environment, check=True)
    return [str(file) for file in sorted(cache.glob("kernels/*.nbc")) if file.stat().st_mtime > LONG_AGO]


def own_modules():
    """All of them, since kinds of world, recipes, runs, painters and the window's plugins are imported by name."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / "rlsim").rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths]


def own_files():
    """What lies among the modules, such as the stub that lists the public names."""
    paths = (path for path in (ROOT / "rlsim").rglob("*.*") if path.suffix not in (".py", ".pyc"))
    return [(str(path), str(path.parent.relative_to(ROOT))) for path in paths]


def trimmed(entries):
    return [entry for entry in entries if not UNUSED_PLUGINS.search(Path(entry[0]).as_posix())]


def needed(binaries):
    """The modules and plugins, and the libraries that they link to, however indirectly."""
    sources = {Path(name).name: source for name, source, kind in binaries if kind != "SYMLINK"}
    loaded = re.compile("plugins|llvmlite|python|PySide6[/\\\\][^/\\\\]*$")  # by name, while running
    waiting = [Path(name).name for name, _, kind in binaries if kind == "EXTENSION" or loaded.search(name)]
    reached = set()
    while waiting:
        if (name := waiting.pop()) in sources and name not in reached:
            reached.add(name)
            waiting += [Path(library).name for library, _ in get_imports(sources[name])]
    return reached


analysis = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*own_modules(), *FOR_AGENTS, "ziamath"],
    excludes=UNUSED_MODULES,
    datas=[
        *own_files(),
        *((file, "rlsim/kernels") for file in kernels()),
        (str(ROOT / "resources"), "rlsim/resources"),  # with the fonts
        (str(ROOT / "docs"), "rlsim/docs"),
        (str(ROOT / "README.md"), "rlsim"),
        *(data for name in ("ziamath", "ziafont", "latex2mathml") for data in collect_data_files(name)),
        # For the versions in `rlsim check`.
        *(data for name in ("numpy", "numba", "scipy", "pydantic", "pyqtgraph") for data in copy_metadata(name)),
        *copy_metadata("PySide6-Essentials"),
    ],
    # The kernel cache and numba read some of the sources, and the window shows them.
    module_collection_mode={"rlsim": "pyz+py"},
)
binaries, datas = trimmed(analysis.binaries), trimmed(analysis.datas)
if LINUX:  # where a plugin brings along half a desktop
    unneeded = {Path(name).name for name, _, _ in binaries} - needed(binaries)
    binaries, datas = ([entry for entry in each if Path(entry[0]).name not in unneeded] for each in (binaries, datas))

picture, modules = icon(), PYZ(analysis.pure)
# A program on Windows either has a console or has none, so there the commands get one of their own.
programs = {"rlsim": LINUX, **({"rlsim-console": True} if sys.platform == "win32" else {})}
executables = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=None if LINUX else picture)
    for name, console in programs.items()
]
folder = COLLECT(*executables, binaries, datas, name="rlsim")
# The Finder offers rlsim for these files, and leaves them with the program that opens them now.
opens = {"CFBundleTypeName": "World or lesson", "CFBundleTypeRole": "Editor", "LSHandlerRank": "Alternate"}
about = {"CFBundleDocumentTypes": [opens | {"LSItemContentTypes": ["public.json"]}]}
BUNDLE(folder, name="rlsim.app", icon=picture, bundle_identifier="rlsim", info_plist=about)  # only on macOS
if sys.platform == "win32":
    Image.open(picture).save(Path(DISTPATH, "rlsim.ico"))  # for the installer
if LINUX:
    for extra in picture, HERE / "rlsim.desktop":
        shutil.copy(extra, folder.name)
    # Only these: `strip` damages the libraries that NumPy's and SciPy's wheels have patched.
    for pattern in "libpython*", "python3*/**/*.so", "llvmlite/**/*.so", "numba/**/*.so":
        for library in Path(folder.name, "_internal").glob(pattern):
            subprocess.run(["strip", library], check=True)
