"""The queue or the search tree beside the live board."""
