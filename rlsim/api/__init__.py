"""The Python API: functions such as `solve` and `run`, and results that can show and save themselves."""
