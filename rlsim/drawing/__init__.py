"""The theme, and painters that serve the screen, exports and notebooks alike."""
