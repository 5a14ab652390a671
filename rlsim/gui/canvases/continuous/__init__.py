"""Continuous worlds in the window. Each system has a module with its `EDITOR`."""
