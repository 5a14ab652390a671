"""The worlds that a user edits: frozen models that compile to a table."""
