"""Homework: the assignment, its variants, their worked solutions, and marking."""
