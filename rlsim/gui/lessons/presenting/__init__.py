"""Showing a lesson to a class: full screen, the scene's text, Next and Previous, and the pen."""
