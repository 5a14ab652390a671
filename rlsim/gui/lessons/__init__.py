"""Lessons in the window: opening and saving them, showing their scenes, polls, authoring and presenting."""
