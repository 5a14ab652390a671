"""What the packaged app runs. Like Python it takes `-m MODULE`, which is how rlsim starts a student's agent."""

import builtins
import os
import platform
import runpy
import sys

# What x86-64-v3 has beyond the first 64-bit processors. Most that were made since 2015 have it all.
LEVEL_3 = {"avx", "avx2", "bmi", "bmi2", "cx16", "f16c", "fma", "lzcnt", "movbe", "popcnt", "sahf", "sse4.2", "xsave"}


def common_processor() -> str | None:
    """The processor that the app's kernels are compiled for, if this one can run them."""
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "apple-m1"
    from llvmlite.binding import get_host_cpu_features

    return "x86-64-v3" if {name for name, has in get_host_cpu_features().items() if has} >= LEVEL_3 else None


if __name__ == "__main__":
    # PyInstaller has imported Qt already, whose hook would read the source of each module that a command imports.
    builtins.__import__ = vars(builtins).get("__orig_import__", __import__)
    # A kernel's name in the cache depends on these, so any other processor finds none, and compiles its own.
    if "NUMBA_CPU_NAME" not in os.environ and (processor := common_processor()):
        # Windows drops a variable that is empty, and numba would then add all of this processor's features.
        os.environ.update(NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES="+neon" if processor == "apple-m1" else "+avx2")
        os.environ["RLSIM_WARM"] = "0"  # the window has nothing to compile ahead
    runpy.run_module(sys.argv[2] if sys.argv[1:2] == ["-m"] else "rlsim", run_name="__main__", alter_sys=True)
