"""The parts of the main page. Each observes a session."""
