"""The main window, and what its features plug into: commands, the header, banners, settings and the style."""
