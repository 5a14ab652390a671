"""The window: Qt models, the worker thread, and the views that observe them."""
