"""Other people's environments, which can only be reset and stepped."""
