"""Timings of rlsim: see docs/performance.md."""
