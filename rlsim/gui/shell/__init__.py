"""The main window, and what plugins add to: its commands, header and banners. Also its settings and style."""
