"""rlsim's own files: worlds, policies and lessons."""
