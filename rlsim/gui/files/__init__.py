"""Opening, saving and importing worlds, and recovering unsaved edits after a crash."""
