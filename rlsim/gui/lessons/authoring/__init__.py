"""Adding, editing and reordering a lesson's scenes."""
