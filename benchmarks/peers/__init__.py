"""What a user would run instead of rlsim, each in the fastest form found. Nothing here runs rlsim's rules."""
