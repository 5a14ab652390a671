"""A lesson, a world or a run as a web page: a recording, which the script in `resources/web` plays."""
