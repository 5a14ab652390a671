"""Compiling with numba, random streams and schedules."""
