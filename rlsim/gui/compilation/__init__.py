"""Compiles kernels in child processes, so that the window does not wait for numba."""
