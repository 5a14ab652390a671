"""Controls, dialogs, layouts and plots that the other packages share. None knows the session."""
