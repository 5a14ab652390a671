"""Marking: finding each student's files, reading them as they were typed, and the marks and feedback."""
