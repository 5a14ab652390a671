"""What the commands share: options, console output and progress."""
