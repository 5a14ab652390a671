"""What the figures were measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import scipy.linalg  # noqa: F401 - loads the BLAS that numba calls
from threadpoolctl import threadpool_info

LIBRARIES = "numba", "NumPy", "PySide6-Essentials", "JAX", "QuantEcon", "Gymnasium"

if __name__ == "__main__":
    processor = re.search(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[1] or platform.machine()
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    print(f"Measured on {cores} cores of an {processor} (load {load:.1f} at the start), under {platform.system()},")
    print(f"with Python {platform.python_version()}, {versions}.")
    print(f"OpenBLAS ran its {threadpool_info()[-1].get('architecture')} kernels.")
